include(cmake/Precompile.cmake)

add_library(jetpinn_headers INTERFACE)
target_include_directories(jetpinn_headers INTERFACE
  ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/include)

# The static library jetpinn_<name>, from the sources in one folder and the libraries that follow.
function(jetpinn_module name folder)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_library(jetpinn_${name} STATIC ${sources})
  target_link_libraries(jetpinn_${name} PUBLIC jetpinn_headers ${ARGN})
  jetpinn_precompile(jetpinn_${name} library)
endfunction()

# The GoogleTest program <name>_test, from the sources in one folder. It is started by the command
# in the variable test_launcher, if that is set.
function(jetpinn_test name folder)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_executable(${name}_test ${sources})
  target_link_libraries(${name}_test PRIVATE jetpinn_headers GTest::gmock_main ${ARGN})
  target_compile_definitions(${name}_test PRIVATE JETPINN_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  # The time goes into the code under test; optimising the tests only slows the build.
  target_compile_options(${name}_test PRIVATE -O0)
  jetpinn_precompile(${name}_test tests)
  add_test(NAME ${name} COMMAND ${test_launcher} $<TARGET_FILE:${name}_test>)
endfunction()
