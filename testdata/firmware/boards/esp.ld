/* In the style of ESP-IDF: the bootloader fills RAM, and "dummy" sections skip what the other bus uses. */
MEMORY {
  iram0_0_seg (RX) : org = 0x40380000, len = 0x4e710
  iram0_2_seg (RX) : org = 0x42000020, len = 0x800000-0x20
  dram0_0_seg (RW) : org = 0x3FC80000, len = 0x4e710
  drom0_0_seg (R) : org = 0x3C000020, len = 0x800000-0x20
  rtc_iram_seg(RWX) : org = 0x50000000, len = 0x2000
}
SECTIONS {
  .rtc.text : { KEEP(*(.overlay_small)) } > rtc_iram_seg
  .iram0.text : { KEEP(*(.ramfunc)) . = ALIGN(512); } > iram0_0_seg
  .dram0.dummy (NOLOAD) : { . += SIZEOF(.iram0.text); } > dram0_0_seg
  .dram0.data : { *(.data*) . = ALIGN(64); } > dram0_0_seg
  .dram0.bss (NOLOAD) : { *(.bss .bss.*) } > dram0_0_seg
  .flash.text : { *(.text*) } > iram0_2_seg
  .flash_rodata_dummy (NOLOAD) : { . += SIZEOF(.flash.text); . = ALIGN(0x10000) + 0x20; } > drom0_0_seg
  .flash.rodata : { *(.rodata*) . = ALIGN(4); KEEP(*(.init_array*)) } > drom0_0_seg
  /DISCARD/ : { *(.ARM.exidx*) }
}
