"""Shared by the tests of the firmware and of the harness."""

import os
import pty
import subprocess
import tty
from contextlib import contextmanager
from pathlib import Path

import pytest
from native import SANITIZE, STRICT, compile_c

from poral.hil.image import write_sources
from poral.hil.tools import MissingTool

C_TESTS = Path(__file__).parent / "firmware"


@pytest.hookimpl(wrapper=True)
def skip_without_tool():
    try:
        return (yield)
    except MissingTool as error:
        pytest.skip(str(error))


def compile_here(folder, *arguments):
    """A program for this computer, under the sanitizers."""
    compile_c("-std=c99", *STRICT, *SANITIZE, "-I.", *arguments, "-o", "program", cwd=folder)
    return folder / "program"


def native_application(settings, folder):
    """The application, with standard input and output for its serial line."""
    write_sources(settings, folder)
    return compile_here(folder, "main.c", "app.c", "wire.c", "poral.c", C_TESTS / "posix_port.c")


@contextmanager
def on_terminal(*command):
    """The name of a pseudo-terminal with the command at its far end, like a board on USB."""
    far, near = pty.openpty()
    tty.setraw(near)
    with subprocess.Popen(command, stdin=far, stdout=far, stderr=subprocess.DEVNULL) as process:
        os.close(far)
        try:
            yield os.ttyname(near)
        finally:
            process.kill()
            os.close(near)
