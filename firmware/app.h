/* The device's side of the harness. docs/harness.md describes the protocol. */
#ifndef APP_H
#define APP_H

/* Takes at most one byte from the line and one sample from the ADC. Call it all the time. */
void app_poll(void);

#endif
