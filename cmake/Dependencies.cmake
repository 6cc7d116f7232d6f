# Looks for everything before it gives up, so that one message names all that is missing.
set(missing "")

# jetpinn_find(DEBIAN_PACKAGE <arguments of find_package>)
macro(jetpinn_find debian_package name)
  find_package(${name} ${ARGN} QUIET)
  if(NOT ${name}_FOUND)
    list(APPEND missing ${debian_package})
  endif()
endmacro()

# For a library without a CMake package: the imported target jetpinn_deps::<name>.
# jetpinn_find_plain(DEBIAN_PACKAGE NAME HEADER [LIBRARY])
function(jetpinn_find_plain debian_package name header)
  string(TOUPPER JETPINN_${name} prefix)
  find_path(${prefix}_INCLUDE_DIR ${header} PATH_SUFFIXES ${name})
  if(ARGN)
    find_library(${prefix}_LIBRARY ${ARGN})
  endif()
  if(NOT ${prefix}_INCLUDE_DIR OR (ARGN AND NOT ${prefix}_LIBRARY))
    set(missing ${missing} ${debian_package} PARENT_SCOPE)
    return()
  endif()
  add_library(jetpinn_deps::${name} INTERFACE IMPORTED)
  target_include_directories(jetpinn_deps::${name} INTERFACE ${${prefix}_INCLUDE_DIR})
  target_link_libraries(jetpinn_deps::${name} INTERFACE ${${prefix}_LIBRARY})
endfunction()

find_package(Threads REQUIRED)
jetpinn_find(libboost-dev Boost 1.74)
jetpinn_find(libfmt-dev fmt 9)
jetpinn_find(libtomlplusplus-dev tomlplusplus 3.3)
jetpinn_find(nlohmann-json3-dev nlohmann_json 3.11)
jetpinn_find(libcli11-dev CLI11 2.1)
jetpinn_find_plain(libcsv-dev csv csv.h csv)
jetpinn_find_plain(libopenblas-dev openblas openblas_config.h openblas)
jetpinn_find_plain(librandom123-dev random123 Random123/philox.h)
jetpinn_find_plain(libstb-dev stb stb_image_write.h)

if(missing)
  list(JOIN missing " " missing)
  message(FATAL_ERROR "jetpinn needs libraries that are missing or too old. On Debian or Ubuntu:\n"
    "  sudo apt-get install ${missing}\n"
    "Elsewhere, see docs/install.md for the list and the versions.")
endif()

set(JETPINN_HAS_MPI OFF)
if(JETPINN_MPI)
  set(MPI_CXX_SKIP_MPICXX ON) # the C interface is enough
  find_package(MPI 3 COMPONENTS CXX QUIET)
  set(JETPINN_HAS_MPI ${MPI_CXX_FOUND})
endif()
message(STATUS "jetpinn with MPI: ${JETPINN_HAS_MPI}")

if(JETPINN_TESTS)
  jetpinn_find("libgtest-dev libgmock-dev" GTest)
  jetpinn_find(libbenchmark-dev benchmark)
  jetpinn_find(libboost-context-dev Boost 1.74 COMPONENTS context)
endif()

if(missing)
  list(JOIN missing " " missing)
  message(FATAL_ERROR "jetpinn's tests need libraries that are missing. On Debian or Ubuntu:\n"
    "  sudo apt-get install ${missing}\n"
    "Or leave the tests out with -DJETPINN_TESTS=OFF.")
endif()

if(JETPINN_PYTHON)
  find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
endif()
