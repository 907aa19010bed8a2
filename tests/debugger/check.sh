#!/usr/bin/env bash
# check.sh DEBUGGER PROGRAM: what the printers show must contain each expected line.
set -euo pipefail
"$2"
commands=(-ex "source $(dirname "$0")/../../tools/gdb/gpucontainers_printers.py"
  -ex "break stop_here" -ex run -ex up)
for name in vector pinned empty matrix volume mirror span column element scalar bounded \
  columns ragged bits by_columns live; do
  commands+=(-ex "print $name")
done
expected=(
  'device_vector "a \"label\"" of length 3, capacity 3 on stream S = {[0] = 1, [1] = 2, [2] = 3}'
  'pinned_vector of length 1, capacity 1 = {[0] = 0.5}'
  'device_vector of length 0, capacity 0'
  'pitched_matrix "image" of 2 x 2, pitch 32 = {[0,0] = 1, [0,1] = 2, [1,0] = 3, [1,1] = 4}'
  'pitched_volume of 2 x 2 x 1, pitch 32 = {[0,0,0] = 1, [0,1,0] = 2, [1,0,0] = 3, [1,1,0] = 4}'
  'mirrored_vector of length 1, news on the host = {host = basic_vector of length 1, capacity 1 = {[0] = 7}'
  '$7 = span of length 2 on stream S = {[0] = 2, [1] = 3}'
  'view of 2 = {[0] = 2, [1] = 4}'
  '{value = 3}'
  'device_scalar = {value = 8}'
  'bounded_vector "found" of capacity 5 = {[0] = 4, [1] = 6}'
  'soa_vector "particles" of length 2 = {[0,0] = 1, [0,1] = 0.5, [1,0] = 1, [1,1] = 0.5}'
  'ragged_vector of 3 rows = {[0,0] = 1, [0,1] = 2, [2,0] = 3}'
  'bit_vector of length 3 = {[0] = 1, [1] = 0, [2] = 1}'
  'column_major_matrix of 2 x 2, pitch 32 = {[0,0] = 1, [0,1] = 2, [1,0] = 3, [1,1] = 4}'
  'bounded_soa_vector of capacity 3 = {[0,0] = 2, [0,1] = 1.5}'
  'exited normally')
if [[ $1 == *cuda-gdb ]]; then
  commands+=(-ex "break stop_in_kernel" -ex continue -ex up -ex "print span" -ex "print view")
  expected+=('$17 = span of length 2 on stream S = {[0] = 2, [1] = 3}'
    '$18 = view of 2 x 2, pitch 32 = {[0,0] = 1, [0,1] = 2, [1,0] = 3, [1,1] = 4}')
fi
shown=$("$1" -batch -nx "${commands[@]}" -ex delete -ex continue "$2" 2>&1 |
  sed -E 's/stream 0x[0-9a-f]+/stream S/') || true
echo "$shown"
for line in "${expected[@]}"; do
  grep -qF -- "$line" <<<"$shown" || { echo "missing: $line"; exit 1; }
done
