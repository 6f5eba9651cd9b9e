import numpy as np
import pytest
from hypothesis import given
from native import shapes
from scipy import signal

from poral.reference.model import ThirdOrder, Valve
from poral.reference.settings import Settings
from poral.reference.simulate import simulate
from poral.reference.smoother import full_system
from poral.reference.statespace import phasic_input, state_space


def impulse_response(shape, time_s):
    a, b, c = shape.continuous()
    return signal.impulse((a, b[:, None], c[None], 0), T=time_s)[1]


@given(shapes)
def test_the_closed_form_solves_the_papers_equations_and_peaks_at_one(shape):
    time_s = np.arange(0, 45, 0.01)
    solved = impulse_response(shape, time_s)
    if shape.burst_sd_s:
        burst = signal.windows.gaussian(401, 100 * shape.burst_sd_s)
        solved = np.convolve(solved, burst / burst.sum(), "same")
    assert shape.response(time_s[:4000]) == pytest.approx(solved[:4000] / shape.peak, abs=1e-3)
    assert shape.response(time_s).max() == pytest.approx(1, abs=0.01)


@given(shapes)
def test_the_four_states_give_the_response_exactly_at_each_tick(shape):
    space = state_space(shape, Settings(shape=shape).tuning)
    system, level_us = full_system(space), 7.0
    x, found = np.array([level_us + space.b.sum(), *space.b]), []
    for _ in range(200):
        found.append(system.c @ x)
        x = system.a @ x
    expected = level_us + impulse_response(shape, np.arange(201) / 4)[1:] / shape.peak
    assert found == pytest.approx(expected, abs=1e-9)


def test_the_valves_phasic_part_takes_the_whole_rise_and_none_of_the_tail():
    shape = Valve(1, 3, 45, 0.5)
    decays = state_space(shape, Settings().tuning).a.diagonal()
    found = decays ** np.arange(80)[:, None] @ phasic_input(shape)
    tonic = shape.response(np.arange(1, 81) / 4) - found
    assert 0 < tonic[0] < 0.25 * found[0]
    assert found[-1] < 0.01 * tonic[-1]


@pytest.mark.parametrize("shape", [Valve(), ThirdOrder(1.3)])
def test_the_held_input_matches_a_step_response(shape):
    a, b, c = shape.discrete()
    x, found = np.zeros(3), []
    for _ in range(40):
        x = a @ x + b
        found.append(c @ x)
    a, b, c = shape.continuous()
    _, expected = signal.step((a, b[:, None], c[None], 0), T=np.arange(41) / 4)
    assert found == pytest.approx(expected[1:], abs=1e-9)


@pytest.mark.parametrize(
    ("make", "name"),
    [
        (lambda: Valve(tau_rise_s=0.1), "tau_rise_s"),
        (lambda: Valve(2, 2), "tau_fast_s"),
        (lambda: Valve(eta=float("nan")), "eta"),
        (lambda: ThirdOrder(10), "stretch"),
        (lambda: Settings(shape=ThirdOrder(1, (1, 1, -1))), "coefficients"),
    ],
)
def test_a_constant_out_of_range_is_named(make, name):
    with pytest.raises(ValueError, match=name):
        make()


def test_a_seed_gives_the_same_skin_at_any_rate():
    slow, fast = simulate(100, 4, noise_us=0, seed=3), simulate(100, 32, noise_us=0, seed=3)
    assert slow.burst_times_s.size > 3
    assert np.diff(slow.burst_times_s).min() >= 1
    assert fast.eda_us[::8] == pytest.approx(slow.eda_us, abs=1e-5)
