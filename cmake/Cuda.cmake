# Sets JETPINN_HAS_CUDA, and enables the CUDA language if it is true.
set(JETPINN_HAS_CUDA OFF)
if(NOT JETPINN_CUDA)
  message(STATUS "jetpinn: JETPINN_CUDA is off, so this build runs on the CPU alone")
  return()
endif()

find_package(CUDAToolkit 12 QUIET)
if(NOT CUDAToolkit_FOUND OR NOT CUDAToolkit_NVCC_EXECUTABLE OR NOT TARGET CUDA::cublas
    OR NOT TARGET CUDA::cusolver)
  message(STATUS
    "jetpinn: no nvcc 12 or later with cuBLAS and cuSOLVER, so this build runs on the CPU alone")
  return()
endif()

if(NOT CMAKE_CUDA_COMPILER)
  set(CMAKE_CUDA_COMPILER ${CUDAToolkit_NVCC_EXECUTABLE})
endif()
if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES)
  set(CMAKE_CUDA_ARCHITECTURES 80-real 90) # machine code for both, and PTX for later GPUs
endif()
set(CMAKE_CUDA_STANDARD 17) # CMake 3.25.1 cannot ask nvcc for C++20
set(CMAKE_CUDA_RUNTIME_LIBRARY Static)
set(CMAKE_CUDA_VISIBILITY_PRESET hidden)
enable_language(CUDA)
set(JETPINN_HAS_CUDA ON)
message(STATUS "jetpinn: CUDA ${CUDAToolkit_VERSION}, for ${CMAKE_CUDA_ARCHITECTURES}")
