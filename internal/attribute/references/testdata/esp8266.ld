/* The layout of an ESP8266 program: literals before code, and arithmetic in the chip's ROM. */
ENTRY(main)
SECTIONS {
  .data 0x3ffe8000 : { *(.data .data.*) }
  .rodata : { *(.rodata .rodata.*) }
  .bss : { *(.bss .bss.* COMMON) }
  .text 0x40210000 : { *(.literal .text .literal.* .text.*) }
}

/* These are in the ROM, or up to the application. The test does not run the program, so one address serves all. */
__adddf3 = 0x40200000; __divdf3 = 0x40200000; __divdi3 = 0x40200000; __divsi3 = 0x40200000; __extendsfdf2 = 0x40200000;
__fixdfsi = 0x40200000; __floatsidf = 0x40200000; __heap_end = 0x40200000; __heap_start = 0x40200000; __muldf3 =
0x40200000; __muldi3 = 0x40200000; __subdf3 = 0x40200000; __truncdfsf2 = 0x40200000; __udivdi3 = 0x40200000; __udivsi3
= 0x40200000; __umoddi3 = 0x40200000; __umodsi3 = 0x40200000; swprintf = 0x40200000;
