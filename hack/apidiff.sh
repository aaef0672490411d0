#!/usr/bin/env bash
# Fails if the exported Go API breaks a program that was written for the commit in hack/released-commit.
# The helpers under test/ are no part of the promise. The only argument is the path of apidiff.
set -euo pipefail
apidiff=$1
cd "$(dirname "$0")/.."
commit=$(<hack/released-commit)
module=$(go list -m)

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
mkdir "$scratch/released"
git archive "$commit" | tar -x -C "$scratch/released"

importable() {
  go list -C "$1" -f '{{if and .GoFiles (ne .Name "main")}}{{.ImportPath}}{{end}}' ./... | grep -Ev "/internal(/|$)|^$module/test/"
}
released=$(importable "$scratch/released")
current=$(importable .)

breaks=$(
  for package in $released; do
    if ! grep -qxF "$package" <<<"$current"; then
      echo "$package: removed"
      continue
    fi
    (cd "$scratch/released" && "$apidiff" -w "$scratch/api" "$package") || exit
    "$apidiff" -incompatible "$scratch/api" "$package" | sed "s|^- |$package: |" || exit
  done
)
if [ -n "$breaks" ]; then
  printf 'These changes break the Go API of %.7s:\n%s\n' "$commit" "$breaks" >&2
  exit 1
fi
printf 'The Go API of %.7s is intact in %d packages.\n' "$commit" "$(wc -w <<<"$released")"
