/* Frames on a serial line: a body and its CRC-32, in COBS, then a zero byte. */
#ifndef WIRE_H
#define WIRE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define WIRE_CRC_BYTES 4u
#define WIRE_SEND_LIMIT 249u /* so that a body and its CRC fit in one COBS block */

typedef struct { /* All zero is the state between frames. */
    size_t length;
    uint8_t left;  /* bytes still to come in this COBS block */
    bool zero_due; /* a zero lies between this block and the next */
    bool overrun;
} wire_reader;

/* Decodes one byte into `frame`, which has room for `capacity` bytes, the CRC among them.
 * Returns the body's length if this byte ends a sound frame, and otherwise 0. */
size_t wire_receive(wire_reader *reader, uint8_t byte, uint8_t *frame, size_t capacity);

/* Sends a body of up to WIRE_SEND_LIMIT bytes. `frame` needs room for the CRC after it. */
void wire_send(uint8_t *frame, size_t length);

/* Words are little-endian. wire_put returns the place after the word. */
uint32_t wire_get(const uint8_t *at);
uint8_t *wire_put(uint8_t *at, uint32_t word);

#endif
