#include "wire.h"

#include "poral.h"
#include "port.h"

uint32_t wire_get(const uint8_t *at)
{
    return at[0] | (uint32_t)at[1] << 8 | (uint32_t)at[2] << 16 | (uint32_t)at[3] << 24;
}

uint8_t *wire_put(uint8_t *at, uint32_t word)
{
    for (int i = 0; i < 4; i++) {
        *at++ = (uint8_t)word;
        word >>= 8;
    }
    return at;
}

static size_t end_frame(wire_reader *reader, const uint8_t *frame)
{
    const wire_reader ended = *reader;
    size_t body;

    *reader = (wire_reader){0};
    if (ended.overrun || ended.left != 0 || ended.length <= WIRE_CRC_BYTES) {
        return 0;
    }
    body = ended.length - WIRE_CRC_BYTES;
    return poral_crc32(0, frame, body) == wire_get(frame + body) ? body : 0;
}

size_t wire_receive(wire_reader *reader, uint8_t byte, uint8_t *frame, size_t capacity)
{
    bool keep = true;

    if (byte == 0) {
        return end_frame(reader, frame);
    }
    if (reader->left != 0) {
        reader->left--;
    } else { /* a block's length, which stands for the zero that ended the block before */
        keep = reader->zero_due;
        reader->zero_due = byte != 0xFF;
        reader->left = (uint8_t)(byte - 1);
        byte = 0;
    }
    if (keep && reader->length < capacity) {
        frame[reader->length++] = byte;
    } else if (keep) {
        reader->overrun = true;
    }
    return 0;
}

void wire_send(uint8_t *frame, size_t length)
{
    const uint8_t *end = wire_put(frame + length, poral_crc32(0, frame, length));

    for (const uint8_t *at = frame;; at++) {
        const uint8_t *zero = at;

        while (zero != end && *zero != 0) {
            zero++;
        }
        port_write((uint8_t)(zero - at + 1));
        while (at != zero) {
            port_write(*at++);
        }
        if (at == end) {
            break;
        }
    }
    port_write(0);
}
