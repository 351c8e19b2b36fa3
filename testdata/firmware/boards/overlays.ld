/* Two functions take turns in one place in RAM. lld 19 cannot put overlays in a region. */
MEMORY {
  FLASH (rx) : ORIGIN = 0x8000000, LENGTH = 64K
  RAM (rwx) : ORIGIN = 0x20000000, LENGTH = 16K
}
SECTIONS {
  .text : { KEEP(*(.vectors)) *(.text*) *(.rodata*) } > FLASH
  .data : { *(.data*) } > RAM AT > FLASH
  .bss : { *(.bss .bss.*) . = ALIGN(4); } > RAM
  OVERLAY : {
    .large { KEEP(*(.overlay_large)) }
    .small { KEEP(*(.overlay_small)) }
  } > RAM AT > FLASH
  /DISCARD/ : { *(.ARM.exidx*) *(.init_array*) }
}
