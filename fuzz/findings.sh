# shellcheck shell=bash disable=SC2154
# From a failure to a small input and a report. fuzz.sh sources this, and sets $build, $data,
# $scratch and $v8.

readonly limits=(-timeout=25 -rss_limit_mb=2560)
readonly minimise_seconds=${BORESCOPE_FUZZ_MINIMISE_SECONDS:-45}

# reproduce TARGET INPUT LOG SUBJECT: fails if the target does. SUBJECT gets the file to open.
reproduce() {
  BORESCOPE_FUZZ_SUBJECT=$4 "$build/bin/fuzz_$1" "${limits[@]}" -artifact_prefix="$scratch/" "$2" \
    >"$3" 2>&1
}

# The first stack of a log, without the frames that only report the failure.
frames() {
  awk '/^ +#[0-9]+ 0x/ { is_inside = 1; print; next } is_inside { exit }' "$1" |
    grep -av -E 'compiler-rt|__(sanitizer|asan|ubsan|interceptor)|fuzzer::|/libc\.so|include/c\+\+|csu/| in _start |libstdc\+\+|sysdeps|nptl/|stdlib/' || true
}

# Compiled Wasm lies in no library.
is_inside_v8() {
  grep -aq '^finding: ' "$1" && return 1
  grep -aq -E '^# Fatal' "$1" || [[ $(frames "$1" | sed -n 1p) =~ libnode|unknown\ module ]]
}

# One line that is the same for every input with the same fault.
signature() {
  sed -n 's/^finding: //p' "$1" | grep -a . && return
  {
    sed -n -E 's/^# ((Check failed|Fatal|unreachable).*)/\1/p; s/^SUMMARY: ([^ ]+ [^ ]+( signal)?).*/\1/p' "$1"
    frames "$1" | sed -n -E '1,2s/^ +#[0-9]+ 0x[0-9a-f]+ +in ([^( ]+).*/at \1/p'
  } | paste -s -d ' '
}

# write_report TARGET INPUT LOG SUBJECT
write_report() {
  local offset arguments
  offset=$(sed -n 's/^offending offset: //p' "$3")
  arguments=$(sed -n 's/^open with: //p' "$3" | tail -n 1)
  echo "$1: $(signature "$3")"
  echo
  sed -n '/^finding: /,/^end of finding/p' "$3" | sed '1d; $d'
  grep -aq '^finding: ' "$3" || frames "$3" | sed -n -E '1,12s/^ +(#[0-9]+) 0x[0-9a-f]+ +/\1 /p'
  printf '\nReproduce: ./dev fuzz%s replay %q\n' "$([[ $v8 == "$CONDA_PREFIX" ]] || printf ' --v8 %q' "$v8")" "$2"
  [[ -z $arguments ]] || echo "Open:      build/bin/borescope ${arguments/FILE/"$(printf %q "$4")"}"
  printf '\nThe input, %d bytes:\n' "$(wc -c <"$2")"
  od -A x -t x1z -N 1024 "$2"
  if [[ $arguments == wasm* || $arguments == *--invoke* ]]; then
    printf '\nThe listing%s:\n' "${offset:+, up to offset $(printf %#x "$offset")}"
    "$build/bin/fuzz_tool" list "$4" "${offset:-4294967295}" 2>/dev/null ||
      echo "(the disassembler fails on it too)"
  fi
}

# minimise TARGET INPUT SIGNATURE: shrinks INPUT in place, if it then fails in the same way.
minimise() {
  local smaller=$2.smaller
  timeout "$minimise_seconds" "$build/bin/fuzz_$1" "${limits[@]}" -minimize_crash=1 -runs=5000 \
    -exact_artifact_path="$smaller" "$2" >/dev/null 2>&1 || true
  [[ -f $smaller ]] || return 0
  if ! reproduce "$1" "$smaller" "$2.smaller.log" /dev/null &&
    [[ $(signature "$2.smaller.log") == "$3" ]]; then
    cp "$smaller" "$2"
  fi
  rm -f "$smaller" "$2.smaller.log"
}

# triage TARGET FOLDER CORPUS: deals with the failure in a worker's folder. It stops every worker,
# unless the failure is inside V8.
triage() {
  local target=$1 log=$2/log inputs=("$2"/{crash,timeout,oom,leak}-*) kind saved
  if ((${#inputs[@]} == 0)); then
    tail -n 40 "$log" >&2
    touch "$scratch/stop" "$scratch/found"
    return
  fi
  mv "${inputs[0]}" "$2/input"
  kind=$(signature "$log")
  saved=$data/findings/$target/$(sha1sum <<<"$kind" | cut -c 1-12)
  mkdir -p "$data/findings/$target"
  if is_inside_v8 "$log"; then
    rm -f "$3/${inputs[0]##*-}"
    echo "tally: 1 crashed V8: see $saved.txt" >>"$2/totals"
    (set -o noclobber && : >"$saved.txt") 2>/dev/null || return 0
  else
    touch "$scratch/stop"
    mkdir "$scratch/claimed-${saved##*/}-$target" 2>/dev/null || return 0
  fi
  touch "$scratch/found"
  echo "fuzz: $target found \"$kind\"; minimising it"
  minimise "$target" "$2/input" "$kind"
  cp "$2/input" "$saved"
  # A failure that needs the inputs before it, or some timing, keeps its first log.
  if reproduce "$target" "$saved" "$saved.log" "$saved.subject"; then
    echo "fuzz: it does not fail again by itself"
    cp "$log" "$saved.log"
  fi
  write_report "$target" "$saved" "$saved.log" "$saved.subject" >"$saved.txt"
  sed '/^The input/,$d' "$saved.txt"
  echo "fuzz: the whole report is in $saved.txt"
}
