#!/usr/bin/env bash
# Rebuilds the fixtures in this folder, with gcc, binutils, LLVM 19 and rustc.
set -euo pipefail
cd "$(dirname "$0")"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

common=(-O2 -g "-ffile-prefix-map=$PWD=/src" -ffunction-sections -fdata-sections -ffreestanding -fno-stack-protector)
link=(-nostdlib -static "-Wl,--gc-sections,--build-id,-z,max-page-size=256,-z,norelro")

# shapes NAME COMPILER FLAG...
shapes() {
  local name=$1 compiler=$2 linker=()
  shift 2
  if [ "$compiler" = clang-19 ]; then linker=(-fuse-ld=lld); fi
  "$compiler" "${common[@]}" "${link[@]}" "${linker[@]}" "$@" shapes.c report.c -o "shapes-$name"
}

for version in 2 3 4 5; do
  shapes "gcc-dwarf$version" gcc "-gdwarf-$version"
  shapes "clang-dwarf$version" clang-19 "-gdwarf-$version"
done
shapes gcc-dwarf64 gcc -gdwarf64
shapes clang-dwarf64 clang-19 -gdwarf64
shapes gold gcc -fuse-ld=gold
shapes zlib gcc -gz=zlib
objcopy --compress-debug-sections=zlib-gnu shapes-gcc-dwarf5 shapes-zlib-gnu
objcopy --compress-debug-sections=zstd shapes-gcc-dwarf5 shapes-zstd
shapes gcc-lto gcc -flto
shapes thin-lto clang-19 -flto=thin
shapes tls gcc -DTHREADS
shapes x86 gcc -m32 -fno-pic
shapes mips clang-19 --target=mips-linux-gnu -fno-pic -mno-abicalls -e _start
shapes ppc64 clang-19 --target=powerpc64-linux-gnu -mabi=elfv2
shapes arm64 clang-19 --target=aarch64-linux-gnu
shapes thumb clang-19 --target=thumbv7m-none-eabi -fno-unwind-tables
shapes riscv clang-19 --target=riscv32-unknown-elf -fno-unwind-tables
shapes high clang-19 -mcmodel=kernel -fno-pic -Wl,--image-base=0xffffffff81000000
shapes windows-paths clang-19 "-ffile-prefix-map=$PWD=C:\\src"

# As Debian builds: each file from a folder of its own, and the root mapped to ".".
mkdir -p "$work"/{lib,obj/shapes,obj/report}
cp geometry.h shapes.c report.c "$work/lib"
for source in shapes report; do
  (cd "$work/obj/$source" && gcc "${common[@]}" "-ffile-prefix-map=$work=." -c "$work/lib/$source.c" -o "$work/$source.o")
done
gcc "${link[@]}" "$work"/{shapes,report}.o -o shapes-rooted

# Live code at address 0, where the linkers also put what they discard.
cat >"$work/zero.ld" <<'END'
ENTRY(_start)
SECTIONS {
  .text 0 : { *(.text.measure) *(.text*) }
  .note.gnu.build-id : { *(.note.gnu.build-id) }
  .rodata : { *(.rodata*) }
  .eh_frame_hdr : { *(.eh_frame_hdr) }
  .eh_frame : { *(.eh_frame) }
  .bss : { *(.bss*) }
}
END
shapes zero-bfd gcc -T "$work/zero.ld"
shapes zero-gold gcc -T "$work/zero.ld" -fuse-ld=gold
shapes zero-lld clang-19 -T "$work/zero.ld"

shapes symbols gcc -g0
llvm-objcopy-19 --strip-sections shapes-gcc-dwarf5 shapes-no-sections

# split NAME COMPILER FLAG...: the .dwo files are dropped once they are in a package.
split() {
  local name=$1 compiler=$2
  shift 2
  for source in shapes report; do "$compiler" "${common[@]}" -gsplit-dwarf "$@" -c "$source.c" -o "$name-$source.o"; done
  gcc "${link[@]}" "$name"-{shapes,report}.o -o "shapes-$name"
  llvm-dwp-19 "$name"-{shapes,report}.dwo -o "shapes-$name.dwp"
  rm "$name"-{shapes,report}.{o,dwo}
}
split split-gcc4 gcc -gdwarf-4
split split-clang5 clang-19 -gdwarf-5

gcc "${common[@]}" -c shapes.c -o shapes-x86_64.o
clang-19 "${common[@]}" --target=riscv32-unknown-elf -c shapes.c -o shapes-riscv.o
clang-19 "${common[@]}" --target=thumbv7m-none-eabi -c shapes.c -o shapes-thumb.o
cp shapes-x86_64.o "$work/shapes.o"
gcc "${common[@]}" -c report.c -o "$work/report-with-a-long-name.o"
rm -f libshapes.a
ar rcD libshapes.a "$work/shapes.o" "$work/report-with-a-long-name.o"

g++ "${common[@]}" "${link[@]}" -fno-exceptions overloads.cpp -o overloads-gcc
clang++-19 "${common[@]}" "${link[@]}" -fno-exceptions -fuse-ld=lld overloads.cpp -o overloads-clang

rust=(--edition 2021 -O -g -C panic=abort --remap-path-prefix "$PWD=/src")
rustc "${rust[@]}" --crate-type rlib legacy.rs --out-dir "$work"
rustc "${rust[@]}" -C symbol-mangling-version=v0 --extern "legacy=$work/liblegacy.rlib" \
  -C link-arg=-nostartfiles -C relocation-model=static mixed.rs -o mixed

g++ -O2 -g -gz "-ffile-prefix-map=$PWD=/src" wordcount.cpp -o wordcount
chmod -x shapes-* overloads-* mixed wordcount
