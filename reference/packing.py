"""Parameters as versioned bytes, for a device to store or to be sent. load.c.j2 reads them.

magic, version, target, layout, then every value of Params in order, then a CRC-32 of all that.
Each is a little-endian word of 32 bits.
"""

import struct
import zlib
from collections.abc import Iterator
from dataclasses import fields, is_dataclass
from typing import Any, NamedTuple

from poral.reference.params import quantise
from poral.reference.settings import Settings

MAGIC = int.from_bytes(b"PORL", "little")
FORMAT_VERSION = 1

LOAD_STATUSES = {  # in the order of the C enum, which is that of the checks
    "OK": "loaded",
    "NOT_PARAMS": "these bytes are not packed parameters",
    "OTHER_VERSION": "packed in another version of the format",
    "OTHER_TARGET": "packed for another profile or model",
    "OTHER_LAYOUT": "packed by a release of poral that has other parameters",
    "WRONG_LENGTH": "too few or too many bytes",
    "DAMAGED": "the CRC does not match",
    "OUT_OF_RANGE": "a value is outside its range",
}


class Member(NamedTuple):
    """One member of the C struct; a nested one has a dot in its name."""

    name: str
    values: tuple[int, ...]
    is_array: bool
    range: tuple[int, int] | None


def members(params: Any, path: str = "") -> Iterator[Member]:
    for field in fields(params):
        value = getattr(params, field.name)
        if is_dataclass(value):
            yield from members(value, f"{path}{field.name}.")
        else:
            is_array = isinstance(value, tuple)
            values = value if is_array else (value,)
            yield Member(path + field.name, values, is_array, field.metadata.get("range"))


def target_id(profile: str, model: str) -> int:
    """Stands for what is fixed when the C is generated."""
    return zlib.crc32(f"{profile}/{model}".encode())


def layout_id(params: Any) -> int:
    """Changes with any member's name (and so its Q format), length or place."""
    return zlib.crc32(" ".join(f"{m.name}[{len(m.values)}]" for m in members(params)).encode())


def pack(settings: Settings) -> bytes:
    """What `poral_load_params` takes, on a device built for the same profile and model."""
    params = quantise(settings)
    values = [value for member in members(params) for value in member.values]
    target = target_id(settings.profile, settings.shape.name)
    head = MAGIC, FORMAT_VERSION, target, layout_id(params)
    body = struct.pack(f"<4I{len(values)}i", *head, *values)
    return body + struct.pack("<I", zlib.crc32(body))


def params_id(packed: bytes) -> int:
    """Tells one set of parameters from another: their CRC."""
    return int.from_bytes(packed[-4:], "little")
