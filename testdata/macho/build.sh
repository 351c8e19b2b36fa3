#!/usr/bin/env bash
# Builds the Mach-O fixtures with LLVM 19. They need no SDK, and are not meant to run.
set -euo pipefail
cd "$(dirname "$0")"
export ZERO_AR_DATE=1
trap 'rm -f checksum.o' EXIT

# build ARCH DWARF-VERSION OUTPUT LINKER-FLAG...
build() {
  local flags=(-c -O2 "-gdwarf-$2" "--target=$1-apple-macos12" -ffile-compilation-dir=/src -fcommon)
  clang++-19 "${flags[@]}" -fno-rtti main.cpp -o main.o
  clang-19 "${flags[@]}" checksum.c -o checksum.o
  rm -f libchecksum.a
  llvm-ar-19 --format=darwin rcsD libchecksum.a checksum.o
  ld64.lld-19 -arch "$1" -platform_version macos 12 12 -undefined dynamic_lookup -dead_strip \
    -oso_prefix "$PWD/" "${@:4}" main.o libchecksum.a -o "$3"
  dsymutil-19 "$3"
  rm -rf "$3.dSYM/Contents/Resources/Relocations"
}

build x86_64 4 zoo-x86_64 -no_fixup_chains
# The objects of this last build stay, for its debug map.
build arm64 5 zoo-arm64 -fixup_chains

llvm-libtool-darwin-19 -static -D main.o checksum.o -o libzoo.a
llvm-lipo-19 -create libzoo.a -output libzoo-universal.a
rm libzoo.a
llvm-strip-19 zoo-x86_64 -o zoo-stripped
llvm-lipo-19 -create zoo-x86_64 zoo-arm64 -output zoo-universal
llvm-lipo-19 -create -fat64 zoo-x86_64 zoo-arm64 -output zoo-fat64
mkdir -p zoo-universal.dSYM/Contents/Resources/DWARF
llvm-lipo-19 -create zoo-{x86_64,arm64}.dSYM/Contents/Resources/DWARF/* -output zoo-universal.dSYM/Contents/Resources/DWARF/zoo-universal
chmod -x zoo-{x86_64,arm64,stripped,universal,fat64}
