#!/bin/sh
# Needs LLVM 19.
set -eu
cd "$(dirname "$0")"
row=xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx
clang++-19 --target=x86_64-linux-gnu -O1 -g -fno-exceptions -nostdlib -static -fuse-ld=lld -ffile-compilation-dir="${row}root" \
  -Wl,-e,"${row}function",--build-id,-z,max-page-size=16,--image-base=0x1000 names.cpp -o names
chmod a-x names
