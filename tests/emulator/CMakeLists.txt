find_package(Boost 1.74 REQUIRED COMPONENTS context)

# The shipped kernels and host code, compiled as C++ against the headers in include/. Only the file
# that loads cuBLAS and cuSOLVER is replaced.
file(GLOB kernels CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/kernels/cuda/*.cu)
file(GLOB host CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/backend/cuda/*.cpp)
list(FILTER host EXCLUDE REGEX "/libraries[.]cpp$")
file(GLOB machine CONFIGURE_DEPENDS machine/*.cpp)
set_source_files_properties(${kernels} PROPERTIES LANGUAGE CXX)

add_library(jetpinn_cuda_emulated STATIC ${kernels} ${host} ${machine})
target_include_directories(jetpinn_cuda_emulated SYSTEM PUBLIC include)
target_compile_options(jetpinn_cuda_emulated PUBLIC -Wno-unknown-pragmas)
target_link_libraries(jetpinn_cuda_emulated PUBLIC jetpinn_backend Boost::context fmt::fmt)

# The whole solver, with the emulated backend in place of the one that it links.
get_target_property(solver_libraries jetpinn_solve LINK_LIBRARIES)
list(REMOVE_ITEM solver_libraries jetpinn_cuda)
jetpinn_test(emulator .
  jetpinn_backend_suite jetpinn_jets jetpinn_cuda_emulated ${solver_libraries})
target_sources(emulator_test PRIVATE
  ../backend/device/device_arena.cpp $<TARGET_OBJECTS:jetpinn_solve>)

# The example of device memory must print what that of host memory does.
foreach(memory host device)
  add_executable(emulated_jets_on_${memory} ${PROJECT_SOURCE_DIR}/examples/kernels/${memory}.cpp)
  target_link_libraries(emulated_jets_on_${memory} PRIVATE jetpinn_jets jetpinn_cuda_emulated)
endforeach()
add_test(NAME emulated_example COMMAND ${CMAKE_COMMAND} -DHOST=$<TARGET_FILE:emulated_jets_on_host>
  -DDEVICE=$<TARGET_FILE:emulated_jets_on_device> -P ${CMAKE_CURRENT_SOURCE_DIR}/same_output.cmake)
