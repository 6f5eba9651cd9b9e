/* Shared by the 32-bit ports, which have no vendor library under them. */
#ifndef BARE_H
#define BARE_H

#include <stdint.h>

#define REGISTER(address) (*(volatile uint32_t *)(address))

/* Fills .data and .bss, and runs main. The stack pointer must be set. */
void bare_start(void);

#endif
