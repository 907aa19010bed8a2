include(CMakePackageConfigHelpers)

set(package_dir ${CMAKE_INSTALL_DATADIR}/cmake/gpucontainers)
write_basic_package_version_file(${PROJECT_BINARY_DIR}/gpucontainers-config-version.cmake
  COMPATIBILITY AnyNewerVersion ARCH_INDEPENDENT)

install(DIRECTORY include/ TYPE INCLUDE)
install(FILES LICENSE TYPE DOC)
install(TARGETS gpucontainers EXPORT gpucontainers-targets)
install(EXPORT gpucontainers-targets NAMESPACE gpucontainers:: DESTINATION ${package_dir})
install(FILES cmake/gpucontainers-config.cmake cmake/gpucontainers-backend.cmake
              ${PROJECT_BINARY_DIR}/gpucontainers-config-version.cmake
        DESTINATION ${package_dir})
