/* A port for a POSIX computer. The line is standard input and output, and it has no ADC. */
#define _POSIX_C_SOURCE 200809L
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "port.h"

const uint32_t port_counter_hz = 1000000000;

void port_init(void)
{
}

/* With no ADC there is nothing else to do, so this one may wait. */
int port_read(void)
{
    static uint8_t bytes[256];
    static ssize_t next, count;

    if (next == count) {
        fflush(stdout);
        next = 0;
        count = read(STDIN_FILENO, bytes, sizeof bytes);
        if (count <= 0) {
            exit(EXIT_SUCCESS);
        }
    }
    return bytes[next++];
}

void port_write(uint8_t byte)
{
    putchar(byte);
}

uint32_t port_counter(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint32_t)now.tv_sec * port_counter_hz + (uint32_t)now.tv_nsec;
}

int32_t port_adc(void)
{
    return PORT_NO_READING;
}
