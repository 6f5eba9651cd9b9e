/* Answers requests, one at a time. hil/device.py is the other side. */
#include "app.h"

#include "poral.h"
#include "port.h"
#include "stack.h"
#include "wire.h"

#define PROTOCOL_VERSION 1u
#define REQUEST_HEAD 2u /* sequence, command */
#define REPLY_HEAD 4u   /* sequence, kind, 16-bit index */
#define REPLY_WORDS 8u
#define STEP_BYTES 5u /* operation, value */
#define MAX_STEPS 24u
#define SUSPECT_BIT 0x80u

#define LARGER(a, b) ((a) > (b) ? (a) : (b))
#define PAYLOAD_BYTES LARGER(PORAL_PARAMS_BYTES, MAX_STEPS * STEP_BYTES)

enum command { HELLO = 1, START, RUN, LIVE };
enum operation { PUSH = 1, PUSH_COUNTS, GAP, FLUSH };
enum reply_kind { DONE = 0x80, ABOUT, OUTPUT, COSTS, STACK, PERIOD };
/* DONE carries one of these, or the poral_load_status of a START. */
enum refusal { NOT_STARTED = 0x40, OUT_OF_SEQUENCE, BAD_REQUEST, NO_ADC };

typedef struct {
    poral_state state;
    poral_period period;
} progress;

static void send_output(void *context, const poral_output *output);

/* A repeated request is run again from `before`, so no reply needs to be kept. */
static progress now, before;
static poral_params loaded;
static poral_channel channel = {&now.state, &poral_default_params, send_output, NULL};
static bool started;
static uint8_t run_sequence; /* of the last request that was carried out */

static uint32_t live_interval, live_due; /* in counter ticks; no interval, no sampling */

static wire_reader reader;
static uint8_t request[REQUEST_HEAD + PAYLOAD_BYTES + WIRE_CRC_BYTES];
static uint8_t reply[REPLY_HEAD + 4 * REPLY_WORDS + WIRE_CRC_BYTES];
static uint8_t *const payload = reply + REPLY_HEAD;
static uint16_t replies;

static void send(enum reply_kind kind, const uint8_t *end)
{
    reply[1] = (uint8_t)kind;
    reply[2] = (uint8_t)replies;
    reply[3] = (uint8_t)(replies >> 8);
    replies++;
    wire_send(reply, (size_t)(end - reply));
}

static void send_output(void *context, const poral_output *output)
{
    uint8_t *at = wire_put(payload, output->sample);

    (void)context;
    at = wire_put(at, (uint32_t)output->eda_us_q20);
    at = wire_put(at, (uint32_t)output->tonic_us_q20);
    at = wire_put(at, (uint32_t)output->phasic_us_q20);
    at = wire_put(at, (uint32_t)output->driver_us_q20);
    at = wire_put(at, (uint32_t)output->threshold_us_q20);
    at = wire_put(at, (uint32_t)output->burst_us_q20);
    *at++ = (uint8_t)output->burst_offset_q6;
    *at++ = output->flags;
    send(OUTPUT, at);
    (void)poral_period_add(&now.period, output);
}

static void ignore_output(void *context, const poral_output *output)
{
    (void)context;
    (void)output;
}

static void perform(const poral_channel *target, uint8_t operation, uint32_t value)
{
    const bool suspect = (operation & SUSPECT_BIT) != 0;

    switch (operation & ~SUSPECT_BIT) {
    case PUSH:
        poral_push(target, (int32_t)value, suspect);
        break;
    case PUSH_COUNTS:
        poral_push_counts(target, (int32_t)value, suspect);
        break;
    case GAP:
        poral_gap(target, value);
        break;
    case FLUSH:
        poral_flush(target);
        break;
    default: /* nothing, which shows what measuring costs */
        break;
    }
}

/* Counter ticks for one step, with nobody listening, so that the line is not in the figure. */
static uint32_t measure(uint8_t operation, uint32_t value, uint32_t *stack_bytes)
{
    const poral_channel silent = {channel.state, channel.params, ignore_output, NULL};
    uint32_t ticks, used;

    stack_paint();
    ticks = port_counter();
    perform(&silent, operation, value);
    ticks = port_counter() - ticks;
    used = stack_used();
    *stack_bytes = LARGER(*stack_bytes, used);
    return ticks;
}

static void send_costs(const uint8_t *step, const uint8_t *end)
{
    uint32_t stack_bytes = 0;

    while (step != end) {
        uint8_t *at = payload;

        for (; step != end && at != payload + 4 * REPLY_WORDS; step += STEP_BYTES) {
            at = wire_put(at, measure(step[0], wire_get(step + 1), &stack_bytes));
        }
        send(COSTS, at);
    }
    send(STACK, wire_put(payload, stack_bytes));
}

static uint8_t hello(void)
{
    uint32_t stack_bytes = 0;
    uint8_t *at = wire_put(payload, PROTOCOL_VERSION);

    at = wire_put(at, PORAL_TARGET_ID);
    at = wire_put(at, PORAL_DEFAULT_PARAMS_ID);
    at = wire_put(at, sizeof(poral_state));
    at = wire_put(at, port_counter_hz);
    send(ABOUT, wire_put(at, measure(0, 0, &stack_bytes)));
    return 0;
}

static uint8_t start(const uint8_t *bytes, size_t length)
{
    if (length != 0) {
        const poral_load_status status = poral_load_params(&loaded, bytes, length);

        if (status != PORAL_LOAD_OK) {
            return (uint8_t)status;
        }
    }
    channel.params = length != 0 ? &loaded : &poral_default_params;
    poral_init(&channel);
    now.period = (poral_period){0};
    before = now;
    run_sequence = reply[0];
    started = true;
    return 0;
}

static uint8_t run(const uint8_t *steps, size_t length)
{
    const uint8_t *end = steps + length;

    if (length % STEP_BYTES != 0) {
        return BAD_REQUEST;
    }
    if (reply[0] == (uint8_t)(run_sequence + 1)) {
        run_sequence++;
        before = now;
    } else if (reply[0] != run_sequence) {
        return OUT_OF_SEQUENCE;
    }
    now = before;
    send_costs(steps, end);
    now = before;
    for (; steps != end; steps += STEP_BYTES) {
        perform(&channel, steps[0], wire_get(steps + 1));
        if (steps[0] == FLUSH) {
            poral_period_take(&now.period, payload);
            send(PERIOD, payload + PORAL_PERIOD_BYTES);
        }
    }
    return 0;
}

static uint8_t go_live(const uint8_t *interval, size_t length)
{
    if (length != 4 || wire_get(interval) == 0 || wire_get(interval) > INT32_MAX) {
        return BAD_REQUEST;
    }
    if (port_adc() == PORT_NO_READING) {
        return NO_ADC;
    }
    live_interval = wire_get(interval);
    live_due = port_counter();
    return 0;
}

static uint8_t obey(uint8_t command, const uint8_t *bytes, size_t length)
{
    switch (command) {
    case HELLO:
        return hello();
    case START:
        return start(bytes, length);
    case RUN:
        return started ? run(bytes, length) : (uint8_t)NOT_STARTED;
    case LIVE:
        return started ? go_live(bytes, length) : (uint8_t)NOT_STARTED;
    default:
        return BAD_REQUEST;
    }
}

static void push_reading(void)
{
    int32_t sum = 0;

    for (int32_t i = 0; i < channel.params->sensor.readings; i++) {
        const int32_t counts = port_adc();

        if (counts == PORT_NO_READING) {
            poral_push(&channel, PORAL_NO_SAMPLE, false);
            return;
        }
        sum += counts;
    }
    poral_push_counts(&channel, sum, false);
}

static void sample_if_due(void)
{
    const uint32_t late = port_counter() - live_due;

    if (live_interval == 0 || late > INT32_MAX) {
        return;
    }
    /* Sending makes a sample a little late. After a quarter of a second, it was missed. */
    if (late >= LARGER(live_interval, port_counter_hz / 4)) {
        poral_gap(&channel, late / live_interval);
        live_due += late - late % live_interval;
    }
    live_due += live_interval;
    push_reading();
}

void app_poll(void)
{
    const int byte = port_read();
    const size_t length =
        byte < 0 ? 0 : wire_receive(&reader, (uint8_t)byte, request, sizeof request);

    if (length >= REQUEST_HEAD) {
        live_interval = 0;
        reply[0] = request[0];
        replies = 0;
        port_write(0); /* ends whatever a boot loader or a reset left on the line */
        payload[0] = obey(request[1], request + REQUEST_HEAD, length - REQUEST_HEAD);
        send(DONE, payload + 1);
    }
    sample_if_due();
}
