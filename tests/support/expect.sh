# shellcheck shell=bash

# expect STATUS PATTERN COMMAND...: the command exits so, and prints a match on either stream.
expect() {
  local output status=0
  output=$("${@:3}" 2>&1) || status=$?
  [[ $status == "$1" && $output =~ $2 ]] && return
  printf 'wanted status %s and /%s/ from: %s\ngot status %s and:\n%s\n' \
    "$1" "$2" "${*:3}" "$status" "$output" >&2
  exit 1
}
