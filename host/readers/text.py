"""A text file, wherever it lies: on disk, gzipped, in a zip, or as a spreadsheet's sheet."""

import gzip
import io
import zipfile
from pathlib import Path
from typing import IO, cast

from charset_normalizer import from_bytes

from poral.readers.request import extra

_HEAD = 1 << 16
_PROBE = 1 << 23
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]


class Text:
    def __init__(self, path: Path | zipfile.Path) -> None:
        self.path = path
        self._sheet = _first_sheet(path) if path.suffix.lower() == ".xlsx" else None
        with self._bytes() as stream:
            # Judging only one character's looks makes it take the first encoding that decodes.
            match = from_bytes(
                stream.read(_PROBE), steps=1, chunk_size=1, threshold=99, cp_isolation=_ENCODINGS
            ).best()
        if match is None or "\0\0" in str(match)[:1000].rstrip("\0"):
            raise ValueError("this is neither text nor a format that poral reads")
        self._encoding = match.encoding.replace("utf_8", "utf_8_sig")
        with self.open() as lines:
            self.head = [line.rstrip("\n") for line in lines.readlines(_HEAD)]

    def open(self) -> IO[str]:
        return io.TextIOWrapper(self._bytes(), self._encoding, errors="replace")

    def _bytes(self) -> IO[bytes]:
        if self._sheet is not None:
            return io.BytesIO(self._sheet)
        if isinstance(self.path, Path) and self.path.suffix.lower() == ".gz":
            return cast(IO[bytes], gzip.open(self.path))
        return self.path.open("rb")


def _first_sheet(path: Path | zipfile.Path) -> bytes:
    import pandas as pd

    extra("openpyxl", "xlsx")
    sheets = pd.read_excel(io.BytesIO(path.read_bytes()), sheet_name=None, header=None, dtype=str)
    filled = {name: sheet for name, sheet in sheets.items() if sheet.size > 1}
    if len(filled) > 1:
        raise ValueError(f"it has several sheets, {list(filled)}: save the one to read as CSV")
    return "".join(sheet.to_csv(index=False, header=False) for sheet in filled.values()).encode()
