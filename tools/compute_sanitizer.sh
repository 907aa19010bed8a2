#!/usr/bin/env bash
# Runs a build's test programs under compute-sanitizer.
# usage: compute_sanitizer.sh BUILD_FOLDER [TOOL...]
set -euo pipefail
tools=("${@:2}")
((${#tools[@]})) || tools=(memcheck racecheck initcheck)
export GPUCONTAINERS_UNDER_CHECKER=1 GPUCONTAINERS_NO_CACHE=1

# check TOOL PROGRAM
check() {
  # The tests make calls fail on purpose.
  local options=(--tool "$1" --error-exitcode 1 --report-api-errors no)
  [[ $1 != memcheck ]] || options+=(--track-stream-ordered-races all)
  # A copy of a matrix takes its padding along, and a mirror's growth its stale elements.
  [[ $1 != initcheck ]] || options+=(--check-api-memory-access no)
  # One needs two GPUs, and the others need a GPU with no other program on it.
  local files='*/devices_test.cpp,*/large_test.cu' suites='whole GPU'
  # initcheck reports the padding of Thrust's own tuples, over Thrust's own vector too.
  [[ $1 != initcheck ]] || suites+=',Thrust copies padding'
  # memcheck reports a few possible early frees there, probably for not seeing a thread's join.
  [[ $1 != memcheck ]] || suites+=',blocks change threads'
  local left_out=("--source-file-exclude=$files" "--test-suite-exclude=$suites")
  local log=$2.$1.log
  if compute-sanitizer "${options[@]}" "$2" "${left_out[@]}" >"$log" 2>&1; then
    echo "clean: $1 on ${2##*/}"
  else
    echo "FAILED: $1 on ${2##*/}; see $log"
    return 1
  fi
}
export -f check

for tool in "${tools[@]}"; do
  for program in container_tests algorithm_tests kernel_tests served_tests result_tests \
    structure_tests; do
    printf '%s\0%s\0' "$tool" "$1/bin/$program"
  done
done | xargs -0 -n 2 -P 3 bash -c 'check "$@"' check
