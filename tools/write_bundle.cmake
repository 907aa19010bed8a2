# cmake -DNAME=BUNDLE -DFILES=A;B -P write_bundle.cmake, with paths from the current folder.
cmake_minimum_required(VERSION 3.25)
include(${CMAKE_CURRENT_LIST_DIR}/../cmake/bundle.cmake)
set(GPUCONTAINERS_BUNDLE ON)
gpucontainers_bundle(path ${NAME} ${FILES})
