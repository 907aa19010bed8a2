#!/usr/bin/env bash
# Runs a build's test files under compute-sanitizer, each in a process of its own, as CTest does.
# usage: [CTEST_PARALLEL_LEVEL=N] compute_sanitizer.sh BUILD_FOLDER [TOOL...]
set -euo pipefail
tools=("${@:2}")
((${#tools[@]})) || tools=(memcheck racecheck initcheck)
export GPUCONTAINERS_UNDER_CHECKER=1 GPUCONTAINERS_NO_CACHE=1

# check BUILD_FOLDER TOOL PROGRAM FILE
check() {
  local build=$1 tool=$2 program=$3 file=$4
  # The tests make calls fail on purpose.
  local options=(--tool "$tool" --error-exitcode 1 --report-api-errors no)
  [[ $tool != memcheck ]] || options+=(--track-stream-ordered-races all)
  # A copy of a matrix takes its padding along, and a mirror's growth its stale elements.
  [[ $tool != initcheck ]] || options+=(--check-api-memory-access no)
  # One needs two GPUs, and the others need a GPU with no other program on it.
  local files='*/devices_test.cpp,*/large_test.cu' suites='whole GPU'
  # initcheck reports the padding of Thrust's own tuples, over Thrust's own vector too.
  [[ $tool != initcheck ]] || suites+=',Thrust copies padding'
  # It also takes minutes over one 2-D copy of tens of thousands of rows.
  [[ $tool != initcheck ]] || suites+=',many rows'
  # racecheck sometimes hangs there, as it does on the same calls in plain CUDA.
  [[ $tool != racecheck ]] || suites+=',many threads launch'
  # memcheck takes no later wait to cover the work of a stream that was destroyed while busy.
  [[ $tool != memcheck ]] || suites+=',a busy stream ends'
  local tests=("--source-file=*/$file" "--source-file-exclude=$files" "--test-suite-exclude=$suites")
  local name="$tool on $file in $program" log=$build/sanitizer/$tool.$program.${file//\//.}.log
  if ! compute-sanitizer "${options[@]}" "$build/bin/$program" --duration "${tests[@]}" &>"$log"; then
    echo "FAILED: $name; see $log"
    return 1
  elif grep -Eq 'test cases: +0 ' "$log"; then
    echo "skipped: $name"
  else
    echo "clean: $name, $SECONDS s"
  fi
}
export -f check

listed=$(ctest --test-dir "$1" --show-only --verbose --label-regex '_tests$' |
  sed -n 's|.*Test command: .*/bin/\([a-z_]*\) "--source-file=\*/\([^"]*\)".*|\1 \2|p')
[[ -n $listed ]] || { echo "There are no tests in $1." >&2; exit 1; }
mkdir -p "$1/sanitizer"
for tool in "${tools[@]}"; do
  sed "s/^/$tool /" <<<"$listed"
done | xargs -n 3 -P "${CTEST_PARALLEL_LEVEL:-3}" bash -c 'check "$@"' check "$1"
