"""Building the application for a board."""

import shlex
import shutil
from dataclasses import dataclass
from pathlib import Path

import poral.firmware
from poral.codegen.library import render
from poral.hil.boards import AVR, Board
from poral.hil.tools import run_tool
from poral.reference.settings import Settings

FIRMWARE = Path(poral.firmware.__file__).parent
C_FLAGS = ("-std=c99", "-Wall", "-Wextra", "-pedantic", "-ffunction-sections", "-fdata-sections")
CORE_SYMBOLS = ("poral_init", "poral_push", "poral_gap", "poral_flush", "poral_default_params")
UNO_STATIC_BYTES = 2048 - 400  # the rest is for the stack, whose use the harness measures


def write_sources(settings: Settings, folder: Path) -> None:
    """The library's two files and the application, side by side."""
    library = render(settings)
    folder.mkdir(parents=True, exist_ok=True)
    for name in ("poral.c", "poral.h"):
        (folder / name).write_text(library[f"src/{name}"], encoding="utf-8")
    for path in FIRMWARE.glob("*.[ch]"):
        shutil.copyfile(path, folder / path.name)


@dataclass(frozen=True)
class Image:
    board: Board
    folder: Path  # holds the sources and what is built from them

    @property
    def elf(self) -> Path:
        return self.folder / "poral.elf"

    def flash_command(self) -> str:
        paths = {kind: shlex.quote(str(self.folder / f"poral.{kind}")) for kind in ("hex", "bin")}
        return self.board.flash_command.format(**paths)

    def build(self) -> "Image":
        """Compile the sources in the folder to poral.elf, poral.hex and poral.bin."""
        ports, board = FIRMWARE / "ports", self.board
        sources = [ports / name for name in (f"{board.name}.c", *board.shared_sources)]
        if board.toolchain is AVR:
            layout = ["-DSTACK_FLOOR=__heap_start"]
        else:
            layout = ["-DSTACK_FLOOR=stack_floor", "-nostartfiles", f"-L{ports}"]
            layout += [f"-T{ports / board.name}.ld"]
        self._gcc("-c", "poral.c")
        self._gcc(
            *layout, "-I.", "main.c", "app.c", "wire.c", *sources, "poral.o", "-o", self.elf.name
        )
        _, data, bss = self._sizes(self.elf.name)
        if board.toolchain is AVR and data + bss > UNO_STATIC_BYTES:
            self.elf.unlink()
            raise ValueError(
                "this profile does not fit in the Uno's 2 KB of RAM beside the harness, which "
                f"keeps a second state ({data + bss} bytes before the stack): use --profile tiny"
            )
        for kind, name in (("ihex", "poral.hex"), ("binary", "poral.bin")):
            self._tool("objcopy", "-O", kind, self.elf.name, name)
        return self

    def core_flash_bytes(self) -> int:
        """What the linker keeps for uS in and events out, the compiler's helpers included."""
        keep = [f"-Wl,--undefined={symbol}" for symbol in CORE_SYMBOLS]
        self._gcc("-nostartfiles", "-Wl,--entry=poral_push", *keep, "poral.o", "-o", "core.elf")
        text, data, _ = self._sizes("core.elf")
        (self.folder / "core.elf").unlink()
        return text + data

    def _sizes(self, name: str) -> list[int]:
        return [int(word) for word in self._tool("size", name).splitlines()[1].split()[:3]]

    def _gcc(self, *arguments: str | Path) -> None:
        flags = (self.board.cpu_flag, *self.board.toolchain.flags, *C_FLAGS, "-Wl,--gc-sections")
        self._tool("gcc", *flags, *arguments)

    def _tool(self, name: str, *arguments: str | Path) -> str:
        chain = self.board.toolchain
        return run_tool(chain.prefix + name, chain.packages, *arguments, cwd=self.folder)


def build_image(board: Board, settings: Settings, folder: Path) -> Image:
    write_sources(settings, folder)
    return Image(board, folder).build()
