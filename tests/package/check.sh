#!/usr/bin/env bash
# check.sh ROUTE [CMAKE_OPTION...]: builds and runs a consumer in a folder outside the checkout.
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)
route=$1
shift
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

mkdir library consumer
cp -r "$root"/{CMakeLists.txt,LICENSE,cmake,include,tools} library
cp "$root"/{tests/package/{CMakeLists.txt,own_*.cpp,unedited.cu},examples/custom_allocator.cpp,examples/quick_start.cu} consumer

case $route in
  find_package)
    cmake -S library -B staging "$@"
    cpack --config staging/CPackConfig.cmake
    # The package must work without its sources, wherever it is unpacked.
    rm -r library staging _CPack_Packages
    mkdir prefix
    tar -xf gpucontainers-*.tar.gz -C prefix --strip-components=1
    test -f prefix/share/gpucontainers/gpucontainers_printers.py
    ;;
  fetch_content)
    git -C library init -q -b main
    git -C library add .
    git -C library -c user.name=test -c user.email=test@example.invalid commit -qm library
    ;;
esac

cmake -S consumer -B build -DROUTE="$route" -DLIBRARY="$work/library" \
  -DCMAKE_PREFIX_PATH="$work/prefix" "$@"
cmake --build build
if [[ $route == find_package && " $* " != *" -DGPUCONTAINERS_BACKEND=CUDA "* ]]; then
  cmake --install build --prefix own
  cmake -S consumer -B downstream -DROUTE="$route" -DOWN_PACKAGE="$work/own" \
    -DCMAKE_PREFIX_PATH="$work/prefix" "$@"
  cmake --build downstream
  downstream/downstream_compiled
fi
launcher=(env)
[[ " $* " != *" -DGPUCONTAINERS_BACKEND=CUDA "* ]] || launcher=("$root/tools/with_gpu")
for program in build/*_compiled; do "${launcher[@]}" "$program"; done
