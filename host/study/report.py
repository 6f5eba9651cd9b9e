"""The study's index: one self-contained page, with the worst recordings first."""

import base64
from collections.abc import Sequence
from pathlib import Path

import jinja2
import pandas as pd

from poral.files import open_atomically
from poral.reference import VERSION


def write_index(
    path: Path, recordings: pd.DataFrame, figures: Sequence[Path], notes: Sequence[str]
) -> None:
    quality = (recordings["valid_share"] * recordings["r_squared"]).fillna(0)
    order = quality.where(recordings["problem"] == "", -1).sort_values(kind="stable").index
    rows = recordings.loc[order].astype(object)
    environment = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined)
    environment.filters["embed"] = _embed
    environment.filters["number"] = lambda value, spec: "" if pd.isna(value) else f"{value:{spec}}"
    template = environment.from_string(Path(__file__).with_name("index.html.j2").read_text("utf-8"))
    rows["non_responder"] = recordings["non_responder"].fillna(False)
    rows["own_shape"] = recordings["own_shape"].fillna(True)
    page = template.generate(
        folder=path.parent,
        rows=rows.to_dict("records"),
        figures=figures,
        notes=notes,
        version=VERSION,
    )
    with open_atomically(path) as file:  # piece by piece, so that only one figure is in memory
        file.writelines(piece.encode(errors="replace") for piece in page)


def _embed(figure: Path) -> str:
    return "data:image/png;base64," + base64.b64encode(figure.read_bytes()).decode()
