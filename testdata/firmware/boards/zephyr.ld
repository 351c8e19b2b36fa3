/* In the style of Zephyr: names without a dot, writable tables in flash, and an unused region. */
MEMORY {
  FLASH (rx) : ORIGIN = (0x0 + 0xc000), LENGTH = (512 * 1024 - 0xc000)
  RAM (wx) : ORIGIN = 0x20000000, LENGTH = (64 * 1K)
  IDT_LIST (wx) : ORIGIN = 0xFFFF7FFF, LENGTH = 32K
}
SECTIONS {
  rom_start : { . += 0x200; KEEP(*(.vectors)) } > FLASH
  text : ALIGN(256) { *(.text*) } > FLASH
  .ARM.exidx : { *(.ARM.exidx*) } > FLASH
  initlevel : { KEEP(*(.init_array*)) } > FLASH
  device_area : { KEEP(*(.settings)) } > FLASH
  rodata : { *(.rodata*) } > FLASH
  .ramfunc : ALIGN(32) { KEEP(*(.ramfunc)) . = ALIGN(32); } > RAM AT > FLASH
  datas : { *(.data*) } > RAM AT > FLASH
  bss (NOLOAD) : { *(.bss .bss.*) } > RAM
  noinit (NOLOAD) : { KEEP(*(.bss_uninit)) } > RAM
  .last_section : { LONG(0xE015E015) } > FLASH
}
