#include "nrf.h"

#include "bare.h"
#include "port.h"

#define CLOCK_HFCLKSTART REGISTER(0x40000000)
#define CLOCK_HFCLKSTARTED REGISTER(0x40000100)
#define GPIO_OUTSET REGISTER(0x50000508)
#define GPIO_PIN_CNF(pin) REGISTER(0x50000700 + 4 * (pin))
#define UART_STARTRX REGISTER(0x40002000)
#define UART_STARTTX REGISTER(0x40002008)
#define UART_RXDRDY REGISTER(0x40002108)
#define UART_TXDRDY REGISTER(0x4000211C)
#define UART_ENABLE REGISTER(0x40002500)
#define UART_PSELTXD REGISTER(0x4000250C)
#define UART_PSELRXD REGISTER(0x40002514)
#define UART_RXD REGISTER(0x40002518)
#define UART_TXD REGISTER(0x4000251C)
#define UART_BAUDRATE REGISTER(0x40002524)
#define TIMER_START REGISTER(0x40008000)
#define TIMER_CAPTURE REGISTER(0x40008040)
#define TIMER_BITMODE REGISTER(0x40008508)
#define TIMER_PRESCALER REGISTER(0x40008510)
#define TIMER_CC REGISTER(0x40008540)

const uint32_t port_counter_hz = 16000000;

void nrf_init(uint32_t tx_pin, uint32_t rx_pin)
{
    CLOCK_HFCLKSTART = 1; /* the crystal: the RC oscillator is too loose for a UART */
    while (CLOCK_HFCLKSTARTED == 0) {
    }

    GPIO_OUTSET = UINT32_C(1) << tx_pin;
    GPIO_PIN_CNF(tx_pin) = 3;      /* output, input buffer off */
    GPIO_PIN_CNF(rx_pin) = 3 << 2; /* input, pulled up */
    UART_PSELTXD = tx_pin;
    UART_PSELRXD = rx_pin;
    UART_BAUDRATE = 0x01D7E000; /* 115200 */
    UART_ENABLE = 4;
    UART_STARTRX = 1;
    UART_STARTTX = 1;

    TIMER_BITMODE = 3; /* 32 bits */
    TIMER_PRESCALER = 0;
    TIMER_START = 1;
}

bool nrf_await(volatile uint32_t *task, volatile uint32_t *event)
{
    const uint32_t began = port_counter();

    *event = 0;
    *task = 1;
    while (*event == 0 && port_counter() - began < port_counter_hz / 1000) {
    }
    return *event != 0;
}

int port_read(void)
{
    if (UART_RXDRDY == 0) {
        return -1;
    }
    UART_RXDRDY = 0; /* first, because reading RXD raises it again if another byte waits */
    return (uint8_t)UART_RXD;
}

void port_write(uint8_t byte)
{
    UART_TXDRDY = 0;
    UART_TXD = byte;
    while (UART_TXDRDY == 0) {
    }
}

uint32_t port_counter(void)
{
    TIMER_CAPTURE = 1;
    return TIMER_CC;
}
