#!/usr/bin/env bash
# Compiles a few files with Thrust alone and with the library, in turns, and prints the least CPU
# times as the benchmark program would. Needs nvcc but no GPU.
set -euo pipefail
cd "$(dirname "$0")"
toolkit=$(dirname "$(dirname "$(readlink -f "$(command -v nvcc)")")")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
flags=(-std=c++17 -O2 -I../../include -I.. -c -o "$scratch/object")
file=small_file.cpp

# timed NAME COMMAND...
timed() {
  local TIMEFORMAT='%U %S'
  { time "${@:2}" "${flags[@]}" "$file" 2>&3; } 3>&2 2>>"$scratch/$1"
}
least() { awk '{ print $1 + $2 }' "$scratch/$1" | sort -n | sed -n 1p; }

echo '{"kind": "group", "name": "compile_time"}'
for _ in 1 2 3 4 5; do
  timed thrust nvcc -x cu -arch=sm_90 -DUSE_THRUST
  timed thrust_sorts nvcc -x cu -arch=sm_90 -DSORTS -DUSE_THRUST
  for runtime in -U -D; do
    timed "nvcc$runtime" nvcc -x cu -arch=sm_90 "${runtime}GPUCONTAINERS_COMPILED"
    timed "g++$runtime" g++ -I"$toolkit/include" -I"$toolkit/include/cccl" "${runtime}GPUCONTAINERS_COMPILED"
    timed "nvcc_sorts$runtime" nvcc -x cu -arch=sm_90 -DSORTS "${runtime}GPUCONTAINERS_COMPILED"
  done
  for program in components heat; do
    file=../no_edit/$program.cu timed "$program" nvcc -arch=sm_90
    file=../no_edit/$program.cu timed "$program-D" nvcc -arch=sm_90 -DGPUCONTAINERS_COMPILED \
      -include gpucontainers/every_thrust_call.hpp
  done
done

for row in "g++-D thrust 4 a small file with g++" "nvcc-D thrust 0.85 a small file with nvcc" \
  "nvcc_sorts-D thrust_sorts 0.85 one that also sorts and reduces, with nvcc" \
  "components-D components 0.8 connected components under every_thrust_call" \
  "heat-D heat 0.8 the sparse solver under every_thrust_call" \
  "g++-U thrust 0 a small file with g++, header-only" \
  "nvcc-U thrust 0 a small file with nvcc, header-only" \
  "nvcc_sorts-U thrust_sorts 0 one that also sorts and reduces, with nvcc, header-only"; do
  read -r ours peer target what <<<"$row"
  printf '{"kind": "duel", "work": "compile %s", "peer": "Thrust with nvcc", ' "$what"
  printf '"peer_seconds": %s, "our_seconds": %s, "target": %s}\n' \
    "$(least "$peer")" "$(least "$ours")" "$target"
done
