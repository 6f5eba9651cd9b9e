"""A person's response shape, and the small file that carries it from laptop to wrist."""

import json
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from poral.files import StrPath, write_atomically
from poral.reference.model import MODELS, Model, shape_from
from poral.reference.settings import Settings
from poral.reference.units import Floats, require_within

FORMAT = "poral-person"
FORMAT_VERSION = 1


@dataclass(frozen=True)
class Person:
    """The shape's constants are attributes too: `tau_rise_s`, `eta`, `stretch` and so on."""

    shape: Model
    fitted: bool = True  # False if there were too few responses, so this is the population's shape
    r_squared: float = 0.0  # with the slow noises off
    exactness: float = 0.75  # 1 if the shape left only white noise, and 0 if much more

    def __post_init__(self) -> None:
        require_within("exactness", self.exactness, 0, 1)

    @property
    def model(self) -> str:
        return self.shape.name

    def __getattr__(self, name: str) -> Any:
        if name == "shape":  # unpickling asks before there is one
            raise AttributeError(name)
        return getattr(self.shape, name)

    def save(self, path: StrPath) -> None:
        content = {
            "format": FORMAT,
            "format_version": FORMAT_VERSION,
            "model": self.model,
            "shape": asdict(self.shape),
            "fitted": self.fitted,
            "r_squared": self.r_squared,
            "exactness": self.exactness,
        }
        write_atomically(path, json.dumps(content, indent=2) + "\n")

    @staticmethod
    def load(path: StrPath) -> "Person":
        try:
            content = json.loads(Path(path).read_bytes())
            if content["format"] != FORMAT:
                raise ValueError(f"its format is {content['format']!r}")
            if (version := content["format_version"]) != FORMAT_VERSION:
                newer = isinstance(version, int) and version > FORMAT_VERSION
                advice = "it needs a newer poral" if newer else f"it should be {FORMAT_VERSION}"
                raise ValueError(f"its format_version is {version!r}: {advice}")
            if not isinstance(content["fitted"], bool):
                raise ValueError('"fitted" must be true or false')
            shape = shape_from(content["model"], content["shape"])
            exactness = content.get("exactness", Person.exactness)
            return Person(shape, content["fitted"], float(content["r_squared"]), exactness)
        except KeyError as error:
            raise ValueError(f"{path} is not a file from `poral fit`: it lacks {error}") from None
        except (TypeError, ValueError, OverflowError, RecursionError) as error:
            raise ValueError(f"{path} is not a usable file from `poral fit`: {error}") from None


@dataclass(frozen=True, kw_only=True, eq=False)
class PaperPerson(Person):
    """The published method also gives its own curves, at 4 Hz. Its R2 is the paper's."""

    driver: Floats
    tonic_us: Floats
    phasic_us: Floats


def population_shape(model: str | None) -> Model:
    if model is not None and model not in MODELS:
        raise ValueError(f"model must be {' or '.join(MODELS)}, not {model!r}")
    return MODELS[model or "valve"]()


def settings_for(
    profile: str,
    rate_hz: float,
    model: str | None,
    params: Person | None,
    min_amplitude_us: float,
    contact_floor_us: float,
) -> Settings:
    usual = population_shape(model)
    if params is None:
        return Settings(profile, usual, rate_hz, min_amplitude_us, contact_floor_us)
    if not isinstance(params, Person):
        raise ValueError("params must come from poral.fit or poral.Person.load")
    if model not in (None, params.model):
        raise ValueError(f"the parameters are for the {params.model} model, not {model}")
    settings = Settings(profile, params.shape, rate_hz, min_amplitude_us, contact_floor_us)
    # A device goes on to meet conditions that the fit never saw.
    exactness = params.exactness if params.fitted and profile == "offline" else 0
    return replace(settings, personal=params.fitted, exactness=exactness)
