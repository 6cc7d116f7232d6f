file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(jetpinn_cli ${sources})
# Without jetpinn_headers, only the public headers are in reach.
target_link_libraries(jetpinn_cli PRIVATE jetpinn CLI11::CLI11 fmt::fmt)
set_target_properties(jetpinn_cli PROPERTIES OUTPUT_NAME jetpinn)
