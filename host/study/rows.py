"""One table for a whole study, such as --events or --exclude, shared out among its recordings."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from poral.readers import blaming, read_markers
from poral.readers.roles import called, owners, sessions
from poral.readers.table import Table
from poral.readers.text import Text
from poral.recording import Marker, Recording
from poral.study.lookup import Lookup
from poral.study.naming import shortlist

# These name the recording in some tables, and the trial or its picture in others.
_PERHAPS_OWNER = "ids?|files?( name)?|filename"
_ANY_OWNER = "recordings?|files?|filename|participants?|subjects?|person|ids?|pid"
_STRETCH = (
    r"onsets?|starts?\w*|begin|from|ends?\w*|stop\w*|offsets?|until|to|durations?|length|date|time"
    r"|labels?|reasons?|notes?|comments?|remarks?|description|type"
)
_LAYOUT = "name its columns recording (blank for all), start_s, and stop_s or duration_s"


@dataclass(frozen=True)
class Rows:
    """One recording's rows, still as text: clock times mean nothing until it has been read."""

    path: Path
    text: str | None = None  # None is the whole file
    count: int = 0

    def markers(self, recording: Recording) -> tuple[Marker, ...]:
        if self.text is None:
            return read_markers(self.path, recording)
        with TemporaryDirectory() as folder:
            own = Path(folder, "rows.txt")
            own.write_text(self.text, "utf-8", newline="")
            try:
                return read_markers(own, recording)
            except ValueError as error:
                cause = str(error).removeprefix(f"{own}: ")
                raise ValueError(f"{self.path}, among this recording's rows: {cause}") from None

    def stretches_s(self, recording: Recording) -> list[tuple[float, float]]:
        """Seconds count from the first sample, as in the figure that they were read off."""
        markers = self.markers(replace(recording, start_s=0))
        if sum(marker.duration_s > 0 for marker in markers) != self.count:
            raise ValueError(f"{self.path} has a stretch with no start or no end: {_LAYOUT}")
        return [(marker.onset_s, marker.onset_s + marker.duration_s) for marker in markers]


Shares = tuple[dict[str, Rows], list[str]]  # by recording, and a note on rows that name none


def share_events(path: Path, sources: Mapping[str, Path]) -> Shares:
    """Every recording's rows, even if it has none."""
    whole = dict.fromkeys(sources, Rows(path))
    with blaming(path):
        text = Text(path)
        if not any(line.strip() for line in text.head):
            return whole, []
        table, lookup = Table(text), Lookup(sources)
        cells = _cells(table)
        keys = owners(table) or _owners_in_doubt(table, cells, lookup)
        keys += sessions(table)
        if len(sources) == 1 and (cells[keys].nunique() <= 1).all():
            return whole, []  # given together, whatever each is called
        others = [i for i in range(len(table.columns)) if i not in keys]
        takers = _takers(table, cells, keys, lookup)
        shared = any(len(group) > 1 for group in takers)
        for column in others:
            names = set(cells[column]) - {""}
            named = table.named and not table.holds(column) and all(map(lookup.knows, names))
            if named and shared and len(names) > 1 and column not in called(table, "labels?"):
                raise ValueError(
                    f"{table.columns[column].name!r} holds names of recordings: call it "
                    f"{'session' if keys else 'recording'} if it says whose each row is, "
                    "and label if it does not"
                )
        if not keys:
            return whole, []
        if takers and not any(takers):
            raise ValueError(
                f"its rows are for {_unknown(cells[keys], takers)}, and none of those is in this "
                f"run ({shortlist(sources)}): write the names as in the recordings' paths, or "
                f"remove {[table.columns[i].name for i in keys]} to give every row to all"
            )
        return _shares(path, table, cells, keys, others, takers, sources)


def share_stretches(path: Path, sources: Mapping[str, Path]) -> Shares:
    with blaming(path):
        table = Table(Text(path))
        others = table.find(_STRETCH)
        keys = owners(table) or [i for i in table.find(_ANY_OWNER) if i not in others][:1]
        keys += [i for i in sessions(table) if i not in keys]
        keys += [i for i in called(table, "files?( name)?|filename") if i not in keys]
        cells = _cells(table)
        cells = cells[(cells[others] != "").any(axis=1)]
        takers = _takers(table, cells, keys, Lookup(sources))
        named = (cells[keys] != "").any(axis=1)
        shared = not keys or any(n and len(t) > 1 for n, t in zip(named, takers, strict=True))
        for index, column in enumerate(table.columns):
            if shared and index not in others + keys:  # it may say which of them is meant
                raise ValueError(
                    f"cannot tell what {column.name!r} holds; {_LAYOUT}. "
                    "A second column that says which recording is meant must be called session"
                )
        return _shares(path, table, cells, keys, others, takers, sources)


def _cells(table: Table) -> pd.DataFrame:
    cells = table.load([], range(len(table.columns))).fillna("").map(str.strip)
    return cells[(cells != "").any(axis=1)]


def _owners_in_doubt(table: Table, cells: pd.DataFrame, lookup: Lookup) -> list[int]:
    for column in called(table, _PERHAPS_OWNER):
        values = cells[column][cells[column] != ""]
        known = any(map(lookup.knows, values))
        if known and not (table.holds(column) and values.is_unique):
            return [column]
        if known or (column in called(table, "ids?") and 1 < values.nunique() < len(values)):
            raise ValueError(
                f"cannot tell whether {table.columns[column].name!r} names recordings: "
                "call it recording if it does, and trial or label if it does not"
            )
    return []


def _takers(table: Table, cells: pd.DataFrame, keys: list[int], lookup: Lookup) -> list[set[str]]:
    """For each row, the recordings that fit all of its names."""
    takers = [lookup.everyone] * len(cells)
    for column in keys:
        exact = column in called(table, "recordings?")
        found = {name: lookup.find(name, exact) for name in cells[column].unique()}
        takers = [group & found[name] for group, name in zip(takers, cells[column], strict=True)]
    return takers


def _unknown(names: pd.DataFrame, takers: list[set[str]]) -> str:
    rows = (row for row, group in zip(names.to_numpy(), takers, strict=True) if not group)
    return shortlist(dict.fromkeys(" ".join(filter(None, row)) for row in rows))


def _shares(
    path: Path,
    table: Table,
    cells: pd.DataFrame,
    keys: list[int],
    others: list[int],
    takers: list[set[str]],
    recordings: Iterable[str],
) -> Shares:
    columns = [table.columns[i] for i in others]
    header = [f"{c.name} ({c.unit})" if c.unit else c.name for c in columns]
    separator = ";" if table.mark == "," else "\t"
    found = {}
    for name in recordings:
        rows = cells.loc[[name in group for group in takers], others]
        text = rows.to_csv(sep=separator, index=False, header=header) if len(rows) else ""
        found[name] = Rows(path, text, len(rows))
    unknown = _unknown(cells[keys], takers)
    note = f"{path.name} names recordings that are not in this run: {unknown}"
    return found, [note] if unknown else []
