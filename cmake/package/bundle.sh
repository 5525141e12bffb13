#!/usr/bin/env bash
# Packs a build with all that it needs of the conda environment, so that it runs on another machine.
# Run it inside the environment: bundle.sh BUILD NAME.tar[.gz]
set -euo pipefail
# shellcheck source-path=SCRIPTDIR
source "$(dirname "${BASH_SOURCE[0]}")/parts.sh"

build=$1
archive=$2
name=$(basename "$archive")
folder=$stage/${name%.tar*}

cmake --install "$build" --prefix "$folder" >/dev/null
make_relocatable
bundle_qt
bundle_libraries_of "$environment/bin/node"
bundle bin/node
# With bin/ on the PATH, our Node must not hide the user's.
mv "$folder/bin/node" "$folder/libexec"
ln -sf ../../libexec/node "$folder/lib/borescope/node"
# The fuzzer has libFuzzer compiled in.
bundled+=("$(cd "$environment" && echo lib/clang/*/lib/linux/libclang_rt.fuzzer_no_main-x86_64.a)")
add_licences "$build"
pack "$archive"
