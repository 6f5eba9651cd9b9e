/* Runs one part of the C on cases from standard input, and writes what it gave.
 * Buffers come from malloc at their exact size, so that the sanitizer sees any overrun. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "poral.c"
#include "port.h"
#include "wire.h"

#define TAKE(value) (fread(&(value), sizeof(value), 1, stdin) == 1)
#define GIVE(value) fwrite(&(value), sizeof(value), 1, stdout)

void port_write(uint8_t byte)
{
    putchar(byte);
}

/* A length, then that many bytes. */
static uint8_t *take_bytes(uint32_t *length, size_t spare)
{
    uint8_t *bytes;

    if (!TAKE(*length)) {
        return NULL;
    }
    bytes = malloc(*length + spare);
    if (fread(bytes, 1, *length, stdin) != *length) {
        abort();
    }
    return bytes;
}

static void probe_sensor(void)
{
    poral_sensor sensor;
    int32_t counts, result[3];

    while (TAKE(sensor) && TAKE(counts)) {
        result[2] = convert(&sensor, counts, &result[0], &result[1]);
        GIVE(result);
    }
}

static void probe_period(void)
{
    struct {
        uint32_t repeats, take, sample;
        int32_t tonic_us_q20, burst_us_q20, flags;
    } in;
    poral_period period = {0};

    while (TAKE(in)) {
        const poral_output output = {.sample = in.sample,
                                     .tonic_us_q20 = in.tonic_us_q20,
                                     .burst_us_q20 = in.burst_us_q20,
                                     .flags = (uint8_t)in.flags};
        uint8_t record[PORAL_PERIOD_BYTES];
        bool added = true;

        while (in.repeats-- > 0) {
            added = poral_period_add(&period, &output);
        }
        if (in.take) {
            poral_period_take(&period, record);
            GIVE(record);
            putchar(added);
        }
    }
}

static void probe_load(void)
{
    uint32_t length;

    for (uint8_t *bytes; (bytes = take_bytes(&length, 0)) != NULL; free(bytes)) {
        poral_params params = poral_default_params;

        putchar(poral_load_params(&params, bytes, length));
        GIVE(params);
    }
}

static void probe_send(void)
{
    uint32_t length;

    for (uint8_t *body; (body = take_bytes(&length, WIRE_CRC_BYTES)) != NULL; free(body)) {
        wire_send(body, length);
    }
}

static void probe_receive(size_t capacity)
{
    wire_reader reader = {0};
    uint8_t *frame = malloc(capacity);

    for (int byte; (byte = getchar()) != EOF;) {
        const uint32_t length = (uint32_t)wire_receive(&reader, (uint8_t)byte, frame, capacity);

        if (length > 0) {
            GIVE(length);
            fwrite(frame, 1, length, stdout);
        }
    }
    free(frame);
}

int main(int argc, char **argv)
{
    if (strcmp(argv[1], "sensor") == 0) {
        probe_sensor();
    } else if (strcmp(argv[1], "period") == 0) {
        probe_period();
    } else if (strcmp(argv[1], "load") == 0) {
        probe_load();
    } else if (strcmp(argv[1], "send") == 0) {
        probe_send();
    } else {
        probe_receive((size_t)atoi(argv[argc - 1]));
    }
    return 0;
}
