"""Which reader a file needs: binary formats go by their ending, text by its first lines."""

import zipfile
from dataclasses import replace
from pathlib import Path

from poral.readers import (
    acq,
    acq_text,
    avro,
    bids,
    e4,
    edf,
    emotibit,
    ledalab,
    markers,
    opensignals,
    plain,
    xdf,
)
from poral.readers.find import zipped_eda
from poral.readers.request import Request
from poral.readers.table import Table
from poral.readers.text import Text
from poral.recording import Recording


def read_file(path: Path, request: Request) -> Recording:
    if path.stat().st_size == 0:
        raise ValueError(
            "the file is empty" if path.is_file() else "save the stream to a file first"
        )
    reader = {
        ".acq": acq.read,
        ".avro": avro.read,
        ".edf": edf.read,
        ".mat": ledalab.read,
        ".xdf": xdf.read,
        ".xdfz": xdf.read,
        ".zip": _read_zip,
    }.get(path.suffix.lower())
    if reader:
        return reader(path, request)
    if path.name.lower().endswith(bids.ENDINGS):
        return bids.read(path, request)
    return _read_text(Text(path), request)


def _read_zip(path: Path, request: Request) -> Recording:
    with zipfile.ZipFile(path) as archive:
        names = zipped_eda(archive)
        if len(names) != 1:
            raise ValueError(f"a zip must hold one EDA.csv, not {len(names)}: unpack it first")
        recording = _read_text(Text(zipfile.Path(archive, names[0])), request)
        tags = zipfile.Path(archive, names[0][: -len("EDA.csv")] + "tags.csv")
        presses = markers.read(Text(tags), recording) if tags.exists() else []
    return replace(recording, markers=(*recording.markers, *presses))


def _read_text(text: Text, request: Request) -> Recording:
    if opensignals.matches(text):
        return opensignals.read(text, request)
    if acq_text.matches(text):
        return acq_text.read(text, request)
    if emotibit.is_raw(text):
        return emotibit.read_raw(text, request)
    if header := e4.header(text):
        return e4.read(text, header, request)
    try:
        table = Table(text)
        if table.find(emotibit.DEVICE_TIME):
            return emotibit.read_parsed(table, Path(str(text.path)), request)
        return plain.read(table, request)
    except ValueError as error:
        if text.path.name == "EDA.csv":
            raise ValueError(f"{error}. {e4.LAYOUT}") from error
        raise
