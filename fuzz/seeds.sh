# shellcheck shell=bash disable=SC2154
# Seeds and dictionaries. fuzz.sh sources this, and sets $build.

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

# make_seeds TARGET FOLDER: an installed wasm-opt would rewrite what clang makes, or fail on it.
make_seeds() {
  local version number
  mkdir -p "$2"
  case $1 in
    verdict) ;;
    decode)
      make_module_seeds "$2" 24
      cp fuzz/regressions/verdict/* "$2"
      for version in 4 5; do
        clang --target=wasm32 -O1 -gdwarf-$version -fdebug-compilation-dir=/ -nostdlib \
          --no-wasm-opt -Wl,--no-entry -o "$2/dwarf-$version" fuzz/seeds/lines.c
      done
      ;;
    dwarf)
      for version in 4 5; do
        for number in 0 2; do
          clang++ --target=wasm32 -O$number -gdwarf-$version -fdebug-compilation-dir=/ -nostdlib \
            -fno-rtti -fno-threadsafe-statics --no-wasm-opt -Wl,--no-entry,--export=run \
            -o "$2/$version-$number" fuzz/seeds/variables.cpp
        done
      done
      ;;
    streaming | rewriter) make_module_seeds "$2" 80 ;;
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
  if [[ -d fuzz/regressions/$1 ]]; then cp "fuzz/regressions/$1"/* "$2"; fi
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
