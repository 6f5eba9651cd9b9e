"""One recording's way from its file to its folder."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple
from uuid import UUID, uuid4

import numpy as np
import pandas as pd

from poral.readers import read, read_alone
from poral.readers.request import Request
from poral.reference.units import TICK_S, Flag
from poral.result import MIN_VALID_SHARE, Result
from poral.study.design import Design, name_periods
from poral.study.folder import MARKER_TABLES, save_result
from poral.study.rows import Rows

Analysis = Callable[..., Result]  # called as analysis(recording, exclude=[(start_s, stop_s), ...])


class Outcome(NamedTuple):
    summary: dict[str, Any]
    tables: dict[str, pd.DataFrame]


@dataclass(frozen=True)
class Job:
    source: Path
    folder: Path
    design: Design
    events: Rows | None
    exclusions: Rows | None
    analysis: Analysis
    read_options: Mapping[str, Any]
    # Dask answers a task that it has seen before from memory, and so would write nothing.
    run: UUID = field(default_factory=uuid4)

    def __call__(self, on_stage: Callable[[str], object] = str) -> Outcome:
        on_stage("reading")
        if self.events is None:
            recording = read(self.source, **self.read_options)
            markers = recording.markers
        else:
            recording = read_alone([self.source], Request(**self.read_options))
            markers = self.events.markers(recording)
        problem = ""
        if self.design.period_names:
            try:
                markers = name_periods(markers, self.design.period_names)
            except ValueError as error:  # its figure, with the presses, is what shows the cause
                problem = str(error)
        exclude = self.exclusions.stretches_s(recording) if self.exclusions else []
        on_stage("analysing")
        result = self.analysis(replace(recording, markers=markers), exclude=exclude)
        origin = {
            "source": str(self.source),
            "start_unix_s": recording.start_unix_s,
            "excluded_s": exclude,
            "problem": problem,
            "notes": _notes(result, exclude),
        }
        del recording  # at 2,000 Hz it is 500 times the size of the result
        on_stage("writing")
        summary, tables = save_result(
            result, self.folder, self.design.response_window_s, self.design.window_s, origin
        )
        if problem:
            tables = {name: tables[name] for name in tables if name not in MARKER_TABLES}
        return Outcome(summary, tables)


def _notes(result: Result, exclude: list[tuple[float, float]]) -> str:
    notes = []
    if result.valid.mean() < MIN_VALID_SHARE:
        cause = max(Flag, key=lambda flag: np.count_nonzero(result.flags & flag.value))
        notes.append(
            f"{result.valid.mean():.0%} valid; the main reason is {str(cause.name).lower()}."
        )
        if cause is Flag.NO_CONTACT:
            notes.append("If the sensor was worn, check the unit or lower --contact-floor.")
    end_s = result.time_s.size * TICK_S
    outside = sum(m.onset_s + m.duration_s < 0 or m.onset_s > end_s for m in result.markers)
    if outside:
        notes.append(f"{outside} of {len(result.markers)} markers lie outside the recording.")
    if idle := sum(stop_s <= 0 or start_s >= end_s for start_s, stop_s in exclude):
        notes.append(f"{idle} of {len(exclude)} stretches to exclude lie outside the recording.")
    return " ".join(notes)
