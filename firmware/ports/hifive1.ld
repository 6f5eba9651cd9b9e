/* Rev B keeps its boot loader in the first 64 KB. */
MEMORY
{
    FLASH (rx) : ORIGIN = 0x20010000, LENGTH = 4M - 64K
    RAM (rw) : ORIGIN = 0x80000000, LENGTH = 16K
}
ENTRY(boot)
INCLUDE sections.ld
