#!/usr/bin/env bash
# Compiles one small file over Thrust's vector and over ours, in turns, and prints the median CPU
# times as the benchmark program would. Needs nvcc but no GPU.
set -euo pipefail
cd "$(dirname "$0")"
toolkit=$(dirname "$(dirname "$(readlink -f "$(command -v nvcc)")")")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
flags=(-std=c++17 -O2 -I../../include -c small_file.cpp -o "$scratch/object")

# timed NAME COMMAND...
timed() {
  local TIMEFORMAT='%U %S'
  { time "${@:2}" "${flags[@]}" 2>&3; } 3>&2 2>>"$scratch/$1"
}
median() { awk '{ print $1 + $2 }' "$scratch/$1" | sort -n | sed -n 2p; }

echo '{"kind": "group", "name": "compile_time"}'
for _ in 1 2 3; do
  timed thrust nvcc -x cu -arch=sm_90 -DUSE_THRUST
  timed nvcc nvcc -x cu -arch=sm_90
  timed g++ g++ -I"$toolkit/include" -I"$toolkit/include/cccl"
done

for row in "g++ 5" "nvcc 1"; do
  read -r compiler target <<<"$row"
  printf '{"kind": "duel", "work": "compile a small file with %s", "peer": "Thrust with nvcc", ' "$compiler"
  printf '"peer_seconds": %s, "our_seconds": %s, "target": %s}\n' \
    "$(median thrust)" "$(median "$compiler")" "$target"
done
