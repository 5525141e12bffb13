#!/usr/bin/env bash
# Builds the fuzz targets and runs them. `./dev fuzz` calls this; docs/fuzzing.md explains it.
set -euo pipefail
shopt -s nullglob
cd "$(dirname "${BASH_SOURCE[0]}")/.."

# shellcheck source=fuzz/seeds.sh
source fuzz/seeds.sh
# shellcheck source=fuzz/findings.sh
source fuzz/findings.sh

data=${BORESCOPE_FUZZ_DATA:-.cache/fuzz}
build="build-fuzz"
optimisation=-O1
jobs=$(nproc)
v8=$CONDA_PREFIX
extra_seeds=()
fixed_seed=0
readonly ci_seconds=6

targets=()
for file in fuzz/targets/*.cpp; do targets+=("$(basename "$file" .cpp)"); done

export ASAN_OPTIONS=allocator_may_return_null=1:dedup_token_length=3:${ASAN_OPTIONS-}
export UBSAN_OPTIONS=print_stacktrace=1:dedup_token_length=3:${UBSAN_OPTIONS-}
# These make the search twice as fast. One input seldom frees as much as the quarantine holds, and
# the replay for a report has ASan's defaults.
search_options=malloc_context_size=0:detect_stack_use_after_return=0
search_options+=:quarantine_size_mb=1:thread_local_quarantine_size_kb=64

scratch=$(mktemp -d)
trap 'touch "$scratch/stop"; wait; rm -rf "$scratch"' EXIT

fail() {
  echo "fuzz: $*" >&2
  exit 2
}

usage() {
  cat >&2 <<USAGE
usage: ./dev fuzz [OPTION...] [TARGET] [SECONDS]   fuzz one target or all, for 60 seconds each
       ./dev fuzz [OPTION...] replay FILE [TARGET] run one input and report on it
       ./dev fuzz coverage                         count the lines that seeds and corpus reach
       ./dev fuzz ci                               replay regressions, then fuzz briefly
targets: ${targets[*]}
options: --jobs N        processes to run (default: one for each core)
         --seeds FOLDER  add its files to the corpus
         --v8 FOLDER     compare with the V8 of this Node installation
USAGE
  exit 2
}

is_target() { [[ " ${targets[*]} " == *" $1 "* ]]; }
uses_v8() { grep -q 'fuzz/v8/' "fuzz/targets/$1.cpp"; }
# Paths are relative to where the user is, and `dev` has left there.
users_path() { (cd "${BORESCOPE_CALLED_FROM:-.}" && realpath -m -- "$1"); }

# build_targets COVERAGE TARGET...
build_targets() {
  local coverage=$1
  shift
  echo "fuzz: building in $build/"
  {
    cmake -S . -B "$build" -G Ninja -DCMAKE_BUILD_TYPE=None -DCMAKE_CXX_COMPILER=clang++ \
      -DCMAKE_C_COMPILER=clang \
      -DCMAKE_CXX_FLAGS="$optimisation -gline-tables-only" -DCMAKE_LINKER_TYPE=LLD \
      -DCMAKE_PREFIX_PATH="$CONDA_PREFIX" -DBORESCOPE_FUZZ=ON -DBORESCOPE_FUZZ_V8="$v8" \
      -DBORESCOPE_FUZZ_COVERAGE="$coverage" -DBORESCOPE_PROBES=OFF -DBORESCOPE_GUI=OFF \
      -DBORESCOPE_TESTS=OFF &&
      cmake --build "$build" --parallel "$jobs" --target fuzz_tool "${@/#/fuzz_}"
  } >"$scratch/build.log" 2>&1 || {
    cat "$scratch/build.log" >&2
    fail "the build failed"
  }
}

describe_v8() {
  local version guide="has no coverage instrumentation, so Borescope's coverage guides the search"
  version=$(awk '/^#define V8_(MAJOR|MINOR)_VERSION/ { printf "%s%s", dot, $3; dot = "." }' \
    "$v8/include/node/v8-version.h")
  if grep -q __sanitizer_cov_ < <(llvm-nm --dynamic --undefined-only "$v8"/lib/libnode.so.*); then
    guide="is instrumented, so its coverage guides the search too"
  fi
  echo "fuzz: V8 $version $guide"
}

# work TARGET CORPUS DEADLINE NUMBER: one process's share. V8 never frees the types that it has
# seen, so a process that uses it is replaced now and then.
work() {
  local target=$1 corpus=$2 deadline=$3 folder=$scratch/$1-$4 runs=-1 favours_quick=1 status
  local TIMEFORMAT='cpu: %U %S'
  mkdir -p "$folder"
  if uses_v8 "$target"; then runs=300000; fi
  # Timing would spoil a fixed seed, and only the slowest traces hold anything to diagnose.
  if ((fixed_seed > 0)) || [[ $target == trace ]]; then favours_quick=0; fi
  while ((SECONDS < deadline)) && [[ ! -e $scratch/stop ]]; do
    status=0
    {
      time ASAN_OPTIONS=$search_options:$ASAN_OPTIONS \
        "$build/bin/fuzz_$target" "$corpus" "${limits[@]}" -dict="$scratch/$target.dict" \
        -seed="$((fixed_seed > 0 ? fixed_seed + $4 : 0))" -runs="$runs" \
        -max_total_time="$((deadline > SECONDS ? deadline - SECONDS : 1))" \
        -entropic_scale_per_exec_time="$favours_quick" -stop_file="$scratch/stop" \
        -print_final_stats=1 -artifact_prefix="$folder/" >"$folder/log" 2>&1 || status=$?
    } 2>>"$folder/totals"
    grep -a -e '^stat::number_of_executed_units' -e '^tally: ' "$folder/log" >>"$folder/totals" || true
    if ((status != 0)) && [[ ! -e $scratch/stop ]]; then triage "$target" "$folder" "$corpus"; fi
  done
}

# fuzz TARGET SECONDS CORPUS
fuzz() {
  local target=$1 corpus=$3 start number
  mkdir -p "$corpus"
  add_seeds "$target" "$corpus" "${extra_seeds[@]}"
  write_dictionary "$target" >"$scratch/$target.dict"
  echo "fuzz: $target for $2 s, with --jobs $jobs"
  start=$SECONDS
  for ((number = 0; number < jobs; number++)); do
    work "$target" "$corpus" $((start + $2)) "$number" &
  done
  wait
  rm -f "$scratch/stop"
  cat "$scratch/$target"-*/totals | awk -v seconds=$((SECONDS - start)) '
    $1 == "tally:" { count = $2; sub(/^tally: [0-9]+ /, ""); tallies[$0] += count; next }
    $1 == "cpu:" { cpu += $2 + $3 }
    $1 ~ /^stat::/ { inputs += $2 }
    END {
      printf "%12d inputs in %d s, with %d s of CPU\n", inputs, seconds, cpu
      fflush()
      for (what in tallies) printf "%12d %s\n", tallies[what], what | "sort -k 2"
    }'
}

replay() {
  local file=$1 target
  [[ -f $file ]] || fail "$file is not a file"
  shift
  build_targets OFF "$@"
  for target in "$@"; do
    if reproduce "$target" "$file" "$scratch/replay.log" "$scratch/subject"; then
      echo "fuzz: $target finds nothing in $file"
    else
      cat "$scratch/replay.log" >&2
      mkdir -p "$data"
      cp "$scratch/subject" "$data/replayed-$target"
      write_report "$target" "$file" "$scratch/replay.log" "$data/replayed-$target"
      touch "$scratch/found"
    fi
  done
}

replay_regressions() {
  local inputs=("fuzz/regressions/$1"/*)
  ((${#inputs[@]} > 0)) || return 0
  echo "fuzz: $1 replays ${#inputs[@]} regression inputs"
  "$build/bin/fuzz_$1" "${limits[@]}" -artifact_prefix="$scratch/" "${inputs[@]}" \
    >"$scratch/regressions.log" 2>&1 && return
  cat "$scratch/regressions.log" >&2
  touch "$scratch/found"
}

# One process has a target to itself, so that the seed alone decides what it tries.
check_briefly() {
  local scratch=$scratch/$1 jobs=1 fixed_seed=1
  replay_regressions "$1"
  fuzz "$1" "$ci_seconds" "$scratch/corpus"
  [[ -e $scratch/found ]] || touch "$scratch/passed"
}

ci() {
  local target
  # Optimising would take longer than these short runs do.
  build="build-fuzz-ci"
  optimisation=-O0
  build_targets OFF "${targets[@]}"
  describe_v8
  for target in "${targets[@]}"; do
    while (($(jobs -r | wc -l) >= jobs)); do wait -n || true; done
    mkdir "$scratch/$target"
    check_briefly "$target" >"$scratch/$target/output" 2>&1 &
  done
  wait
  for target in "${targets[@]}"; do
    cat "$scratch/$target/output"
    [[ -e $scratch/$target/passed ]] || touch "$scratch/found"
  done
}

coverage() {
  local target programs=()
  build="build-fuzz-coverage"
  optimisation=-O0
  export LLVM_PROFILE_FILE=$scratch/tool.unused
  build_targets ON "${targets[@]}"
  for target in "${targets[@]}"; do
    mkdir -p "$data/corpus/$target"
    add_seeds "$target" "$data/corpus/$target"
    LLVM_PROFILE_FILE=$scratch/$target.profraw "$build/bin/fuzz_$target" -runs=0 \
      -artifact_prefix="$scratch/" "$data/corpus/$target" >"$scratch/log" 2>&1 ||
      fail "$target failed on its corpus; ./dev fuzz $target says why"
    programs+=(--object "$build/bin/fuzz_$target")
  done
  llvm-profdata merge --output "$scratch/all.profdata" "$scratch"/*.profraw
  local options=("${programs[@]}" --instr-profile "$scratch/all.profdata" --sources core)
  llvm-cov show --format html --output-dir "$data/coverage" "${options[@]}"
  llvm-cov export --format lcov "${options[@]}" | awk -F: -v root="$PWD/" '
    $1 == "SF" { folder = substr($0, length(root) + 4); sub(/\/[^\/]*$/, "", folder) }
    $1 == "LF" { lines[folder] += $2 }
    $1 == "LH" { reached[folder] += $2 }
    END {
      for (folder in lines) if (lines[folder] > 0)
        printf "%-24s %5.1f%% of %d lines\n", folder, 100 * reached[folder] / lines[folder], lines[folder]
    }' | sort
  echo "fuzz: each line is in $data/coverage/index.html"
}

words=()
while (($# > 0)); do
  case $1 in
    --jobs | --seeds | --v8) (($# > 1)) || usage ;;&
    --jobs) jobs=$2 && shift ;;
    --seeds) extra_seeds+=("$(users_path "$2")") && shift ;;
    --v8) v8=$(users_path "$2") && shift ;;
    -*) usage ;;
    *) words+=("$1") ;;
  esac
  shift
done
set -- "${words[@]}"
[[ $jobs =~ ^[1-9][0-9]*$ ]] || fail "--jobs takes a number"
for folder in "${extra_seeds[@]}"; do [[ -d $folder ]] || fail "$folder is not a folder"; done
libraries=("$v8"/lib/libnode.so.*)
[[ -f $v8/include/node/v8.h && ${#libraries[@]} -gt 0 ]] ||
  fail "$v8 lacks include/node/v8.h or lib/libnode.so.*: it must be a Node with a shared library"

case ${1-} in
  replay)
    (($# == 2)) || { (($# == 3)) && is_target "$3"; } || usage
    file=$(users_path "$2")
    # Findings and regressions lie in a folder that is named after their target.
    target=${3:-$(basename "$(dirname "$file")")}
    if is_target "$target"; then targets=("$target"); fi
    replay "$file" "${targets[@]}"
    ;;
  coverage) coverage ;;
  ci) ci ;;
  *)
    if is_target "${1-}"; then targets=("$1") && shift; fi
    [[ $# -le 1 && ${1-60} =~ ^[1-9][0-9]*$ ]] || usage
    build_targets OFF "${targets[@]}"
    for target in "${targets[@]}"; do
      if uses_v8 "$target"; then describe_v8; fi
      fuzz "$target" "${1-60}" "$data/corpus/$target"
    done
    ;;
esac
[[ ! -e $scratch/found ]]
