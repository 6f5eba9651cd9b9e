"""Which recordings a name in a table stands for."""

from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path, PurePosixPath

from poral.readers.cells import label


class Lookup:
    """Knows each recording by its name in the batch, and by any run of its path's parts."""

    def __init__(self, sources: Mapping[str, Path]) -> None:
        self.everyone = set(sources)
        self._sources = sources
        self._names = {name.casefold(): name for name in sources}
        # For each alias: the recording, and how many parts of its path lie up to and beyond it.
        self._places: dict[str, set[tuple[str, int, int]]] = defaultdict(set)
        for name, source in sources.items():
            for parts in (source.parts, (*source.parts[:-1], source.stem)):
                for end in range(1, len(parts) + 1):
                    for start in range(end):
                        alias = PurePosixPath(*parts[start:end]).as_posix().casefold()
                        self._places[alias].add((name, end, len(parts) - end))

    def knows(self, name: str) -> bool:
        return _key(name) in self._places or _key(name) in self._names

    def find(self, name: str, exact_first: bool) -> set[str]:
        """A blank is everyone. With `exact_first`, a recording's own name means only that one."""
        if not name:
            return self.everyone
        key = _key(name)
        own = {self._names[key]} if key in self._names else set()
        places = self._places.get(key)
        if not places or (own and exact_first):
            return own
        found = {recording for recording, _, _ in places}
        # Counted from the root or from the file, each level must give the same recordings.
        for side in (1, 2):
            levels = {place[side] for place in places}
            groups = [{place[0] for place in places if place[side] == level} for level in levels]
            if all(group == found for group in groups):
                return found | own
        paths = {"/".join(self._sources[r].parts[max(end - 2, 1) : end]) for r, end, _ in places}
        examples = " or ".join(sorted(paths)[:3])
        raise ValueError(
            f"{name!r} matches at different levels of the recordings' paths: in a column called "
            f"recording, write enough of the path to tell which, as in {examples}"
        )


def _key(name: str) -> str:
    """poral's own tables put an apostrophe before a name such as =a."""
    return PurePosixPath(label(name).replace("\\", "/")).as_posix().casefold()
