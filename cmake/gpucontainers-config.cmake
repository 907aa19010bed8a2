include("${CMAKE_CURRENT_LIST_DIR}/gpucontainers-backend.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/gpucontainers-targets.cmake")
