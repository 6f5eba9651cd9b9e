"""Finds the layout of a table from its first lines. pandas reads the rest."""

import csv
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd

from poral.readers import cells
from poral.readers.request import Channel, says, words
from poral.readers.text import Text

_NO_SEPARATOR = "\x1f"
_SAMPLE = 60  # rows that show what the body looks like
_REMARK = r"(?i)#(?!n/a|[a-z/0]+[!?]).*|```.*|(?:grand )?(?:total|sum|mean|average|end)\b.*"


class Table:
    """`columns` have names and units, `sample` is some rows, and `title` is what stands above.

    `above` is the same as `title`, split into cells.
    """

    def __init__(self, text: Text, skip: int = 0, *, header: bool = True, single: bool = False):
        self._text = text
        lines = text.head[skip : skip + 10 * _SAMPLE]
        self._separator = _separator(lines, single)
        rows = _rows(lines, self._separator)
        if not rows:
            raise ValueError("the file holds no samples" if skip else "the file is empty")
        start = _first_of_body([row for _, row in rows]) if header else 0
        body = [row for _, row in rows[start:] if row[0][:1] != "#" or any(map(cells.kind, row))]
        self.above = above = [row for _, row in rows[:start]]
        self._skip = skip + (rows[start][0] if start < len(rows) else len(lines))
        self.title = "\n".join(text.head[: self._skip])
        self._width = max(len(row) for row in [row for _, row in rows[start:]] + above[-2:])
        self.sample = [row + [""] * (self._width - len(row)) for row in body[:_SAMPLE]]
        self.mark = cells.decimal_mark(cell for row in self.sample for cell in row)
        if self.mark is None and self._separator in (";", _NO_SEPARATOR):
            self.mark = ","
        self._kinds = [
            _commonest([cells.kind(cell) for cell in self.written(i) if not cells.is_missing(cell)])
            for i in range(self._width)
        ]
        names, units = self._header(above, body)
        self.named = any(names)
        self.columns = [
            Channel(name or f"column {i + 1}", unit or self._suffix(i) or _unit_in(name))
            for i, (name, unit) in enumerate(zip(names, units, strict=True))
            if name or any(self.written(i)) or i < len(names) - 1
        ]

    def written(self, column: int) -> list[str]:
        return [row[column] for row in self.sample]

    def holds(self, column: int) -> str:
        """`number`, `stamp`, or nothing for text and blanks."""
        return self._kinds[column]

    def find(self, pattern: str) -> list[int]:
        return [i for i, c in enumerate(self.columns) if self.named and says(c.name, pattern)]

    def load(self, numbers: Sequence[int], texts: Sequence[int] = ()) -> pd.DataFrame:
        """The columns by index. Blanks are NaN, and any other non-number is refused."""
        if max(numbers, default=0) >= self._width:
            raise ValueError(f"its rows have {self._width} cells, fewer than its header says")
        parts = [pd.DataFrame({i: np.empty(0, object) for i in texts} | {i: [] for i in numbers})]
        blanks: Any = {i: [""] if i in texts else ["", "NaN", "nan"] for i in range(self._width)}
        with self._text.open() as lines, self.blame():
            for _ in islice(lines, self._skip):
                pass
            for chunk in pd.read_csv(
                lines,
                sep=r"\s+" if self._separator == " " else self._separator,
                names=range(self._width),
                dtype=dict.fromkeys(texts, str),
                decimal=self.mark or ".",
                skipinitialspace=True,
                keep_default_na=False,  # "None" and "NA" may be labels
                na_values=blanks,
                low_memory=False,
                chunksize=max(1, 2**20 // self._width),
            ):
                chunk = self._without_remarks(chunk)
                columns = {i: self._numbers(chunk[i], i) for i in numbers}
                parts.append(pd.DataFrame({i: chunk[i] for i in texts} | columns))
        return pd.concat(parts[1:] or parts, ignore_index=True)

    def texts(self, column: int) -> "pd.Series[str]":
        """A whole column as it is written, with the rows of `load`."""
        return self.load([], [column])[column].fillna("").map(cells.tidy)

    def stamps(self, frame: pd.DataFrame, *columns: int) -> list[cells.Stamps]:
        """The readings of columns of times, end to end, with any dates from their own column."""
        parts = []
        for column in columns:
            parts.append(frame[column])
            for day in self.days():
                if day != column and not re.match(r".{6,}[ T_]\d+:", self.written(column)[0]):
                    parts[-1] = frame[day].ffill() + " " + frame[column]
        with self.blame():
            return cells.stamps(pd.concat(parts, ignore_index=True))

    def days(self) -> list[int]:
        """The column of dates without times, if there is one."""
        dates = [i for i in self.find("date|day|datum") if self.holds(i) == "stamp"]
        return [i for i in dates if ":" not in "".join(self.written(i))][:1]

    @contextmanager
    def blame(self) -> Iterator[None]:
        """Adds the line to an error about a cell or a row."""
        try:
            yield
        except cells.BadCell as error:
            whole = re.compile(rf"(?<![\w.]){re.escape(error.cell.strip())}(?![\w.])")
            with self._text.open() as lines:
                hits = (
                    n for n, line in enumerate(lines, 1) if n > self._skip and whole.search(line)
                )
                line = next(hits, None)
            raise ValueError(f"line {line}: {error}" if line else str(error)) from None
        except pd.errors.ParserError as error:
            if match := re.search(r"Expected (\d+) fields in line (\d+), saw (\d+)", str(error)):
                line = int(match[2]) + self._skip
                raise ValueError(f"line {line} has {match[3]} cells, not {match[1]}") from None
            cause = "a quotation mark is not closed" if "EOF inside" in str(error) else error
            raise ValueError(cause) from None

    def _numbers(self, column: "pd.Series[str]", index: int) -> "pd.Series[float]":
        if column.dtype.kind in "iuf":
            return column.astype(float)
        if column.dtype.kind == "b":
            raise cells.BadCell(str(column.iloc[0]), "a number")
        return pd.Series(cells.numbers(column, self.mark, self._suffix(index)), column.index)

    def _without_remarks(self, chunk: pd.DataFrame) -> pd.DataFrame:
        """Drops comments, totals and the header where it is repeated."""
        if not isinstance(chunk.index, pd.RangeIndex):  # pandas took surplus cells for an index
            raise ValueError(f"a row has more than {self._width} cells")
        if chunk[0].dtype.kind in "iufb":
            return chunk
        first = chunk[0].astype("string")
        suspects = first[~first.str[:1].str.isdigit().fillna(True).astype(bool)]
        if not self.holds(0):  # "#1" and "total" may be labels, if a time stands beside them
            suspects = suspects[chunk.loc[suspects.index, 1:].isna().all(axis=1)]
        names = [column.name for column in self.columns]
        # With a value beside it, the first column's name is a slip in a row, and no header.
        headers = [
            index
            for index in suspects.index[suspects == names[0]]
            if not any(cells.kind(str(cell)) and cell not in names for cell in chunk.loc[index])
        ]
        return chunk.drop([*suspects.index[suspects.str.fullmatch(_REMARK)], *headers])

    def _suffix(self, column: int) -> str:
        return cells.split_unit(next(filter(None, self.written(column)), ""))[1]

    def _header(self, above: list[list[str]], body: list[list[str]]) -> tuple[list[str], list[str]]:
        valued = [i for i, kind in enumerate(self._kinds) if kind]
        names: list[str] = []
        units: list[str] = []
        for row in reversed(above):
            row = [row[0].lstrip("#% "), *row[1:]]
            if row[0] == "" and self._separator == " ":
                row = row[1:]
            marks = [cell for cell in row if not cells.is_missing(cell)]
            if not units and len(above) > 1 and 2 * sum(map(cells.is_unit, marks)) >= len(marks):
                units = [cell.strip("[]()") if cell in marks else "" for cell in row]
            elif len(marks) > 1 or len(row) > max(valued, default=0):
                names = row
                break
        if not names:
            names, units = units, []
        numbered = [row[0] for row in body[:3]] == ["1", "2", "3"]
        if names and numbered and any(body[0][len(names) :]):
            names = ["", *names]  # R writes no name over its row numbers
        for row in body if names else []:
            if any(map(cells.kind, row[len(names) :])):
                raise ValueError(f"the row {row} has more values than the header {names} has names")
        blanks = [""] * self._width
        return (names + blanks)[: self._width], (units + blanks)[: self._width]


def _commonest(kinds: list[str]) -> str:
    return Counter(kinds).most_common(1)[0][0] if kinds else ""


def _unit_in(name: str) -> str:
    """The unit in `EDA (uS)`, `EDA [V]` or `eda_us`."""
    brackets: list[str] = re.findall(r"[(\[]([^()\[\]]+)[)\]]", name)
    parts = words(name).split()[:20]
    first = 0 if len(parts) == 1 and name.isalpha() and not name.isupper() else 1  # US is a shock
    runs = [" ".join(parts[i:j]) for i in range(first, len(parts)) for j in (i + 2, i + 1)]
    known = [text for text in brackets + runs if cells.is_unit(text)]
    return next(iter([text for text in brackets if "/" in text] + known + brackets), "")


def _rows(lines: list[str], separator: str) -> list[tuple[int, list[str]]]:
    """The rows that are not blank, each after the index of its first line."""
    stripped = (line.strip() if separator == " " else line for line in lines)
    reader = csv.reader(stripped, delimiter=separator, skipinitialspace=separator != " ")
    rows, line = [], 0
    for row in reader:
        row = [cells.tidy(cell) for cell in row if cell or separator != " "]
        if any(row):
            rows.append((line, row))
        line = reader.line_num
    return rows


def _separator(lines: list[str], single: bool) -> str:
    """The one that leaves most digits inside numbers and times."""
    lines = [line for line in lines if line.strip()]
    tail = [line[:2000] for line in lines[-20:]]

    def score(separator: str) -> float:
        found = [cell for _, row in _rows(tail, separator) for cell in row if cells.kind(cell)]
        return sum(map(str.isdigit, "".join(found))) * (0.5 if separator == " " else 1)

    scores = {separator: score(separator) for separator in (_NO_SEPARATOR, *"\t;|, ")}
    best = max(scores, key=scores.__getitem__)
    if scores[best] == 0:  # only a header
        return max((_NO_SEPARATOR, *"\t;,"), key="".join(tail[-1:]).count)
    commas = [line for line in tail if "," in line and '"' not in line and cells.kind(line.strip())]
    if best != _NO_SEPARATOR or not commas or single or scores[","] < scores[best]:
        return best
    # 12,5 is one number or two: the header knows.
    names = [line for line in lines if not cells.kind(line.strip()) and line[0] != "#"]
    if not names:
        raise ValueError(
            f"{commas[0]!r} may be one number or two: add a first line that names the columns"
        )
    return "," if "," in names[-1] else best


def _first_of_body(rows: list[list[str]]) -> int:
    """The first row with a value where the last rows have their first."""

    def first_value(row: list[str]) -> tuple[int, str] | None:
        return next(((i, kind) for i, cell in enumerate(row) if (kind := cells.kind(cell))), None)

    keys = Counter(filter(None, map(first_value, reversed(rows[-_SAMPLE:]))))
    if not keys:
        blank = (i for i, row in enumerate(rows) if all(map(cells.is_missing, row)))
        return next(blank, min(len(rows), _SAMPLE))
    # In a short table, the lines of a title may outnumber the rows.
    column, kind = keys.most_common(1)[0][0] if keys.total() > 10 else next(iter(keys))
    padded = [row + [""] * column for row in rows]
    start = next(i for i, row in enumerate(padded) if cells.kind(row[column]) == kind)

    def is_row(row: list[str]) -> bool:
        blank = all(map(cells.is_missing, row)) or (cells.is_missing(row[0]) and row[0] != "")
        return len(row) > column and (blank or first_value(row) is not None)

    # The first rows may lack that value, or hold a typing error in its place.
    top = start
    while top and is_row(rows[top - 1]):
        top -= 1
    if top and sum(map(bool, rows[top - 1])) >= max(2, sum(map(bool, rows[start])) - 1):
        return top
    while start > top and cells.is_missing(rows[start - 1][column]):
        start -= 1
    return start
