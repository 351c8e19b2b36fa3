#!/bin/sh
# Lists the symbols that GCC and Clang make of names.cpp: Itanium's in
# itanium.txt, and Microsoft's in msvc.txt.
set -eu
cd "$(dirname "$0")"
export LC_ALL=C
out=$(mktemp -d)
trap 'rm -rf "$out"' EXIT

g++ -std=c++17 -w -c names.cpp -o "$out/gcc.o"
clang++-19 -std=c++17 -w -c names.cpp -o "$out/clang.o"
llvm-nm-19 -j "$out/gcc.o" "$out/clang.o" | grep '^_Z' | sort -u >itanium.txt

for arch in x86_64 i686; do
	clang++-19 --target=$arch-pc-windows-msvc -std=c++17 -w -c names.cpp -o "$out/$arch.obj"
done
llvm-nm-19 -j "$out"/*.obj | grep '^?' | sort -u >msvc.txt
