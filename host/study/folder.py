"""One recording's folder of tables and figures, written and read back."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from poral.files import StrPath
from poral.recording import Marker
from poral.reference.model import shape_from
from poral.reference.units import Flag
from poral.result import RESPONSE_WINDOW_S, Result
from poral.study.bursts import TIMING_COLUMNS
from poral.study.conditions import is_non_responder
from poral.study.frames import CURVES
from poral.study.ownership import RESULT_RECORD, Record
from poral.study.tables import read_table, write_signals, write_table

MARKER_TABLES = ("trials", "periods", "conditions", "responses")


def save_result(
    result: Result,
    folder: StrPath,
    response_window_s: tuple[float, float] = RESPONSE_WINDOW_S,
    window_s: float | None = None,
    origin: dict[str, Any] | None = None,
) -> tuple[dict[str, Any], dict[str, pd.DataFrame]]:
    """Write the folder, and return its summary and its tables."""
    from poral.study.charts import draw_responses
    from poral.study.overview import draw_overview
    from poral.study.style import save_figure

    folder = Path(folder).resolve()
    tables = {"events": result.bursts(), **result.extra_tables()}
    figures = {"overview": partial(draw_overview, result=result, title=folder.name)}
    if result.markers:
        found = {
            "trials": result.trials(None, response_window_s),
            "periods": result.periods(),
            "conditions": result.conditions(None, response_window_s),
            "responses": result.responses(),
        }
        tables |= {name: table for name, table in found.items() if len(table)}
    if window_s is not None:
        tables["windows"] = result.windows(window_s)
    if "responses" in tables:
        figures["responses"] = partial(draw_responses, table=tables["responses"], title=folder.name)
    summary = (origin or {}) | result.summary()
    summary["non_responder"] = is_non_responder(result, tables.get("conditions"))
    summary["settings"] |= {"response_window_s": list(response_window_s), "window_s": window_s}
    summary["markers"] = [
        {"onset_s": float(onset_s), "duration_s": float(duration_s), "label": str(label)}
        for onset_s, duration_s, label in result.markers
    ]

    record = Record(folder / RESULT_RECORD)
    record.begin(["signals.csv", *(f"{n}.csv" for n in tables), *(f"{n}.png" for n in figures)])
    write_signals(folder / "signals.csv", result)
    for name, table in tables.items():
        write_table(folder / f"{name}.csv", table)
    for name, draw in figures.items():
        save_figure(folder / f"{name}.png", draw)
    record.finish(summary)
    return summary, tables


def load_result(folder: StrPath) -> Result:
    folder = Path(folder)
    summary = Record(folder / RESULT_RECORD).read()
    signals = read_table(folder / "signals.csv")
    events = read_table(folder / "events.csv").drop(columns=TIMING_COLUMNS).astype(float)
    codes, reasons = pd.factorize(signals["reason"])
    bits = [sum(Flag[word.upper()] for word in reason.split("+") if word) for reason in reasons]
    settings = summary["settings"]
    del settings["response_window_s"], settings["window_s"]  # the tables', not the result's
    kind: Callable[..., Result] = Result
    if settings.get("method") == "dcm":
        from poral.spontaneous import EPOCH, DcmResult

        epochs = read_table(folder / "epochs.csv").astype(float).to_records(index=False)
        kind = partial(DcmResult, epochs=np.array(epochs, EPOCH))
    return kind(
        events=np.array(events.to_records(index=False), [(name, float) for name in events]),
        **{name: signals[name].to_numpy(float) for name in CURVES if name != "residual_us"},
        flags=np.array(bits, np.uint8)[codes],
        shape=shape_from(summary["shape"]["model"], summary["shape"]),
        settings=settings,
        markers=tuple(Marker(**marker) for marker in summary["markers"]),
    )
