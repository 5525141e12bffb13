#!/usr/bin/env bash
# Builds the fuzz targets and gives them to `borescope fuzz`.
# `./dev fuzz` calls this; docs/fuzzing.md explains it.
set -euo pipefail
shopt -s nullglob
cd "$(dirname "${BASH_SOURCE[0]}")/.."

# shellcheck source=fuzz/seeds.sh
source fuzz/seeds.sh

data=${BORESCOPE_FUZZ_DATA:-.cache/fuzz}
build="build-fuzz"
optimisation=-O1
jobs=$(nproc)
v8=$CONDA_PREFIX
extra_seeds=()
is_repeatable=0
readonly ci_seconds=6

# This one is the installed fuzzer itself. The others are built with sanitizers.
targets=(verdict)
for file in fuzz/targets/*.cpp; do targets+=("$(basename "$file" .cpp)"); done

export ASAN_OPTIONS=allocator_may_return_null=1:dedup_token_length=3:${ASAN_OPTIONS-}
export UBSAN_OPTIONS=print_stacktrace=1:dedup_token_length=3:${UBSAN_OPTIONS-}

scratch=$(mktemp -d)
trap 'wait; rm -rf "$scratch"' EXIT

fail() {
  echo "fuzz: $*" >&2
  exit 2
}

usage() {
  cat >&2 <<USAGE
usage: ./dev fuzz [OPTION...] [TARGET] [SECONDS]   fuzz one target or all, for 60 seconds each
       ./dev fuzz [OPTION...] replay FILE [TARGET] run one input and report on it
       ./dev fuzz coverage                         count the lines that seeds and corpus reach
       ./dev fuzz mutants [SECONDS]                time how soon each missing check is noticed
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
  local coverage=$1 target programs=()
  for target in "${@:2}"; do [[ $target == verdict ]] || programs+=("fuzz_$target"); done
  ./dev build borescope borescope-fuzz >"$scratch/build.log" 2>&1 || fail "$(cat "$scratch/build.log")"
  ((${#programs[@]} > 0)) || return 0
  echo "fuzz: building in $build/"
  {
    cmake -S . -B "$build" -G Ninja -DCMAKE_BUILD_TYPE=None -DCMAKE_CXX_COMPILER=clang++ \
      -DCMAKE_C_COMPILER=clang \
      -DCMAKE_CXX_FLAGS="$optimisation -gline-tables-only" -DCMAKE_LINKER_TYPE=LLD \
      -DCMAKE_PREFIX_PATH="$CONDA_PREFIX" -DBORESCOPE_FUZZ=ON -DBORESCOPE_FUZZ_V8="$v8" \
      -DBORESCOPE_FUZZ_COVERAGE="$coverage" -DBORESCOPE_PROBES=OFF -DBORESCOPE_GUI=OFF \
      -DBORESCOPE_TESTS=OFF &&
      cmake --build "$build" --parallel "$jobs" --target fuzz_tool "${programs[@]}"
  } >"$scratch/build.log" 2>&1 || {
    cat "$scratch/build.log" >&2
    fail "the build failed"
  }
}

# fuzz TARGET OPTION...: runs `borescope fuzz` on it, and notes a finding.
fuzz() {
  local target=$1 subject=() command
  shift
  if [[ $target != verdict ]]; then
    write_dictionary "$target" >"$scratch/$target.dict"
    command="$build/bin/fuzz_$target -timeout=25 -rss_limit_mb=2560 \"-dict=$scratch/$target.dict\""
    # V8 never frees the types that it has seen, so a process that uses it is replaced now and then.
    if uses_v8 "$target"; then command+=" -runs=300000"; fi
    # Timing would spoil a fixed seed, and only the slowest traces hold anything to diagnose.
    if ((!is_repeatable)) && [[ $target != trace ]]; then command+=" -entropic_scale_per_exec_time=1"; fi
    subject=(--target "$command")
  elif [[ $v8 != "$CONDA_PREFIX" ]]; then
    subject=(--against "${libraries[0]}")
  fi
  echo "fuzz: $target"
  build/bin/borescope fuzz "${subject[@]}" "$@" || touch "$scratch/found"
}

search() {
  local seeds=("${extra_seeds[@]}" "$scratch/seeds/$1")
  make_seeds "$1" "$scratch/seeds/$1"
  # What reached V8's blocks is worth trying with the sanitizers.
  if [[ $1 =~ ^(decode|streaming)$ && -d $data/verdict/corpus ]] && ((!is_repeatable)); then
    seeds+=("$data/verdict/corpus")
  fi
  fuzz "$@" "${seeds[@]/#/--seeds=}"
}

replay() {
  local file=$1 target
  [[ -f $file ]] || fail "$file is not a file"
  shift
  build_targets OFF "$@"
  for target in "$@"; do
    rm -rf "$data/replayed/$target"
    mkdir -p "$data/replayed/$target/corpus"
    cp "$file" "$data/replayed/$target/corpus/$(sha1sum <"$file" | cut -c 1-40)"
    fuzz "$target" --seconds 0 -o "$data/replayed/$target"
  done
}

# One process has a target to itself, so that the seed alone decides what it tries.
ci() {
  local target
  # Optimising would take longer than these short runs do.
  build="build-fuzz-ci"
  optimisation=-O0
  is_repeatable=1
  build_targets OFF "${targets[@]}"
  rm -rf "$data/ci"
  for target in "${targets[@]}"; do
    while (($(jobs -r | wc -l) >= jobs)); do wait -n || true; done
    {
      search "$target" --seconds "$ci_seconds" --jobs 1 --seed 0 -o "$data/ci/$target"
      touch "$scratch/$target.ran"
    } >"$scratch/$target.output" 2>&1 &
  done
  wait
  for target in "${targets[@]}"; do
    cat "$scratch/$target.output"
    [[ -e $scratch/$target.ran ]] || touch "$scratch/found"
  done
}

mutants() {
  ./dev build borescope borescope-fuzz fuzz_mutants
  BORESCOPE_FUZZ_INPUTS=$scratch/inputs fuzz verdict --seconds "$1" --jobs 1 -o "$scratch/output"
  build/bin/fuzz_mutants "$scratch/inputs"
}

coverage() {
  local target programs=()
  build="build-fuzz-coverage"
  optimisation=-O0
  export LLVM_PROFILE_FILE=$scratch/tool.unused
  build_targets ON "${targets[@]}"
  for target in "${targets[@]:1}"; do
    mkdir -p "$data/$target/corpus"
    make_seeds "$target" "$scratch/seeds/$target"
    LLVM_PROFILE_FILE=$scratch/$target.profraw "$build/bin/fuzz_$target" -runs=0 \
      -artifact_prefix="$scratch/" "$data/$target/corpus" "$scratch/seeds/$target" \
      >"$scratch/log" 2>&1 ||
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
    target=${3:-$(basename "$(dirname "${file/\/findings\/*\///}")")}
    if is_target "$target"; then targets=("$target"); fi
    replay "$file" "${targets[@]}"
    ;;
  coverage) coverage ;;
  ci) ci ;;
  mutants) mutants "${2-60}" ;;
  *)
    if is_target "${1-}"; then targets=("$1") && shift; fi
    [[ $# -le 1 && ${1-60} =~ ^[1-9][0-9]*$ ]] || usage
    build_targets OFF "${targets[@]}"
    for target in "${targets[@]}"; do
      search "$target" --seconds "${1-60}" --jobs "$jobs" -o "$data/$target"
    done
    ;;
esac
[[ ! -e $scratch/found ]]
