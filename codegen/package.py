"""What surrounds the core in a generated library: loader, self-test, manifests and example."""

import math
import struct
import zlib
from itertools import accumulate
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from poral.reference import VERSION, packing
from poral.reference.integer.core import Core, Output
from poral.reference.integer.fixed import NO_SAMPLE
from poral.reference.integer.period import RECORD_BYTES, RECORD_VERSION
from poral.reference.params import quantise
from poral.reference.settings import Settings
from poral.reference.units import TICK_HZ

SUMMARY = "Bursts of sympathetic nerve activity from skin conductance"
SKETCH = "examples/GroveBursts/GroveBursts.ino"


def files(settings: Settings, prefix: str) -> dict[str, str]:
    """Everything in the library's folder except src/."""
    folder = Path(__file__).parent / "templates" / "package"
    jinja = Environment(
        loader=FileSystemLoader(folder), undefined=StrictUndefined, keep_trailing_newline=True
    )
    values = {"p": prefix, "P": prefix.upper(), "version": VERSION, "summary": SUMMARY}
    rendered = {
        name.removesuffix(".j2"): jinja.get_template(name).render(values, settings=settings)
        for name in jinja.list_templates(["j2"])
        if name != f"{SKETCH}.j2" or (settings.sensor.name == "grove" and settings.sensor.a)
    }
    return {**rendered, "extras/params.hex": packing.pack(settings).hex() + "\n"}


def context(settings: Settings) -> dict[str, Any]:
    """The values that the period, load and selftest templates print."""
    return {
        "period_bytes": RECORD_BYTES,
        "period_version": RECORD_VERSION,
        "load": _load(settings),
        "selftest": _selftest(settings),
    }


def _load(settings: Settings) -> dict[str, Any]:
    params, packed = quantise(settings), packing.pack(settings)
    members = list(packing.members(params))
    firsts = accumulate((len(member.values) for member in members), initial=0)
    return {
        "size": len(packed),
        "magic": packing.MAGIC,
        "version": packing.FORMAT_VERSION,
        "target_id": packing.target_id(settings.profile, settings.shape.name),
        "layout_id": packing.layout_id(params),
        "params_id": packing.params_id(packed),
        "members": list(zip(firsts, members, strict=False)),
        "statuses": packing.LOAD_STATUSES,
    }


def _selftest(settings: Settings) -> dict[str, Any]:
    """Give the integer model the vector of selftest.c.j2."""
    steps, count_steps = 160, 8
    repeats = math.ceil(settings.rate_hz / TICK_HZ)  # so that a step lasts about a tick
    counts = int(settings.sensor.counts(3.0))
    core, outputs = Core(settings), []
    dither, rise_us_q20, fall_us_q20 = 1, 0, 0
    for step in range(steps):
        burst_us_q20 = step * 8192 if step % 31 == 20 else 0
        rise_us_q20 += burst_us_q20 - rise_us_q20 // 4
        fall_us_q20 += burst_us_q20 - fall_us_q20 // 12
        for _ in range(repeats):
            dither = (dither * 1664525 + 1013904223) % 2**32
            outputs += core.push((3 << 20) + fall_us_q20 - rise_us_q20 + (dither >> 20), False)
    outputs += core.gap(100000) + core.push(3 << 20, True) + core.push(NO_SAMPLE, False)
    for _ in range(repeats * count_steps):
        outputs += core.push_counts(counts, False)
    words = [value % 2**32 for output in outputs + core.flush() for value in output]
    return {
        "steps": steps,
        "count_steps": count_steps,
        "repeats": repeats,
        "samples": (steps + count_steps) * repeats + 2,
        "counts": counts,
        "fields": Output._fields,
        "crc": zlib.crc32(struct.pack(f"<{len(words)}I", *words)),
    }
