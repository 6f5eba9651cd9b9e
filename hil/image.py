"""Building the application for a board."""

import shlex
import shutil
from dataclasses import dataclass
from pathlib import Path

import poral.firmware
from poral.codegen.library import sources
from poral.hil.boards import AVR, Board
from poral.hil.tools import run_tool
from poral.reference.settings import Settings

FIRMWARE = Path(poral.firmware.__file__).parent
C_FLAGS = ("-std=c99", "-Wall", "-Wextra", "-pedantic", "-ffunction-sections", "-fdata-sections")
CORE_SYMBOLS = ("poral_init", "poral_push", "poral_gap", "poral_flush", "poral_default_params")
UNO_FLASH_BYTES = 32768 - 512  # less its boot loader


def write_sources(settings: Settings, folder: Path) -> None:
    """The library's two files and the application, side by side."""
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in sources(settings).items():
        (folder / name).write_text(text, encoding="utf-8")
    for path in FIRMWARE.glob("*.[ch]"):
        shutil.copyfile(path, folder / path.name)


@dataclass(frozen=True)
class Image:
    board: Board
    folder: Path

    @property
    def sources(self) -> Path:
        """A folder of their own, because a user's may have a main.c."""
        return self.folder / "poral_sources"

    @property
    def elf(self) -> Path:
        return self.folder / "poral.elf"

    def flash_command(self) -> str:
        paths = {kind: shlex.quote(str(self.folder / f"poral.{kind}")) for kind in ("hex", "bin")}
        return self.board.flash_command.format(**paths)

    def build(self) -> "Image":
        """Compile the sources to poral.elf, poral.hex and poral.bin."""
        ports, board, elf = FIRMWARE / "ports", self.board, self.elf.absolute()
        port = [ports / name for name in (f"{board.name}.c", *board.shared_sources)]
        if board.toolchain is AVR:
            layout = ["-DSTACK_FLOOR=__heap_start"]
            layout += [f"-Wl,--defsym=__TEXT_REGION_LENGTH__={UNO_FLASH_BYTES}"]
        else:
            layout = ["-DSTACK_FLOOR=stack_floor", "-nostartfiles", f"-L{ports}"]
            layout += [f"-T{ports / board.name}.ld"]
        self._gcc("-c", "poral.c")
        self._gcc(*layout, "-I.", "main.c", "app.c", "wire.c", *port, "poral.o", "-o", elf)
        for kind, suffix in (("ihex", ".hex"), ("binary", ".bin")):
            self._tool("objcopy", "-O", kind, elf, elf.with_suffix(suffix))
        return self

    def core_flash_bytes(self) -> int:
        """What the linker keeps for uS in and events out, the compiler's helpers included."""
        keep = [f"-Wl,--undefined={symbol}" for symbol in CORE_SYMBOLS]
        self._gcc("-nostartfiles", "-Wl,--entry=poral_push", *keep, "poral.o", "-o", "core.elf")
        text, data = self._tool("size", "core.elf").splitlines()[1].split()[:2]
        return int(text) + int(data)

    def _gcc(self, *arguments: str | Path) -> None:
        flags = (self.board.cpu_flag, *self.board.toolchain.flags, *C_FLAGS, "-Wl,--gc-sections")
        self._tool("gcc", *flags, *arguments)

    def _tool(self, name: str, *arguments: str | Path) -> str:
        chain = self.board.toolchain
        return run_tool(chain.prefix + name, chain.packages, *arguments, cwd=self.sources)


def build_image(board: Board, settings: Settings, folder: Path) -> Image:
    if board.only_profile not in (None, settings.profile):
        raise ValueError(
            f"the application keeps two states, and for {settings.profile} they do not fit in the "
            f"{board.name}'s RAM: use --profile {board.only_profile}"
        )
    image = Image(board, folder)
    write_sources(settings, image.sources)
    return image.build()
