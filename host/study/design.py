"""What a researcher tells poral about a study."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from poral.files import StrPath
from poral.recording import Marker
from poral.result import RESPONSE_WINDOW_S
from poral.study.periods import require_window
from poral.study.trials import require_response_window

_SKIPPED = ("", "-")


@dataclass(frozen=True)
class Design:
    events: StrPath | None = None  # one events file for every recording, in place of their own
    period_names: Sequence[str] = ()  # for the stretches between button presses; "-" skips one
    exclude: StrPath | None = None  # a table of stretches to leave out
    response_window_s: tuple[float, float] = RESPONSE_WINDOW_S
    window_s: float | None = None  # also measure back-to-back windows of this length

    def __post_init__(self) -> None:
        if isinstance(self.period_names, str):
            raise ValueError('period_names is a list of names, such as ["rest", "task"]')
        require_response_window(self.response_window_s)
        if self.window_s is not None:
            require_window(self.window_s)


def name_periods(markers: Sequence[Marker], names: Sequence[str]) -> tuple[Marker, ...]:
    """Replace the unlabelled button presses by the named periods between them."""
    presses_s = sorted(m.onset_s for m in markers if not m.label and not m.duration_s)
    others = [m for m in markers if m.label or m.duration_s]
    if not presses_s and any(m.duration_s and m.label in names for m in others):
        return tuple(others)  # its events file has the periods already
    if len(presses_s) != len(names) + 1:
        times = ", ".join(f"{time_s:.0f}" for time_s in presses_s[:30])
        raise ValueError(
            f"{len(names)} period names need {len(names) + 1} unlabelled button presses, but it "
            f"has {len(presses_s)}{f' (at {times} s)' if times else ''}, so it has no conditions; "
            "put an events file with its periods beside it"
        )
    periods = [
        Marker(start_s, stop_s - start_s, name)
        for (start_s, stop_s), name in zip(pairwise(presses_s), names, strict=True)
        if name not in _SKIPPED
    ]
    return tuple(sorted(others + periods))
