#!/bin/sh
# Copies the licences of Go and of every module in the executable into a folder.
set -eu
{
  echo "go $(go env GOROOT)"
  go list -deps -f '{{with .Module}}{{if not .Main}}{{.Path}} {{.Dir}}{{end}}{{end}}' ./cmd/polyview | sort -u
} | while read -r module dir; do
  mkdir -p "$1/$module"
  find "$dir/" -maxdepth 1 -type f \( -iname 'licen[cs]e*' -o -iname 'copying*' -o -iname 'notice*' \) \
    -exec install -m 644 {} "$1/$module" \;
done
