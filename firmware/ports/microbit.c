/* BBC micro:bit v1 (nRF51822). The line is the USB serial port, and the sensor is on pad 0. */
#include "bare.h"
#include "nrf.h"
#include "port.h"

#define ADC_START REGISTER(0x40007000)
#define ADC_END REGISTER(0x40007100)
#define ADC_ENABLE REGISTER(0x40007500)
#define ADC_CONFIG REGISTER(0x40007504)
#define ADC_RESULT REGISTER(0x40007508)

void port_init(void)
{
    nrf_init(24, 25);
    /* 10 bits; a third of the input against a third of the supply; AIN4, which is P0.03 */
    ADC_CONFIG = 2 | 2 << 2 | 3 << 5 | 1 << (8 + 4);
    ADC_ENABLE = 1;
}

int32_t port_adc(void)
{
    return nrf_await(&ADC_START, &ADC_END) ? (int32_t)ADC_RESULT : PORT_NO_READING;
}
