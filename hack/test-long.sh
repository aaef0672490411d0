#!/usr/bin/env bash
# Runs the full version of every test that has one. Arguments go to `go test`, and -run narrows the choice.
# A test has a full version if it reads IFO_LONG or calls controlplane.Long. Where a helper or a variable
# does that instead, every test in its file counts.
set -euo pipefail
cd "$(dirname "$0")/.."

marker='"IFO_LONG"|controlplane[.]Long[(]'
files=$(git grep --untracked -lE "$marker" -- '*_test.go')
packages=$(xargs -n 1 dirname <<<"$files" | sort -u | sed 's|^|./|')
tests=$(for file in $files; do
  awk -v marker="$marker" '
    /^func Test/ { test = $2; sub(/\(.*/, "", test); all[test] }
    $0 ~ marker  { if (test == "") whole = 1; else long[test] }
    /^}/         { test = "" }
    END          { for (name in all) if (whole || name in long) print name }' "$file"
done | sort -u | paste -sd '|' -)

# shellcheck disable=SC2086 # One word for each package.
IFO_LONG=1 exec go test -run "^($tests)\$" "$@" $packages
