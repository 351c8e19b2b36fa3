#!/usr/bin/env bash
# Rebuilds the firmware here, and records what each toolchain's size says of it.
# Needs gcc-arm-none-eabi, clang-19, binutils-riscv64-unknown-elf, gcc-xtensa-lx106, gcc-avr and avr-libc.
set -euo pipefail
cd "$(dirname "$0")"
trap 'rm -f blink.o' EXIT

# Each is built twice: NAME runs some code from RAM, and NAME-plain none.
# firmware NAME BINUTILS-PREFIX EMULATION COMPILER...
firmware() {
  local name
  for name in "$1" "$1-plain"; do
    "${@:4}" -Os -g -ffreestanding -ffunction-sections -fdata-sections -ffile-prefix-map="$PWD"=/src \
      -DCOPY_CODE="$([ "$name" = "$1" ] && echo 1 || echo 0)" -c blink.c
    "$2-ld" -m "$3" -n -T blink.ld --gc-sections --no-warn-rwx-segments blink.o -o "$name.elf"
    chmod a-x "$name.elf"
    { "$2-size" "$name.elf"; "$2-size" -A "$name.elf"; } >"$name.size"
  done
}

firmware cortex-m arm-none-eabi armelf arm-none-eabi-gcc -mcpu=cortex-m4 -mthumb
firmware riscv riscv64-unknown-elf elf32lriscv clang-19 --target=riscv32-unknown-elf -march=rv32imc -gdwarf-4
firmware xtensa xtensa-lx106-elf elf32xtensa xtensa-lx106-elf-gcc -mlongcalls

avr-gcc -mmcu=atmega328p -Os -s avr.c -o avr.elf
chmod a-x avr.elf
avr-size -C --mcu=atmega328p avr.elf >avr.size
