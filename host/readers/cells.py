"""What the cells of a table mean: numbers, dates and times, as people write them."""

import re
import unicodedata
from collections.abc import Iterable
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from poral.readers.request import CONDUCTANCES, RESISTANCES, says, words
from poral.reference.units import Floats

DAY_S = 86400
SERIAL_DAYS = 30_000, 70_000  # 1982 to 2091 in a spreadsheet
SECONDS = {
    r"ms|msecs?|millis|milli ?sec(ond)?s?": 1e-3,
    r"us|usecs?|micros|micro ?sec(ond)?s?": 1e-6,
    r"ns|nanos|nano ?sec(ond)?s?": 1e-9,
    r"s|secs?|seconds?": 1.0,
    r"mins?|minutes?": 60.0,
    r"h|hrs?|hours?": 3600.0,
}
_UNITS = "|".join([*SECONDS, *CONDUCTANCES, *RESISTANCES, "m?v|volts?|no units|hz"])
_DIGITS = r"[+-]?(?:(?:[1-9]\d{0,2}(?:[G' ]\d{3})+|\d+)(?:D\d*)?|D\d+)(?:[eE][+-]?\d+)?"
_NUMBER = {
    ".": _DIGITS.replace("G", ",").replace("D", r"\."),
    ",": _DIGITS.replace("G", ".").replace("D", ","),
}
_DATE = (
    r"\d{1,4}-\d\d?-\d{1,4}|\d{1,4}/\d\d?/\d{1,4}|\d\d?\.\d\d?\.\d{2,4}"
    r"|\d\d?[- ][A-Za-z]{3,9}[- ]\d{2,4}|[A-Za-z]{3,9} \d\d?,? \d{4}"
)
_TIME = r"\d{1,3}:\d\d(?::\d\d:\d{3}|(?::\d\d)?(?:[.,]\d+)?)"
_ZONE = r"Z|UTC|GMT|[+-]\d\d(?::?\d\d)?"
_STAMP = rf"^(?:({_DATE})(?:$|,? +|[T_]))?(?:({_TIME}) ?([AaPp][Mm])? ?({_ZONE})?)?$"
_MISSING = r"(?i)|-+|\.|\?|[+-]?(?:nan|inf|infinity)|na|n/a|<na>|nat|null|none|#[a-z/0]+[!?]|#n/a"


class BadCell(ValueError):
    def __init__(self, cell: str, expected: str) -> None:
        super().__init__(f"{cell[:60]!r} is not {expected}")
        self.cell = cell


class Stamps(NamedTuple):
    """One way to read a column of dates or times."""

    seconds: Floats  # as written, from 1970 or, without a date, from midnight; less any zone
    dated: bool
    utc_offset_s: float | None


def tidy(cell: str) -> str:
    return unicodedata.normalize("NFKC", cell).replace("\u2212", "-").strip(" \t\0\ufeff")


def label(cell: str) -> str:
    """A label as it was meant: less the apostrophe that keeps a spreadsheet from running it."""
    cell = unicodedata.normalize("NFC", cell).replace("\xa0", " ").strip(" \t\0")
    return "" if cell == "n/a" else re.sub(r"^'(?=[-=+@'\s])", "", cell)


def is_missing(cell: str) -> bool:
    return re.fullmatch(_MISSING, cell) is not None


def is_unit(text: str) -> bool:
    return re.fullmatch(_UNITS, words(text)) is not None


def split_unit(cell: str) -> tuple[str, str]:
    """`5.1 uS` as its number and its unit."""
    match = re.fullmatch(r"(.*\d) ?([^\W\d_]+)", cell)
    return (match[1], match[2]) if match and is_unit(match[2]) else (cell, "")


def kind(cell: str) -> str:
    """`number`, `stamp`, or nothing for any other text."""
    if len(cell) > 64:
        return ""
    if re.fullmatch("|".join(_NUMBER.values()), split_unit(cell)[0]):
        return "number"
    return "stamp" if cell and re.match(_STAMP, cell) else ""


def decimal_mark(cells: Iterable[str]) -> str | None:
    """The mark of the first number that can be read in only one way."""
    for cell in cells:
        marks = [mark for mark, form in _NUMBER.items() if re.fullmatch(form, split_unit(cell)[0])]
        if len(marks) == 1:
            return marks[0]
    return None


def numbers(column: "pd.Series[str]", mark: str | None, unit: str = "") -> Floats:
    """The careful way, for a column that pandas would not take for numbers."""
    codes, written = pd.factorize(column)
    cells = [tidy(str(cell)) for cell in written]
    mark = decimal_mark(cells) or mark
    values = np.full(len(cells) + 1, np.nan)  # the last is for blanks, whose code is -1
    for i, cell in enumerate(cells):
        digits, suffix = split_unit(cell)
        if is_missing(cell):
            continue
        if mark is None and re.search(r"\d,\d{3}$", digits):
            raise BadCell(cell, "clear: write decimals with a point, and no thousands separator")
        if suffix not in ("", unit) or not re.fullmatch(_NUMBER[mark or "."], digits):
            raise BadCell(str(written[i]), f"a number in {unit}" if suffix and unit else "a number")
        values[i] = float(re.sub("[.' ]" if mark == "," else "[,' ]", "", digits).replace(",", "."))
    return values[codes]


def seconds_per(unit: str) -> float | None:
    return next((scale for pattern, scale in SECONDS.items() if says(unit, pattern)), None)


def from_serial(days: Floats) -> Floats:
    """Unix time from a spreadsheet's date, which counts days from 1900."""
    return ((days - 25569) * DAY_S).round(4)


def unix_scale(value: float) -> float | None:
    """Seconds per unit if this is a Unix time, from 1980 to 2128, in s, ms, us or ns."""
    return next((scale for scale in (1, 1e-3, 1e-6, 1e-9) if 3e8 < value * scale < 5e9), None)


def stamps(column: "pd.Series[str]") -> list[Stamps]:
    """Every way to read dates and times: 01/02/2024 has two, and so has 12:30."""
    first = tidy(next((cell for cell in column if isinstance(cell, str)), ""))
    match = re.match(_STAMP, first)
    if match and not match[3] and re.match(r"\d{4}-\d\d-\d\d[ T]\d\d:\d\d", first):
        seconds = _iso(column)
        if column[np.isnan(seconds)].isna().all():
            return [Stamps(seconds, True, _offset_s(match[4]))]
    if match and first.count(":") == 2 and len(column) > 1000:
        # Few minutes and few seconds recur in a long column, so each is parsed only once.
        minutes: dict[str, int] = {}
        tails: dict[str, int] = {}
        pairs = (cell.rpartition(":") for cell in column.fillna("").to_numpy())
        codes: Any = np.fromiter(
            (
                (minutes.setdefault(a, len(minutes)), tails.setdefault(b, len(tails)))
                for a, _, b in pairs
            ),
            np.dtype((np.int32, 2)),
        )
        with suppress(BadCell):
            rest_s = numbers(pd.Series(list(tails)), "," if "," in match[2] else ".")
            ways = _each(pd.Series([minute and f"{minute}:00" for minute in minutes]))
            return [
                way._replace(seconds=way.seconds[codes[:, 0]] + rest_s[codes[:, 1]]) for way in ways
            ]
    return _each(column)


def _each(column: "pd.Series[str]") -> list[Stamps]:
    cells = column.fillna("").map(tidy)
    cells = cells.mask(cells.str.fullmatch(_MISSING), "")
    parts = cells.str.extract(_STAMP)
    date, time, half, zone = (parts[i] for i in range(4))
    dated = bool(date.notna().any())
    if (bad := (cells != "") & (date if dated else time).isna()).any():
        raise BadCell(cells[bad].iloc[0], "a date and time" if dated else "a time")
    clock = (
        time.fillna("0:00")
        .str.replace(r",|:(?=\d{3})", ".", regex=True)
        .str.split(":", expand=True)
        .astype(float)
    )
    hours, minutes, rest = clock.reindex(columns=range(3)).to_numpy().T
    noon = half.fillna("").str.lower().to_numpy()
    hours = np.where(noon == "", hours, hours % 12 + 12 * (noon == "pm"))
    offsets = zone.map(_offset_s, na_action="ignore").to_numpy(float, na_value=np.nan)
    offset = next((float(x) for x in offsets[np.isfinite(offsets)]), None)
    seconds = hours * 3600 + minutes * 60 + np.nan_to_num(rest) - np.nan_to_num(offsets)
    seconds[(cells == "").to_numpy()] = np.nan
    if not dated:
        short = np.isnan(rest) & (noon == "") & np.isnan(offsets)
        elapsed = Stamps(np.where(short, seconds / 60, seconds), False, offset)
        if (short & ((hours > 23) | (minutes % 1 > 0))).any():  # can only be minutes:seconds
            elapsed.seconds[short] = (hours * 60 + minutes + 0 * seconds)[short]
            return [elapsed]
        return [Stamps(seconds, False, offset), *([elapsed] if short[cells != ""].any() else [])]
    codes, days = pd.factorize(date)
    return [Stamps(seconds + np.r_[way, np.nan][codes], True, offset) for way in _days(list(days))]


def _iso(column: "pd.Series[str]") -> Floats:
    moments = pd.to_datetime(column, format="ISO8601", utc=True, errors="coerce")
    return (moments.dt.tz_localize(None).to_numpy() - np.datetime64(0, "s")) / np.timedelta64(
        1, "s"
    )


def _offset_s(zone: str | None) -> float | None:
    if zone is None or zone.isalpha():
        return None if zone is None else 0.0
    return float(f"{zone[0]}1") * (int(zone[1:3]) * 3600 + int(zone[3:].lstrip(":") or 0) * 60)


def _days(dates: list[str]) -> list[Floats]:
    """Midnight of each date, in every order of day and month that fits them all."""
    plain = pd.Series([re.sub(r"[-/., ]+", " ", date) for date in dates])
    forms = ["%Y %m %d", "%d %m %Y", "%d %m %y", "%d %b %Y", "%d %b %y", "%d %B %Y"]
    forms += ["%b %d %Y", "%B %d %Y"] + ([] if "." in dates[0] else ["%m %d %Y", "%m %d %y"])
    ways = [pd.to_datetime(plain, format=form, errors="coerce") for form in forms]
    found = {
        tuple(way.to_numpy("datetime64[s]").astype(float)) for way in ways if way.notna().all()
    }
    if not found:
        raise BadCell(dates[int(max(ways, key=lambda way: way.count()).isna().argmax())], "a date")
    return [np.array(way) for way in sorted(found)]
