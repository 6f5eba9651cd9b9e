"""Where a model's matrices are not zero. The integer model and the templates loop over this."""

from functools import cache
from typing import NamedTuple

from poral.reference.model import MODELS
from poral.reference.statespace import MODES, phasic_input, state_space
from poral.reference.tuning import TUNINGS

# A symmetric matrix is stored as its upper triangle, in this order.
PAIRS = tuple((i, j) for i in range(MODES) for j in range(i, MODES))
PLACE = tuple(
    tuple(PAIRS.index((min(i, j), max(i, j))) for j in range(MODES)) for i in range(MODES)
)

Rows = tuple[tuple[tuple[int, int], ...], ...]  # for each row, its (coefficient, column) pairs


class Pattern(NamedTuple):
    a: Rows
    a_transposed: Rows
    a_squared: Rows  # the linear map from P to A P A'
    phasic_modes: int  # the phasic curve uses this many of the modes, from the first


def _rows(places: list[tuple[int, int]], size: int) -> Rows:
    return tuple(
        tuple((index, column) for index, (i, column) in enumerate(places) if i == row)
        for row in range(size)
    )


@cache
def pattern(model: str) -> Pattern:
    shape = MODELS[model]()
    a = state_space(shape, TUNINGS["offline", model, "usual"]).a
    places = [(i, j) for i in range(MODES) for j in range(MODES) if a[i, j]]
    squared = sorted(
        {(PLACE[i][j], PLACE[m][n]) for i, m in places for j, n in places if i <= j},
    )
    return Pattern(
        _rows(places, MODES),
        _rows([(j, i) for i, j in places], MODES),
        _rows(squared, len(PAIRS)),
        int((phasic_input(shape) != 0).sum()),
    )
