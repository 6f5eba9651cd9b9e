/* The stack comes first in RAM, so that an overflow faults instead of spoiling data. */
SECTIONS
{
    .text : { KEEP(*(.boot)) *(.text .text.* .rodata .rodata.* .srodata .srodata.*) } > FLASH
    .ARM.exidx : { *(.ARM.exidx*) } > FLASH
    .stack (NOLOAD) : { stack_floor = .; . += 2K; stack_ceiling = .; } > RAM
    .data : ALIGN(4) { *(.data .data.* .sdata .sdata.*) } > RAM AT > FLASH
    .bss (NOLOAD) : { *(.bss .bss.* .sbss .sbss.* COMMON) } > RAM
}
data_image = LOADADDR(.data);
data_start = ADDR(.data);
data_size = SIZEOF(.data);
bss_start = ADDR(.bss);
bss_size = SIZEOF(.bss);
