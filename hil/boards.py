"""The boards, with what builds, emulates and flashes each."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Toolchain:
    prefix: str
    packages: str  # Debian's
    flags: tuple[str, ...] = ()


ARM = Toolchain(
    "arm-none-eabi-",
    "gcc-arm-none-eabi libnewlib-arm-none-eabi",
    ("-mthumb", "-Os", "--specs=nano.specs"),
)
RISCV = Toolchain(
    "riscv64-unknown-elf-",
    "gcc-riscv64-unknown-elf picolibc-riscv64-unknown-elf",
    ("-mabi=ilp32", "-misa-spec=2.2", "-Os", "--specs=picolibc.specs"),
)
# Inlined 64-bit arithmetic would nearly fill the Uno's flash.
AVR = Toolchain("avr-", "gcc-avr avr-libc", ("-Os", "-fno-inline"))


@dataclass(frozen=True)
class Qemu:
    program: str
    package: str
    machine: str
    counts_ns: bool = False  # QEMU drives this board's counter at 1 GHz, whatever its clock


@dataclass(frozen=True)
class Board:
    """Its port is firmware/ports/NAME.c, and on a 32-bit chip its memory is in NAME.ld."""

    name: str
    toolchain: Toolchain
    cpu_flag: str
    shared_sources: tuple[str, ...]
    flash_command: str
    qemu: Qemu | None = None
    only_profile: str | None = None  # where RAM is too small for two states of any other


BOARDS = {
    board.name: board
    for board in (
        Board(
            "microbit",
            ARM,
            "-mcpu=cortex-m0",
            ("bare.c", "cortex_m.c", "nrf.c"),
            'cp {hex} "/media/$USER/MICROBIT/"',
            Qemu("qemu-system-arm", "qemu-system-arm", "microbit"),
        ),
        Board(
            "mps2-an386",
            ARM,
            "-mcpu=cortex-m4",
            ("bare.c", "cortex_m.c"),
            'cp {bin} "/media/$USER/V2M_MPS2/SOFTWARE/"  # and name it in the AN386 images.txt',
            Qemu("qemu-system-arm", "qemu-system-arm", "mps2-an386"),
        ),
        Board(
            "hifive1",
            RISCV,
            "-march=rv32imac",
            ("bare.c",),
            'cp {hex} "/media/$USER/HiFive/"',
            Qemu("qemu-system-riscv32", "qemu-system-misc", "sifive_e,revb=true", counts_ns=True),
        ),
        Board(
            "uno",
            AVR,
            "-mmcu=atmega328p",
            (),
            "avrdude -p atmega328p -c arduino -P /dev/ttyACM0 -b 115200 -U flash:w:{hex}:i",
            only_profile="tiny",
        ),
        Board(
            "nrf52840",
            ARM,
            "-mcpu=cortex-m4",
            ("bare.c", "cortex_m.c", "nrf.c"),
            "nrfjprog -f nrf52 --program {hex} --sectorerase --verify --reset",
        ),
    )
}
