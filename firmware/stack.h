/* Peak stack, found by painting the free stack and seeing how much of the paint is left.
 * Define STACK_FLOOR as the linker's symbol for the stack's lowest address to measure it. */
#ifndef STACK_H
#define STACK_H

#include <stdint.h>

#define STACK_OVERFLOW UINT32_MAX

#ifdef STACK_FLOOR

#define STACK_PAINT 0xA5u
#define STACK_INLINE static inline __attribute__((always_inline)) /* a frame would be painted */

extern volatile uint8_t STACK_FLOOR[];

/* The lowest address in use. */
STACK_INLINE uintptr_t stack_top(void)
{
    uintptr_t top;
#if defined(__AVR__) /* its pointer is to the next free byte */
    __asm__ volatile("in %A0, __SP_L__\n in %B0, __SP_H__\n adiw %0, 1" : "=w"(top));
#elif defined(__riscv)
    __asm__ volatile("mv %0, sp" : "=r"(top));
#else
    __asm__ volatile("mov %0, sp" : "=r"(top));
#endif
    return top;
}

STACK_INLINE void stack_paint(void)
{
    for (volatile uint8_t *at = STACK_FLOOR; (uintptr_t)at < stack_top(); at++) {
        *at = STACK_PAINT;
    }
}

/* The most that calls from this function have used since it painted. */
STACK_INLINE uint32_t stack_used(void)
{
    volatile const uint8_t *at = STACK_FLOOR;

    if (*at != STACK_PAINT) {
        return STACK_OVERFLOW;
    }
    while ((uintptr_t)at < stack_top() && *at == STACK_PAINT) {
        at++;
    }
    return stack_top() - (uintptr_t)at;
}

#else

#define stack_paint() ((void)0)
#define stack_used() UINT32_C(0)

#endif
#endif
