option(JETPINN_FUZZ "Build the libFuzzer programs; scripts/fuzz sets this, and the flags" OFF)
mark_as_advanced(JETPINN_FUZZ)

if(NOT JETPINN_FUZZ)
  add_executable(fuzz_test
    replay_test.cpp expression.cpp problem.cpp csv.cpp model.cpp checkpoint.cpp repair.cpp)
  target_link_libraries(fuzz_test PRIVATE jetpinn_solve GTest::gtest_main)
  target_compile_definitions(fuzz_test PRIVATE JETPINN_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  target_compile_options(fuzz_test PRIVATE -O0)
  add_test(NAME fuzz COMMAND fuzz_test)
  return()
endif()

# The program fuzz_<name>, with the libraries that follow.
function(jetpinn_fuzzer name)
  add_executable(fuzz_${name} entry.cpp ${name}.cpp)
  target_compile_definitions(fuzz_${name} PRIVATE JETPINN_FUZZ_TARGET=${name})
  target_link_libraries(fuzz_${name} PRIVATE ${ARGN})
  target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
endfunction()

jetpinn_fuzzer(csv jetpinn_io)
jetpinn_fuzzer(expression jetpinn_problem)
jetpinn_fuzzer(problem jetpinn_problem)
foreach(name model checkpoint)
  jetpinn_fuzzer(${name} jetpinn_solve)
  target_sources(fuzz_${name} PRIVATE repair.cpp)
endforeach()

# The kernels read no input, and are slow to compile with every check. ASan still watches them.
get_target_property(instruction_sets jetpinn_cpu_kernels INTERFACE_LINK_LIBRARIES)
foreach(kernels IN LISTS instruction_sets)
  target_compile_options(${kernels} PRIVATE -O1 -fno-sanitize=fuzzer-no-link,undefined)
endforeach()
