/* The stack is at the top of RAM, and a record for the bootloader is far into flash. The linker counts the gaps before them. */
MEMORY {
  m_text (RX) : ORIGIN = 0x60000000, LENGTH = 256K
  m_data (RW) : ORIGIN = 0x20000000, LENGTH = 192K
}
SECTIONS {
  .text 0x60000400 : { KEEP(*(.vectors)) *(.text*) *(.rodata*) } > m_text
  .data : { *(.data*) } > m_data AT > m_text
  .record 0x60030000 : { KEEP(*(.second_stage)) } > m_text
  .bss : { *(.bss .bss.*) } > m_data
  .stack 0x20030000 - 0x400 (NOLOAD) : { . += 0x400; } > m_data
  /DISCARD/ : { *(.ARM.exidx*) *(.init_array*) }
}
