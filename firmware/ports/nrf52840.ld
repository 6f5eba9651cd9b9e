/* With no SoftDevice and no boot loader. */
MEMORY
{
    FLASH (rx) : ORIGIN = 0, LENGTH = 1M
    RAM (rw) : ORIGIN = 0x20000000, LENGTH = 256K
}
ENTRY(bare_start)
INCLUDE sections.ld
