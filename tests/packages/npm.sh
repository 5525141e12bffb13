#!/usr/bin/env bash
# Installs the npm packages in an empty folder and uses them, with only the system's Node on the PATH
# and nothing that built them in sight. Run it inside the environment: npm.sh BUILD
set -euo pipefail
# shellcheck source-path=SCRIPTDIR
source "$(dirname "${BASH_SOURCE[0]}")/../support/expect.sh"

# serve FILE [COMMAND...]: starts a program that never ends, and waits until it has put its pid there.
serve() {
  "${@:2}" server.mjs "$1" </dev/null >"$1.log" 2>&1 &
  until [[ -s $1 ]]; do kill -0 $! && sleep 0.05; done
}

use_programs() {
  local borescope=node_modules/.bin/borescope status=0
  expect 1 "hung\[resolver-never-called\].*culprit:.*lock.test.mjs:1[34]:" npx borescope run -o hung.json -- npm test
  expect 1 'lock.test.mjs:14' "$borescope" why hung.json
  expect 1 '^$' grep 'could not be watched' hung.json
  echo 'console.log(process.execPath)' >who.cjs
  expect 0 "^$(node --print process.execPath)" "$borescope" run -o who.json who.cjs
  expect 2 'lacks the bare V8 host' "$borescope" run --loop none who.cjs

  serve traced "$borescope" run -o stopped.json
  expect 1 'server.mjs:5' "$borescope" dump "$(<traced)" -o dumped.json
  kill $!
  wait $! || status=$?
  expect 0 '^143 .*server.mjs:5' echo "$status" "$(<traced.log)"
  serve untraced node --inspect-port=0
  expect 1 'server.mjs:5' "$borescope" attach $! -o attached.json
  kill $!

  expect 0 '"divergences": ?0' "$borescope" replay --json ../ledger.json
  expect 0 'copy_name.*ledger.c:22' "$borescope" step ../ledger.json -e origin
  local request='{"seq":1,"type":"request","command":"initialize"}'
  expect 0 '"supportsStepBack":true' "$borescope" dap < <(printf 'Content-Length: %s\r\n\r\n%s' ${#request} "$request")

  echo 'Object.defineProperty(process, "platform", { value: "darwin" })' >mac.cjs
  expect 2 '^borescope: this package runs on linux-[a-z0-9]+, and not on darwin-[a-z0-9]+\.$' \
    node --require ./mac.cjs "$borescope" --version
  # This machine's libraries would cover for one that the package lacks.
  ldd node_modules/borescope-linux-*/{bin/*,lib/borescope/*.so} | grep -F '=>' >libraries
  expect 1 '^$' grep -vE "=> $PWD/|/(libc|libm|libdl|libpthread|librt|ld-linux[^/]*)\.so" libraries
}

# use_packages HIDDEN...: runs in a mount namespace of its own.
use_packages() {
  local path
  trap 'jobs -p | xargs -r kill' EXIT
  for path in "$@"; do mount -t tmpfs hidden "$path"; done
  mkdir 'my project é' && cd 'my project é'
  expect 0 'added 2 packages' npm install ../packages/*.tgz
  expect 1 '^$' grep hasInstallScript package-lock.json
  npm pkg set 'scripts.test=node --test'
  cp ../programs/* .
  use_programs

  expect 2 'viewer.*npm install ./borescope-view-linux' npx borescope view hung.json
  expect 0 'Example' npx borescope view --help
  expect 0 'added 1 package' npm install ../packages/*.tar
  expect 0 '^$' npx borescope view hung.json --screenshot hung.png
  expect 0 '^PNG$' dd if=hung.png bs=1 skip=1 count=3 status=none
}

if ! unshare --map-root-user --mount true; then
  echo 'the npm packages are not tested: this machine allows no user namespace to hide the checkout in'
  exit 77
fi
if [[ ! -x ${BORESCOPE_SYSTEM_NODE-} || ! -x ${BORESCOPE_SYSTEM_NODE%/*}/npm ]]; then
  echo 'the npm packages are not tested: this machine has no Node and npm of its own'
  exit 77
fi

build=$(realpath "$1")
source=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../..")
scratch=$(realpath "$(mktemp -d)")
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

"$source/cmake/package/npm.sh" "$build" launcher packages
"$source/cmake/package/npm.sh" "$build" programs packages
"$source/cmake/package/npm.sh" "$build" viewer packages tar
expect 0 '^$' test "$(cat packages/*.tgz | wc --bytes)" -lt 15000000
cp --recursive "$source/tests/packages/programs" .
# Node 20 cannot record.
expect 1 RuntimeError "$build/bin/borescope" run -o ledger.json --wasm "$source/traces/overrun/ledger.mjs"
mkdir home
env --ignore-environment PATH="${BORESCOPE_SYSTEM_NODE%/*}:/usr/bin:/bin" HOME="$scratch/home" \
  npm_config_offline=true npm_config_audit=false npm_config_update_notifier=false \
  unshare --map-root-user --mount bash -euo pipefail -c "$(declare -f); use_packages \"\$@\"" - \
  "$CONDA_PREFIX" "$build" "$source"
