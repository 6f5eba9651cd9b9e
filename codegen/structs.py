"""C structs, read off the reference's dataclasses, so that each member is declared once."""

import re
from dataclasses import dataclass, fields, is_dataclass
from typing import Any

import numpy as np

from poral.reference.integer.state import Output


@dataclass(frozen=True)
class Member:
    name: str
    doc: str
    ctype: str
    value: Any

    @property
    def nested(self) -> "Layout | None":
        return layout(self.value) if is_dataclass(self.value) else None

    @property
    def is_array(self) -> bool:
        return isinstance(self.value, tuple | list)

    def declaration(self, prefix: str) -> str:
        ctype = f"{prefix}_{self.name}" if self.nested else self.ctype
        return f"{ctype} {self.name}" + (f"[{len(self.value)}]" if self.is_array else "")

    @property
    def literal(self) -> str:
        return "{" + ", ".join(map(str, self.value)) + "}" if self.is_array else str(self.value)

    @property
    def real(self) -> str:
        real = "" if self.is_array else real_value(self.name, self.value)
        return real and f" /* {real} */"


@dataclass(frozen=True)
class Layout:
    doc: str
    members: list[Member]

    @property
    def dtype(self) -> np.dtype[np.void]:
        """The struct as the host's compiler lays it out."""
        described: list[Any] = []
        for member in self.members:
            kind = member.nested.dtype if member.nested else member.ctype.removesuffix("_t")
            described.append((member.name, kind, (len(member.value),) if member.is_array else ()))
        return np.dtype(described, align=True)


def real_value(name: str, value: int) -> str:
    """The number that a fixed-point value stands for, if its name gives a format."""
    bits = re.search(r"_q(\d+)$", name.lower())
    return f"{value / 2 ** int(bits[1]):.3g}" if bits else ""


def layout(instance: Any) -> Layout:
    members = [
        Member(f.name, f.metadata["doc"], f.metadata.get("ctype", "int32_t"), value)
        for f in fields(instance)
        for value in [getattr(instance, f.name)]
    ]
    return Layout(instance.__doc__, members)


OUTPUT = Layout(
    str(Output.__doc__),
    [
        Member(name, hint.__metadata__[1], hint.__metadata__[0], 0)
        for name, hint in Output.__annotations__.items()
    ],
)
