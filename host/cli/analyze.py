"""`poral analyze`, and the parts of it that `poral dcm` shares."""

import argparse
import atexit
import gc
import os
import sys
from functools import partial
from pathlib import Path

from poral.analysis import analyze
from poral.cli.options import add_analysis_options, analysis_options
from poral.cli.reading import add_read_options, read_options
from poral.result import RESPONSE_WINDOW_S
from poral.study import Design, Study, analyze_study
from poral.study.job import Analysis

_MOST_DEFAULT_JOBS = 8  # each holds a recording in memory


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_study_options(parser)
    add_analysis_options(parser)


def run(args: argparse.Namespace) -> int:
    return run_study(args, partial(analyze, **analysis_options(args)))


def add_study_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", metavar="FILE", help="recordings, or folders of them")
    parser.add_argument("--out", required=True, metavar="DIR", help="the folder for the results")
    parser.add_argument(
        "--jobs",
        type=int,
        default=min(os.cpu_count() or 1, _MOST_DEFAULT_JOBS),
        metavar="N",
        help=f"recordings at once (default: one for each core, up to {_MOST_DEFAULT_JOBS})",
    )
    group = parser.add_argument_group("the study's design")
    group.add_argument(
        "--events", metavar="FILE", help="stimuli and periods, in place of each recording's own"
    )
    group.add_argument(
        "--periods",
        type=lambda names: [name.strip() for name in names.split(",")],
        default=(),
        metavar="NAMES",
        help="name the periods between button presses, as in rest,-,task, where - skips one",
    )
    group.add_argument(
        "--exclude",
        metavar="FILE",
        help="a table of stretches to leave out, with columns recording, start_s and stop_s",
    )
    group.add_argument(
        "--response-window",
        type=float,
        nargs=2,
        default=RESPONSE_WINDOW_S,
        metavar=("FROM", "TO"),
        help="seconds after a stimulus in which a burst is a response to it (default: 1 4)",
    )
    group.add_argument(
        "--window", type=float, metavar="SECONDS", help="also measure fixed windows of this length"
    )
    add_read_options(parser)


def run_study(args: argparse.Namespace, analysis: Analysis) -> int:
    """Run `analysis`, which must be picklable, as `add_study_options` was told; the exit status."""
    # Searching the libraries' objects for garbage would take a sixth of a short run's time.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    design = Design(
        args.events, args.periods, args.exclude, tuple(args.response_window), args.window
    )
    study = analyze_study(
        args.files,
        args.out,
        design,
        analysis=analysis,
        read_options=read_options(args),
        jobs=args.jobs,
        progress=True,
    )
    print(_summary(study, Path(args.out)), flush=True)
    recordings = study.tables["recordings"]
    noted = recordings.loc[recordings["notes"] != "", ["recording", "notes"]].to_numpy()
    for note in (*study.notes, *(f"{name}: {note}" for name, note in noted)):
        print(f"note: {note}", file=sys.stderr)
    for name, problem in study.problems.items():
        print(f"poral: {name}: {problem}", file=sys.stderr)
    return 1 if study.problems else 0


def _summary(study: Study, out: Path) -> str:
    recordings = study.tables["recordings"]
    done = recordings[recordings["model"] != ""]
    count = f"{len(done)} of {len(recordings)}" if len(done) < len(recordings) else len(done)
    lines = [f"Analysed {count} recording{'s' * (len(recordings) != 1)}"]
    if len(done):
        duration_s, valid_s, bursts = done[["duration_s", "valid_s", "n_bursts"]].sum()
        length = f"{duration_s / 60:.1f} min" if duration_s < 7200 else f"{duration_s / 3600:.1f} h"
        lines[0] += f": {length}, {valid_s / duration_s:.0%} valid, {bursts:.0f} bursts"
        lines[0] += f" ({60 * bursts / valid_s:.1f} a minute)" if valid_s else ""
    silent = recordings.loc[recordings["non_responder"].fillna(False), "recording"]
    if len(silent):
        lines.append(f"Non-responders: {', '.join(silent)}")
    if usual := recordings["own_shape"].eq(False).sum():
        lines.append(
            f"The population's response shape was kept for {usual} of {len(done)} (too few clear "
            "responses, or too much motion): see own_shape in recordings.csv"
        )
    lines.append(f"Tables in {out}: {', '.join(f'{name}.csv' for name in study.tables)}")
    lines.append(f"Figures in {out / 'index.html'}")
    return "\n".join(lines)
