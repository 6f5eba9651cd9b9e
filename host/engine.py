"""The generated C, loaded through cffi. It loops over whole arrays with the GIL released."""

from collections.abc import Iterable
from functools import cache, lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from poral._native import ffi, lib
from poral.codegen.structs import OUTPUT, layout
from poral.reference.integer.state import blank_state
from poral.reference.params import Dynamics, quantise, words
from poral.reference.pattern import pattern
from poral.reference.settings import PROFILES, Settings
from poral.reference.units import TICK_HZ, Bools, Floats

Outputs = NDArray[np.void]
Int32s = NDArray[np.int32]

Pieces = Iterable[tuple[Floats, Bools | None, int | None]]  # the samples, suspect and gap of `run`

OUTPUT_DTYPE = OUTPUT.dtype


def joined(runs: list[Outputs]) -> Outputs:
    """As bytes, since NumPy copies a struct member by member."""
    if len(runs) == 1:
        return runs[0]
    return np.concatenate([run.view(np.uint8) for run in runs]).view(OUTPUT_DTYPE)


@cache
def state_dtype(profile: str, model: str) -> np.dtype[np.void]:
    return layout(blank_state(PROFILES[profile].window_ticks, pattern(model).phasic_modes)).dtype


@lru_cache(maxsize=3)
def _params(settings: Settings) -> Int32s:
    return np.array(words(quantise(settings)), np.int32)


def _pointer(ctype: str, array: NDArray[Any] | None) -> Any:
    return ffi.NULL if array is None else ffi.from_buffer(ctype, array)


class Engine:
    """One channel of the C core. It holds only arrays, so it can be copied and pickled."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.state = np.zeros(1, state_dtype(settings.profile, settings.shape.name))
        self._params = _params(settings)
        self._prefix = f"poral_{settings.profile}_{settings.shape.name}"
        start = getattr(lib, f"{self._prefix}_start")
        start(ffi.from_buffer(self.state), ffi.from_buffer(self._params))

    def _room(self, samples: int) -> int:
        """The most outputs that this many samples, and then a gap, can release."""
        window_ticks = PROFILES[self.settings.profile].window_ticks
        return int((samples + 1) * TICK_HZ / self.settings.rate_hz) + window_ticks + 2

    def run(
        self,
        samples: Floats,
        suspect: Bools | None = None,
        *,
        raw: bool = False,
        gap: int | None = None,
        scales: Int32s | None = None,
    ) -> Outputs:
        """Push contiguous samples (uS, or counts if `raw`), then mark a gap if there is one."""
        outputs = np.empty(self._room(samples.size), OUTPUT_DTYPE)
        count = getattr(lib, f"{self._prefix}_run")(
            ffi.from_buffer(self.state),
            ffi.from_buffer(self._params),
            ffi.from_buffer("double[]", samples),
            _pointer("uint8_t[]", suspect),
            samples.size,
            raw,
            -1 if gap is None else gap % 2**32,
            ffi.from_buffer(outputs),
            _pointer("int32_t[]", scales),
        )
        return outputs[:count]

    def run_to_end(self, pieces: Pieces) -> Outputs:
        """Push every piece; the last one flushes."""
        return joined([self.run(samples, suspect, gap=gap) for samples, suspect, gap in pieces])

    def run_with_scales(self, pieces: Pieces) -> tuple[Outputs, Int32s]:
        """The same, and a row for each output with the noise and the mean step."""
        runs, scales = [], []
        for samples, suspect, gap in pieces:
            rows = np.empty((self._room(samples.size), 2), np.int32)
            runs.append(self.run(samples, suspect, gap=gap, scales=rows))
            scales.append(rows[: runs[-1].size])
        return joined(runs), np.concatenate(scales)


def innovations(
    model: str,
    dynamics: Dynamics,
    steps_us_q20: Int32s,
    broken: Bools,
    weights_q8: NDArray[np.uint16],
) -> tuple[Int32s, Int32s]:
    """The core's forward pass: each innovation over its variance F (uS, Q20), and 1 / F (Q26)."""
    errors_us_q20, inverses_q26 = np.empty_like(steps_us_q20), np.empty_like(steps_us_q20)
    getattr(lib, f"poral_offline_{model}_innovations")(
        ffi.new("int32_t[]", words(dynamics)),
        ffi.from_buffer("int32_t[]", steps_us_q20),
        ffi.from_buffer("uint8_t[]", broken),
        ffi.from_buffer("uint16_t[]", weights_q8),
        steps_us_q20.size,
        ffi.from_buffer("int32_t[]", errors_us_q20),
        ffi.from_buffer("int32_t[]", inverses_q26),
    )
    return errors_us_q20, inverses_q26
