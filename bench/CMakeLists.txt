add_executable(jetpinn_bench main.cpp gemm.cpp passes.cpp)
target_link_libraries(jetpinn_bench PRIVATE
  jetpinn_problem jetpinn_cpu jetpinn_cuda benchmark::benchmark CLI11::CLI11)
target_compile_definitions(jetpinn_bench PRIVATE JETPINN_CASES="${CMAKE_CURRENT_SOURCE_DIR}/cases")
# Nothing that is timed is in this file, and optimising the argument parser is slow.
set_source_files_properties(main.cpp PROPERTIES COMPILE_OPTIONS -O0)

add_library(jetpinn_timed_backend OBJECT timed_backend.cpp)
target_link_libraries(jetpinn_timed_backend PUBLIC jetpinn_backend)

add_executable(jetpinn_lm_parts lm_parts.cpp)
target_link_libraries(jetpinn_lm_parts PRIVATE jetpinn_timed_backend jetpinn_solve)

if(JETPINN_HAS_MPI)
  add_executable(jetpinn_cost_model ranks/cost_model.cpp)
  target_link_libraries(jetpinn_cost_model PRIVATE
    jetpinn_timed_backend jetpinn_solve jetpinn_mpi_link)
endif()

add_executable(jetpinn_phases features/phases.cpp)
target_link_libraries(jetpinn_phases PRIVATE jetpinn)
