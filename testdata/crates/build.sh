#!/bin/bash
# Rebuilds the programs in this folder, with rustc. They differ in how they and their one dependency are mangled.
set -euo pipefail
cd "$(dirname "$0")"
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT

crate=/home/user/.cargo/registry/src/example.com-0123456789abcdef/word-tally-1.2.3/src
rust=(--edition 2021 -O -g -C panic=abort -C codegen-units=1)
v0=(-C symbol-mangling-version=v0)

library() { rustc "${rust[@]}" "$@" --remap-path-prefix "$PWD=$crate" --crate-type rlib --crate-name word_tally tally.rs --out-dir "$work"; }
program() {
  rustc "${rust[@]}" "$@" --remap-path-prefix "$PWD=/src" --crate-name parcels --extern "word_tally=$work/libword_tally.rlib" \
    -C link-arg=-nostartfiles -C relocation-model=static main.rs
}

library
program -o legacy
program "${v0[@]}" -o mixed
library "${v0[@]}"
program "${v0[@]}" -o v0
