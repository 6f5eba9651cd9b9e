"""The fixed-interval smoother for Eq. 5, as one banded solve.

Write the model as a ratio of polynomials in the delay, y = b z + noise with a z = u. The smoothed
means minimise |y - b z|^2 + sum(u^2 / q), whose optimality conditions are banded in z and in the
multipliers m = u / q. Keeping both as unknowns admits q = 0 and missing samples, and does not
square the conditioning of `a`, which has three roots close to 1.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.linalg import lapack
from scipy.ndimage import binary_opening
from scipy.signal import lfilter

from poral.reference.model import Valve
from poral.reference.units import TICK_HZ, TICK_S, Bools, Floats

_BANDS = 7  # on each side of the diagonal, with z and m interleaved
_DIAGONAL = 2 * _BANDS  # its row in LAPACK's storage
_START_WEIGHT = 1e-4  # the two fast modes start within 100 noise SDs of zero; the slow one is free
_GAP_VARIANCE = 1e6  # the input is unconstrained in a gap, so the state may leave it anywhere


@dataclass(frozen=True)
class Observed:
    eda_us: Floats  # zero where it is not valid
    valid: Bools

    @cached_property
    def gaps(self) -> Bools:
        """Stretches of a second or more with no valid sample. The model bridges shorter ones."""
        return np.asarray(binary_opening(~self.valid, np.ones(TICK_HZ, dtype=bool)))

    def residual_us(self, fitted_us: Floats | float) -> Floats:
        return (self.eda_us - fitted_us) * self.valid


class Smoothed(NamedTuple):
    u: Floats  # in uS/s; Eq. 12 before its threshold, and zero in a gap
    fitted_us: Floats
    phasic_us: Floats


class Smoother:
    """One recording under one shape, ready to be solved for any input variances."""

    def __init__(self, shape: Valve, data: Observed) -> None:
        poles, residues = (part.real for part in shape.modes())
        decays = np.exp(poles * TICK_S)
        held = (decays - 1) / poles  # what a unit input, held over a tick, adds to each mode
        first, second = decays[[1, 0, 0]], decays[[2, 2, 1]]
        to_modes = held[:, None] * np.column_stack([np.ones(3), -first - second, first * second])
        self._a = np.poly(decays)
        self._b = residues @ to_modes
        self._phasic_b = residues[1] * np.array([-1, 1, 0]) @ to_modes  # x2
        self._gaps = data.gaps

        size = data.valid.size
        self._matrix = np.zeros((3 * _BANDS + 1, 2 * (size + 3)), order="F")
        self._right = np.zeros(2 * (size + 3))
        start = _START_WEIGHT * to_modes[:2].T @ to_modes[:2]
        for i in range(4):
            delayed = slice(6 - 2 * i, 6 - 2 * i + 2 * size, 2)  # z[k - i], for every tick k
            self._matrix[_DIAGONAL + 1 + 2 * i, delayed] = self._a[i]
            self._matrix[_DIAGONAL - 1 - 2 * i, 7::2] = self._a[i]
            if i < 3:
                self._right[delayed] += self._b[i] * data.eda_us
                for j in range(3):
                    band = self._matrix[_DIAGONAL + 2 * (i - j)]
                    band[delayed] += self._b[i] * self._b[j] * data.valid
                    band[4 - 2 * i] += start[i, j]
        self._matrix[_DIAGONAL, 1:7:2] = 1  # the three z before the first tick have no input

    def smooth(self, variances: Floats) -> Smoothed:
        """The means for input variances q, given in units of the noise's variance."""
        matrix = self._matrix.copy(order="F")
        matrix[_DIAGONAL, 7::2] = -np.where(self._gaps, _GAP_VARIANCE, variances)
        solution = lapack.dgbsv(_BANDS, _BANDS, matrix, self._right, overwrite_ab=True)[2]
        z = solution[2::2]
        return Smoothed(
            variances * solution[7::2] * ~self._gaps,
            np.convolve(z, self._b, "valid"),
            np.convolve(z, self._phasic_b, "valid"),
        )

    def impulse_response(self, size: int) -> Floats:
        """C B, C A B, C A^2 B and so on."""
        return np.asarray(lfilter(self._b, self._a, np.eye(1, size)[0]))
