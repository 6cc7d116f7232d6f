# Components: runtime (the library and the command), development, and documentation.
# Nothing that is installed names its prefix, so an installation can be moved.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set_property(TARGET jetpinn_cli APPEND PROPERTY INSTALL_RPATH $ORIGIN/${bin_to_lib})
# Dependencies outside the system's folders, as on a cluster, must still be found.
set_target_properties(jetpinn jetpinn_cli PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)

install(TARGETS jetpinn jetpinn_cli EXPORT jetpinn
  RUNTIME COMPONENT runtime
  LIBRARY COMPONENT runtime NAMELINK_COMPONENT development
  INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
if(JETPINN_HAS_MPI)
  set_target_properties(jetpinn_mpi_module PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS jetpinn_mpi_module LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR} COMPONENT runtime)
endif()
install(DIRECTORY include/jetpinn TYPE INCLUDE COMPONENT development)

set(generated ${PROJECT_BINARY_DIR}/install)
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/jetpinn)
# The library's dependencies are all private, so the targets are the whole package.
install(EXPORT jetpinn NAMESPACE jetpinn:: FILE jetpinn-targets.cmake
  DESTINATION ${package_dir} COMPONENT development)
file(CONFIGURE OUTPUT ${generated}/jetpinn-config.cmake
  CONTENT [[include("${CMAKE_CURRENT_LIST_DIR}/jetpinn-targets.cmake")]] @ONLY)
write_basic_package_version_file(${generated}/jetpinn-config-version.cmake
  COMPATIBILITY SameMinorVersion)
install(FILES ${generated}/jetpinn-config.cmake ${generated}/jetpinn-config-version.cmake
  DESTINATION ${package_dir} COMPONENT development)

file(RELATIVE_PATH pc_to_include
  ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/jetpinn.pc.in ${generated}/jetpinn.pc @ONLY)
install(FILES ${generated}/jetpinn.pc
  DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig COMPONENT development)

# Not CMAKE_INSTALL_DOCDIR, which a parent project has named after itself.
set(doc_dir ${CMAKE_INSTALL_DATAROOTDIR}/doc/jetpinn)
install(FILES LICENSE DESTINATION ${doc_dir} COMPONENT runtime)
install(FILES README.md CHANGELOG.md DESTINATION ${doc_dir} COMPONENT documentation)
install(DIRECTORY docs examples DESTINATION ${doc_dir} COMPONENT documentation
  PATTERN __pycache__ EXCLUDE PATTERN build EXCLUDE PATTERN runs EXCLUDE)

include(cmake/Notices.cmake)
