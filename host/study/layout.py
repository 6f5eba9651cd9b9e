"""Where a batch's files go, and what must not be lost in putting them there."""

import os
from collections.abc import Collection, Iterable, Mapping, Sequence
from pathlib import Path

from poral.files import PARTIAL_PATTERN, StrPath
from poral.readers import find_recordings
from poral.readers.find import parts_of, passed_over
from poral.study.folder import MARKER_TABLES
from poral.study.naming import name_recordings, shortlist
from poral.study.ownership import RESULT_RECORD, STUDY_RECORD, Record

_STUDY_FILES = [
    *(f"{name}.csv" for name in ("recordings", "bursts", "windows", "epochs", *MARKER_TABLES)),
    *("conditions.png", "responses.png", "index.html", STUDY_RECORD),
]


def absolute(path: StrPath) -> Path:
    """Links are not followed: data sets often link a telling name to a meaningless one."""
    return Path(os.path.normpath(Path(path).absolute()))


def find_sources(given: Sequence[Path], side_files: Collection[Path]) -> dict[str, Path]:
    """The recordings by name. Of poral's own output, only a signals.csv named outright counts."""
    for path in side_files:
        if not path.is_file():
            raise FileNotFoundError(f"there is no file {path}")
    if given and not any(path.exists() or parts_of(path)[0].exists() for path in given):
        raise FileNotFoundError(f"there is no file or folder {given[0]}")
    found = dict.fromkeys(map(absolute, find_recordings(given)))
    written = {
        path
        for folder in {source.parent for source in found}
        for name in (RESULT_RECORD, STUDY_RECORD)
        for path in Record(folder / name).files()
    }.difference(path for path in given if path.name == "signals.csv")
    sources = [source for source in found if source not in written and source not in side_files]
    if not sources:
        raise ValueError(f"found no recording in {', '.join(map(str, given)) or 'an empty list'}")
    return dict(zip(name_recordings(sources, _STUDY_FILES), sources, strict=True))


def note_passed_over(given: Sequence[Path], used: Iterable[Path]) -> list[str]:
    names = [
        next(file.relative_to(path.parent) for path in given if path in file.parents).as_posix()
        for file in passed_over(given, used)
    ]
    note = (
        f"passed over, though they may hold samples or events: {shortlist(names)}. "
        "Give a recording by its name, or saved as CSV, and call its events NAME.events.csv"
    )
    return [note] if names else []


def prepare(out: Path, sources: Mapping[str, Path], other_inputs: Iterable[Path]) -> list[str]:
    """Clear away the results that this run replaces, or refuse before anything is touched.

    Returns notes for the user.
    """
    if out.exists() and not out.is_dir():
        raise NotADirectoryError(f"the output folder {out} is a file")
    study = Record(out / STUDY_RECORD)
    study.require_free(_STUDY_FILES)
    records = {name: Record(out / name / RESULT_RECORD) for name in sources}
    for record in records.values():
        folder = record.path.parent
        empty = folder.is_dir() and all(path.match(PARTIAL_PATTERN) for path in folder.iterdir())
        if folder.exists() and not empty and not record.files():
            raise ValueError(
                f"results would go into {folder}, which poral did not make; "
                "choose another output folder"
            )

    notes, kept, stale = [], [], list(records.values())
    paths = set(map(str, sources.values()))
    for record in map(Record, sorted(out.glob(f"*/{RESULT_RECORD}"))):
        name, earlier = record.path.parent.name, record.peek()
        source = earlier.get("source")
        if name in sources:
            if source not in (None, str(sources[name])):
                notes.append(f"{name} held the results of {source}, which are now replaced")
        elif source in paths:  # it was named differently in another batch
            stale.append(record)
        elif earlier:
            kept.append(name)
    if kept:
        notes.append(f"from earlier runs, and not in this run's tables: {shortlist(kept)}")

    doomed = {path.resolve() for record in (study, *stale) for path in record.files()}
    for path in (*sources.values(), *other_inputs):
        if path.resolve() in doomed:
            raise ValueError(
                f"{path} is an input and would be replaced; choose another output folder"
            )
    study.begin()
    for record in stale:
        record.remove()
    return notes
