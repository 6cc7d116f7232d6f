find_package(Boost 1.74 REQUIRED COMPONENTS context)

# The shipped kernels and host code, compiled as C++ against the headers in include/. Only the file
# that loads cuBLAS and cuSOLVER is replaced.
file(GLOB kernels CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/kernels/cuda/*.cu)
file(GLOB host CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/backend/cuda/*.cpp)
list(FILTER host EXCLUDE REGEX "/libraries[.]cpp$")
file(GLOB machine CONFIGURE_DEPENDS machine/*.cpp)
set_source_files_properties(${kernels} PROPERTIES LANGUAGE CXX)

add_library(jetpinn_cuda_emulated STATIC ${kernels} ${host} ${machine})
target_include_directories(jetpinn_cuda_emulated SYSTEM PUBLIC include)
target_compile_options(jetpinn_cuda_emulated PUBLIC -Wno-unknown-pragmas)
target_link_libraries(jetpinn_cuda_emulated PUBLIC jetpinn_backend Boost::context fmt::fmt)

jetpinn_test(emulator . jetpinn_backend_suite jetpinn_cuda_emulated)
