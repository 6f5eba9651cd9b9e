"""The table of stretches to leave out: an events file with a column that names the recording."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory

from poral.readers import read_markers
from poral.readers.table import Table
from poral.readers.text import Text
from poral.recording import Recording

_LAYOUT = "name its columns recording (blank for all), start_s, and stop_s or duration_s"
_OWNER = ("recordings?", "files?|filename", "participants?|subjects?|person|ids?|pid")
_OTHERS = (
    r"onsets?|starts?\w*|begin|from|ends?\w*|stop\w*|offsets?|until|to|durations?|length|date|time"
    r"|labels?|reasons?|notes?|comments?|remarks?|description|type"
)


@dataclass(frozen=True)
class Exclusions:
    """One recording's rows, still as text: clock times mean nothing until it has been read."""

    path: Path
    rows: str
    count: int

    def stretches_s(self, recording: Recording) -> list[tuple[float, float]]:
        with TemporaryDirectory() as folder:
            own = Path(folder, "rows.tsv")
            own.write_text(self.rows, "utf-8", newline="")
            try:  # seconds count from the first sample, as in the figure that they were read off
                markers = read_markers(own, replace(recording, start_s=0))
            except ValueError as error:
                cause = str(error).removeprefix(f"{own}: ")
                raise ValueError(f"{self.path}, among this recording's rows: {cause}") from None
        if sum(marker.duration_s > 0 for marker in markers) != self.count:
            raise ValueError(f"{self.path} has a stretch with no start or no end: {_LAYOUT}")
        return [(marker.onset_s, marker.onset_s + marker.duration_s) for marker in markers]


def read_exclusions(
    path: Path, sources: Mapping[str, Path]
) -> tuple[dict[str, Exclusions], list[str]]:
    """The rows of each recording that has any, and a note on rows that name none of them."""
    try:
        table = Table(Text(path))
        cells = table.load([], range(len(table.columns))).fillna("")
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from None
    others = table.find(_OTHERS)
    owner = [i for pattern in _OWNER for i in table.find(pattern) if i not in others][:1]
    for index, column in enumerate(table.columns):
        if not owner and index not in others:  # ignoring it might give everyone's rows to everyone
            raise ValueError(f"{path}: cannot tell what {column.name!r} holds; {_LAYOUT}")
    cells = cells[(cells[others] != "").any(axis=1)]
    named = [name.strip() for name in cells[owner[0]]] if owner else [""] * len(cells)
    keys = [name and PurePosixPath(name.replace("\\", "/")).as_posix().casefold() for name in named]
    header = [f"{c.name} ({c.unit})" if c.unit else c.name for c in table.columns]

    found, known = {}, set()
    for name, source in sources.items():
        aliases = _aliases(name, source)
        known |= aliases
        rows = cells.loc[[key in aliases for key in keys], others]
        if len(rows):
            text = rows.to_csv(sep="\t", index=False, header=[header[i] for i in others])
            found[name] = Exclusions(path, text, len(rows))
    unknown = dict.fromkeys(name for name, key in zip(named, keys, strict=True) if key not in known)
    note = f"{path.name} names recordings that are not in this run: {', '.join(unknown)}"
    return found, [note] if unknown else []


def _aliases(name: str, source: Path) -> set[str]:
    """Blank, its name in this batch, and any run of its path's parts, with or without the type."""
    aliases = {"", name}
    for parts in (source.parts, (*source.parts[:-1], source.stem)):
        ends = range(len(parts) + 1)
        aliases |= {PurePosixPath(*parts[a:b]).as_posix() for b in ends for a in range(b)}
    return {alias.casefold() for alias in aliases}
