/* Arm MPS2 with the AN386 image: a Cortex-M4 at a fixed 25 MHz. The line is UART0. */
#include "bare.h"
#include "port.h"

#define TIMER_CTRL REGISTER(0x40000000)
#define TIMER_VALUE REGISTER(0x40000004)
#define TIMER_RELOAD REGISTER(0x40000008)
#define UART_DATA REGISTER(0x40004000)
#define UART_STATE REGISTER(0x40004004)
#define UART_CTRL REGISTER(0x40004008)
#define UART_BAUDDIV REGISTER(0x40004010)
#define UART_TX 1u /* in CTRL, enabled; in STATE, full */
#define UART_RX 2u

const uint32_t port_counter_hz = 25000000;

void port_init(void)
{
    UART_BAUDDIV = port_counter_hz / PORT_BAUD;
    UART_CTRL = UART_TX | UART_RX;
    (void)UART_DATA; /* drops a stale byte; QEMU also waits for this before it delivers any */
    TIMER_RELOAD = UINT32_MAX;
    TIMER_CTRL = 1;
}

int port_read(void)
{
    return (UART_STATE & UART_RX) != 0 ? (uint8_t)UART_DATA : -1;
}

void port_write(uint8_t byte)
{
    while ((UART_STATE & UART_TX) != 0) {
    }
    UART_DATA = byte;
}

uint32_t port_counter(void)
{
    return ~TIMER_VALUE; /* it counts down */
}

int32_t port_adc(void)
{
    return PORT_NO_READING;
}
