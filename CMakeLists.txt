cmake_minimum_required(VERSION 3.25)
project(jetpinn VERSION 0.2.0 LANGUAGES CXX)

option(JETPINN_CUDA "Build the CUDA backend if nvcc is found" ON)
option(JETPINN_TESTS "Build the tests and benchmarks" ${PROJECT_IS_TOP_LEVEL})
option(JETPINN_WERROR "Treat warnings as errors" OFF)

include(cmake/Toolchain.cmake)
include(cmake/Dependencies.cmake)
include(cmake/Modules.cmake)

add_subdirectory(kernels)
add_subdirectory(src)
if(JETPINN_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(bench)
endif()
