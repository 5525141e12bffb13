# shellcheck shell=bash
# What the archive and the npm packages are made with. Each fills `folder` from a build, by its
# install rules, and from the conda environment.

here=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
environment=$CONDA_PREFIX
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
folder=$stage/package

# For the licences. First, one file of each package that is compiled into the programs.
bundled=(include/CLI/CLI.hpp include/nlohmann/json.hpp include/gc/gc.h lib/libwabt.a
  lib/libtree-sitter.a include/boost/beast.hpp include/node/v8.h)

# bundle PATH...: copies from the environment to the same place in the folder.
bundle() {
  (cd "$environment" && cp --recursive --dereference --parents -- "$@" "$folder")
  bundled+=("$@")
}

# bundle_libraries_of FILE...: all that they load, but glibc.
bundle_libraries_of() {
  local libraries
  mapfile -t libraries < <(ldd "$@" | sed -n 's/^.* => \(.*\) (0x[0-9a-f]*)$/\1/p' |
    xargs -d '\n' realpath --no-symlinks --relative-base="$environment" | grep -v '^/' | sort -u)
  bundle "${libraries[@]}"
  # Two thirds of the C++ library are debugging information.
  strip --strip-debug "$folder"/lib/libstdc++.so.*
}

# files_whose_headers_match PATTERN: the ELF files of the folder with such a dynamic entry.
files_whose_headers_match() {
  local file
  find "$folder" -type f \( -executable -o -name '*.so' \) | while read -r file; do
    if [[ $(readelf --dynamic "$file" 2>/dev/null) =~ $1 ]]; then echo "$file"; fi
  done
}

# Gives what is installed in the folder the libraries that it loads, and makes it load no others.
make_relocatable() {
  local programs program
  mapfile -t programs < <(files_whose_headers_match 'Library r(un)?path')
  bundle_libraries_of "${programs[@]}"
  for program in "${programs[@]}"; do
    cmake -D "program=$program" -D "libraries=$(realpath --relative-to "${program%/*}" "$folder/lib")" \
      -P "$here/relocate.cmake" >/dev/null
  done
}

# The plugins, fonts and keyboard tables of the viewer, and the script that tells it where they are.
bundle_qt() {
  local plugins=(
    platforms/libq{offscreen,wayland,xcb}.so
    platforminputcontexts/libcomposeplatforminputcontextplugin.so
    wayland-decoration-client/libbradient.so
    wayland-shell-integration/libxdg-shell.so
  )
  bundle_libraries_of "${plugins[@]/#/$environment/lib/qt6/plugins/}"
  bundle "${plugins[@]/#/lib/qt6/plugins/}" etc/fonts/conf.d share/xkeyboard-config-2 share/X11/locale \
    fonts/{DejaVuSans,Inconsolata-{Regular,Bold}}.ttf fonts/{Ubuntu-{R,B,RI},UbuntuMono-{R,B}}.ttf
  # Some tables of dead keys include another by its path. %S is wherever they are now.
  find "$folder/share/X11/locale" -name Compose \
    -exec sed -i 's|^include "/.*/X11/locale/|include "%S/|' {} +
  rm "$folder/etc/fonts/conf.d/README"
  mkdir -p "$folder/libexec"
  mv "$folder/bin/borescope-view" "$folder/libexec"
  install "$here/borescope-view.sh" "$folder/bin/borescope-view"
  cp "$here/qt.conf" "$folder/libexec"
  cp "$here/fonts.conf" "$folder/etc/fonts"
}

# add_licences BUILD
add_licences() {
  node "$here/licences.mjs" "$environment" "$folder/share/borescope/licences" "${bundled[@]}"
  install -D --mode 644 "$1/core/source/node_modules/tree-sitter-javascript/LICENSE" \
    "$folder/share/borescope/licences/tree-sitter-javascript/LICENSE"
}

# pack FILE: the folder, compressed as the name says. It is gone afterwards.
pack() {
  tar --create --auto-compress --file "$stage/${1##*/}" --directory "$stage" --sort name \
    --owner 0 --group 0 --numeric-owner --mode u+w,go+rX,go-w "${folder##*/}"
  mv "$stage/${1##*/}" "$1"
  rm -r "$folder"
}
