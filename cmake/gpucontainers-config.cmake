if(EXISTS "${CMAKE_CURRENT_LIST_DIR}/gpucontainers-targets.cmake")
  include("${CMAKE_CURRENT_LIST_DIR}/gpucontainers-backend.cmake")
  include("${CMAKE_CURRENT_LIST_DIR}/gpucontainers-targets.cmake")
elseif(NOT TARGET gpucontainers::gpucontainers)
  # Found in a clone, which needs no installing.
  add_subdirectory("${CMAKE_CURRENT_LIST_DIR}/.." "${CMAKE_BINARY_DIR}/gpucontainers-clone")
endif()
