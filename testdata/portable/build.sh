#!/usr/bin/env bash
# Builds one program in four formats, with LLVM 19.
set -euo pipefail
cd "$(dirname "$0")"
export ZERO_AR_DATE=1
trap 'rm -f inline.o' EXIT

compile() { clang-19 -c -O2 -g -ffreestanding -ffile-compilation-dir=/src "$@" inline.c -o inline.o; }

compile --target=x86_64-linux-gnu
ld.lld-19 -e start --build-id inline.o -o inline.elf

compile --target=x86_64-pc-windows-msvc -gcodeview -gno-codeview-command-line -Xclang -object-file-name=inline.o
lld-link-19 /entry:start /subsystem:console /nodefaultlib /debug /Brepro /pdbaltpath:inline.pdb /pdbsourcepath:/src inline.o /out:inline.exe

compile --target=arm64-apple-macos11
ld64.lld-19 -arch arm64 -platform_version macos 11 11 -e _start -oso_prefix "$PWD/" inline.o -o inline.macho
dsymutil-19 inline.macho
rm -rf inline.macho.dSYM/Contents/Resources/Relocations

compile --target=wasm32
wasm-ld-19 --entry=start inline.o -o inline.wasm
chmod -x inline.{elf,exe,macho,wasm}
