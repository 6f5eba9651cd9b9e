/* An Arduino Uno in simavr, with its serial line on standard input and output.
 *
 *     simavr-uno IMAGE.elf CYCLES [READINGS]
 *
 * CYCLES is what every instruction takes, so that timers count instructions; 0 keeps the chip's
 * true timing. READINGS is a text file of counts, one for each conversion of the ADC. When they
 * run out, the seconds from the first conversion to the last go to standard error, and it stops.
 */
#include <poll.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include <simavr/avr_adc.h>
#include <simavr/avr_uart.h>
#include <simavr/sim_avr.h>
#include <simavr/sim_core.h>
#include <simavr/sim_elf.h>

#define CPU_HZ 16000000
#define SUPPLY_MV 5000
#define EXCHANGE_STEPS 4096 /* instructions between looks at the standard streams */

static avr_t *avr;
static FILE *line, *readings;
static int has_room; /* none until the firmware first looks for a byte */

static avr_irq_t *uart(int irq)
{
    return avr_io_getirq(avr, AVR_IOCTL_UART_GETIRQ('0'), irq);
}

static avr_irq_t *adc(int irq)
{
    return avr_io_getirq(avr, AVR_IOCTL_ADC_GETIRQ, irq);
}

static void on_byte(avr_irq_t *irq, uint32_t byte, void *unused)
{
    fputc((int)byte, line);
}

static void on_flow(avr_irq_t *irq, uint32_t raised, void *unused)
{
    if (raised) {
        has_room = irq == uart(UART_IRQ_OUT_XON);
    }
}

static void on_conversion(avr_irq_t *irq, uint32_t channel, void *unused)
{
    static avr_cycle_count_t first, last;
    unsigned counts;

    if (fscanf(readings, "%u", &counts) != 1) {
        fprintf(stderr, "the readings ran out after %.3f s\n", (double)(last - first) / CPU_HZ);
        exit(EXIT_SUCCESS);
    }
    last = avr->cycle;
    first = first != 0 ? first : last;
    avr_raise_irq(adc(ADC_IRQ_ADC0), (counts * SUPPLY_MV + 1022) / 1023); /* simavr rounds down */
}

static void exchange(void)
{
    struct pollfd input = {.fd = STDIN_FILENO, .events = POLLIN};
    uint8_t byte;

    fflush(line);
    while (has_room && poll(&input, 1, 0) > 0) {
        if (read(STDIN_FILENO, &byte, 1) != 1) {
            exit(EXIT_SUCCESS); /* the harness has gone */
        }
        avr_raise_irq(uart(UART_IRQ_INPUT), byte);
    }
}

static void step(avr_cycle_count_t cycles)
{
    const avr_cycle_count_t began = avr->cycle;
    const avr_flashaddr_t next = avr_run_one(avr);

    if (cycles != 0) {
        avr->cycle = began + cycles;
    }
    avr_cycle_timer_process(avr);
    avr->pc = next;
    if (avr->interrupt_state != 0) {
        avr_service_interrupts(avr);
    }
}

static void log_errors(avr_t *from, const int level, const char *format, va_list values)
{
    if (level <= LOG_ERROR) {
        vfprintf(stderr, format, values);
    }
}

int main(int argc, char **argv)
{
    static elf_firmware_t image;
    uint32_t uart_flags = 0; /* neither echo to the console nor sleep while polled */
    avr_cycle_count_t cycles;

    line = fdopen(dup(STDOUT_FILENO), "w");
    dup2(STDERR_FILENO, STDOUT_FILENO); /* the library prints */
    avr_global_logger_set(log_errors);
    if (argc < 3 || elf_read_firmware(argv[1], &image) != 0 ||
        (argc > 3 && (readings = fopen(argv[3], "r")) == NULL)) {
        fputs("usage: simavr-uno IMAGE.elf CYCLES [READINGS]\n", stderr);
        return EXIT_FAILURE;
    }
    cycles = strtoul(argv[2], NULL, 10);
    avr = avr_make_mcu_by_name("atmega328p");
    avr_init(avr);
    avr_load_firmware(avr, &image);
    avr->frequency = CPU_HZ;
    avr->vcc = avr->avcc = avr->aref = SUPPLY_MV;

    avr_ioctl(avr, AVR_IOCTL_UART_SET_FLAGS('0'), &uart_flags);
    avr_irq_register_notify(uart(UART_IRQ_OUTPUT), on_byte, NULL);
    avr_irq_register_notify(uart(UART_IRQ_OUT_XON), on_flow, NULL);
    avr_irq_register_notify(uart(UART_IRQ_OUT_XOFF), on_flow, NULL);
    if (readings != NULL) {
        avr_irq_register_notify(adc(ADC_IRQ_OUT_TRIGGER), on_conversion, NULL);
    }
    while (avr->state == cpu_Running) {
        for (int i = 0; i < EXCHANGE_STEPS && avr->state == cpu_Running; i++) {
            step(cycles);
        }
        exchange();
    }
    fputs("the chip crashed, or went to sleep\n", stderr);
    return EXIT_FAILURE;
}
