"""The device's interface on the host: samples in as they come, ticks out a few seconds later."""

import warnings
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from poral.curves import to_result
from poral.engine import OUTPUT_DTYPE, Engine, Outputs
from poral.inputs import checked_rate, checked_samples, wrong_unit
from poral.person import Person, settings_for
from poral.reference.sensor import parse_sensor
from poral.reference.settings import CONTACT_FLOOR_US, MIN_AMPLITUDE_US
from poral.reference.units import Floats
from poral.result import Result

_NOTHING = np.empty(0)
_HIGHEST_RAIL_US = 10_000  # an EmotiBit's short circuit


class Stream:
    """Each call returns a Result with the ticks, and the bursts, that it made final.

    Times count from the first sample, and do not depend on how the samples were split into
    pushes. With `sensor`, such as "shimmer3", the samples are raw counts, which are whole.
    """

    def __init__(
        self,
        rate_hz: float,
        profile: str = "wearable",
        *,
        model: str | None = None,
        params: Person | None = None,
        min_amplitude_us: float = MIN_AMPLITUDE_US,
        contact_floor_us: float = CONTACT_FLOOR_US,
        sensor: str | None = None,
    ) -> None:
        settings = settings_for(
            profile, checked_rate(rate_hz), model, params, min_amplitude_us, contact_floor_us
        )
        if sensor is not None:
            settings = replace(settings, sensor=parse_sensor(sensor))
        self._engine, self._raw = Engine(settings), sensor is not None
        self._empty = to_result(np.empty(0, OUTPUT_DTYPE), settings)
        self._samples = self._bout_ticks = 0
        self._bout_start_s = 0.0
        self._unit_in_doubt = not self._raw  # until a tick is valid, or the caller has been warned
        self._unjudged: list[Floats] = []

    def push(self, samples: ArrayLike, suspect: ArrayLike = False) -> Result:
        """One sample or many; NaN is a missing one. `suspect` is one flag, or one for each."""
        given = checked_samples(samples)
        values = np.ascontiguousarray(given, dtype=float)
        if self._raw and given.dtype.kind == "f":
            _require_whole(values)
        doubts = None
        if suspect is not False:
            if np.size(suspect) not in (1, values.size):
                raise ValueError(f"suspect has {np.size(suspect)} flags for {values.size} samples")
            doubts = np.full(values.size, np.ravel(suspect), dtype=bool)
        if self._unit_in_doubt:
            self._unjudged.append(values[:: values.size // 1000 + 1].copy())
        self._samples += values.size
        return self._result(self._engine.run(values, doubts, raw=self._raw))

    def gap(self, missed_samples: int) -> Result:
        """Say that this many samples were never taken. It releases every tick that is waiting."""
        if not isinstance(missed_samples, int | np.integer) or missed_samples < 0:
            raise ValueError(
                f"missed_samples must be a whole number from 0, not {missed_samples!r}"
            )
        result = self._result(self._engine.run(_NOTHING, gap=int(missed_samples)))
        self._samples += int(missed_samples)
        self._bout_start_s, self._bout_ticks = self._samples / self._engine.settings.rate_hz, 0
        return result

    def flush(self) -> Result:
        """Release every tick that is waiting. The stream can go on afterwards."""
        return self.gap(0)

    def _result(self, outputs: Outputs) -> Result:
        if outputs.size == 0:
            return self._empty
        if self._unit_in_doubt:
            self._judge_unit(outputs)
        first_tick, self._bout_ticks = self._bout_ticks, self._bout_ticks + outputs.size
        return to_result(outputs, self._engine.settings, self._bout_start_s, first_tick)

    def _judge_unit(self, outputs: Outputs) -> None:
        """It only warns, since a live stream must outlast whatever a loose sensor sends."""
        seen, self._unjudged = np.concatenate([_NOTHING, *self._unjudged]), []
        seen = seen[np.isfinite(seen)]
        if not outputs["flags"].all():
            self._unit_in_doubt = False
        elif seen.size and not _on_a_rail(seen) and (problem := wrong_unit(seen)):
            self._unit_in_doubt = False
            warnings.warn(f"{problem}. Convert them or, for counts, give sensor=", stacklevel=4)


def _on_a_rail(eda_us: Floats) -> bool:
    return bool(eda_us.min() == eda_us.max() <= _HIGHEST_RAIL_US)


def _require_whole(counts: Floats) -> None:
    # One count is tested in plain Python, which is several times quicker.
    if counts.item() % 1 > 0 if counts.size == 1 else (np.abs(np.modf(counts)[0]) > 0).any():
        raise ValueError(
            "counts must be whole. For a mean of five readings, such as an EmotiBit's, push "
            'round(5 * mean) to a Stream with sensor="emotibit,readings=5"; for uS, give no sensor'
        )
