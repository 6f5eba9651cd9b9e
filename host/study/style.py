"""What every figure shares."""

import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

from poral.files import open_atomically

# Okabe and Ito's colours, which readers with colour blindness can tell apart.
BLUE, ORANGE, GREEN, PURPLE, RED = "#0072B2", "#E69F00", "#009E73", "#CC79A7", "#D55E00"
INK, GREY = "#222222", "#9A9A9A"
PALETTE = (BLUE, RED, GREEN, PURPLE, ORANGE, "#56B4E9", "#882255", "#999933")
FONT_PT = 9

_DPI = 200


def colours(stimuli: Iterable[str], periods: Iterable[str] = ()) -> dict[str, str]:
    """In a fixed order, so that a label has one colour for every participant and in each figure."""
    labels = dict.fromkeys([*sorted(stimuli), *sorted(periods)])
    return dict(zip(labels, PALETTE, strict=False))


def shorten(label: str, length: int) -> str:
    """Cut in the middle, because long labels often differ only at one end."""
    label = " ".join(label.split()) or "unlabelled"
    keep = (length - 1) // 2
    return label if len(label) <= length else f"{label[:keep]}…{label[-keep:]}"


def dress(axes: Axes, y_label: str, x_label: str = "") -> None:
    axes.spines[["top", "right"]].set_visible(False)
    axes.tick_params(labelsize=FONT_PT - 1, length=3)
    axes.ticklabel_format(useOffset=False, style="plain")
    axes.set_ylabel(y_label, fontsize=FONT_PT)
    axes.set_xlabel(x_label, fontsize=FONT_PT)


def caption(figure: Figure, title: str, x: float) -> None:
    if title:
        y = 1 - 0.1 / figure.get_figheight()
        figure.text(x, y, shorten(title, 50), va="top", weight="bold", parse_math=False)


def legend(axes: Axes, entries: Sequence[tuple[Artist, str]], place: Mapping[str, Any]) -> None:
    """Labels are shown as typed: to matplotlib, "$" opens a formula and "_" hides an entry."""
    handles = [handle for handle, _ in entries]
    style: dict[str, Any] = {
        "frameon": False,
        "fontsize": FONT_PT - 1,
        "handlelength": 1.4,
        "borderaxespad": 0,
    }
    box = axes.legend(handles, ["-"] * len(handles), **style, **place)
    for text, (_, label) in zip(box.get_texts(), entries, strict=True):
        text.set(text=label, parse_math=False)


def save_figure(path: Path, draw: Callable[[Figure], object]) -> None:
    """Without pyplot, which keeps every figure alive and may want a display."""
    canvas: Any = FigureCanvasAgg(Figure(dpi=_DPI))
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # the tables have the label in full
        draw(canvas.figure)
        canvas.draw()
    image = Image.frombuffer("RGBA", canvas.get_width_height(), canvas.buffer_rgba())
    # With a palette, a plot takes a third of the bytes and of the time to compress.
    image = image.convert("RGB").quantize(method=Image.Quantize.FASTOCTREE)
    image.putpalette([255 if level > 252 else level for level in image.getpalette() or ()])  # white
    with open_atomically(path) as file:
        image.save(file, "png", dpi=(_DPI, _DPI), compress_level=3)
