"""Recordings and their markers, from the files that devices save."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import numpy as np

from poral.files import StrPath
from poral.readers.find import as_paths, events_beside, find_recordings, parts_of
from poral.readers.grid import join, require_size
from poral.readers.request import Request
from poral.recording import Marker, Recording

__all__ = ["find_recordings", "read", "read_markers"]


def read(
    path_or_paths: StrPath | Iterable[StrPath],
    *,
    rate_hz: float | None = None,
    channel: str | int | None = None,
    unit: str | None = None,
) -> Recording:
    """Read a file, an E4's folder or zip, or several files of one person joined by their clocks.

    The options give what a file leaves out: the rate, the channel's name or number from 1, and
    its unit (uS, nS, mS, S, ohm, kohm or Mohm). The markers are the file's own and those of an
    events file beside it. A ValueError or OSError names the file and the cause.
    """
    paths = as_paths(path_or_paths)
    recording = read_alone(paths, Request(rate_hz, channel, unit))
    markers = list(recording.markers)
    for file in dict.fromkeys(file for path in paths for file in events_beside(path)):
        own = set(markers)
        markers += (marker for marker in read_markers(file, recording) if marker not in own)
    return replace(recording, markers=_in_order(markers))


def read_alone(paths: list[Path], request: Request) -> Recording:
    """As `read`, without the events files beside the recording."""
    from poral.readers.formats import read_file  # pandas is slow to import

    if not paths:
        raise ValueError("there is no file to read")
    parts = []
    for file in dict.fromkeys(file for path in paths for file in parts_of(path)):
        with blaming(file):
            parts.append(read_file(file, request))
    with blaming(", ".join(map(str, paths[:3]))):
        recording = join(parts)
        require_size(recording.eda_us.size, recording.eda_us.size / recording.rate_hz)
        if np.isnan(np.fmax.reduce(recording.eda_us)):
            raise ValueError("every sample is blank")
    return recording


def read_markers(path: StrPath, recording: Recording) -> tuple[Marker, ...]:
    """Read a table of events, or of stretches to exclude, in seconds from the first sample."""
    from poral.readers import markers
    from poral.readers.text import Text

    with blaming(path):
        return _in_order(markers.read(Text(Path(path)), recording))


def _in_order(markers: Iterable[Marker]) -> tuple[Marker, ...]:
    rounded = (
        m._replace(onset_s=round(m.onset_s, 6), duration_s=round(m.duration_s, 6)) for m in markers
    )
    return tuple(sorted(rounded, key=lambda marker: marker.onset_s))


@contextmanager
def blaming(path: StrPath) -> Iterator[None]:
    """Names the file in every error. The formats' libraries raise anything at a damaged file."""
    try:
        with np.errstate(all="ignore"):
            yield
    except (ValueError, ImportError) as error:
        kind = ImportError if isinstance(error, ImportError) else ValueError
        raise kind(f"{path}: {error}") from error
    except Exception as error:
        if isinstance(error, OSError) and error.filename:
            raise
        cause = f"{type(error).__name__}: {error}"
        raise ValueError(f"{path}: damaged, or not what its name says ({cause})") from error
