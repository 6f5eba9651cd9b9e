/* Reads parameters and then calls from standard input, and prints every output, or the last. */
#include <inttypes.h>
#include <stdio.h>

#include "poral.h"

static void print(void *context, const poral_output *out)
{
    (void)context;
    printf("%" PRIu32 " %" PRId32 " %" PRId32 " %" PRId32 " %" PRId32 " %" PRId32 " %" PRId32
           " %d %d\n", out->sample, out->eda_us_q20, out->tonic_us_q20, out->phasic_us_q20,
           out->driver_us_q20, out->threshold_us_q20, out->burst_us_q20, out->burst_offset_q6,
           out->flags);
}

#ifdef LAST_ONLY
static void keep(void *context, const poral_output *out)
{
    *(poral_output *)context = *out;
}
#endif

int main(void)
{
    poral_params params;
    poral_state state;
#ifdef LAST_ONLY
    poral_output last = {0};
    const poral_channel channel = {&state, &params, keep, &last};
#else
    const poral_channel channel = {&state, &params, print, NULL};
#endif
    int32_t call[3]; /* which, its value, suspect */

    if (fread(&params, sizeof params, 1, stdin) != 1) {
        return 2;
    }
    poral_init(&channel);
    while (fread(call, sizeof call, 1, stdin) == 1) {
        if (call[0] == 0) {
            poral_push(&channel, call[1], call[2] != 0);
        } else if (call[0] == 1) {
            poral_push_counts(&channel, call[1], call[2] != 0);
        } else {
            poral_gap(&channel, (uint32_t)call[1]);
        }
    }
#ifdef LAST_ONLY
    print(NULL, &last);
#endif
    return 0;
}
