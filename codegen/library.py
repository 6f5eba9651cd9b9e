"""Rendering a C library from the templates and the reference's constants."""

import re
from functools import cache
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from poral.codegen import package
from poral.codegen.structs import OUTPUT, layout, real_value
from poral.reference import VERSION
from poral.reference.integer import constants, fixed
from poral.reference.integer.core import Core
from poral.reference.pattern import PAIRS, PLACE
from poral.reference.settings import Settings
from poral.reference.statespace import MODES
from poral.reference.units import MEANINGS, TICK_HZ, Flag

# C's own headers, then those that they or an Arduino sketch include.
_SYSTEM_HEADERS = (
    r"assert|complex|w?ctype|errno|fenv|float|inttypes|iso646|limits|locale|(tg)?math|setjmp|signal"
    r"|std(align|arg|atomic|bit|bool|ckdint|def|int|io|lib|noreturn)|strings?|threads|time|[uw]char"
    r"|alloca|arduino|endian|features|newlib|unistd"
)


@cache
def jinja() -> Environment:
    return Environment(
        loader=FileSystemLoader(Path(__file__).parent / "templates"),
        undefined=StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )


def _defines() -> list[str]:
    """A value with a format is an int32 even where int has 16 bits."""
    lines = []
    for module in (fixed, constants):
        for name, hint in module.__annotations__.items():
            value, note = getattr(module, name), hint.__metadata__[0]
            if real := real_value(name, value):
                lines.append(f"{name} INT32_C({value}) /* {real}: {note} */")
            else:
                lines.append(f"{name} {value if value >= 0 else f'({value})'} /* {note} */")
    return lines


def context(settings: Settings, prefix: str) -> dict[str, Any]:
    if not re.fullmatch(r"[a-z][a-z0-9_]{0,30}", prefix):
        raise ValueError(
            "the prefix must be a lower-case letter and then at most 30 lower-case letters, "
            f"digits or underscores, not {prefix!r}"
        )
    if re.fullmatch(_SYSTEM_HEADERS, prefix):
        raise ValueError(f"the prefix {prefix!r} would hide the system's {prefix}.h: give another")
    core = Core(settings)
    parts = {"sensor": core.params.sensor, "dynamics": core.params.dynamics, "params": core.params}
    parts |= {"filter": core.state.filter, "state": core.state}
    return {
        "p": prefix,
        "P": prefix.upper(),
        "version": VERSION,
        "settings": settings,
        "profile": core.profile,
        "tick_hz": TICK_HZ,
        "formats": fixed,
        "constants": _defines(),
        "flags": {flag: meaning for flag, meaning in MEANINGS.items() if flag != Flag.SCRAP},
        "structs": {"output": OUTPUT} | {name: layout(part) for name, part in parts.items()},
        "zeros": core.zeros,
        "modes": range(MODES),
        "pairs": PAIRS,
        "place": PLACE,
        **package.context(settings),
    }


def sources(settings: Settings, prefix: str = "poral") -> dict[str, str]:
    """The two files, by name."""
    values = context(settings, prefix)
    return {
        f"{prefix}.{kind}": jinja().get_template(f"poral.{kind}.j2").render(values) for kind in "ch"
    }


def render(settings: Settings, prefix: str = "poral") -> dict[str, str]:
    """The library's whole folder, by relative path. The same settings give the same bytes."""
    files = {f"src/{name}": text for name, text in sources(settings, prefix).items()}
    return files | package.files(settings, prefix)
