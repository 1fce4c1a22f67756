#!/bin/sh
# Runs a test binary in wazero, after the pass that the module goes through, so that the tests cover that pass too.
set -eu
tools=$(dirname "$0")/../build/tools
binary=$1
shift
"$tools/tighten" -skip arrange "$binary" "$binary.tight"
exec "$tools/wazero" run -mount /:/ -env "PWD=$PWD" "$binary.tight" "$@"
