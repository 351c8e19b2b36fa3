#!/usr/bin/env bash
# Builds the less common kinds of container. It needs LLVM 19, GCC, GNU ld for
# 64-bit PowerPC (Debian's binutils-powerpc64-linux-gnu), and lld 22 for ARM64X.
set -euo pipefail
cd "$(dirname "$0")"
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT

compile() { clang-19 -Qunused-arguments -c -O2 -ffile-compilation-dir=/src "$@"; }

# The same object with compact and with ordinary relocations.
for target in x86_64 riscv32; do
  flags=(--target="$target-linux-gnu" -g -ffunction-sections -fasynchronous-unwind-tables scale.c)
  compile "${flags[@]}" -o rela-$target.o
  compile "${flags[@]}" -Wa,--crel,--allow-experimental-crel -o crel-$target.o
done

# The first ABI of 64-bit PowerPC, with function descriptors.
compile --target=powerpc64-linux-gnu -mabi=elfv1 -fPIC -gdwarf-4 scale.c -o opd.o
powerpc64-linux-gnu-ld -shared -z max-page-size=256 -z common-page-size=256 -z norelro -soname libopd.so.1 opd.o -o opd.so

# WebAssembly: a static library, and thread-local data in shared memory.
for name in scale offset; do compile --target=wasm32 -g $name.c -o "$work/$name.o"; done
rm -f libwasm.a
llvm-ar-19 rcsD libwasm.a "$work"/{scale,offset}.o
compile --target=wasm32 -g -matomics -mbulk-memory counters.c -o "$work/counters.o"
wasm-ld-19 --no-entry --shared-memory --import-memory --max-memory=131072 --export=everyones "$work/counters.o" -o counters.wasm
compile --target=wasm32-emscripten -g -matomics -mbulk-memory -fPIC -fvisibility=hidden counters.c -o "$work/counters.o"
wasm-ld-19 --experimental-pic -shared --shared-memory --max-memory=131072 "$work/counters.o" -o counters-side.wasm

# Objects for link-time optimisation.
compile --target=x86_64-linux-gnu -flto scale.c -o bitcode.o
compile --target=arm64-apple-macos12 -flto scale.c -o bitcode-wrapped.o
# GCC records its working folder, whatever the prefix map says.
gcc_lto() { (cd / && gcc -c -O2 -flto -frandom-seed=1 -xc - -dumpbase scale -o "$work/lto.o" "${@:2}") <scale.c && mv "$work/lto.o" "$1"; }
gcc_lto gcc-slim.o
gcc_lto gcc-fat.o -ffat-lto-objects
rm -f libbitcode.a libmixed.a
llvm-ar-19 rcSD libbitcode.a bitcode.o
llvm-ar-19 rcSD libmixed.a bitcode.o gcc-slim.o rela-x86_64.o

# ARM64EC, in which scale.c is Arm code and offset.c is x86-64 code, and ARM64X, which adds plain Arm code.
windows() { compile --target="$1-pc-windows-msvc" -mno-incremental-linker-compatible "$2" -o "$3"; }
windows arm64ec scale.c arm64ec.obj
windows arm64ec hybrid.s "$work/hybrid.obj"
windows x86_64 offset.c "$work/offset-x64.obj"
windows aarch64 scale.c "$work/scale-arm64.obj"
windows aarch64 offset.c "$work/offset-arm64.obj"
printf '.section .rdata,"dr"\n.p2align 3\n.globl _load_config_used\n_load_config_used: .word 0x140\n.zero 0x13c\n' >"$work/native.s"
windows aarch64 "$work/native.s" "$work/native.obj"
printf 'EXPORTS\nconvert\noffset\n' >"$work/hybrid.def"
printf 'EXPORTS\nscale\n' >"$work/native.def"
link() { lld-link-22 /dll /noentry /noimplib /Brepro "/def:$work/hybrid.def" arm64ec.obj "$work"/{hybrid,offset-x64}.obj "$@"; }
link /machine:arm64ec /out:arm64ec.dll
link /machine:arm64x "/defarm64native:$work/native.def" "$work"/{native,scale-arm64,offset-arm64}.obj /out:arm64x.dll

# Roots and references. At -O0 the constructor is not evaluated at compile time.
for target in x86_64-linux-gnu armv7-linux-gnueabihf; do
  compile -O0 --target=$target -fPIC -fvisibility=hidden roots.cpp -o "$work/roots.o"
  ld.lld-19 -shared -e start --emit-relocs -z max-page-size=256 "$work/roots.o" -o "roots-${target%%-*}.so"
done
compile -O0 --target=x86_64-apple-macos12 -fvisibility=hidden roots.cpp -o "$work/roots.o"
for fixups in fixup_chains no_fixup_chains; do
  ld64.lld-19 -arch x86_64 -platform_version macos 12 12 -undefined dynamic_lookup -e _start -$fixups "$work/roots.o" -o roots-$fixups.macho
done
windows x86_64 tls.c "$work/tls.obj"
lld-link-19 /dll /noimplib /Brepro /entry:start /export:state,DATA /debug:symtab "$work/tls.obj" /out:tls.dll
compile --target=thumbv7m-none-eabi vectors.c -o "$work/vectors.o"
echo 'SECTIONS { .text 0x8000000 : { *(.text.0) *(.text) } .bss 0x20000000 : { *(.bss) } }' >"$work/vectors.ld"
ld.lld-19 -n -e reset -T "$work/vectors.ld" "$work/vectors.o" -o vectors.elf
chmod -x ./*.{so,wasm,dll,macho,elf}
