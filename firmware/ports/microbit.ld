/* nRF51822-QFAA, with no SoftDevice. */
MEMORY
{
    FLASH (rx) : ORIGIN = 0, LENGTH = 256K
    RAM (rw) : ORIGIN = 0x20000000, LENGTH = 16K
}
ENTRY(bare_start)
INCLUDE sections.ld
