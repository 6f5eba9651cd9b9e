"""Running compilers and emulators."""

import shutil
import subprocess
from pathlib import Path


class MissingTool(FileNotFoundError):
    """Its message says what to install."""

    def __init__(self, what: str, packages: str) -> None:
        super().__init__(f"{what} is not installed; on Debian or Ubuntu: apt install {packages}")


def find_tool(program: str, packages: str) -> str:
    path = shutil.which(program)
    if path is None:
        raise MissingTool(program, packages)
    return path


def run_tool(program: str, packages: str, *arguments: str | Path, cwd: Path | None = None) -> str:
    """What the program prints. A failure raises with its own words."""
    command = [find_tool(program, packages), *arguments]
    done = subprocess.run(command, capture_output=True, text=True, errors="replace", cwd=cwd)
    if done.returncode != 0:
        raise ChildProcessError(f"{program} (from {packages}) failed:\n{done.stderr.strip()}")
    return done.stdout
