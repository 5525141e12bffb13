#!/bin/sh
# For the viewer's File > Record: the program is in another package, which the launcher has found.
program=$BORESCOPE_PROGRAM
unset BORESCOPE_PROGRAM BORESCOPE_VIEWER
exec "$program" "$@"
