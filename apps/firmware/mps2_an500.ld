/* QEMU's Cortex-M7 board. Its 16 MB of PSRAM take the place of an i.MX RT1060's external flash for the constants. */
MEMORY {
  CODE (rx) : ORIGIN = 0x00000000, LENGTH = 4M
  RAM (rw) : ORIGIN = 0x20000000, LENGTH = 4M
  CONSTANTS (r) : ORIGIN = 0x60000000, LENGTH = 16M
}

ENTRY(reset)

SECTIONS {
  .text : { KEEP(*(.vectors)) *(.text*) } > CODE
  .rodata : { *(.rodata*) . = ALIGN(4); } > CONSTANTS
  .stack (NOLOAD) : { . += 640; stack_top = .; } > RAM
  .data : { data_start = .; *(.data*) . = ALIGN(4); data_end = .; } > RAM AT > CONSTANTS
  .bss (NOLOAD) : { *(.bss*) . = ALIGN(4); bss_end = .; } > RAM
  data_image = LOADADDR(.data);
  /DISCARD/ : { *(.ARM.exidx*) }
}
