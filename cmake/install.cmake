include(CMakePackageConfigHelpers)

set(package_dir ${CMAKE_INSTALL_DATADIR}/cmake/gpucontainers)
write_basic_package_version_file(${PROJECT_BINARY_DIR}/gpucontainers-config-version.cmake
  COMPATIBILITY AnyNewerVersion ARCH_INDEPENDENT)

install(DIRECTORY include/ TYPE INCLUDE)
install(FILES LICENSE TYPE DOC)
install(FILES tools/gdb/gpucontainers_printers.py DESTINATION ${CMAKE_INSTALL_DATADIR}/gpucontainers)
install(TARGETS gpucontainers EXPORT gpucontainers-targets)
install(EXPORT gpucontainers-targets NAMESPACE gpucontainers:: DESTINATION ${package_dir})
install(FILES cmake/gpucontainers-config.cmake cmake/gpucontainers-backend.cmake
              cmake/gpucontainers-compiled.cmake cmake/gpucontainers-every-thrust-call.cmake
              ${PROJECT_BINARY_DIR}/gpucontainers-config-version.cmake
        DESTINATION ${package_dir})

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ)
  set(CPACK_PACKAGE_FILE_NAME ${PROJECT_NAME}-${PROJECT_VERSION})
  set(CPACK_RESOURCE_FILE_LICENSE ${PROJECT_SOURCE_DIR}/LICENSE)
  set(CPACK_SOURCE_IGNORE_FILES "/build/" "/\\\\.git/")
  include(CPack)
endif()
