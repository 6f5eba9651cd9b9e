"""CSV that spreadsheets open safely and that reads back unchanged."""

from pathlib import Path

import numpy as np
import pandas as pd

from poral.files import StrPath, open_atomically
from poral.result import Result
from poral.study.frames import CURVES

_TEXT = ["recording", "label", "source", "problem", "notes", "model", "reason"]
_YES_OR_NO = ["valid", "measured"]
_YES_NO_OR_BLANK = ["non_responder", "own_shape"]
_COUNTS = ["n_bursts", "n_conventional"]
# What a spreadsheet would run as a formula, and the apostrophe that stops it from doing so.
_NEEDS_APOSTROPHE = r"^(?![-+]?[0-9.]*$)(?=\s*[-=+@]|[\t\r'])"
_ROWS_AT_A_TIME = 20_000


def write_table(path: Path, table: pd.DataFrame) -> None:
    table = table.astype(dict.fromkeys(table.select_dtypes(["bool", "boolean"]), "Int8"))
    for name in table.select_dtypes(exclude="number"):
        text = table[name].fillna("").astype(object)
        table[name] = text.str.replace(_NEEDS_APOSTROPHE, "'", regex=True)
    with open_atomically(path) as file:
        # With this line end, which is RFC 4180's, a carriage return inside a label is quoted too.
        table.round(6).to_csv(file, index=False, lineterminator="\r\n", errors="backslashreplace")


def read_table(path: StrPath) -> pd.DataFrame:
    """Any table that poral wrote. Text stays text, even "007" or "NA", and a blank is NaN."""
    types = dict.fromkeys(_TEXT, "object") | dict.fromkeys(_COUNTS, "Int64")
    table = pd.read_csv(Path(path), dtype=types, keep_default_na=False, na_values=[""])
    for name in table.columns.intersection(_TEXT):
        table[name] = table[name].fillna("").str.removeprefix("'").astype(str)
    for name in table.columns.intersection(_YES_OR_NO + _YES_NO_OR_BLANK):
        table[name] = table[name].astype(bool if name in _YES_OR_NO else "boolean")
    return table


def write_signals(path: Path, result: Result) -> None:
    """Several times faster than pandas, which matters at 2.4 million rows a week."""
    columns = [getattr(result, name) for name in [*CURVES, "valid", "reason"]]
    line = "%.2f," + "%.6f," * (len(CURVES) - 1) + "%d,%s\r\n"
    with open_atomically(path) as file:
        file.write(",".join([*CURVES, "valid", "reason\r\n"]).encode())
        for start in range(0, result.time_s.size, _ROWS_AT_A_TIME):
            rows = slice(start, start + _ROWS_AT_A_TIME)
            cells = np.array([column[rows] for column in columns], dtype=object).T
            text = (line * len(cells)) % tuple(cells.ravel().tolist())
            file.write(text.replace(",nan", ",").encode())
