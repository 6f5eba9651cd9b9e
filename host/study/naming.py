"""A short, distinct name for each recording of a batch."""

import os
import unicodedata
from collections import Counter
from collections.abc import Collection, Sequence
from pathlib import Path


def name_recordings(sources: Sequence[Path], reserved: Collection[str] = ()) -> list[str]:
    """Each file's own name; where those clash, the fewest folders above it that tell them apart.

    `sources` are absolute and distinct.
    """
    choices = [_choices(source) for source in sources]
    depth = [0] * len(sources)
    while True:
        names = [choice[level] for choice, level in zip(choices, depth, strict=True)]
        uses = Counter(map(_key, [*names, *reserved]))
        clashes: dict[str, list[int]] = {}
        for index, name in enumerate(names):
            if uses[_key(name)] > 1:
                clashes.setdefault(_key(name), []).append(index)
        if not clashes:
            return names
        for group in clashes.values():
            places = Counter(sources[index].parent for index in group)
            for number, index in enumerate(group, 1):
                source, choice = sources[index], choices[index]
                longer = _choices(source, with_type=True)
                if places[source.parent] > 1 and choice[0] != longer[0]:  # a.csv beside a.txt
                    choices[index] = longer
                    continue
                depth[index] += 1
                if places[source.parent] > 1 or depth[index] == len(choice):  # a.csv beside A.csv
                    choice.insert(depth[index], f"{names[index]}_{number}")


def shortlist(names: Collection[str], most: int = 10) -> str:
    more = f" and {len(names) - most} more" if len(names) > most else ""
    return ", ".join(list(names)[:most]) + more


def _choices(source: Path, with_type: bool = False) -> list[str]:
    own = source.name
    if not with_type and not source.is_dir():
        own = Path(own.removesuffix(".gz")).stem.removesuffix("_*")  # P01_*.avro
    words = [*source.parts[1:-1], own.strip(". ") or "recording"]
    words = [os.fsencode(word).decode(errors="replace") for word in words]
    return ["_".join(words[-count:]) for count in range(1, len(words) + 1)]


def _key(name: str) -> str:
    """Many file systems take names that differ only in case or in Unicode form for the same."""
    return unicodedata.normalize("NFC", name).casefold()
