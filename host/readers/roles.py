"""Which column of an events table holds what."""

import re
from itertools import pairwise
from typing import NamedTuple

from poral.readers import cells
from poral.readers.request import says, words
from poral.readers.table import Table

# For each role, the names that people use, the surest first.
_STOP = r"ends?|stop|stopped|offsets?|finish|until|^to|endtime|stoptime|ende"
_DURATION = r"durations?|dur|length|dauer"
_START = (r"onsets?", r"starts?|started|starttime|begin|beginn|^from")
_TIME = (r"\w*time|times|zeit", r"\w*timestamps?|^t|latency|unix|clock")
_UNIT = r"^(s|secs?|seconds?|ms|minutes?|samples?)|date"
_LABEL = (
    r"labels?",
    r"trial type|conditions?|conds?|bedingung",
    r"name|description|type|stimulus|stim|phase|period|task|events?|markers?|reason|activity",
    r"code|value|triggers?|nid|tags?|notes?|comments?|annotations?|text",
)
_HOW_WRITTEN = "|".join([*cells.SECONDS, r"samples?|in|utc|unix|local|clock|(?<=.)time(stamp)?"])
_THE_EVENT = r"stim|stimulus|trial|event|block|period|phase|epoch|task"
_RESPONSE = r"rt|resp|response|reaction|key"
_NO_CONDITION = rf"trials?|index|n|no|nr|number|{_RESPONSE}"
_NUMBERED = r"( ?(id|name|code|number|num|no|nr))?"
_OWNER = rf"(recording|participant|subject|subj|sub|pid|person)s?{_NUMBERED}"
_SESSION = rf"(session|ses|visit)s?{_NUMBERED}"


class Roles(NamedTuple):
    onset: int
    stop: int | None
    duration: int | None
    label: int | None


def find_roles(table: Table, *, bids: bool = False) -> Roles:
    """In BIDS, a table without `trial_type` has no conditions, whatever else it holds."""
    lengths = _timed(table, (_DURATION, _STOP), [])
    taken = [*lengths, *table.days(), *table.find("response|reaction")]
    starts = _timed(table, (*_START, *_TIME), taken) or _timed(table, (_UNIT,), taken)
    values = [i for i in range(len(table.columns)) if table.holds(i) and i not in table.days()]
    if not table.named and len(values) == 2 and table.holds(values[1]) == "stamp":
        return Roles(values[0], values[1], None, _label(table, values, bids))
    if starts:
        onset = _onset(table, starts)
    elif len(values) == 1 and values[0] not in lengths:
        onset = values[0]
    else:
        raise ValueError(
            f"cannot tell which of {_names(table)} holds the events' times: the first line should "
            "name the columns, as in onset_s,duration_s,label or start_s,end_s,label"
        )
    _require_header(table, onset, recognised=bool(starts))
    stop, duration = _length(table, _unclaimed(table, lengths, set(starts) - {onset}), onset)
    return Roles(onset, stop, duration, _label(table, [onset, *starts, *lengths], bids))


def owners(table: Table) -> list[int]:
    """The columns that say whose each row is."""
    return called(table, _OWNER)


def sessions(table: Table) -> list[int]:
    return called(table, _SESSION)


def called(table: Table, pattern: str) -> list[int]:
    """The columns whose whole name matches: `file` does not find `stim_file`."""
    return table.find(f"^(?:{pattern})$")


def _names(table: Table, columns: list[int] | None = None) -> list[str]:
    return [c.name for i, c in enumerate(table.columns) if columns is None or i in columns]


def _timed(table: Table, patterns: tuple[str, ...], taken: list[int]) -> list[int]:
    """The columns with such names, less text such as `time_of_day`. Plain names always count."""
    role = "|".join(patterns)

    def is_text(column: int) -> bool:
        written = [cell for cell in table.written(column) if not cells.is_missing(cell)]
        return bool(written) and not any(map(cells.kind, written))

    found = [i for i in table.find(role) if i not in taken]
    return [i for i in found if not (is_text(i) and _subject(table.columns[i].name, role))]


def _subject(name: str, role: str) -> str:
    """What a column times: `stim` for `Stim.OnsetTime (ms)`, and nothing for a plain name."""
    name = words(re.sub(r"[(\[].*", "", name))
    return " ".join(re.sub(rf"\b(?:{role}|{_HOW_WRITTEN})\b", "", name).split())


def _about(table: Table, among: list[int], role: str, subject: str = "") -> list[int]:
    found = [i for i in table.find(role) if i in among]
    found = [i for i in found if _subject(table.columns[i].name, role) == subject]
    # onset_s and onset_sample say the same, but start_min and start_s may be two halves.
    seconds = [i for i in found if i in table.find(rf"(?:{role})( s)?$")]
    halves = set(found) & set(table.find("mins?|minutes?"))
    return seconds if len(seconds) == 1 and not halves else found


def _onset(table: Table, starts: list[int]) -> int:
    # Beside `stim_onset`, a plain `time` may only be when the row was logged.
    roles = _START if set(starts) & set(table.find("|".join(_START))) else _TIME
    found = next(filter(None, (_about(table, starts, role) for role in roles)), starts)
    if len(found) > 1:
        raise ValueError(
            f"any of {_names(table, found)} may hold the events' times: name the one to use "
            "onset_s or onset_ms, or give each event a row, as in onset_s,duration_s,label"
        )
    return found[0]


def _unclaimed(table: Table, lengths: list[int], other_starts: set[int]) -> list[int]:
    """Less those that time a key press, or something with a start of its own."""
    others = {_subject(table.columns[i].name, "|".join(_START)) for i in other_starts} - {""}
    subjects = {i: _subject(table.columns[i].name, f"{_DURATION}|{_STOP}") for i in lengths}
    return [i for i, s in subjects.items() if s not in others and not says(s, _RESPONSE)]


def _length(table: Table, lengths: list[int], onset: int) -> tuple[int | None, int | None]:
    """The stop or the duration. `iti_duration` and `word_length` are not the event's."""
    if not lengths:
        return None, None
    name, start = table.columns[onset].name, "|".join(_START)
    subject = _subject(name, start if says(name, start) else "|".join(_TIME))
    tries = [_about(table, lengths, role, s) for s in ("", subject) for role in (_DURATION, _STOP)]
    found = next(filter(None, tries), [])
    if not found and len(lengths) == 1 and re.fullmatch(f"|{_THE_EVENT}", subject):
        measured = _subject(table.columns[lengths[0]].name, f"{_DURATION}|{_STOP}")
        found = lengths if re.fullmatch(_THE_EVENT, measured) else []
    if len(found) != 1:
        raise ValueError(
            f"cannot tell whether the events' length is in {_names(table, found or lengths)}: "
            "name the column to use duration_s or end_s, or add a duration_s of 0"
        )
    return (None, found[0]) if found[0] in table.find(_DURATION) else (found[0], None)


def _label(table: Table, times: list[int], bids: bool) -> int | None:
    taken = [*times, *table.days(), *owners(table), *sessions(table)]
    free = [i for i in range(len(table.columns)) if i not in taken]
    texts = [i for i in free if not table.holds(i)]
    for patterns, among in ((_LABEL[:2], free), (_LABEL, texts), (_LABEL, free)):
        for pattern in patterns:
            if found := [i for i in called(table, pattern) + table.find(pattern) if i in among]:
                return found[0]
    texts = [i for i in texts if any(table.written(i))]
    if len(texts) == 1:
        return texts[0]
    counters = table.find(rf"{_NO_CONDITION}|column \d+")
    counters += [i for i in table.find("id") if len(set(table.written(i))) == len(table.sample)]
    codes = [i for i in free if i not in counters and _holds_codes(table.written(i))]
    if (texts or codes) and not bids:
        raise ValueError(
            f"cannot tell whether the conditions are in {_names(table, texts + codes)}: "
            "name the column to use label, or add an empty one of that name"
        )
    return None


def _holds_codes(written: list[str]) -> bool:
    values = {cell for cell in written if not cells.is_missing(cell)}
    return len(values) > 1 and all(re.fullmatch(r"-?\d+([.,]0+)?", cell) for cell in values)


def _require_header(table: Table, onset: int, recognised: bool) -> None:
    """A first event whose time is blank or mistyped looks like the header, and would be lost."""
    name = table.columns[onset].name
    digits, letters = sum(map(str.isdigit, name)), sum(map(str.isalpha, name))
    lost = name if table.named and not recognised and digits >= max(letters, 1) else None
    if table.named and name == f"column {onset + 1}":
        lost = ""
    rows = [row + [""] * onset for row in table.above if not row[0].startswith("#")]
    timed = "|".join([*_START, *_TIME])
    for header, row in pairwise(rows):
        heads = says(header[onset], timed) and not _subject(header[onset], timed)
        wide = sum(map(bool, header)) >= sum(map(bool, table.sample[0] if table.sample else row))
        units = cells.is_unit(row[onset]) or all(map(cells.is_unit, filter(None, row)))
        if heads and wide and not units and not any(map(cells.kind, header)):
            lost = row[onset]
            break
    if lost is not None:
        raise ValueError(
            f"{lost!r} is neither a time nor the name of a column: correct the first event's time"
        )
