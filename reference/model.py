"""The two models of the skin's response to a burst, behind one interface."""

from abc import ABC, abstractmethod
from dataclasses import asdict, dataclass, fields
from functools import cached_property, lru_cache
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from poral.reference.units import TICK_S, Floats, require_within

Complexes = NDArray[np.complex128]

_PEAK_SEARCH_S = np.geomspace(0.2, 40, 160)[:, None]


@dataclass(frozen=True)
class Model(ABC):
    """A linear system x' = A x + B u, y = C x, with three states and three distinct poles."""

    name: ClassVar[str]
    burst_sd_s: ClassVar[float]  # a burst is a Gaussian of this SD; zero makes it an impulse

    @abstractmethod
    def continuous(self) -> tuple[Floats, Floats, Floats]:
        """A, B and C as the paper prints them."""

    @abstractmethod
    def modes(self) -> tuple[Complexes, Complexes]:
        """Poles (1/s) and residues: the impulse response is sum(residue * exp(pole * t))."""

    @abstractmethod
    def phasic_residues(self) -> Complexes:
        """The residues of the part of the response that counts as phasic."""

    def __str__(self) -> str:
        numbers = [
            f"{name} {v:.3g}" for name, v in asdict(self).items() if not isinstance(v, tuple)
        ]
        return ", ".join([self.name, *numbers])

    def discrete(self, step_s: float = TICK_S) -> tuple[Floats, Floats, Floats]:
        """Exact A, B and C for an input held over each step (Amin and Faghih, Eq. 5)."""
        from scipy.linalg import expm

        a, b, c = self.continuous()
        held = expm(np.block([[a, b[:, None]], [np.zeros((1, 4))]]) * step_s)
        return held[:3, :3], held[:3, 3], c

    @cached_property
    def peak(self) -> float:
        """Peak of the response to a burst of unit area."""
        poles, residues = self.modes()
        # The peak comes after the burst has ended, where its width only scales each mode.
        weights = residues * np.exp((poles * self.burst_sd_s) ** 2 / 2)
        return float(
            (np.exp(_PEAK_SEARCH_S * (poles if poles[0].imag else poles.real)) @ weights).real.max()
        )

    def response(self, time_s: ArrayLike, derivative: int = 0) -> Floats:
        """The response to a burst at time zero, scaled to peak at 1, or a derivative of it."""
        poles, residues = self.modes()
        since_s = np.asarray(time_s, dtype=float)[..., None]
        sd_s = self.burst_sd_s
        if sd_s == 0:
            modes = np.exp(poles * np.maximum(since_s, 0)) * (since_s > 0)
        else:
            from scipy.special import erfc

            since_s = np.maximum(since_s, -12 * sd_s)  # earlier still is zero, and would overflow
            begun = erfc(-(since_s / sd_s + poles * sd_s) / np.sqrt(2)) / 2
            modes = np.exp(poles * since_s + (poles * sd_s) ** 2 / 2) * begun
        return np.asarray((modes @ (residues * poles**derivative)).real / self.peak)


@dataclass(frozen=True)
class Valve(Model):
    """The poral valve model of Amin and Faghih (2022), Eq. 1 to 3 with a constant eta."""

    tau_rise_s: float = 0.9
    tau_fast_s: float = 2.3
    tau_slow_s: float = 20.0
    eta: float = 0.35  # share of the sweat that diffuses into the skin

    name: ClassVar[str] = "valve"
    burst_sd_s: ClassVar[float] = 0.0

    def __post_init__(self) -> None:
        require_within("tau_rise_s", self.tau_rise_s, 0.2, 6)
        require_within("tau_fast_s", self.tau_fast_s, 1.3 * self.tau_rise_s, 30)
        require_within("tau_slow_s", self.tau_slow_s, 2 * self.tau_fast_s, 600)
        require_within("eta", self.eta, 0, 0.9)

    def continuous(self) -> tuple[Floats, Floats, Floats]:
        rise, fast, slow = 1 / self.tau_rise_s, 1 / self.tau_fast_s, 1 / self.tau_slow_s
        a = np.array(
            [[-rise, 0, 0], [(1 - self.eta) * rise, -fast, 0], [self.eta * rise, 0, -slow]]
        )
        return a, np.array([1.0, 0, 0]), np.array([0, 1.0, 1])

    def modes(self) -> tuple[Complexes, Complexes]:
        poles = -1 / np.array([self.tau_rise_s, self.tau_fast_s, self.tau_slow_s], dtype=complex)
        slow = self.eta / (1 - self.tau_rise_s / self.tau_slow_s)
        fast = (1 - self.eta) / (1 - self.tau_rise_s / self.tau_fast_s)
        return poles, np.array([-fast - slow, fast, slow], dtype=complex)

    def phasic_residues(self) -> Complexes:
        """The whole rise, fading at the fast rate. The paper's x2 leaves the share eta of the rise
        to the tonic curve, which then steps up at every burst."""
        rise = self.modes()[1][0]
        return np.array([rise, -rise, 0])


@dataclass(frozen=True)
class ThirdOrder(Model):
    """Bach et al. (2011), Eq. 1: x''' + c1 x'' + c2 x' + c3 x = u, slowed by `stretch`."""

    stretch: float = 1.0
    coefficients: tuple[float, float, float] = (2.1594, 3.9210, 0.9236)

    name: ClassVar[str] = "third_order"
    burst_sd_s: ClassVar[float] = 0.3

    def __post_init__(self) -> None:
        require_within("stretch", self.stretch, 0.5, 3)

    def continuous(self) -> tuple[Floats, Floats, Floats]:
        c1, c2, c3 = self.coefficients
        a = np.array([[0, 1, 0], [0, 0, 1], [-c3, -c2, -c1]]) / self.stretch
        return a, np.array([0, 0, 1.0]), np.array([1.0, 0, 0])

    def modes(self) -> tuple[Complexes, Complexes]:
        roots, residues = _cubic_modes(*self.coefficients)
        return roots / self.stretch, residues

    def phasic_residues(self) -> Complexes:
        return self.modes()[1]


@lru_cache
def _cubic_modes(c1: float, c2: float, c3: float) -> tuple[Complexes, Complexes]:
    roots = np.roots([1, c1, c2, c3]).astype(complex)
    roots = roots[np.lexsort((-roots.imag, roots.real))]  # the fast pair, then the slow decay
    return roots, 1 / (3 * roots**2 + 2 * c1 * roots + c2)


MODELS: dict[str, type[Valve] | type[ThirdOrder]] = {"valve": Valve, "third_order": ThirdOrder}


def shape_from(model: str, constants: dict[str, Any]) -> Model:
    """The inverse of `asdict`, after a trip through JSON. No constant may be left out."""
    if model not in MODELS:
        raise ValueError(f"there is no model {model!r}")
    kind = MODELS[model]
    values = {field.name: constants[field.name] for field in fields(kind)}
    for name, value in values.items():
        if name != "coefficients" and not isinstance(value, int | float):
            raise ValueError(f"{name} must be a number, not {value!r}")
    if "coefficients" in values:
        values["coefficients"] = tuple(values["coefficients"])
    return kind(**values)
