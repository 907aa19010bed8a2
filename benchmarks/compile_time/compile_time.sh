#!/usr/bin/env bash
# Compiles one small file over Thrust's vector and over ours, in turns, and prints the median CPU
# times. Needs nvcc but no GPU.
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

for _ in 1 2 3; do
  timed thrust nvcc -x cu -arch=sm_90 -DUSE_THRUST
  timed nvcc nvcc -x cu -arch=sm_90
  timed g++ g++ -I"$toolkit/include" -I"$toolkit/include/cccl"
done

printf '\n## compile_time\n\n| Work | Peer | Its time | Ours | Speed | Target |\n'
echo '| --- | --- | --- | --- | --- | --- |'
for row in "g++ 5" "nvcc 1"; do
  read -r compiler target <<<"$row"
  awk -v name="$compiler" -v peer="$(median thrust)" -v ours="$(median "$compiler")" \
    -v target="$target" 'BEGIN {
      printf "| compile a small file with %s | Thrust with nvcc | %.1f s | %.1f s | %.3gx | %gx%s |\n",
        name, peer, ours, peer / ours, target, (peer / ours < target ? ", **missed**" : "") }'
done
