"""What a user chooses: a profile, fixed when C is generated, and the rest, which is data."""

from dataclasses import dataclass, field
from typing import NamedTuple

from poral.reference.model import Model, ThirdOrder, Valve
from poral.reference.sensor import SENSORS, Sensor
from poral.reference.tuning import TUNINGS, Tuning
from poral.reference.units import require_within

RATES_HZ = (1, 5000)
MIN_AMPLITUDE_US = 0.01
CONTACT_FLOOR_US = 0.04  # an open circuit reads up to 0.03


class Profile(NamedTuple):
    """Each tick is smoothed and reweighted window / hop times before it is released."""

    window_ticks: int
    hop_ticks: int
    gain_bits: int  # how the gains are stored between the forward and the backward pass


PROFILES = {
    "tiny": Profile(10, 5, 16),
    "wearable": Profile(16, 4, 32),
    "offline": Profile(32, 4, 32),
}


@dataclass(frozen=True)
class Settings:
    profile: str = "wearable"
    shape: Model = field(default_factory=Valve)
    rate_hz: float = 4.0
    min_amplitude_us: float = MIN_AMPLITUDE_US
    contact_floor_us: float = CONTACT_FLOOR_US
    sensor: Sensor = SENSORS["grove"]
    personal: bool = False  # the shape was fitted to this person, so it is trusted further
    exactness: float = 0  # for `offline`: 1 where the shape left only white noise in the fit

    def __post_init__(self) -> None:
        if self.profile not in PROFILES:
            raise ValueError(f"profile must be one of {', '.join(PROFILES)}, not {self.profile!r}")
        if isinstance(self.shape, ThirdOrder) and self.shape != ThirdOrder(self.shape.stretch):
            raise ValueError("the core takes only the published coefficients, with a stretch")
        require_within("rate_hz", self.rate_hz, *RATES_HZ)
        require_within("min_amplitude_us", self.min_amplitude_us, 0, 100)
        require_within("contact_floor_us", self.contact_floor_us, 0, 100)

    @property
    def tuning(self) -> Tuning:
        rough = TUNINGS[self.profile, self.shape.name, "own" if self.personal else "usual"]
        if not self.exactness:
            return rough
        exact = TUNINGS[self.profile, self.shape.name, "exact"]
        return Tuning(*(a + self.exactness * (b - a) for a, b in zip(rough, exact, strict=True)))
