cmake_minimum_required(VERSION 3.25)
project(jetpinn VERSION 0.4.0
  DESCRIPTION "Solves differential equations with physics-informed neural networks"
  LANGUAGES CXX)

option(JETPINN_CUDA "Build the CUDA backend if nvcc is found" ON)
option(JETPINN_MPI "Build the MPI module if MPI is found" ON)
option(JETPINN_TESTS "Build the tests and benchmarks" ${PROJECT_IS_TOP_LEVEL})
option(JETPINN_INSTALL "Add the rules for cmake --install" ${PROJECT_IS_TOP_LEVEL})
option(JETPINN_PYTHON "Build the Python module, with the nanobind of Python_EXECUTABLE" OFF)
option(JETPINN_WERROR "Treat warnings as errors" OFF)
set(JETPINN_SANITIZE "" CACHE STRING "Build with a sanitizer: address (with undefined) or thread")

include(cmake/Toolchain.cmake)
include(cmake/Dependencies.cmake)
include(cmake/Modules.cmake)

add_subdirectory(kernels)
add_subdirectory(src)
include(cmake/Consumers.cmake)
if(JETPINN_PYTHON)
  add_subdirectory(python)
endif()

if(JETPINN_INSTALL)
  include(cmake/Install.cmake)
  if(PROJECT_IS_TOP_LEVEL)
    include(cmake/Packages.cmake)
  endif()
endif()

if(JETPINN_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(bench)
endif()
