"""Analysing a whole recording."""

from dataclasses import replace

from numpy.typing import ArrayLike

from poral.curves import to_result
from poral.engine import Engine
from poral.fitting import QUICK, learn
from poral.hindsight import flag_in_hindsight
from poral.inputs import Spans, checked_source
from poral.person import Person, settings_for
from poral.recording import Recording
from poral.reference.settings import CONTACT_FLOOR_US, MIN_AMPLITUDE_US
from poral.result import Result


def analyze(
    eda_us: Recording | ArrayLike,
    rate_hz: float | None = None,
    *,
    profile: str = "offline",
    model: str | None = None,
    params: Person | None = None,
    min_amplitude_us: float = MIN_AMPLITUDE_US,
    contact_floor_us: float = CONTACT_FLOOR_US,
    exclude: Spans = (),
) -> Result:
    """Find the bursts in a recording, or in samples at `rate_hz`, and split tonic from phasic.

    `offline` first learns the person's response shape, unless `params` gives one. `wearable` and
    `tiny` give exactly what a device would. `model` is "valve" or "third_order". `exclude` lists
    (start_s, stop_s) stretches to flag. NaN is a missing sample.
    """
    source = checked_source(eda_us, rate_hz, exclude)
    recording = source.recording
    settings = settings_for(
        profile, recording.rate_hz, model, params, min_amplitude_us, contact_floor_us
    )
    if profile == "offline" and params is None:
        own, _ = learn([source], model, contact_floor_us, QUICK)
        if own is not None:
            settings = replace(settings, shape=own.shape, personal=True, exactness=own.exactness)
    outputs = Engine(settings).run_to_end(source.pieces())
    if profile == "offline":
        flag_in_hindsight(outputs)
    return to_result(outputs, settings, markers=recording.markers)
