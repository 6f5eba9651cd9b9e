/* What a board supplies. It knows nothing of the signal or of the protocol. */
#ifndef PORT_H
#define PORT_H

#include <stdint.h>

#define PORT_BAUD 115200UL
#define PORT_NO_READING INT32_MIN

/* Starts the clock, the serial line (8N1), the counter and the ADC. */
void port_init(void);

/* The next byte from the line, or -1 if none has come. Never waits. */
int port_read(void);

/* Sends one byte, waiting for room. */
void port_write(uint8_t byte);

/* Counts up at port_counter_hz, and wraps at 2^32. */
uint32_t port_counter(void);
extern const uint32_t port_counter_hz;

/* One conversion, or PORT_NO_READING if there is no ADC or it does not finish. */
int32_t port_adc(void);

#endif
