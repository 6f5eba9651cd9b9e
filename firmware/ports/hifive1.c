/* SiFive HiFive1 Rev B (FE310-G002), on its 16 MHz crystal. The line is the USB serial port. */
#include "bare.h"
#include "port.h"

#define PRCI_HFROSCCFG REGISTER(0x10008000)
#define PRCI_HFXOSCCFG REGISTER(0x10008004)
#define PRCI_PLLCFG REGISTER(0x10008008)
#define PRCI_PLLOUTDIV REGISTER(0x1000800C)
#define GPIO_IOF_EN REGISTER(0x10012038)
#define GPIO_IOF_SEL REGISTER(0x1001203C)
#define UART_TXDATA REGISTER(0x10013000)
#define UART_RXDATA REGISTER(0x10013004)
#define UART_TXCTRL REGISTER(0x10013008)
#define UART_RXCTRL REGISTER(0x1001300C)
#define UART_DIV REGISTER(0x10013018)

#define OSCILLATOR_ENABLE (UINT32_C(1) << 30)
#define OSCILLATOR_READY (UINT32_C(1) << 31)
#define PLL_SELECT (UINT32_C(1) << 16)
#define PLL_FROM_CRYSTAL (UINT32_C(1) << 17)
#define PLL_BYPASS (UINT32_C(1) << 18)
#define PLL_DIVIDE_BY_1 (UINT32_C(1) << 8)
#define UART_PINS (UINT32_C(3) << 16)
#define UART_WAIT (UINT32_C(1) << 31) /* in TXDATA, full; in RXDATA, empty */

const uint32_t port_counter_hz = 16000000;

/* A trap starts the image again, which the harness sees as a reset. */
__asm__(".pushsection .boot, \"ax\"\n"
        ".globl boot\n"
        "boot: csrci mstatus, 8\n"
        "      la t0, boot\n"
        "      csrw mtvec, t0\n"
        "      la sp, stack_ceiling\n"
        "      j bare_start\n"
        ".popsection");

static void start_oscillator(volatile uint32_t *config)
{
    *config |= OSCILLATOR_ENABLE;
    while ((*config & OSCILLATOR_READY) == 0) {
    }
}

void port_init(void)
{
    /* The boot loader may have left the PLL in use, so run on the ring oscillator meanwhile. */
    start_oscillator(&PRCI_HFROSCCFG);
    PRCI_PLLCFG &= ~PLL_SELECT;
    start_oscillator(&PRCI_HFXOSCCFG);
    PRCI_PLLCFG |= PLL_FROM_CRYSTAL | PLL_BYPASS;
    PRCI_PLLOUTDIV = PLL_DIVIDE_BY_1;
    PRCI_PLLCFG |= PLL_SELECT;

    UART_DIV = (port_counter_hz + PORT_BAUD / 2) / PORT_BAUD - 1;
    UART_TXCTRL = 1;
    UART_RXCTRL = 1;
    GPIO_IOF_SEL &= ~UART_PINS;
    GPIO_IOF_EN |= UART_PINS;
}

int port_read(void)
{
    const uint32_t word = UART_RXDATA;

    return (word & UART_WAIT) != 0 ? -1 : (uint8_t)word;
}

void port_write(uint8_t byte)
{
    while ((UART_TXDATA & UART_WAIT) != 0) {
    }
    UART_TXDATA = byte;
}

uint32_t port_counter(void)
{
    uint32_t cycles;

    __asm__ volatile("csrr %0, mcycle" : "=r"(cycles));
    return cycles;
}

int32_t port_adc(void)
{
    return PORT_NO_READING;
}
