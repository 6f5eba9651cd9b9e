/* The clock, UART and timer are the same on the nRF51 and the nRF52. */
#ifndef NRF_H
#define NRF_H

#include <stdbool.h>
#include <stdint.h>

void nrf_init(uint32_t tx_pin, uint32_t rx_pin);

/* Triggers a task and waits for its event. False if that takes over a millisecond. */
bool nrf_await(volatile uint32_t *task, volatile uint32_t *event);

#endif
