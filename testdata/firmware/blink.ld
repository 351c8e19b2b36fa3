MEMORY {
  FLASH (rx) : ORIGIN = 0, LENGTH = 64K
  RAM (rwx) : ORIGIN = 0x20000, LENGTH = 16K
}
ENTRY(reset)
SECTIONS {
  .text : { KEEP(*(.boot.literal .boot)) *(.literal .literal.* .text .text.*) } > FLASH
  .rodata : { *(.rodata .rodata.* .srodata .srodata.*) } > FLASH
  .ramfunc : { *(.ramfunc.literal .ramfunc) } > RAM AT> FLASH
  .data : { *(.data .data.* .sdata .sdata.*) } > RAM AT> FLASH
  .bss : { *(.bss .bss.* .sbss .sbss.*) } > RAM
  .stack (NOLOAD) : { . += 1024; } > RAM
  OVERLAY 0x23000 : AT (0x1000) {
    .overlay_a { *(.overlay_a.literal .overlay_a) }
    .overlay_b { *(.overlay_b.literal .overlay_b) }
  }
}
