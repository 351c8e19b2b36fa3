/* In the style of STM32Cube: constructors in flash, a second bank of RAM, and one section for heap and stack. */
_Min_Heap_Size = 0x200;
_Min_Stack_Size = 0x400;
MEMORY {
  CCMRAM (xrw) : ORIGIN = 0x10000000, LENGTH = 64K
  RAM (xrw)    : ORIGIN = 0x20000000, LENGTH = 128K
  RAM_D2 (xrw) : ORIGIN = 0x30000000, LENGTH = 32K
  FLASH (rx)   : ORIGIN = 0x8000000,  LENGTH = 1024K
}
_estack = ORIGIN(RAM) + LENGTH(RAM);
SECTIONS {
  .isr_vector : { KEEP(*(.vectors)) } >FLASH
  .text : { *(.text*) . = ALIGN(4); } >FLASH
  .rodata : { *(.rodata*) } >FLASH
  .ARM : { *(.ARM.exidx*) } >FLASH
  .init_array : { KEEP(*(.init_array*)) } >FLASH
  .data : { *(.data*) KEEP(*(.ramfunc)) . = ALIGN(4); } >RAM AT> FLASH
  .ccmram : { KEEP(*(.tcm)) } >CCMRAM AT> FLASH
  .bss : { *(.bss .bss.*) . = ALIGN(4); } >RAM
  ._user_heap_stack : { . = ALIGN(8); . += _Min_Heap_Size; . += _Min_Stack_Size; } >RAM
  .descriptors : { KEEP(*(.bss_dma)) } >RAM_D2
}
