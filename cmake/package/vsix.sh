#!/usr/bin/env bash
# Packs the VS Code extension, and prints its path. Run it inside the environment: vsix.sh BUILD FOLDER
set -euo pipefail
# shellcheck source-path=SCRIPTDIR
source "$(dirname "${BASH_SOURCE[0]}")/parts.sh"

read -r _ version _ < <("$1/bin/borescope" --version)
extension=$(realpath "$2")/borescope-$version.vsix
cp --recursive "$here/../../gui/vscode" "$folder"
cd "$folder"
npm pkg set "version=$version"
npm exec --yes --ignore-scripts --loglevel error --package @vscode/vsce@4 -- \
  vsce package --no-dependencies --allow-missing-repository --skip-license --out "$extension" >/dev/null
echo "$extension"
