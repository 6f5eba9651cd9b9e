"""What makes the input sparse: its weights, their two scales, the threshold and the refinement."""

import numpy as np
from scipy.linalg import toeplitz

from poral.reference.units import TICK_HZ, Bools, Floats

P = 0.5  # of the l_p norm
GAMMA_MAX = 10.0
GCV_WINDOW = 100
GCV_GAMMAS = np.geomspace(1e-12, 1e-4, 33)
_NEIGHBOUR_TICKS = 2


def input_variances(u: Floats, gamma: float) -> Floats:
    """Eq. 10 along B, the only direction in which the input moves the state."""
    return u ** (2 - P) / gamma


def focuss_gamma(eda_us: Floats, residual_us: Floats) -> float:
    """Eq. 13: the better the fit, the more sparsity is asked for."""
    explained = 1 - residual_us @ residual_us / (eda_us @ eda_us)
    return GAMMA_MAX * max(float(explained), 1e-3)


def gcv_gamma(impulse_response: Floats, u: Floats, residual_us: Floats, valid: Bools) -> float:
    """Eq. 14 in each window that has an impulse, and the median of their minima."""
    whole_d = toeplitz(impulse_response, np.zeros(GCV_WINDOW))
    best = []
    for start in range(0, u.size, GCV_WINDOW):
        span = slice(start, start + GCV_WINDOW)
        window, residual, rows = u[span], residual_us[span], valid[span]
        d = whole_d[: window.size, : window.size]
        active = window > 0
        spare = rows.sum() - active.sum()  # how many of the kappas are zero
        if not active.any() or spare <= 0:
            continue
        driven_us = (residual + d @ window)[rows]  # y - F x
        scaled = d[:, active][rows] * window[active] ** (1 - P / 2)
        left, kappas, _ = np.linalg.svd(scaled, full_matrices=False)
        rotated = driven_us @ left
        shares = GCV_GAMMAS[:, None] / (kappas**2 + GCV_GAMMAS[:, None])
        misfit = shares**2 @ rotated**2 + np.sum((driven_us - left @ rotated) ** 2)
        best.append(GCV_GAMMAS[np.argmin(misfit / (shares.sum(axis=1) + spare) ** 2)])
    return float(np.median(best) if best else GCV_GAMMAS[-1])


def threshold(u: Floats, floor: float) -> Floats:
    """Eq. 12: what is under the floor becomes zero, but of a run only the weakest at a time.

    Its neighbours can then take up its share at the next reweighting, and pass the floor.
    """
    u = np.maximum(u, 0)
    ticks = np.flatnonzero(u)
    sizes = u[ticks]
    around = np.concatenate([[np.inf], sizes, [np.inf]])
    u[ticks[(sizes < floor) & (sizes <= around[:-2]) & (sizes <= around[2:])]] = 0
    return u


def refine(u: Floats) -> Floats:
    """Merge neighbouring impulses, up to a second of them, into one at their centre of mass."""
    ticks = np.flatnonzero(u)
    starts_run = np.diff(ticks, prepend=-TICK_HZ) > _NEIGHBOUR_TICKS
    run_start = np.maximum.accumulate(ticks * starts_run)
    _, group = np.unique(ticks - (ticks - run_start) % TICK_HZ, return_inverse=True)
    totals = np.bincount(group, u[ticks])
    merged = np.zeros_like(u)
    merged[np.rint(np.bincount(group, u[ticks] * ticks) / totals).astype(int)] = totals
    return merged
