/* The stack comes first, so that an overflow faults. lld gives it no write flag. */
MEMORY {
  rom : ORIGIN = 0x8004000, LENGTH = 256K
  ram : ORIGIN = 0x20000000, LENGTH = 64K
}
SECTIONS {
  .text : { KEEP(*(.vectors)) *(.text*) } > rom
  .rodata : { *(.rodata*) } > rom
  .stack (NOLOAD) : { . += 8192; } > ram
  .relocate : { *(.data*) } > ram AT > rom
  .zeroed (NOLOAD) : { *(.bss .bss.*) } > ram
  /DISCARD/ : { *(.ARM.exidx*) *(.init_array*) }
}
