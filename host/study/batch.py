"""Many recordings into one study's tables, figures and index."""

from collections.abc import Iterable, Iterator, Mapping
from concurrent.futures import Executor
from dataclasses import asdict, dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd
from tqdm import tqdm

from poral.analysis import analyze
from poral.files import StrPath
from poral.readers.find import as_paths
from poral.study.design import Design
from poral.study.job import Analysis, Job, Outcome
from poral.study.layout import absolute, find_sources, note_passed_over, prepare
from poral.study.naming import shortlist
from poral.study.ownership import RESULT_RECORD, STUDY_RECORD, Record
from poral.study.responses import LONGEST_STIMULUS_S, average_responses
from poral.study.rows import share_events, share_stretches
from poral.study.tables import read_table, write_table
from poral.study.workers import on_executor, on_processes

_RECORDING_COLUMNS: dict[str, Any] = {
    "recording": str,
    **dict.fromkeys(["duration_s", "valid_s", "valid_share"], float),
    "n_bursts": "Int64",
    **dict.fromkeys(["bursts_per_min", "amplitude_sum_us", "amplitude_mean_us"], float),
    **dict.fromkeys(["tonic_mean_us", "tonic_slope_us_per_min"], float),
    **dict.fromkeys(["r_squared", "residual_rms_us"], float),
    **dict.fromkeys(["non_responder", "own_shape"], "boolean"),
    **dict.fromkeys(["model", "problem", "notes", "source"], str),
}


@dataclass(frozen=True)
class Study:
    folder: Path
    tables: dict[str, pd.DataFrame]  # in long format, by file name: "recordings", "trials", ...
    notes: list[str]

    @property
    def problems(self) -> dict[str, str]:
        """What went wrong, by recording."""
        rows = self.tables["recordings"][["recording", "problem"]].itertuples(index=False)
        return {name: problem for name, problem in rows if problem}

    @staticmethod
    def load(folder: StrPath) -> "Study":
        record = Record(absolute(folder) / STUDY_RECORD)
        notes = record.read()["notes"]
        tables = {path.stem: read_table(path) for path in record.files() if path.suffix == ".csv"}
        return Study(record.path.parent, tables, notes)


def analyze_study(
    paths: StrPath | Iterable[StrPath],
    out: StrPath,
    design: Design | None = None,
    *,
    analysis: Analysis = analyze,
    read_options: Mapping[str, Any] | None = None,
    jobs: int = 1,
    executor: Executor | None = None,
    progress: bool = False,
) -> Study:
    """Analyse files and folders of files, and write everything that `poral analyze` writes.

    `analysis` is called as `analysis(recording, exclude=...)`.
    `read_options` go to `poral.read`. The work is done by `executor`, whose workers must see the
    same files, or else by `jobs` processes. A recording that fails raises nothing: see
    `Study.problems`.
    """
    if jobs < 1:
        raise ValueError(f"jobs must be at least 1, not {jobs}")
    out, design = absolute(out), design or Design()
    events, exclude = (None if p is None else absolute(p) for p in (design.events, design.exclude))
    design = replace(design, events=events, exclude=exclude)  # workers may be in other directories
    side_files = [path for path in (events, exclude) if path]
    given = [absolute(path) for path in as_paths(paths)]
    sources = find_sources(given, side_files)
    cued, notes = share_events(events, sources) if events else ({}, [])
    excluded, unmatched = share_stretches(exclude, sources) if exclude else ({}, [])
    notes += unmatched + note_passed_over(given, [*sources.values(), *side_files])
    notes += prepare(out, sources, side_files)

    options = read_options or {}
    work = {
        name: Job(source, out / name, design, cued.get(name), excluded.get(name), analysis, options)
        for name, source in sources.items()
    }
    outcomes = {}
    hidden = None if progress else True  # None hides it unless there is a terminal
    with tqdm(total=len(work), unit="file", disable=hidden, delay=1, leave=False) as bar:
        if executor is not None:
            finished = on_executor(work, executor)
        elif min(jobs, len(work)) > 1:
            finished = on_processes(work, jobs)
        else:
            finished = _here(work, bar)
        for name, outcome in finished:
            if isinstance(outcome, Exception):
                Record(out / name / RESULT_RECORD).remove()
                outcome = Outcome({"source": str(sources[name]), "problem": _cause(outcome)}, {})
            outcomes[name] = outcome
            bar.update()
    outcomes = {name: outcomes[name] for name in sources}
    study = Study(out, _combine(outcomes), notes + _note_unmarked(outcomes))
    _write(study, design)
    return study


def _here(work: Mapping[str, Job], bar: "tqdm[Any]") -> Iterator[tuple[str, Outcome | Exception]]:
    def show(stage: str) -> None:
        bar.set_postfix_str(stage, refresh=False)
        bar.update(0)

    for name, job in work.items():
        try:
            yield name, job(show)
        except Exception as error:
            yield name, error


def _cause(error: Exception) -> str:
    foreseen = isinstance(error, ValueError | OSError | ImportError) and str(error)
    return foreseen or f"{type(error).__name__}: {error}"


def _note_unmarked(outcomes: Mapping[str, Outcome]) -> list[str]:
    sound = {name: each.summary for name, each in outcomes.items() if not each.summary["problem"]}
    unmarked = [name for name, summary in sound.items() if not summary["markers"]]
    note = f"no markers, unlike the others, and so in no condition: {shortlist(unmarked)}"
    return [note] if 0 < len(unmarked) < len(sound) else []


def _combine(outcomes: Mapping[str, Outcome]) -> dict[str, pd.DataFrame]:
    parts: dict[str, list[pd.DataFrame]] = {}
    for recording, outcome in outcomes.items():
        for name, table in outcome.tables.items():
            table.insert(0, "recording", recording)
            # In a folder of recordings, a file called events.csv would be taken for stimuli.
            parts.setdefault("bursts" if name == "events" else name, []).append(table)
    rows = [_row(name, outcome.summary) for name, outcome in outcomes.items()]
    recordings = pd.DataFrame(rows, columns=list(_RECORDING_COLUMNS)).astype(_RECORDING_COLUMNS)
    combined = {name: pd.concat(tables, ignore_index=True) for name, tables in parts.items()}
    return {"recordings": recordings, **combined}


def _row(name: str, summary: dict[str, Any]) -> dict[str, Any]:
    row = {"recording": name, "model": "", "notes": "", **summary}
    if "shape" in summary:
        row |= summary["fit"] | {"model": summary["shape"]["model"]}
        settings = summary["settings"]
        learns = settings["profile"] == "offline" and settings.get("method") != "dcm"
        row["own_shape"] = settings["fitted"] if learns or settings["fitted"] else None
    return row


def _write(study: Study, design: Design) -> None:
    from poral.study.charts import draw_conditions, draw_responses
    from poral.study.report import write_index
    from poral.study.style import save_figure

    tables, figures = study.tables, {}
    if len(tables["recordings"]) > 1:
        if "conditions" in tables:
            brief = tables["trials"]["duration_s"].max() <= LONGEST_STIMULUS_S
            figures["conditions.png"] = partial(
                draw_conditions,
                table=tables["conditions"],
                measure="AmpSum" if brief else "bursts_per_min",
            )
        if "responses" in tables:
            mean = average_responses(tables["responses"])
            figures["responses.png"] = partial(draw_responses, table=mean, title="All recordings")
    record = Record(study.folder / STUDY_RECORD)
    record.begin([*(f"{name}.csv" for name in tables), *figures, "index.html"])
    for name, table in tables.items():
        write_table(study.folder / f"{name}.csv", table)
    for name, draw in figures.items():
        save_figure(study.folder / name, draw)
    paths = [study.folder / name for name in figures]
    write_index(study.folder / "index.html", tables["recordings"], paths, study.notes)
    told = {k: str(v) if isinstance(v, Path) else v for k, v in asdict(design).items()}
    record.finish({"design": told, "notes": study.notes})
