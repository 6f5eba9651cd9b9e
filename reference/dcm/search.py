"""How many bursts a window has: add and remove them for as long as the free energy rises."""

import numpy as np

from poral.reference.dcm.laplace import Floor, Noise, Posterior, ascend, whiten
from poral.reference.dcm.window import AMPLITUDE_SD_US, Bursts, Window, responses
from poral.reference.units import Floats

MOST_PER_MIN = 30
SMALLEST_US = 0.005
_CLOSEST_S = 0.5  # two bursts any closer are one
_CANDIDATE_STEP_S = 0.5
_APART_S = 3.0  # changes this far apart hardly interact, so they are tried together
_WORTH_ADDING = 4.0  # standard scores of an amplitude
_WORTH_KEEPING = 5.0
_MISFIT_US = 0.01  # no real skin follows the model more closely, so no burst is added to do so
_WHITE = 0.25  # the most that neighbours in a white residual correlate by chance
_ROUNDS = 4
_STEPS = 4
_TOLERANCE = 0.5  # nats


def invert_window(window: Window, start: Bursts) -> list[Posterior]:
    """Posteriors of rising free energy, of which the last is the answer."""
    # The noise is first held white: free to be correlated, it would pass for missing bursts.
    search = _Search(window)
    path = search.begin(start)
    if _is_smooth(path[-1].residual):
        # The shape is wrong, and a comb of bursts on a sunken baseline could imitate the right one.
        search.floor = window.tonic_floor()
        if search.floor.depths(path[-1].mean).any():
            path = search.begin(start)
    search.noise = Noise(_MISFIT_US, coloured=True)
    search.offer(path, path[-1].mean)
    search.improve(path)
    search.noise = Noise(coloured=True)  # with the number settled, it may be as small as it is
    search.offer(path, path[-1].mean, steps=2 * _STEPS)
    return path


def _is_smooth(residual: Floats) -> bool:
    return bool(residual[1:] @ residual[:-1] > _WHITE * (residual @ residual))


class _Search:
    def __init__(self, window: Window) -> None:
        self.window = window
        self.noise, self.floor = Noise(_MISFIT_US), Floor()
        self.capacity = max(round(MOST_PER_MIN * window.span_s / 60), 1)
        self._candidates_s = np.arange(window.time_s[0], window.time_s[-1], _CANDIDATE_STEP_S)
        self._candidates = responses(window.shape, self._candidates_s, window.time_s)[0]

    def begin(self, start: Bursts) -> list[Posterior]:
        largest = np.argsort(start.amplitudes_us)[-self.capacity :]
        bursts = Bursts(*(row[largest] for row in start))
        path = [self.settle(self.window.theta(np.zeros(self.window.fixed), bursts), 1.0)]
        self.improve(path)
        return path

    def improve(self, path: list[Posterior]) -> None:
        for _ in range(_ROUNDS):
            before = len(path)
            for propose in (self._additions, self._removals):
                any(self.offer(path, theta) for theta in propose(path[-1]))
            if len(path) == before:
                break

    def offer(self, path: list[Posterior], theta: Floats, steps: int = _STEPS) -> bool:
        """Extend the path if a model that starts from `theta` ends up better than its last."""
        rival = self.settle(theta, path[-1].group_precision, steps)
        better = rival.free_energy > path[-1].free_energy
        if better:
            path.append(rival)
        return better

    def settle(self, theta: Floats, drift_precision: float, steps: int = _STEPS) -> Posterior:
        """Ascend, and again whenever bursts have vanished or met."""
        window = self.window
        while True:
            posterior = ascend(
                window.linearise,
                window.prior(window.bursts(theta).times_s, self.floor),
                self.noise,
                theta,
                steps=steps,
                tolerance=_TOLERANCE,
                group_precision=drift_precision,
            )[-1]
            theta = window.theta(posterior.mean, self._tidy(window.bursts(posterior.mean)))
            if theta.size == posterior.mean.size:
                return posterior
            drift_precision = posterior.group_precision

    def _tidy(self, bursts: Bursts) -> Bursts:
        order = np.argsort(bursts.times_s)
        times_s, amplitudes_us = bursts.times_s[order], bursts.amplitudes_us[order]
        kept = amplitudes_us >= SMALLEST_US
        times_s, amplitudes_us = times_s[kept], amplitudes_us[kept]
        group = np.cumsum(np.diff(times_s, prepend=-np.inf) >= _CLOSEST_S) - 1
        totals_us = np.bincount(group, amplitudes_us).astype(float)
        return Bursts(np.bincount(group, amplitudes_us * times_s) / totals_us, totals_us)

    def _additions(self, posterior: Posterior) -> list[Floats]:
        """Bursts where the residual calls for one, allowing for all else to adjust."""
        bursts = self.window.bursts(posterior.mean)
        room = self.capacity - bursts.times_s.size
        if room <= 0:
            return []
        candidates = whiten(self._candidates, posterior.correlation)
        overlap = posterior.noise_precision * (candidates @ posterior.jacobian.T)
        precision = posterior.noise_precision * np.einsum("ij,ij->i", candidates, candidates)
        precision -= np.einsum("ij,ij->i", overlap @ posterior.covariance, overlap)
        precision = np.maximum(precision, 0) + AMPLITUDE_SD_US**-2
        pull = posterior.noise_precision * (candidates @ posterior.residual)
        sizes_us = (pull - overlap @ posterior.step) / precision
        scores = np.where(sizes_us > 2 * SMALLEST_US, sizes_us * np.sqrt(precision), 0)
        # While many bursts are missing, each hides in the noise that the others seem to be.
        hidden = not self.noise.coloured and _is_smooth(posterior.residual)
        worth = _WORTH_ADDING / 4 if hidden else _WORTH_ADDING
        chosen = _best_apart(self._candidates_s, scores - worth)[:room]
        return [
            self.window.theta(
                posterior.mean,
                Bursts(
                    np.append(bursts.times_s, self._candidates_s[some]),
                    np.append(bursts.amplitudes_us, np.zeros(len(some))),
                ),
            )
            for some in _all_then_first(chosen)
        ]

    def _removals(self, posterior: Posterior) -> list[Floats]:
        """Without the bursts whose amplitudes are the least sure to be above zero."""
        bursts = self.window.bursts(posterior.mean)
        scores = bursts.amplitudes_us / self.window.bursts(posterior.sd).amplitudes_us
        return [
            self.window.theta(posterior.mean, Bursts(*(np.delete(row, some) for row in bursts)))
            for some in _all_then_first(_best_apart(bursts.times_s, _WORTH_KEEPING - scores))
        ]


def _best_apart(times_s: Floats, merits: Floats) -> list[int]:
    """Indices of the positive merits, best first, but for those near a better one."""
    chosen: list[int] = []
    merits = merits.copy()
    while merits.max(initial=0) > 0:
        chosen.append(int(merits.argmax()))
        merits[np.abs(times_s - times_s[chosen[-1]]) < _APART_S] = 0
    return chosen


def _all_then_first(chosen: list[int]) -> list[list[int]]:
    return [chosen, chosen[:1]][: len(chosen)]
