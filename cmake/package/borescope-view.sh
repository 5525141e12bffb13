#!/bin/sh
# Starts the viewer with the archive's own Qt.
root=${0%/*}/..

# File > Record gives the user's own values back to the program that it traces.
for name in FONTCONFIG_PATH FONTCONFIG_FILE XKB_CONFIG_ROOT XLOCALEDIR XCURSOR_PATH \
  QT_PLUGIN_PATH QT_QPA_PLATFORM_PLUGIN_PATH; do
  eval "export BORESCOPE_USERS_$name=\"\${$name-}\""
done

# The bundled libraries would look for their data where they were first installed.
export FONTCONFIG_PATH="$root/etc/fonts" FONTCONFIG_FILE="$root/etc/fonts/fonts.conf"
export XKB_CONFIG_ROOT="$root/share/xkeyboard-config-2" XLOCALEDIR="$root/share/X11/locale"
export XCURSOR_PATH="${XCURSOR_PATH:-~/.local/share/icons:~/.icons:/usr/share/icons}"
# The plugins of the desktop's own Qt do not fit this one.
unset QT_PLUGIN_PATH QT_QPA_PLATFORM_PLUGIN_PATH
exec "$root/libexec/borescope-view" "$@"
