#!/usr/bin/env bash
# Packs one npm package of a build, and prints its path. Run it inside the environment:
# npm.sh BUILD launcher|programs|viewer FOLDER [tgz|tar]
set -euo pipefail
# shellcheck source-path=SCRIPTDIR
source "$(dirname "${BASH_SOURCE[0]}")/parts.sh"

build=$1
read -r _ version _ < <("$build/bin/borescope" --version)
cpu=$(node --print process.arch)

# describe NAME DESCRIPTION: a package of one platform.
describe() {
  name=$1
  node --print 'const [name, version, description, cpu] = process.argv.slice(1);
    JSON.stringify({ name, version, description, os: ["linux"], cpu: [cpu], libc: ["glibc"], preferUnplugged: true }, null, 2)' \
    "$name" "$version" "$2" "$cpu" >"$folder/package.json"
}

strip_folder() {
  files_whose_headers_match NEEDED | xargs -d '\n' strip --strip-unneeded
}

case $2 in
  launcher)
    name=borescope
    install -D --target-directory "$folder" "$here/npm/launcher.cjs"
    sed "s/@VERSION@/$version/; s/@CPU@/$cpu/" "$here/npm/package.json.in" >"$folder/package.json"
    ;;
  programs)
    cmake --install "$build" --component programs --prefix "$folder" >/dev/null
    # It carries no V8, since it traces the user's Node.
    files_whose_headers_match '\[lib(node|Qt6)' | xargs -d '\n' rm -- "$folder/lib/borescope/node"
    rm -f "$folder"/{bin/borescope-fuzz,lib/borescope/fuzz-breakpoints.so}
    rm -r "$folder"/share/borescope/{docs/images,probes}
    make_relocatable
    strip_folder
    add_licences "$build"
    describe "borescope-linux-$cpu" 'The programs and probes that the package borescope starts'
    ;;
  viewer)
    cmake --install "$build" --component programs --prefix "$stage/installed" >/dev/null
    install -D --target-directory "$folder/bin" "$stage/installed/bin/borescope-view"
    install "$here/npm/back-to-borescope.sh" "$folder/bin/borescope"
    strip_folder
    make_relocatable
    bundle_qt
    add_licences "$build"
    describe "borescope-view-linux-$cpu" 'The viewer that "borescope view" starts'
    ;;
esac

mkdir -p "$3"
tarball=$3/$name-$version.${4:-tgz}
pack "$tarball"
realpath "$tarball"
