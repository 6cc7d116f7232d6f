set(module jetpinn_mpi-${PROJECT_VERSION})
jetpinn_module(mpi . fmt::fmt ${CMAKE_DL_LIBS})
set_source_files_properties(join.cpp PROPERTIES
  COMPILE_DEFINITIONS JETPINN_MPI_MODULE="lib${module}.so")

if(JETPINN_HAS_MPI)
  add_library(jetpinn_mpi_link OBJECT module/mpi_link.cpp)
  target_link_libraries(jetpinn_mpi_link PUBLIC jetpinn_headers MPI::MPI_CXX)
  add_library(jetpinn_mpi_module MODULE)
  target_link_libraries(jetpinn_mpi_module PRIVATE jetpinn_mpi_link)
  set_target_properties(jetpinn_mpi_module PROPERTIES OUTPUT_NAME ${module})
  add_dependencies(jetpinn_mpi jetpinn_mpi_module)
else()
  file(REMOVE ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/lib${module}.so) # of an earlier configuration
endif()
