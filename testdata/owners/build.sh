#!/usr/bin/env bash
# Rebuilds the programs and linker maps here. Needs gcc, clang-19, lld-19, llvm-19 and rustc.
set -euo pipefail
cd "$(dirname "$0")"
here=$PWD
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cp ./*.c ./*.cpp ./*.rs "$work"
cd "$work"
mkdir out

cflags=(-O2 "-ffile-prefix-map=$work=/src" -fno-builtin -fasynchronous-unwind-tables -fno-ident)
small=(-z max-page-size=16 -z norelro)

# objects COMPILER...: shop.o, till.o and libvendor.a
objects() {
  "$@" "${cflags[@]}" -g -c shop.c till.c
  "$@" "${cflags[@]}" -c vendor.c libc.c
  rm -f libvendor.a
  llvm-ar-19 rcD libvendor.a vendor.o
}

# library NAME TARGET LINKER-FLAG...
library() {
  objects clang-19 --target="$2" -fPIC
  ld.lld-19 -shared "${small[@]}" --hash-style=both "${@:3}" shop.o till.o libvendor.a -o "out/$1"
}

library shop-x86_64.so x86_64-linux-gnu -Map=out/shop-x86_64.map --eh-frame-hdr
cp shop.o out/shop.o
llvm-strip-19 out/shop-x86_64.so -o out/shop-stripped.so
library shop-relr.so x86_64-linux-gnu --pack-dyn-relocs=relr
library shop-x86.so i686-linux-gnu --eh-frame-hdr
library shop-arm64.so aarch64-linux-gnu --eh-frame-hdr
library shop-android.so aarch64-linux-android --pack-dyn-relocs=android
library shop-arm.so armv7-linux-gnueabihf
library shop-thumb.so thumbv7m-none-eabi
library shop-riscv64.so riscv64-linux-gnu --eh-frame-hdr
library shop-s390x.so s390x-linux-gnu --eh-frame-hdr

# One program with and without a function, for the difference in their sizes.
for variant in with without; do
  objects clang-19 --target=x86_64-linux-gnu -fPIC "-D${variant^^}_RECEIPT"
  ld.lld-19 -shared "${small[@]}" --eh-frame-hdr --hash-style=gnu --strip-debug shop.o till.o libvendor.a -o "out/receipt-$variant.so"
done

# Linked at a fixed address, so nothing marks its pointers.
objects gcc -fno-pie -ffunction-sections
ld -e main "${small[@]}" -z noseparate-code -Map=out/shop-fixed.map shop.o till.o libc.o libvendor.a -o out/shop-fixed

objects clang-19 --target=x86_64-windows-msvc -fno-addrsig
lld-link-19 /nologo /entry:main /subsystem:console /nodefaultlib /brepro /opt:noref /map:out/shop-msvc.map /lldmap:out/shop-lldmap.map \
  shop.o till.o libc.o libvendor.a /out:out/shop.exe

clang-19 "${cflags[@]}" -g -fPIC -ffunction-sections -fvisibility=hidden -c folded.cpp
ld.lld-19 -shared "${small[@]}" --icf=all folded.o -o out/folded.so

for target in x86_64-linux-gnu armv7-linux-gnueabihf; do
  clang-19 --target=$target "${cflags[@]}" -g -fPIC -c throws.cpp
  ld.lld-19 -shared "${small[@]}" --eh-frame-hdr throws.o -o "out/throws-${target%%-*}.so"
done

rustc -O -g -C panic=abort --crate-type=lib --emit=obj --remap-path-prefix="$work"=/src words.rs
ld.lld-19 -shared "${small[@]}" words.o -o out/words.so

chmod a-x out/*
cp out/* "$here"
