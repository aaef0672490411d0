#!/usr/bin/env bash
# Runs every test. Arguments go to `go test`.
# Tests that only compute go first, on every core. Cluster tests mostly wait, and some have time limits,
# so they run afterwards: several packages at once, sharing the IFO_TEST_CLUSTERS turns.
set -euo pipefail
cd "$(dirname "$0")/.."

harness=$(go list ./test/controlplane)
packages=$(go list -f '{{.ImportPath}} {{join .TestImports " "}} {{join .XTestImports " "}}' ./...)
# These two use the harness for a test or two, and spend their time computing.
busy='^[^ ]*/(cmd/ifoctl|compiler/test/packs) '
computing=$(awk -v harness="$harness" -v busy="$busy" '!index($0, harness) || $0 ~ busy { print $1 }' <<<"$packages")
waiting=$(awk -v harness="$harness" -v busy="$busy" 'index($0, harness) && $0 !~ busy { print $1 }' <<<"$packages")

status=0
# shellcheck disable=SC2086 # One word for each package.
{
  go test "$@" $computing || status=$?
  go test -p 3 -parallel "$IFO_TEST_CLUSTERS" "$@" $waiting || status=$?
}
exit "$status"
