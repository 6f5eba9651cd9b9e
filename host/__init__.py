"""Bursts of sympathetic nerve activity from skin conductance.

recording = poral.read("EDA.csv")
result = poral.analyze(recording)
result.events["time_s"], result.events["amplitude_us"]
"""

import importlib
from typing import TYPE_CHECKING, Any

from poral.reference import VERSION as __version__

if TYPE_CHECKING:
    from poral.analysis import analyze as analyze
    from poral.fitting import fit as fit
    from poral.person import Person as Person
    from poral.readers import read as read
    from poral.recording import Marker as Marker
    from poral.recording import Recording as Recording
    from poral.reference.model import ThirdOrder as ThirdOrder
    from poral.reference.model import Valve as Valve
    from poral.reference.simulate import simulate as simulate
    from poral.reference.units import Flag as Flag
    from poral.result import Result as Result
    from poral.spontaneous import dcm as dcm
    from poral.stream import Stream as Stream

_HOMES = {  # each is imported when it is first used, so that a command starts quickly
    "analyze": "analysis",
    "fit": "fitting",
    "Person": "person",
    "read": "readers",
    "Marker": "recording",
    "Recording": "recording",
    "ThirdOrder": "reference.model",
    "Valve": "reference.model",
    "simulate": "reference.simulate",
    "Flag": "reference.units",
    "Result": "result",
    "dcm": "spontaneous",
    "Stream": "stream",
}
__all__ = ["__version__", *_HOMES]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'poral' has no attribute {name!r}")
    globals()[name] = getattr(importlib.import_module(f"poral.{_HOMES[name]}"), name)
    return globals()[name]


def __dir__() -> list[str]:
    return __all__
