file(GLOB sources CONFIGURE_DEPENDS *.cpp training/*.cpp window/*.cpp)
add_library(jetpinn_solve OBJECT ${sources})
target_link_libraries(jetpinn_solve PUBLIC
  jetpinn_problem jetpinn_report jetpinn_train jetpinn_io jetpinn_cpu jetpinn_cuda jetpinn_shared)

add_library(jetpinn SHARED)
target_link_libraries(jetpinn PRIVATE jetpinn_solve)
set_source_files_properties(info.cpp PROPERTIES
  COMPILE_DEFINITIONS JETPINN_VERSION="${PROJECT_VERSION}")

jetpinn_precompile(jetpinn_solve library)

set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
target_link_options(jetpinn PRIVATE
  LINKER:--version-script=${exports} LINKER:--exclude-libs,ALL LINKER:--no-undefined)
# Before 1.0, a minor version may change the interface.
set_target_properties(jetpinn PROPERTIES
  VERSION ${PROJECT_VERSION}
  SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}
  LINK_DEPENDS ${exports})
