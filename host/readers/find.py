"""Which files are recordings, and which belong to one."""

import re
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import suppress
from os import PathLike
from os.path import normpath
from pathlib import Path

from poral.files import StrPath

_ENDINGS = r"(?i).*\.(csv|tsv|txt|csv\.gz|tsv\.gz|txt\.gz|xlsx|acq|avro|edf|mat|xdfz?|zip)"
_TABLES = (".csv", ".tsv", ".txt", ".xlsx")
_EVENTS = "events|markers|tags|triggers"
_EVENTS_FILE = rf"(?i:(.*[._ -])?({_EVENTS})\.(csv|tsv|txt|xlsx))"
OTHER_SENSORS = r"(?i:(.*[_ -])?(ACC|BVP|HR|IBI|TEMP)\.csv)"
_COMPANION = (
    rf"(?i){_EVENTS_FILE}|(.*[._ -])?(exclude|exclusions)\.(csv|tsv|txt|xlsx)|{OTHER_SENSORS}"
    r"|.*\.bursts\.csv"  # the truth that `poral simulate` writes
    r"|(readme|licen[cs]e|changes|changelog|info|notes|participants|demographics)\.\w+"
    r"|.*\.(json|md|png|pdf|html)|.*_(timesyncs|timesyncmap)\.csv"  # the last two are EmotiBit's
    r"|.*_(scans|sessions|channels|electrodes|beh|stim|physioevents)\.tsv(\.gz)?"
    r"|sub-.*_(eeg|ieeg)\.edf|.*_recording-(cardiac|ecg|ppg|pulse|resp|breath|eye)[^_]*_physio\..*"
)
_NO_DATA = (
    r"(?i)readme|licen[cs]e|changes|.*\.(docx?|pptx?|odt|rtf|jpe?g|gif|svg|tiff?|bmp|wav|mp[34]|mov"
    r"|avi|py|ipynb|r|rmd|m|sh|js|log|ini|db|toml|ya?ml|nii|nii\.gz|bval|bvec|psyexp|psydat)"
)
_STUDY_TABLES = r"(recordings|bursts|trials|periods|windows|conditions|responses|epochs)\.csv"
_SIGNAL = r"eda|gsr|\w*conductance"
_NOT_SAMPLES = r"onsets?|durations?|start|age|mean|amplitude"
_E4_FILES = {"acc.csv", "bvp.csv", "temp.csv", "tags.csv"}
_HIDDEN = (".", "~$", "__MACOSX")
_BIDS_ASIDE = ("derivatives", "sourcedata", "code", "stimuli", "phenotype")


def find_recordings(paths: StrPath | Iterable[StrPath]) -> list[Path]:
    """The recordings among files and, recursively, folders. `read` takes each of them.

    A folder of several people's Avro files gives a pattern for each, such as `P01_*.avro`.
    """
    given = as_paths(paths)
    # A shell's *.csv also names the events files. One file alone is taken as meant.
    files = [path for path in given if path.is_file() and len(given) > 1]
    kept = _recordings_among(files)
    found: list[Path] = []
    seen: set[Path] = set()
    for path in given:
        if path.is_dir():
            found += (each for folder in _folders(path, seen) for each in _recordings_in(folder))
        elif len(given) == 1 or not path.is_file():
            found.append(path)
        elif path in kept:
            found.append(kept[path])
    return list(dict.fromkeys(found))


def passed_over(paths: Iterable[Path], used: Iterable[Path]) -> list[Path]:
    """The files under these folders that may hold samples or events, and that nothing uses.

    `used` are the recordings that were found, and any tables that are read with them.
    """
    taken = set()
    for path in used:
        taken.add(path)
        with suppress(OSError, ValueError):  # which reading it will report
            taken.update(parts_of(path))
            events = events_beside(path)
            taken.update([*events, *(file.with_suffix(".xlsx") for file in events)])
    seen: set[Path] = set()
    folders = (folder for path in paths if path.is_dir() for folder in _folders(path, seen))
    found = []
    for folder in folders:
        files = _files(folder)
        events = [file for file in files if re.fullmatch(_EVENTS_FILE, file.name)]
        found += sorted({*events, *_possible_recordings(files)} - taken)
    return found


def as_paths(paths: StrPath | Iterable[StrPath]) -> list[Path]:
    return [Path(paths)] if isinstance(paths, str | PathLike) else list(map(Path, paths))


def parts_of(path: Path) -> list[Path]:
    """The files that hold a recording's samples."""
    if path.name.endswith("_*.avro") and not path.exists():
        return _avro_groups(path.parent).get(path.name.removesuffix("_*.avro"), [path])
    if not path.is_dir():
        return [path]
    if eda := [file for file in _listing(path) if file.name.lower() == "eda.csv"]:
        return eda[:1]
    groups = _avro_groups(path)
    if len(groups) == 1:
        return groups.popitem()[1]
    if groups:
        raise ValueError(f"{path} holds Avro files of {', '.join(groups)}: give one person's")
    raise ValueError(f"{path} is a folder with neither an E4's EDA.csv nor Avro files: give a file")


def events_beside(path: Path) -> list[Path]:
    """The events files that belong to a recording."""
    if path.name.lower().endswith(("_physio.tsv.gz", "_physio.tsv")):
        return inherited(path, "events.tsv")[-1:]
    path = Path(normpath((path.parent if path.name.lower() == "eda.csv" else path).absolute()))
    stem = (
        path.name if path.is_dir() else Path(path.name.removesuffix(".gz")).stem.removesuffix("_*")
    )
    stems = {stem, re.sub(r"(?i)[._-](eda|gsr|ea)$", "", stem)}
    found = _events_named(path.parent, stems)
    if path.is_dir():  # the folder is this recording's alone
        found += _events_named(path, {"", "eda", *stems})
    if not found:
        found = _events_named(path.parent, {"", path.parent.name})
        found = found if found and _is_alone(path) else []
    tables = [f for f in found if f.suffix.lower() in _TABLES and not _holds_samples(f)]
    tables.sort(key=lambda file: _TABLES.index(file.suffix.lower()), reverse=True)
    return list({file.with_suffix(""): file for file in tables}.values())  # a CSV over its workbook


def _events_named(folder: Path, stems: set[str]) -> list[Path]:
    """A blank stem stands for events.csv."""
    starts = "|".join(stem and f"{re.escape(stem)}[._ -]" for stem in stems)
    pattern = rf"(?i)({starts})({_EVENTS})"
    return [file for file in _listing(folder) if re.fullmatch(pattern, file.stem)]


def _is_alone(path: Path) -> bool:
    """Whether nothing else in or under its folder may be a recording."""
    own, alone = set(parts_of(path)), False
    with suppress(PermissionError):
        for folder in _folders(path.parent, set()):
            if not own.issuperset(_possible_recordings(_files(folder))):
                return False
            alone = True  # not so in a folder of results, whose events.csv holds bursts
        return alone
    return False


def inherited(path: Path, ending: str) -> list[Path]:
    """The files that apply to a BIDS file by the inheritance principle, the nearest last."""
    entities = set(path.name.split("_")[:-1])
    found: list[Path] = []
    for folder in path.absolute().parents[:4]:  # data type, session, subject, data set
        files = (file for file in _listing(folder) if file.name.split("_")[-1] == ending)
        fitting = [file for file in files if set(file.name.split("_")[:-1]) <= entities]
        found = sorted(fitting, key=lambda file: len(file.name)) + found
        if not any(part.startswith("sub-") for part in folder.parts[-3:]):
            break
    return found


def zipped_eda(archive: zipfile.ZipFile) -> list[str]:
    return [name for name in archive.namelist() if name.lower().split("/")[-1] == "eda.csv"]


def _listing(folder: Path) -> list[Path]:
    return sorted(path for path in folder.iterdir() if not path.name.startswith(_HIDDEN))


def _avro_groups(folder: Path) -> dict[str, list[Path]]:
    """Files are named <participant>_<start>.avro."""
    groups: dict[str, list[Path]] = {}
    for file in _listing(folder):
        if file.suffix.lower() == ".avro":
            groups.setdefault(re.sub(r"_\d{9,}$", "", file.stem), []).append(file)
    return groups


def _folders(folder: Path, seen: set[Path]) -> Iterator[Path]:
    """This one and those under it, less results and what BIDS sets aside."""
    if folder.resolve() in seen:  # links may loop
        return
    seen.add(folder.resolve())
    entries = _listing(folder)
    names = {entry.name.lower() for entry in entries}
    if "summary.json" in names and names & {"signals.csv", "events.csv"}:
        return
    yield folder
    aside = _BIDS_ASIDE if "dataset_description.json" in names else ()
    for entry in entries:
        if entry.is_dir() and entry.name not in aside:
            yield from _folders(entry, seen)


def _files(folder: Path) -> list[Path]:
    """Less the tables of a study that was written here."""
    written = _STUDY_TABLES if (folder / "study.json").exists() else ""
    return [e for e in _listing(folder) if not e.is_dir() and not re.fullmatch(written, e.name)]


def _recordings_in(folder: Path) -> Iterator[Path]:
    files = _files(folder)
    names = {file.name.lower() for file in files}
    if "eda.csv" in names:
        yield folder
    if "eda.csv" not in names or not names & _E4_FILES:
        files = [file for file in files if re.fullmatch(_ENDINGS, file.name)]
        files = [file for file in files if file.name.lower() != "eda.csv" and _may_hold_eda(file)]
        yield from _recordings_among(files).values()


def _possible_recordings(files: list[Path]) -> list[Path]:
    """Whether or not poral can read them."""
    files = [file for file in files if not re.fullmatch(_NO_DATA, file.name)]
    return list(_recordings_among([file for file in files if not _is_unpacked(file)]))


def _is_unpacked(file: Path) -> bool:
    return file.suffix.lower() == ".zip" and (file.with_suffix("") / "EDA.csv").exists()


def _may_hold_eda(file: Path) -> bool:
    """A zip does unless it was unpacked or holds other things. A damaged one gets reported."""
    if file.suffix.lower() != ".zip":
        return True
    try:
        with zipfile.ZipFile(file) as archive:
            return bool(zipped_eda(archive)) and not _is_unpacked(file)
    except (OSError, zipfile.BadZipFile):
        return True


def _recordings_among(files: list[Path]) -> dict[Path, Path]:
    """For each file that holds samples, the recording that it is or is part of."""
    found, among = {}, set(files)
    avro = {
        folder: _avro_groups(folder)
        for folder in {f.parent for f in files if f.suffix.lower() == ".avro"}
    }
    for file in files:
        # EmotiBit's parser writes a file for each tag beside the raw one, and EA stands for all.
        stems = (file.stem, re.sub(r"_[A-Z][A-Z0-9%]$", "", file.stem))
        parsed = {file.with_name(f"{stem}_EA.csv") for stem in stems} - {file}
        if any(path in among and _is_emotibit(path) for path in parsed):
            continue
        companion = re.fullmatch(_COMPANION, file.name) and not _holds_samples(file)
        if not file.name.startswith(_HIDDEN) and not companion:
            found[file] = file
    for folder, groups in avro.items():
        for person, group in groups.items():
            if len(group) > 1 and among.issuperset(group):
                whole = folder if len(groups) == 1 else folder / f"{person}_*.avro"
                found |= dict.fromkeys(group, whole)
    return found


def _holds_samples(file: Path) -> bool:
    """Whether a file named like a companion, as s01_with_markers.csv is, is a recording."""
    from poral.readers.table import Table  # pandas is slow to import
    from poral.readers.text import Text

    if file.suffix.lower() not in _TABLES:
        return False
    try:
        table = Table(Text(file))
    except Exception:  # a damaged events file is reported when it is read
        return False
    # A table of trials or of people may have a column of scores, but not a time for each sample.
    signals = [i for i in table.find(_SIGNAL) if table.holds(i) == "number"]
    return bool(signals) and len(table.sample) >= 20 and not table.find(_NOT_SAMPLES)


def _is_emotibit(path: Path) -> bool:
    with path.open("rb") as stream:
        return b"EmotiBitTimestamp" in stream.read(1000)
