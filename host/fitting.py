"""`poral.fit`: hands the C core, and the best minutes of the recordings, to the reference's fit."""

import warnings
from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from poral.curves import US_STEP, bursts_in, to_result
from poral.engine import Engine, Int32s, Outputs, innovations, joined
from poral.inputs import Source, checked_source
from poral.person import PaperPerson, Person, population_shape
from poral.recording import Recording
from poral.reference.fit import CLEAR_SDS, FEWEST_BURSTS, Evidence, Fitted, fit_shape
from poral.reference.goodness import r_squared
from poral.reference.model import Model, Valve
from poral.reference.settings import CONTACT_FLOOR_US, Settings
from poral.reference.units import TICK_HZ

BLOCK_TICKS = 60 * TICK_HZ


class Effort(NamedTuple):
    blocks: int  # of the recordings' best; more adds little, and the time stays bounded
    steps: tuple[int, ...]  # of Fisher scoring, in each round


QUICK = Effort(5, (2, 1))  # enough to find the bursts
THOROUGH = Effort(15, (3, 3, 3))  # where the constants themselves are wanted

Excerpt = tuple[Source, int, int | None]  # from this sample to that


def _run(
    excerpts: list[Excerpt], profile: str, shape: Model, personal: bool, contact_floor_us: float
) -> list[tuple[Outputs, Int32s]]:
    runs = []
    for source, start, stop in excerpts:
        rate_hz = source.recording.rate_hz
        engine = Engine(
            Settings(profile, shape, rate_hz, contact_floor_us=contact_floor_us, personal=personal)
        )
        runs.append(engine.run_with_scales(source.pieces(start, stop)))
    return runs


def gather(
    excerpts: list[Excerpt], shape: Model, personal: bool, contact_floor_us: float
) -> Evidence:
    runs = _run(excerpts, "wearable", shape, personal, contact_floor_us)
    outputs = joined([outputs for outputs, _ in runs])
    scales_us_q20 = np.concatenate([scales for _, scales in runs])
    broken = outputs["flags"] != 0
    broken[1:] |= broken[:-1].copy()
    broken |= outputs["sample"] == 0  # where an excerpt starts
    noise_us, activity_us = scales_us_q20.T * US_STEP
    return Evidence(
        outputs["eda_us_q20"].copy(), broken, noise_us, activity_us, *bursts_in(outputs)
    )


def _best_excerpts(
    sources: list[Source], runs: list[tuple[Outputs, Int32s]], count: int
) -> list[Excerpt]:
    """The minutes with the most clear bursts and the fewest flags; neighbours are joined."""
    ranked = []
    for index, (outputs, scales_us_q20) in enumerate(runs):
        at = np.flatnonzero(outputs["burst_us_q20"])
        clarity = np.minimum(outputs["burst_us_q20"][at] / scales_us_q20[at, 0] / CLEAR_SDS, 3)
        blocks = -(-outputs.size // BLOCK_TICKS)
        # The root keeps a crowd of small bursts, which may be motion, from winning outright.
        worth = np.sqrt(np.bincount(at // BLOCK_TICKS, clarity**2, blocks))
        worth /= 1 + np.bincount(np.flatnonzero(outputs["flags"]) // BLOCK_TICKS, minlength=blocks)
        best = np.argsort(-worth, kind="stable")[:count]
        ranked += [(-worth[block], index, block) for block in best.tolist()]
    excerpts: list[Excerpt] = []
    for index, block in sorted(entry[1:] for entry in sorted(ranked)[:count]):
        source = sources[index]
        start, stop = (
            int(n * BLOCK_TICKS / TICK_HZ * source.recording.rate_hz) for n in (block, block + 1)
        )
        if excerpts and excerpts[-1][0] is source and excerpts[-1][2] == start:
            start = excerpts.pop()[1]
        excerpts.append((source, start, stop))
    return excerpts


def learn(
    sources: list[Source], model: str | None, contact_floor_us: float, effort: Effort
) -> tuple[Fitted | None, list[Excerpt]]:
    """The person's shape, if there are enough responses, and what it was learnt from."""
    usual = population_shape(model)
    excerpts: list[Excerpt] = [(source, 0, None) for source in sources]
    ticks = sum(s.recording.eda_us.size / s.recording.rate_hz for s in sources) * TICK_HZ
    if ticks > effort.blocks * BLOCK_TICKS:
        excerpts = _best_excerpts(
            sources, _run(excerpts, "tiny", usual, False, contact_floor_us), effort.blocks
        )
    first = gather(excerpts, usual, False, contact_floor_us)
    detect = partial(gather, excerpts, personal=True, contact_floor_us=contact_floor_us)
    return fit_shape(first, detect, innovations, model, effort.steps), excerpts


def _by_likelihood(sources: list[Source], model: str | None, contact_floor_us: float) -> Person:
    own, excerpts = learn(sources, model, contact_floor_us, THOROUGH)
    shape, fitted = own.shape if own else population_shape(model), own is not None
    evidence = gather(excerpts, shape, fitted, contact_floor_us)
    return Person(shape, fitted, r_squared(evidence, shape), own.exactness if own else 0)


def _as_published(sources: list[Source], model: str | None, contact_floor_us: float) -> Person:
    from poral.reference.paper import fit_paper

    if model not in (None, "valve") or len(sources) > 1:
        raise ValueError('method="paper" fits the valve model to one recording')
    rate_hz = sources[0].recording.rate_hz
    settings = Settings("offline", rate_hz=rate_hz, contact_floor_us=contact_floor_us)
    ticks = to_result(Engine(settings).run_to_end(sources[0].pieces()), settings)
    found = fit_paper(ticks.eda_us, ticks.valid)
    curves = {name: getattr(found, name) for name in ("driver", "tonic_us", "phasic_us")}
    fitted = bool(found.driver.any())
    return PaperPerson(found.shape if fitted else Valve(), fitted, found.r_squared, **curves)


def fit(
    eda_us: Recording | Sequence[Recording] | ArrayLike,
    rate_hz: float | None = None,
    *,
    model: str | None = None,
    method: str = "default",
    contact_floor_us: float = CONTACT_FLOOR_US,
) -> Person:
    """Learn one person's response shape, from a recording, a list of them, or samples.

    Without `model`, the likelier of the two is taken. `method="paper"` runs bayesianEDA as Amin
    and Faghih published it. With too few responses, it warns and `.fitted` is False.
    """
    if method not in ("default", "paper"):
        raise ValueError(f'method must be "default" or "paper", not {method!r}')
    several = isinstance(eda_us, list | tuple) and eda_us and isinstance(eda_us[0], Recording)
    given: Any = eda_us if several else [eda_us]
    sources = [checked_source(each, rate_hz) for each in given]
    person = (_as_published if method == "paper" else _by_likelihood)(
        sources, model, contact_floor_us
    )
    if not person.fitted:
        warnings.warn(
            f"too few clear responses to learn from (it takes {FEWEST_BURSTS}), "
            "or too much motion, so these are the population's constants",
            stacklevel=2,
        )
    return person
