import pickle
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import poral
from poral.reference.sensor import SENSORS
from poral.reference.simulate import respond


def joined(results, name):
    return np.concatenate([getattr(result, name) for result in results]).tolist()


@given(st.sampled_from([1, 2.98, 4, 51.2]), st.lists(st.floats(0, 1), max_size=12))
def test_any_chunking_gives_what_analyze_gives(rate_hz, cuts):
    eda_us = poral.simulate(60, rate_hz, bursts_per_min=10).eda_us
    edges = [0, *sorted(int(cut * eda_us.size) for cut in cuts), eda_us.size]
    stream = poral.Stream(rate_hz)
    parts = [stream.push(eda_us[a:b]) for a, b in pairwise(edges)] + [stream.flush()]
    whole = poral.analyze(eda_us, rate_hz, profile="wearable")
    for name in ("events", "time_s", "tonic_us", "phasic_us", "driver", "threshold_us", "flags"):
        assert joined(parts, name) == joined([whole], name)


@pytest.mark.parametrize(("profile", "most_s"), [("wearable", 6), ("tiny", 4)])
@pytest.mark.parametrize("rate_hz", [2, 4, 15])
def test_a_burst_is_reported_in_time(profile, most_s, rate_hz):
    times_s = 10 + 15.13 * np.arange(20)
    eda_us = 3 + respond(poral.Valve(), times_s, np.full(20, 0.5), 320 * rate_hz, rate_hz)
    stream = poral.Stream(rate_hz, profile)
    heard_s = [n / rate_hz for n, value in enumerate(eda_us) for _ in stream.push(value).events]
    assert len(heard_s) == 20
    assert max(heard_s - times_s) <= most_s


def test_bouts_keep_their_true_times():
    bout = 3 + 0.5 * poral.Valve().response(np.arange(450) / 15 - 12)
    stream, parts = poral.Stream(15), []
    for level_us in (0, 4, -2):
        parts += [stream.push(bout + level_us), stream.gap(270 * 15)]
    assert [time_s for time_s, _ in joined(parts, "events")] == pytest.approx(
        [12, 312, 612], abs=0.3
    )
    assert all(joined(parts, "valid"))


def test_a_pickled_stream_goes_on_and_two_do_not_interfere():
    eda_us = poral.simulate(100).eda_us
    first = poral.Stream(4)
    first.push(eda_us[:203])
    second = pickle.loads(pickle.dumps(first))
    expected = first.push(eda_us[203:])
    assert expected.events.size
    assert second.push(eda_us[203:]).events.tolist() == expected.events.tolist()


def test_suspect_samples_are_flagged():
    doubts = np.arange(200) // 10 == 5
    result = poral.Stream(4).push(np.full(200, 2.0), doubts)
    assert result.reason.tolist() == np.where(doubts, "suspect", "")[: result.flags.size].tolist()
    with pytest.raises(ValueError, match="3 flags for 2 samples"):
        poral.Stream(4).push([1, 2], [True, False, True])


def test_packed_shimmer_words_give_the_bursts_of_their_conductance():
    made = poral.simulate(120, seed=5)
    words = SENSORS["shimmer3"].counts(made.eda_us)
    words[-30] = np.nan
    found = poral.Stream(4, sensor="shimmer3").push(words)
    expected = poral.Stream(4).push(made.eda_us)
    assert found.events["time_s"] == pytest.approx(expected.events["time_s"], abs=0.25)
    assert found.reason[450] == "missing"


@pytest.mark.parametrize(
    ("convert", "cause"), [(lambda y: 1e6 / y, "ohms"), (lambda y: y / 1e6, "siemens")]
)
@pytest.mark.parametrize("pushes", [1, 240])
def test_a_wrong_unit_is_named_once(convert, cause, pushes):
    stream = poral.Stream(4)
    with pytest.warns(UserWarning, match=cause) as heard:
        for part in np.split(convert(poral.simulate(60).eda_us), pushes):
            stream.push(part)
    assert [warning.filename for warning in heard] == [__file__]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("rail_us", [10_000, 0, 0.03, -1, np.nan])
def test_a_stream_outlasts_a_rail_in_silence(rail_us):
    stream = poral.Stream(4)
    for sample_us in [rail_us] * 100:
        stream.push(sample_us)
    assert stream.push(poral.simulate(60).eda_us).valid[-100:].all()
    stream.push(np.linspace(1e5, 1e6, 100))


def test_a_fraction_of_a_count_is_not_dropped():
    for counts in (-19181.4, [np.nan, -19181.4]):
        with pytest.raises(ValueError, match="readings=5"):
            poral.Stream(4, sensor="emotibit").push(counts)
    found = poral.Stream(4, sensor="emotibit,readings=5").push([round(5 * -19181.4)] * 40)
    assert found.eda_us[0] == pytest.approx(1e6 / (14179797.05 - 728.8406523 * 19181.4), abs=1e-4)
