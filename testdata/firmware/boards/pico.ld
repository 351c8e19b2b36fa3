/* In the style of the Pico SDK: a second-stage loader, and the stack in a small bank right after the main RAM. */
MEMORY {
  FLASH(rx) : ORIGIN = 0x10000000, LENGTH = 2048k
  RAM(rwx) : ORIGIN = 0x20000000, LENGTH = 256k
  SCRATCH_X(rwx) : ORIGIN = 0x20040000, LENGTH = 4k
  SCRATCH_Y(rwx) : ORIGIN = 0x20041000, LENGTH = 4k
}
SECTIONS {
  .flash_begin : { __flash_binary_start = .; } > FLASH
  .boot2 : { KEEP(*(.second_stage)) } > FLASH
  .text : { KEEP(*(.vectors)) *(.text*) KEEP(*(.init_array*)) } > FLASH
  .rodata : { *(.rodata*) . = ALIGN(4); } > FLASH
  .ARM.exidx : { *(.ARM.exidx*) } > FLASH
  .ram_vector_table (NOLOAD) : { . += 0xc0; } > RAM
  .uninitialized_data (NOLOAD) : { KEEP(*(.bss_uninit)) } > RAM
  .data : { KEEP(*(.ramfunc)) *(.data*) . = ALIGN(4); } > RAM AT> FLASH
  .scratch_x : { KEEP(*(.tcm)) } > SCRATCH_X AT > FLASH
  .bss : { *(.bss .bss.*) . = ALIGN(4); } > RAM
  .heap (NOLOAD) : { . += 0x800; } > RAM
  .stack_dummy (NOLOAD) : { . += 0x400; } > SCRATCH_Y
  .flash_end : { __flash_binary_end = .; } > FLASH
}
