/* In the style of nRF: code that runs through a second view of RAM, and settings in pages at the end of flash. */
MEMORY {
  FLASH (rx) : ORIGIN = 0, LENGTH = 0x7e000
  CODE_RAM (rwx) : ORIGIN = 0x80f000, LENGTH = 0x1000
  RAM (rwx) : ORIGIN = 0x20000000, LENGTH = 0xf000
  mbr_params_page (r) : ORIGIN = 0x7e000, LENGTH = 0x1000
  settings_page (r) : ORIGIN = 0x7f000, LENGTH = 0x1000
}
SECTIONS {
  .mbr_params_page (NOLOAD) : { . += 0x100; } > mbr_params_page
  .settings_page : { KEEP(*(.settings)) } > settings_page
  .text : { KEEP(*(.vectors)) *(.text*) *(.rodata*) } > FLASH
  .ARM.exidx : { *(.ARM.exidx*) } > FLASH
  .fast : { KEEP(*(.ramfunc)) } > CODE_RAM AT> FLASH
  .data : { KEEP(*(.init_array*)) *(.data*) } > RAM AT> FLASH
  .bss : {
    *(.bss .bss.*)
    . = ALIGN(8);
    __HeapBase = .; . += 0x300; __HeapLimit = .;
    __StackLimit = .; . += 0x800; __StackTop = .;
  } > RAM
}
