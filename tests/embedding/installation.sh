#!/usr/bin/env bash
# Uses Borescope as installed, and then from its archive, where nothing that built it can be seen.
# Run it inside the environment: installation.sh BUILD
set -euo pipefail
# shellcheck source-path=SCRIPTDIR
source "$(dirname "${BASH_SOURCE[0]}")/../support/expect.sh"

use_installation() {
  local borescope=$1/bin/borescope samples=$1/share/borescope/traces v8
  v8=$("$1/lib/borescope/node" --print 'process.versions.v8.split("-")[0]')
  expect 0 "^borescope [0-9.]+ \(V8 $v8\)$" "$borescope" --version

  printf 'const never = new Promise(() => {});\nawait never;\n' >hung.mjs
  expect 13 'wrote hung.json' "$borescope" run -o hung.json hung.mjs
  expect 1 'resolver-dropped.*hung.mjs:2' "$borescope" why hung.json
  expect 0 'loop-not-pumped' "$borescope" run -o bare.json --loop none "$samples/instantiate.js"

  expect 1 RuntimeError "$borescope" run -o ledger.json --wasm "$samples/overrun/ledger.mjs"
  expect 0 '"steps": ?[1-9][0-9]{4}.*"divergences": ?0' "$borescope" replay --json ledger.json

  expect 0 '^$' "$borescope" view hung.json --screenshot hung.png
  expect 0 '^PNG$' dd if=hung.png bs=1 skip=1 count=3 status=none
  expect 0 "V8 $v8.*both accept.*blocks reached" "$borescope" fuzz --runs 500 --jobs 1 --seed 1 -o fuzzed
  rm -r hung.* bare.json ledger.json fuzzed
}

# expect_examples BORESCOPE [COMMAND...]: its help, and that of each command below it, has an example.
expect_examples() {
  local help word
  help=$("$@" --help)
  expect 0 "Example: borescope ${*:2}" echo "$help"
  for word in ${help##*Example:}; do
    [[ $word != -* ]] || expect 0 "$word" echo "${help%Example:*}"
  done
  while read -r word; do
    echo "$word"
    expect_examples "$@" "$word"
  done < <(sed -n '/^SUBCOMMANDS:/,$s/^  \([a-z][a-z]*\) .*/\1/p' <<<"$help")
}

# use_archive FOLDER ENVIRONMENT HIDDEN...: runs in a mount namespace of its own.
use_archive() {
  local folder=$1 path
  for path in "${@:2}"; do
    [[ ! -e $path ]] || mount -t tmpfs hidden "$path"
  done
  use_installation "$folder"

  # This machine's libraries would cover for one that the archive lacks.
  local glibc='/(libc|libm|libdl|libpthread|libresolv|librt|libutil|ld-linux[^/]*)\.so'
  ldd "$folder"/{bin/borescope{,-fuzz,-shell},libexec/{node,borescope-view},lib/borescope/*.so,lib/qt6/plugins/*/*.so} |
    grep -F '=>' >libraries
  expect 1 '^$' grep -vE "=> $folder/|$glibc" libraries
  expect 1 '^$' grep --recursive --binary-files=without-match --fixed-strings "$2" "$folder"
  for path in lib/borescope/probe-{bdwgc,v8-{11.3,12.4,13.6,14.6}}.so \
    share/borescope/licences/{nodejs,qt6-main,libstdcxx,openssl,wabt}; do
    expect 0 . ls "$folder/$path"
  done
}

build=$(realpath "$1")
source=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../..")
scratch=$(realpath "$(mktemp -d)")
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

cmake --install "$build" --prefix "$scratch/installed" >/dev/null
use_installation "$scratch/installed"
commands=$(expect_examples installed/bin/borescope)
expect 0 'wasm.*validate.*dump.*why' echo "$commands"

if ! unshare --map-root-user --mount true; then
  echo 'the archive is not tested: this machine allows no user namespace to hide the checkout in'
  exit 77
fi
"$source/cmake/package/bundle.sh" "$build" unpacked.tar
mkdir 'another folder' home
tar --extract --file unpacked.tar --directory 'another folder'
env --ignore-environment PATH=/usr/bin:/bin HOME="$scratch/home" \
  unshare --map-root-user --mount bash -euo pipefail -c "$(declare -f); use_archive \"\$@\"" - \
  "$scratch/another folder/unpacked" "$CONDA_PREFIX" "$build" "$source" "$scratch/installed" \
  /usr/share/fonts /etc/fonts
