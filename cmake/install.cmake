# Installs the headers as a package, for find_package(pleat).

include(CMakePackageConfigHelpers)
set(package_dir ${CMAKE_INSTALL_DATADIR}/cmake/pleat)
write_basic_package_version_file(pleat-config-version.cmake COMPATIBILITY SameMinorVersion ARCH_INDEPENDENT)

install(DIRECTORY include/pleat TYPE INCLUDE)
install(TARGETS pleat pleat_cuda EXPORT pleat-targets INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(EXPORT pleat-targets NAMESPACE pleat:: DESTINATION ${package_dir})
install(FILES cmake/pleat-config.cmake cmake/FindHana.cmake ${PROJECT_BINARY_DIR}/pleat-config-version.cmake
        DESTINATION ${package_dir})
