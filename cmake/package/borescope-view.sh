#!/bin/sh
# The bundled libraries would look for their data where they were first installed.
root=${0%/*}/..
export FONTCONFIG_PATH="$root/etc/fonts" FONTCONFIG_FILE="$root/etc/fonts/fonts.conf"
export XKB_CONFIG_ROOT="$root/share/xkeyboard-config-2" XLOCALEDIR="$root/share/X11/locale"
# The plugins of the desktop's own Qt do not fit this one.
unset QT_PLUGIN_PATH QT_QPA_PLATFORM_PLUGIN_PATH
exec "$root/libexec/borescope-view" "$@"
