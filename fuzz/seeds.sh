# shellcheck shell=bash disable=SC2154
# Seeds and dictionaries. fuzz.sh sources this, and sets $build and $scratch.

# make_seeds TARGET FOLDER
make_seeds() {
  local tool=$build/bin/fuzz_tool file version
  case $1 in
    decode)
      "$tool" generate "$2" 200 24
      for version in 4 5; do
        clang --target=wasm32 -O1 -gdwarf-$version -fdebug-compilation-dir=/ -nostdlib \
          -Wl,--no-entry -o "$2/dwarf-$version" fuzz/seeds/lines.c
      done
      ;;
    verdict | streaming) "$tool" generate "$2" 200 80 ;;
    *) "$tool" generate "$2" 200 300 ;;
  esac
  for file in fuzz/seeds/*.wat tests/wasm/*.wat traces/*.wat; do
    "$tool" assemble "$file" >"$2/$(basename "$file")"
  done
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

write_dictionary() {
  "$build/bin/fuzz_tool" dictionary
}
