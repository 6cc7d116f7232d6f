add_library(jetpinn_cuda INTERFACE)
