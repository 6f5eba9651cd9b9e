/* The vector table. No interrupt is ever enabled, and every fault escalates to HardFault. */
#include "bare.h"

#define AIRCR REGISTER(0xE000ED0C)
#define AIRCR_RESET 0x05FA0004u /* the key, and SYSRESETREQ */

extern uint8_t stack_ceiling[];

/* The harness sees the reset, and says at which sample it came. */
static void fault(void)
{
    AIRCR = AIRCR_RESET;
    for (;;) {
    }
}

/* The stack, reset, NMI and HardFault. */
__attribute__((section(".boot"), used)) static const uintptr_t vectors[] = {
    (uintptr_t)stack_ceiling, (uintptr_t)bare_start, (uintptr_t)fault, (uintptr_t)fault};
