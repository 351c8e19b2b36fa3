#!/usr/bin/env bash
# Builds the WebAssembly fixtures with LLVM 19.
set -euo pipefail
cd "$(dirname "$0")"
trap 'rm -f url' EXIT

compile() { clang-19 -c -O2 -g -ffile-compilation-dir=/src "$@" tally.c -o tally.o; }
link() { wasm-ld-19 --no-entry tally.o "$@"; }

compile --target=wasm64
link -mwasm64 -o tally64.wasm
compile --target=wasm32 -matomics -mbulk-memory
link --shared-memory --import-memory --max-memory=131072 -o threads.wasm
compile --target=wasm32-emscripten -fPIC -fvisibility=hidden
link --experimental-pic -shared -o side.wasm
compile --target=wasm32
link --build-id=0x00112233445566778899aabbccddeeff -o tally.wasm
link --global-base=16 --no-gc-sections -o low.wasm
link --strip-all -o stripped.wasm

# As Emscripten's -gseparate-dwarf does: a section that holds a length and a URL.
printf '\012tally.wasm' >url
llvm-objcopy-19 --strip-debug --remove-section=name --add-section=external_debug_info=url tally.wasm external.wasm
chmod -x ./*.wasm
