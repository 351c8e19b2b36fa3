#!/usr/bin/env bash
# Rebuilds the Windows fixtures with Debian's clang-19, lld-19, llvm-19 and mingw-w64.
set -euo pipefail
cd "$(dirname "$0")"
out=$PWD
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cp ./*.c ./*.cpp ./*.h ./*.rc "$work"
cd "$work"
llvm-rc-19 -no-preprocess demo.rc

# libraries MACHINE: import libraries for what demo.cpp calls.
libraries() {
  local name suffix='' kill=()
  if [ "$1" = i386 ]; then suffix=@0 kill=(-k); fi
  printf 'LIBRARY kernel32.dll\nEXPORTS\nGetTickCount%s\n' "$suffix" >kernel32.def
  printf 'LIBRARY other.dll\nEXPORTS\nby_ordinal @5 NONAME\n' >other.def
  printf 'LIBRARY late.dll\nEXPORTS\ndelayed\n' >late.def
  for name in kernel32 other late; do llvm-dlltool-19 -m "$1" "${kill[@]}" -d $name.def -l $name.lib; done
}

# msvc NAME ARCH MACHINE [LINKER-FLAG...]: NAME.dll and NAME.pdb, as clang-cl would build them.
msvc() {
  local name=$1 cc=(clang-19 "--target=$2-pc-windows-msvc" -c -O1 -ffunction-sections -fdata-sections -fno-exceptions
    -fno-ident -mno-incremental-linker-compatible)
  local debug=(-g -gcodeview -gno-codeview-command-line '-ffile-compilation-dir=C:\src')
  libraries "$3"
  shift 3
  "${cc[@]}" "${debug[@]}" demo.cpp -o demo.obj
  "${cc[@]}" "${debug[@]}" util.c -o util.obj
  "${cc[@]}" plain.c -o plain.obj
  llvm-lib-19 /out:util.lib util.obj plain.obj
  lld-link-19 /dll /noentry /nodefaultlib /brepro /debug /opt:ref,icf '/pdbsourcepath:C:\src' '/pdbaltpath:C:\out\%_PDB%' \
    /delayload:late.dll /export:ticks=kernel32.GetTickCount "/out:$name.dll" "$@" \
    demo.obj util.lib demo.res kernel32.lib other.lib late.lib
  cp "$name.dll" "$name.pdb" "$out"
}

msvc x86 i686 i386
msvc arm64 aarch64 arm64
msvc x64-8k x86_64 i386:x86-64 /pdbpagesize:8192
msvc x64 x86_64 i386:x86-64
cp demo.obj util.lib "$out"
pdbtool pdz-encode "$out/x64.pdb" "$out/x64.pdz" # pdbtool is a Rust crate

# mingw NAME ARCH MACHINE: NAME.dll, with DWARF and a symbol table.
mingw() {
  local cc=("$2-w64-mingw32-gcc" -O1 -fno-ident "-ffile-prefix-map=$PWD=C:/src")
  libraries "$3"
  "${cc[@]}" -g -c -fno-exceptions demo.cpp
  "${cc[@]}" -g -c util.c
  "${cc[@]}" -c plain.c
  "${cc[@]}" -shared -nostdlib -Wl,--no-insert-timestamp,--entry=0,--image-base=0x10000000 -o "$1.dll" \
    demo.o util.o plain.o kernel32.lib other.lib late.lib
  cp "$1.dll" "$out"
}

mingw mingw32 i686 i386
mingw mingw64 x86_64 i386:x86-64
cp util.o "$out/mingw64.o"
chmod a-x "$out"/*.dll
