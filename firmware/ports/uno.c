/* Arduino Uno (ATmega328P at 16 MHz). The line is the USB serial port, and the sensor is on A0. */
#include <avr/io.h>

#include "port.h"

#define CPU_HZ 16000000UL

const uint32_t port_counter_hz = CPU_HZ / 64;

void port_init(void)
{
    UCSR0A = _BV(U2X0);
    UBRR0 = (CPU_HZ / 8 + PORT_BAUD / 2) / PORT_BAUD - 1;
    UCSR0C = _BV(UCSZ01) | _BV(UCSZ00);
    UCSR0B = _BV(RXEN0) | _BV(TXEN0);

    TCCR1A = 0;
    TCCR1B = _BV(CS11) | _BV(CS10); /* the clock / 64 */

    DIDR0 = _BV(ADC0D);
    ADMUX = _BV(REFS0);                                        /* ADC0 against the supply */
    ADCSRA = _BV(ADEN) | _BV(ADPS2) | _BV(ADPS1) | _BV(ADPS0); /* 125 kHz */
}

int port_read(void)
{
    return bit_is_set(UCSR0A, RXC0) ? UDR0 : -1;
}

void port_write(uint8_t byte)
{
    loop_until_bit_is_set(UCSR0A, UDRE0);
    UDR0 = byte;
}

/* The timer has 16 bits. Widening it needs no interrupt as long as it is read every 262 ms. */
uint32_t port_counter(void)
{
    static uint32_t ticks;

    ticks += (uint16_t)(TCNT1 - (uint16_t)ticks);
    return ticks;
}

int32_t port_adc(void)
{
    ADCSRA |= _BV(ADSC);
    loop_until_bit_is_clear(ADCSRA, ADSC);
    return ADC;
}
