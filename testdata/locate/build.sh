#!/bin/sh
# One program, with its debug info in each of the places where it can live.
# Needs gcc, binutils, dwz, xz, LLVM 19, and Mozilla's dump_syms.
set -eu
cd "$(dirname "$0")"

compile() { gcc -O1 -g -fPIC -ffile-prefix-map="$PWD"=/src -DSTRIDE="${stride:-1}" "$@"; }
link() { compile -nostdlib -Wl,-e,start,-z,noseparate-code,-z,max-page-size=16,-z,norelro "$@"; }
# separate FROM TO: TO is stripped, and links to TO.debug.
separate() {
  objcopy --only-keep-debug "$1" "$2.debug"
  objcopy --strip-all --add-gnu-debuglink="$2.debug" "$1" "$2"
}

link -Wl,--build-id -o full walk.c leap.c
separate full walk
(stride=2 && link -Wl,--build-id -o stale walk.c leap.c)
objcopy --only-keep-debug stale stale.debug
dump_syms --inlines full >walk.sym
dump_syms --inlines stale >stale.sym

link -Wl,--build-id=none -o noid-full walk.c leap.c
separate noid-full noid
objcopy --strip-all noid-full noid-unlinked
(stride=1000 && link -Wl,--build-id=none -o stale walk.c leap.c)
objcopy --only-keep-debug stale noid-stale.debug

objcopy --strip-debug walk.debug mini.symbols
xz mini.symbols
objcopy --strip-all --add-section .gnu_debugdata=mini.symbols.xz full mini
rm mini.symbols.xz

cp walk.debug dwz.debug
cp stale.debug stale
dwz -m common.debug -M /usr/lib/debug/.dwz/walkers/common.debug dwz.debug stale
cp full sup
cp stale.debug stale
dwz --dwarf-5 -m common.sup -M common.sup sup stale
rm stale

# split STRIDE NAME
split() {
  for unit in walk leap; do
    clang-19 -O1 -g -gsplit-dwarf -fPIC -ffile-prefix-map="$PWD"=/src -DSTRIDE="$1" -c $unit.c
  done
  link -o split walk.o leap.o
  llvm-dwp-19 -o "$2.dwp" walk.dwo leap.dwo
}
split 2 stale
mv walk.dwo stale.dwo
split 1 split

compile -c walk.c leap.c
rm -f libwalk.a
ar rcD libwalk.a walk.o leap.o
rm walk.o leap.o

# windows STRIDE NAME
windows() {
  for unit in walk leap; do
    clang-19 --target=x86_64-pc-windows-msvc -O1 -g -gcodeview -gno-codeview-command-line \
      -ffile-compilation-dir='C:\src' -DSTRIDE="$1" -c $unit.c -o $unit.obj
  done
  lld-link-19 /nodefaultlib /entry:start /subsystem:console /debug /Brepro /pdbsourcepath:'C:\src' \
    /pdbaltpath:'C:\out\program.pdb' /pdb:"$2.pdb" /out:walk.exe walk.obj leap.obj
  rm walk.obj leap.obj
}
windows 2 stale
windows 1 program
dump_syms --inlines program.pdb >program.sym

chmod a-x ./*
chmod a+x build.sh
