#!/usr/bin/env bash
# Packs a build with all that it needs of the conda environment, so that it runs on another machine.
# Run it inside the environment: bundle.sh BUILD NAME.tar[.gz]
set -euo pipefail

build=$1
archive=$2
name=$(basename "$archive")
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
folder=$stage/${name%.tar*}
here=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
environment=$CONDA_PREFIX

plugins=(
  platforms/libq{offscreen,wayland,xcb}.so
  platforminputcontexts/libcomposeplatforminputcontextplugin.so
  wayland-decoration-client/libbradient.so
  wayland-shell-integration/libxdg-shell.so
)
# What is compiled into the programs, named by one file of each package.
compiled_in=(include/CLI/CLI.hpp include/nlohmann/json.hpp include/gc/gc.h lib/libwabt.a
  lib/libtree-sitter.a include/boost/beast.hpp)
bundled=()

# bundle PATH...: copies from the environment to the same place in the folder.
bundle() {
  (cd "$environment" && cp --recursive --dereference --parents -- "$@" "$folder")
  bundled+=("$@")
}

# The paths, within the environment, of the libraries that FILE... load. The rest is glibc.
libraries_of() {
  ldd "$@" | sed -n 's/^.* => \(.*\) (0x[0-9a-f]*)$/\1/p' |
    xargs -d '\n' realpath --no-symlinks --relative-base="$environment" | grep -v '^/' | sort -u
}

cmake --install "$build" --prefix "$folder" >/dev/null
programs=("$folder"/bin/*)
mapfile -t libraries < <(libraries_of "${programs[@]}" "$environment/bin/node" \
  "${plugins[@]/#/$environment/lib/qt6/plugins/}")
bundle "${libraries[@]}" "${plugins[@]/#/lib/qt6/plugins/}" bin/node etc/fonts/conf.d \
  share/xkeyboard-config-2 share/X11/locale fonts/{DejaVuSans,Inconsolata-{Regular,Bold}}.ttf \
  fonts/{Ubuntu-{R,B,RI},UbuntuMono-{R,B}}.ttf
for program in "${programs[@]}"; do
  cmake -D "program=$program" -P "$here/relocate.cmake" >/dev/null
done
# Some tables of dead keys include another by its path. %S is wherever they are now.
find "$folder/share/X11/locale" -name Compose \
  -exec sed -i 's|^include "/.*/X11/locale/|include "%S/|' {} +
rm "$folder/etc/fonts/conf.d/README"
# Two thirds of the C++ library are debugging information.
strip --strip-debug "$folder"/lib/libstdc++.so.*

# With bin/ on the PATH, our Node must not hide the user's.
mkdir "$folder/libexec"
mv "$folder"/bin/{node,borescope-view} "$folder/libexec"
ln -sf ../../libexec/node "$folder/lib/borescope/node"
install "$here/borescope-view.sh" "$folder/bin/borescope-view"
cp "$here/qt.conf" "$folder/libexec"
cp "$here/fonts.conf" "$folder/etc/fonts"

node "$here/licences.mjs" "$environment" "$folder/share/borescope/licences" \
  "${bundled[@]}" "${compiled_in[@]}"
install -D --mode 644 "$build/core/source/node_modules/tree-sitter-javascript/LICENSE" \
  "$folder/share/borescope/licences/tree-sitter-javascript/LICENSE"
tar --create --auto-compress --file "$stage/$name" --directory "$stage" --sort name \
  --owner 0 --group 0 --numeric-owner --mode u+w,go+rX,go-w "${folder##*/}"
mv "$stage/$name" "$archive"
