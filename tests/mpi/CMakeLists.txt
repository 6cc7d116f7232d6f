# Three ranks must also run on two cores, and as root in a container, where processes may not read
# each other's memory.
set(environment OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
  OMPI_MCA_rmaps_base_oversubscribe=1 OMPI_MCA_hwloc_base_binding_policy=none
  OMPI_MCA_mpi_yield_when_idle=1 OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader
  OMPI_MCA_btl_vader_single_copy_mechanism=none OMPI_MCA_odls_base_sigkill_timeout=0
  ASAN_OPTIONS=detect_leaks=0) # Open MPI's own leaks would fail every test
set(three_ranks ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} 3)

block()
  set(test_launcher ${three_ranks})
  jetpinn_test(mpi_backend backend
    jetpinn_backend_suite jetpinn_jets jetpinn_shared jetpinn_cuda_emulated jetpinn_mpi_link)
  jetpinn_test(mpi_library library jetpinn jetpinn_io MPI::MPI_CXX)
endblock()

jetpinn_test(mpi_command command)
add_dependencies(mpi_command_test jetpinn_cli)
target_compile_definitions(mpi_command_test PRIVATE
  JETPINN_COMMAND="$<TARGET_FILE:jetpinn_cli>" JETPINN_MPIRUN="${MPIEXEC_EXECUTABLE}")

add_executable(mpi_example ${PROJECT_SOURCE_DIR}/examples/mpi/groups.cpp)
target_link_libraries(mpi_example PRIVATE jetpinn MPI::MPI_CXX)
add_test(NAME mpi_example COMMAND ${three_ranks} $<TARGET_FILE:mpi_example>)

set(names mpi_backend mpi_library mpi_command mpi_example)
if(JETPINN_PYTHON)
  add_test(NAME mpi_python
    COMMAND ${three_ranks} ${Python_EXECUTABLE} -m mpi4py ${CMAKE_CURRENT_SOURCE_DIR}/python_test.py)
  list(APPEND names mpi_python)
  list(APPEND environment PYTHONPATH=${PROJECT_BINARY_DIR}/python)
endif()
# Waiting ranks stay busy, so nothing else runs beside them.
set_tests_properties(${names} PROPERTIES ENVIRONMENT "${environment}" RUN_SERIAL ON TIMEOUT 900)
