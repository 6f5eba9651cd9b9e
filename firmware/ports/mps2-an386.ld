/* The board copies the image into the SRAM at zero. */
MEMORY
{
    FLASH (rx) : ORIGIN = 0, LENGTH = 4M
    RAM (rw) : ORIGIN = 0x20000000, LENGTH = 4M
}
ENTRY(bare_start)
INCLUDE sections.ld
