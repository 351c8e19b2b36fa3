#!/usr/bin/env bash
# Builds the release archives and SHA256SUMS in a folder. It needs Go, git, GNU tar and coreutils, and zip.
#
#   scripts/release.sh FOLDER [OS/ARCH...]
#
# The version is the one that Go takes from git: the commit's tag, such as v1.2.0, if it has one.
set -euo pipefail

mkdir -p "${1:?usage: scripts/release.sh FOLDER [OS/ARCH...]}"
out=$(cd "$1" && pwd)
shift
[ $# -gt 0 ] || set -- {linux,darwin,windows}/{amd64,arm64}
cd "$(dirname "$0")/.."

# Nothing reaches the output folder before the end, since a new file in the checkout would change the version.
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
export CGO_ENABLED=0 TZ=UTC LC_ALL=C
umask 022

# notices prints the licences of Go and of the modules that the commands link.
notices() {
  {
    echo "Go $(go env GOROOT)"
    go list -deps -f '{{with .Module}}{{if not .Main}}{{.Path}} {{.Dir}}{{end}}{{end}}' ./cmd/... | sort -u
  } | while read -r module dir; do
    for file in "$dir"/{LICEN[CS]E,COPYING,NOTICE}*; do
      [ -f "$file" ] || continue
      printf '==== %s: %s\n\n%s\n\n' "$module" "${file##*/}" "$(cat "$file")"
    done
  done
}

archives=()
for target; do
  export GOOS=${target%/*} GOARCH=${target#*/}
  go build -buildvcs=true -trimpath -ldflags='-s -w' -o "$work/new/" ./cmd/...
  version=$(go version -m "$work"/new/binsize-query* | awk '$1 == "mod" { print $3 }')
  [[ $version == v* ]] || { echo "Go found no version; run this in a git clone" >&2; exit 1; }

  name=binsize-$version-$GOOS-$GOARCH
  mv "$work/new" "$work/$name"
  git archive HEAD -- '*.md' 'LICENSE-*' docs examples | tar -x -C "$work/$name"
  notices >"$work/$name/THIRD-PARTY-LICENSES"

  # With the commit's time and a fixed order, one commit always gives the same archives.
  find "$work/$name" -exec touch -d "@$(git log -1 --format=%ct)" {} +
  chmod -R u=rwX,go=rX "$work/$name"
  if [ "$GOOS" = windows ]; then
    archives+=("$name.zip")
    (cd "$work" && find "$name" | sort | zip -qX "$name.zip" -@)
  else
    archives+=("$name.tar.gz")
    tar -C "$work" --sort=name --owner=0 --group=0 --numeric-owner -c "$name" | gzip -n >"$work/$name.tar.gz"
  fi
done

cd "$work"
sha256sum "${archives[@]}" | tee SHA256SUMS
mv "${archives[@]}" SHA256SUMS "$out"
