#include "bare.h"

#include <string.h>

/* From sections.ld. The address of a *_size symbol is the size. */
extern uint8_t data_image[], data_start[], data_size[], bss_start[], bss_size[];

int main(void);

void bare_start(void)
{
    memcpy(data_start, data_image, (uintptr_t)data_size);
    memset(bss_start, 0, (uintptr_t)bss_size);
    main();
}
