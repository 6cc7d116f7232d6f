if(JETPINN_HAS_CUDA)
  jetpinn_module(cuda . jetpinn_backend jetpinn_cuda_kernels fmt::fmt ${CMAKE_DL_LIBS})
  # cuBLAS and cuSOLVER are loaded on first use, from the usual places or else from this toolkit.
  target_link_options(jetpinn_cuda INTERFACE LINKER:-rpath,${CUDAToolkit_LIBRARY_DIR})
else()
  jetpinn_module(cuda absent jetpinn_backend)
endif()
