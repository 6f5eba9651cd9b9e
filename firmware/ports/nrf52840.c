/* nRF52840 DK. The line is the debugger's serial port, and the sensor is on A0 (P0.03). */
#include "bare.h"
#include "nrf.h"
#include "port.h"

#define SAADC_START REGISTER(0x40007000)
#define SAADC_SAMPLE REGISTER(0x40007004)
#define SAADC_STARTED REGISTER(0x40007100)
#define SAADC_END REGISTER(0x40007104)
#define SAADC_ENABLE REGISTER(0x40007500)
#define SAADC_PSELP REGISTER(0x40007510)
#define SAADC_CONFIG REGISTER(0x40007518)
#define SAADC_RESOLUTION REGISTER(0x400075F0)
#define SAADC_RESULT_PTR REGISTER(0x4000762C)
#define SAADC_RESULT_MAXCNT REGISTER(0x40007630)

static volatile int16_t result __attribute__((aligned(4))); /* written by DMA */

void port_init(void)
{
    nrf_init(6, 8);
    SAADC_PSELP = 2; /* AIN1 */
    /* a quarter of the input against a quarter of the supply; 40 us to acquire */
    SAADC_CONFIG = 2 << 8 | 1 << 12 | UINT32_C(5) << 16;
    SAADC_RESOLUTION = 1; /* 10 bits, like the other boards */
    SAADC_RESULT_PTR = (uintptr_t)&result;
    SAADC_RESULT_MAXCNT = 1;
    SAADC_ENABLE = 1;
}

int32_t port_adc(void)
{
    if (nrf_await(&SAADC_START, &SAADC_STARTED) && nrf_await(&SAADC_SAMPLE, &SAADC_END)) {
        return result;
    }
    return PORT_NO_READING;
}
