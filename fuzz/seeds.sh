# shellcheck shell=bash disable=SC2154
# Seeds and dictionaries. fuzz.sh sources this, and sets $build and $scratch.

# assemble_into FOLDER FILE...
assemble_into() {
  local file
  for file in "${@:2}"; do "$build/bin/fuzz_tool" assemble "$file" >"$1/$(basename "$file")"; done
}

# make_module_seeds FOLDER BUDGET
make_module_seeds() {
  "$build/bin/fuzz_tool" generate "$1" 200 "$2"
  assemble_into "$1" fuzz/seeds/*.wat tests/wasm/*.wat traces/*.wat
}

# make_seeds TARGET FOLDER
make_seeds() {
  local version number
  case $1 in
    decode)
      make_module_seeds "$2" 24
      for version in 4 5; do
        clang --target=wasm32 -O1 -gdwarf-$version -fdebug-compilation-dir=/ -nostdlib \
          -Wl,--no-entry -o "$2/dwarf-$version" fuzz/seeds/lines.c
      done
      ;;
    dwarf)
      for version in 4 5; do
        for number in 0 2; do
          clang++ --target=wasm32 -O$number -gdwarf-$version -fdebug-compilation-dir=/ -nostdlib \
            -fno-rtti -fno-threadsafe-statics -Wl,--no-entry,--export=run \
            -o "$2/$version-$number" fuzz/seeds/variables.cpp
        done
      done
      ;;
    verdict | streaming | rewriter) make_module_seeds "$2" 80 ;;
    execute | debugger | recording) make_module_seeds "$2" 300 ;;
    trace)
      find fuzz/seeds tests/*/*.json tests/*/golden -name '*.json' -size -12k -exec cp {} "$2" \;
      gzip --no-name <fuzz/seeds/phases.json >"$2/phases.json.gz"
      ;;
    prompt)
      for number in {1..40}; do cat <(echo "# $number") fuzz/seeds/prompt.txt >"$2/$number"; done
      ;;
    spool) "$build/bin/fuzz_tool" noise "$2" 100 ;;
    *) assemble_into "$2" "fuzz/seeds/$1"/* ;;
  esac
}

# add_seeds TARGET CORPUS [FOLDER...]: files get the names that libFuzzer would give them, so that
# none is added twice, and so that one which crashes V8 can be found and dropped.
add_seeds() {
  local target=$1 corpus=$2 own=$scratch/seeds/$1 hash file
  shift 2
  mkdir -p "$own" "$corpus"
  make_seeds "$target" "$own"
  local folders=("$own" "$@")
  if [[ -d fuzz/regressions/$target ]]; then folders+=("fuzz/regressions/$target"); fi
  # libFuzzer would cut a larger file short.
  find "${folders[@]}" -type f -size -1025k -print0 | xargs -0 -r sha1sum --zero |
    while IFS= read -r -d '' file; do
      hash=${file:0:40}
      [[ -e $corpus/$hash ]] || cp --no-preserve=mode -- "${file:42}" "$corpus/$hash"
    done
}

# The short string literals of a parser's source.
words_in() { grep -r -o -h -E '"[A-Za-z_.-]{1,30}"' "$@" | sort -u; }

write_dictionary() {
  case $1 in
    trace) words_in core/trace core/diagnose core/record/events.h ;;
    prompt) words_in core/prompt core/debug/values && printf '"%s"\n' 4294967296 18446744073709551615 ;;
    spool) words_in core/trace/export core/diagnose ;;
    *) "$build/bin/fuzz_tool" dictionary ;;
  esac
}
