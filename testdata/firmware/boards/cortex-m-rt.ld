/* In the style of Rust's cortex-m-rt: no attributes, fixed addresses, and empty sections with alignment. */
MEMORY {
  FLASH : ORIGIN = 0x00027000, LENGTH = 1M - 0x27000
  RAM : ORIGIN = 0x20000000 + 31K, LENGTH = 256K - 31K
}
SECTIONS {
  _stack_start = ORIGIN(RAM) + LENGTH(RAM);
  .vector_table ORIGIN(FLASH) : { KEEP(*(.vectors)) } > FLASH
  .text ADDR(.vector_table) + SIZEOF(.vector_table) : { *(.text*) . = ALIGN(4); } > FLASH
  .rodata : ALIGN(4) { *(.rodata*) . = ALIGN(4); } > FLASH
  .data : ALIGN(4) { *(.data*) . = ALIGN(4); } > RAM AT>FLASH
  .gnu.sgstubs : ALIGN(32) { . = ALIGN(32); __veneer_base = .; *(.gnu.sgstubs*) . = ALIGN(32); } > FLASH
  .bss (NOLOAD) : ALIGN(4) { *(.bss .bss.*) . = ALIGN(4); } > RAM
  .uninit (NOLOAD) : ALIGN(4) { . = ALIGN(4); *(.uninit*) . = ALIGN(4); } > RAM
  _stack_end = .;
  /DISCARD/ : { *(.ARM.exidx*) *(.init_array*) }
}
