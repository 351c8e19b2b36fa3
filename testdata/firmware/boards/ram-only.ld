/* A debugger or a bootloader puts the whole image into RAM. */
MEMORY {
  FLASH (rx) : ORIGIN = 0x8000000, LENGTH = 64K
  MAIN (rwx) : ORIGIN = 0x20000000, LENGTH = 64K
}
SECTIONS {
  .text : { KEEP(*(.vectors)) *(.text*) } > MAIN
  .rodata : { *(.rodata*) } > MAIN
  .data : ALIGN(4096) { *(.data*) } > MAIN
  .bss : { *(.bss .bss.*) } > MAIN
  /DISCARD/ : { *(.ARM.exidx*) *(.init_array*) }
}
