# Installs the headers and the libraries' source as a package, for find_package(pleat), which CPack can also put in an archive.

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)
set(package_dir ${CMAKE_INSTALL_DATADIR}/cmake/pleat)
write_basic_package_version_file(pleat-config-version.cmake COMPATIBILITY AnyNewerVersion ARCH_INDEPENDENT)

install(DIRECTORY include/pleat TYPE INCLUDE)
install(TARGETS pleat pleat_cuda pleat_precompiled pleat_reports EXPORT pleat-targets INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(EXPORT pleat-targets NAMESPACE pleat:: DESTINATION ${package_dir})
install(DIRECTORY src DESTINATION ${package_dir})
install(FILES cmake/pleat-config.cmake cmake/FindHana.cmake cmake/dispatch.cmake cmake/isolate.cmake cmake/levels.cmake
              cmake/library.cmake cmake/mpi.cmake cmake/native.cmake cmake/python.cmake
              ${PROJECT_BINARY_DIR}/pleat-config-version.cmake DESTINATION ${package_dir})
install(FILES LICENSE TYPE DOC)

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ)
  set(CPACK_PACKAGE_FILE_NAME pleat-${PROJECT_VERSION})
  include(CPack)
endif()
