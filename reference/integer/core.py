"""The integer model of the whole core. The twin of calls.c.j2 and window.c.j2."""

from poral.reference.integer.constants import (
    FIRST_NOISE_TICKS,
    FIRST_NOISE_US_Q20,
    FIRST_VARIANCE_TICKS,
    LARGEST_STEP_US_Q20,
    NO_BEND,
    UNLINKED,
)
from poral.reference.integer.fixed import NO_SAMPLE, ONE_Q30, TOP_US_Q20, fit, saturate
from poral.reference.integer.quality import admit
from poral.reference.integer.release import release
from poral.reference.integer.resample import (
    Tick,
    close_tick,
    learn_quantum,
    past_tick_q32,
    resample,
    tick_length_q32,
)
from poral.reference.integer.sensor import convert
from poral.reference.integer.smoother import smooth
from poral.reference.integer.state import Output, blank_state
from poral.reference.params import quantise
from poral.reference.pattern import PLACE, pattern
from poral.reference.settings import PROFILES, Settings
from poral.reference.units import Flag

__all__ = ["Core", "Output"]


class Core:
    """Each call returns the outputs that the C would give to its listener."""

    def __init__(self, settings: Settings) -> None:
        self.params = quantise(settings)
        self.profile = PROFILES[settings.profile]
        self.zeros = pattern(settings.shape.name)
        self.state = blank_state(self.profile.window_ticks, self.zeros.phasic_modes)
        self.state.noise_us_q20, self.state.noise_ticks = FIRST_NOISE_US_Q20, FIRST_NOISE_TICKS
        self._restart()

    def push(self, eda_us_q20: int, suspect: bool = False) -> list[Output]:
        if eda_us_q20 == NO_SAMPLE:
            return self._take(self.state.last_us_q20, Flag.MISSING.value, suspect)
        flags = Flag.SATURATED.value if eda_us_q20 >= TOP_US_Q20 else 0
        eda_us_q20 = saturate(eda_us_q20, TOP_US_Q20)
        learn_quantum(self.state, eda_us_q20)
        return self._take(eda_us_q20, flags, suspect)

    def push_counts(self, counts: int, suspect: bool = False) -> list[Output]:
        if counts == NO_SAMPLE:
            return self.push(counts, suspect)
        eda_us_q20, step_us_q20, flags = convert(self.params.sensor, counts)
        if not flags:
            self.state.quantum_us_q20 = min(step_us_q20, LARGEST_STEP_US_Q20)
        return self._take(eda_us_q20, flags, suspect)

    def gap(self, missed_samples: int) -> list[Output]:
        state, params, outputs = self.state, self.params, []
        if params.tick_samples and past_tick_q32(state) >= 2**32:  # a sample has reached the tick
            outputs += self._add(close_tick(state, params, NO_BEND))
        while state.ticks:
            outputs += self._hop(min(state.ticks, self.profile.hop_ticks))
        state.sample = (state.sample + missed_samples) % 2**32
        self._restart()
        return outputs

    def flush(self) -> list[Output]:
        return self.gap(0)

    def _restart(self) -> None:
        """Forget the responses under way, and keep the noise. The next sample is a tick."""
        state, f = self.state, self.state.filter
        state.tick_q32, state.sum_q50, state.share_left_q30 = state.sample << 32, 0, ONE_Q30
        state.missing = state.next_flags = state.plateau_ticks = state.echo_us_q20 = 0
        state.flags[0] = Flag.MISSING.value | UNLINKED
        state.phasic_us_q20 = [0] * len(state.phasic_us_q20)
        f.mode_mode_q18 = [0] * len(f.mode_mode_q18)
        for i, noise_q18 in enumerate(self.params.dynamics.mode_noise_q18):
            f.mode_us_q20[i] = 0
            f.mode_mode_q18[PLACE[i][i]] = fit(noise_q18 * FIRST_VARIANCE_TICKS)

    def _take(self, eda_us_q20: int, flags: int, suspect: bool) -> list[Output]:
        flags |= Flag.SUSPECT.value if suspect else 0
        ticks = resample(self.state, self.params, eda_us_q20, flags)
        return [output for tick in ticks for output in self._add(tick)]

    def _add(self, tick: Tick) -> list[Output]:
        state, (window_ticks, hop_ticks, _) = self.state, self.profile
        state.tick_q32 = (state.tick_q32 + tick_length_q32(self.params)) % 2**64
        admit(state, self.params, *tick)
        if state.ticks - state.smoothed < hop_ticks:
            return []
        return self._hop(hop_ticks if state.ticks == window_ticks else 0)

    def _hop(self, count: int) -> list[Output]:
        """One pass over the window; then its oldest `count` ticks leave."""
        state, params = self.state, self.params
        smooth(state, params, self.zeros, self.profile, count)
        outputs = [release(state, params, self.zeros, k) for k in range(1, count + 1)]
        state.ticks = state.smoothed = state.ticks - count
        for values in (state.eda_us_q20, state.drive_us_q20, state.flags):
            values[: state.ticks + 1] = values[count : count + state.ticks + 1]
        state.drive_us_q20[state.ticks + 1] = 0
        return outputs
