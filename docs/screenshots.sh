#!/usr/bin/env bash
# Makes the pictures in docs/images from real runs. It needs `./dev test` to have run once.
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
borescope=$root/build/bin/borescope
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# record FOLDER SCRIPT [OPTION...]: the programs hang or trap, so their status means nothing.
record() {
  rm -f "$scratch/trace.json"
  (cd "$1" && "$borescope" run -o "$scratch/trace.json" "${@:3}" "$2") >"$scratch/log" 2>&1 ||
    [[ -f $scratch/trace.json ]] || { cat "$scratch/log" >&2 && exit 2; }
}

# picture NAME [OPTION...]
picture() {
  "$borescope" view "$scratch/trace.json" --screenshot "$root/docs/images/$1.png" "${@:2}"
}

mkdir -p "$root/docs/images"

sed -E 's| // [A-Z]+$||' "$root/tests/hangs/programs/refresh-awaits-itself.mjs" >"$scratch/client.mjs"
record "$scratch" client.mjs
picture timeline --size 1280x800 --theme light

record "$root/tests/bench/recording/programs" pyodide.mjs
picture pyodide --size 1280x800 --theme dark --find wasm.job

record "$root/traces/overrun" ledger.mjs --wasm
step=$("$borescope" step "$scratch/trace.json" -e origin --json \
  2>/dev/null | sed -E 's/^\{"step":([0-9]+).*/\1/')
picture stepper --size 1280x800 --theme dark --sources "$root/traces/overrun" --at "$step"
