"""Writing that never leaves half a file."""

import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

StrPath = str | os.PathLike[str]

PARTIAL_PATTERN = ".poral-*.partial"  # what a killed process can leave behind


@contextmanager
def open_atomically(path: StrPath) -> Iterator[BinaryIO]:
    """A binary file that takes the place of `path` only if the block ends without an error."""
    target = Path(path)
    if target.exists() and not target.is_file():  # a pipe or a device is written to, not replaced
        with target.open("wb") as file:
            yield file
        return
    target = target.resolve()  # a link keeps pointing at the file
    target.parent.mkdir(parents=True, exist_ok=True)
    partial = target.with_name(PARTIAL_PATTERN.replace("*", uuid.uuid4().hex))
    try:
        with partial.open("xb") as file:
            yield file
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)


def write_atomically(path: StrPath, data: str | bytes) -> None:
    """Write bytes, or text as UTF-8 with its line ends untouched. Missing folders are made."""
    with open_atomically(path) as file:
        file.write(data.encode() if isinstance(data, str) else data)
