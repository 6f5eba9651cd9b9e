import numpy as np
import pandas as pd
import pytest

from poral.readers import read

START = 1_710_410_400
EDA_US = [5.125, 5.25, 5.375, 5.5, 5.625, 5.75, 5.875, 6.125]
TIME_S = np.arange(2400) / 4
SLOW_US = (5 + np.sin(TIME_S / 9)).round(4)


def table(head="time_s,eda_us", row="{t},{x}"):
    rows = (
        row.format(i=i, n=i + 1, t=i / 4, x=x, ms=250 * i, unix=START + i / 4)
        for i, x in enumerate(EDA_US)
    )
    return "\n".join([head, *rows, ""])


def european(text, separator=";"):
    return text.replace(",", separator).replace(".", ",")


SAME = {
    "semicolons": table().replace(",", ";"),
    "decimal commas": european(table()),
    "tabs and decimal commas": european(table(), "\t"),
    "quoted decimal commas": european(table(row='"{t}"|"{x}"'), "|").replace("|", ","),
    "spaces": table("# time_s  eda_us", "  {t:6.2f}  {x}"),
    "space after comma": table().replace(",", ", "),
    "trailing separator": table().replace("\n", ",\n"),
    "trailing separator on rows": table(row="{t},{x},"),
    "crlf": table().replace("\n", "\r\n"),
    "cr": table().replace("\n", "\r"),
    "title": "Study 3, session 2\nExported,2024-03-14\nParticipant,12\n\n" + table(),
    "padded title": "sep=;\nStudy;\n;\n" + european(table()),
    "empty rows": table().replace("\n", "\n\n,\n"),
    "comment": table().replace("0.5,", "# adjusted\n0.5,"),
    "total": table() + "Total,44.625\n",
    "header twice": table().replace("0.5,", "time_s,eda_us\n0.5,"),
    "cut short": table() + "1",
    "padded with NUL": table() + "\0" * 500,
    "capitals": table("TIME (S),EDA (µS)".upper()),
    "words": table("Elapsed time [sec],Skin conductance in microsiemens"),
    "camel case": table("timeMs,skinConductanceUs", "{ms},{x}"),
    "garbled micro": table("time,EDA (ÂµS)"),
    "lost micro": table("time,EDA ?S"),
    "german": european(table("Zeit (s),Hautleitwert (µS)")),
    "units row": table("Time,EDA\ns,µS"),
    "empty units row": table("time_s,eda_us\ns,-"),
    "units in cells": table("time,eda", "{ms} ms,{x} uS"),
    "column order": table("eda_us,note,time_s", "{x},a,{t}"),
    "pandas index": table(",time_s,eda_us", "{i},{t},{x}"),
    "R row names": table('"time_s" "eda_us"', '"{n}" {t} {x}'),
    "other sensors": table("time_s,temp_c,eda_us,scr_amplitude_us,US", "{t},31.5,{x},0.0,0"),
    "milliseconds": table("time_ms,eda_us", "{ms},{x}"),
    "unnamed milliseconds": table("time,eda_us", "{ms},{x}"),
    "thousands": table("time_ms,eda_us", '"{ms:,}",{x}'),
    "microseconds": table("time_us,eda_us", "{ms}000,{x}"),
    "elapsed": table("time,eda_us", "0:00:{t:05.2f},{x}"),
    "minutes and seconds": table("time,eda_us", "00:{t:05.2f},{x}"),
    "stated rate": table("# Sampling rate (Hz): 4\neda_us", "{x}"),
    "one column of decimal commas": european(table("Rate: 4 Hz\neda_us", "{x}")),
    "newest first": "time_s,eda_us\n" + "\n".join(table().split()[:0:-1]),
}
CLOCKED = {
    "unix": table("timestamp,eda_us", "{unix},{x}"),
    "unix ms": table("timestamp,eda_us", "171041040{ms:04},{x}"),
    "iso": table("when,eda_us", "2024-03-14T10:00:{t:06.3f},{x}"),
    "zone": table("time,eda_us", "2024-03-14 15:30:{t:06.3f}+05:30,{x}"),
    "colon before ms": table("time,eda_us", "2024-03-14 10:00:{t:06.3f}|{x}")
    .replace(":00.", ":00:")
    .replace(":01.", ":01:")
    .replace("|", ","),
    "day first": table("time,eda_us", "14/03/2024 10:00:{t:05.2f},{x}"),
    "month first": table("time,eda_us", "3/14/2024 10:00:{t:05.2f} AM,{x}"),
    "month name": table("time,eda_us", "14-Mar-2024 10:00:{t:05.2f},{x}"),
    "date apart": table("Date,Time,eda_us", "14.03.2024,10:00:{t:05.2f},{x}"),
    "two clocks": table("time_s,unix_time,eda_us", "{t},{unix},{x}"),
    "spreadsheet days": "time,eda_us\n"
    + "".join(f"{25569 + (START + i / 4) / 86400:.10f},{x}\n" for i, x in enumerate(EDA_US)),
}


@pytest.mark.parametrize("name", SAME | CLOCKED)
def test_a_table_as_people_save_it(save, name):
    recording = read(save((SAME | CLOCKED)[name]))
    assert (recording.rate_hz, recording.eda_us.tolist(), recording.markers) == (4, EDA_US, ())
    if name in CLOCKED:
        assert recording.start_unix_s == pytest.approx(START, abs=1e-3)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("rows", [8, 20_001])
def test_encodings(save, encoding, rows):
    text = "time_s,EDA (µS),marker\n" + "".join(
        f"{i / 4},5.5,{'Hände' * (i == 4)}\n" for i in range(rows)
    )
    recording = read(save(text, encoding=encoding))
    assert (recording.eda_us.size, recording.markers) == (rows, ((1, 0, "Hände"),))


@pytest.mark.parametrize("name", ["a.xlsx", "a.csv.gz"])
def test_workbooks_and_gzip(tmp_path, name):
    frame = pd.DataFrame({"time_s": np.arange(8) / 4, "eda_us": EDA_US})
    (frame.to_excel if "xlsx" in name else frame.to_csv)(tmp_path / name, index=False)
    assert read(tmp_path / name).eda_us.tolist() == EDA_US


@pytest.mark.parametrize(
    ("unit", "value"),
    [
        ("kΩ", 200),
        ("kOhms", 200),
        ("Ohm", 2e5),
        ("MΩ", 0.2),
        ("nS", 5e3),
        ("mS", 5e-3),
        ("S", 5e-6),
        ("micromho", 5),
    ],
)
def test_units_from_the_file_or_the_option(save, unit, value):
    assert read(save(table(f"time,GSR ({unit})", f"{{t}},{value}"))).eda_us == pytest.approx(5)
    assert read(save(table("time,GSR", f"{{t}},{value}")), unit=unit).eda_us == pytest.approx(5)


def test_conductance_is_preferred_to_the_same_as_resistance(save):
    assert read(save(table("t,gsr_kohm,gsr_us", "{t},1,{x}"))).eda_us.tolist() == EDA_US


@pytest.mark.parametrize("blank", ["", "NaN", "n/a", "NA", "#DIV/0!", "inf", "-"])
@pytest.mark.parametrize("row", [0, 3, 7])
def test_a_blank_keeps_its_place(save, blank, row):
    expected = np.where(np.arange(8) == row, np.nan, EDA_US)
    found = read(save(table().replace(f",{EDA_US[row]}\n", f",{blank}\n"))).eda_us
    np.testing.assert_array_equal(found, expected)
    alone = table("eda_us", "{x}").replace(f"{EDA_US[row]}\n", (blank or "nan") + "\n")
    np.testing.assert_array_equal(read(save(alone), rate_hz=4).eda_us[:7], expected[:7])


def test_porals_own_signals_read_back_after_a_long_blank_start(save):
    head = "time_s,eda_us,tonic_us,phasic_us,residual_us,driver,threshold_us,valid,reason\n"
    rows = [f"{i / 4:.2f},,,,,,,0,missing\n" for i in range(1000)]
    rows += [f"{250 + i / 4:.2f},{x},5,0.1,0,0,0.01,1,\n" for i, x in enumerate(EDA_US)]
    recording = read(save(head + "".join(rows), "signals.csv"))
    np.testing.assert_array_equal(recording.eda_us, [np.nan] * 1000 + EDA_US)
    assert (recording.rate_hz, recording.markers) == (4, ())


@pytest.mark.parametrize("form", ["%d.%m.%Y %H:%M:%S,%f", "%m/%d/%y %I:%M:%S.%f %p", "%H:%M:%S.%f"])
def test_a_long_column_of_dates(save, form):
    times = pd.date_range("2024-03-14 23:58", periods=2000, freq="250ms").strftime(form)
    recording = read(save("time;eda_us\n" + "".join(f"{time};5\n" for time in times)))
    assert (recording.rate_hz, recording.eda_us.size) == (4, 2000)
    assert recording.start_unix_s == (START + 50_280 if "%d" in form else 86_280)


def test_a_clock_runs_through_midnight(save):
    times = ["23:59:58", "23:59:59", "00:00:00", "00:00:01"]
    recording = read(save("time,eda_us\n" + "".join(f"{time},5.5\n" for time in times)))
    assert (recording.rate_hz, recording.eda_us.size, recording.start_unix_s) == (1, 4, 86398)


def test_an_ambiguous_date_leaves_only_the_time_of_day(save):
    assert read(save(table("time,eda_us", "01/02/2024 10:00:{t:05.2f},{x}"))).start_unix_s == 36000


def test_a_noisy_trigger_line_gives_one_marker_for_a_pulse(save):
    rows = "".join(f"{i / 4},5.5,{4.9 * (i == 8) + i % 7 / 100:.2f}\n" for i in range(40))
    assert read(save("time_s,eda_us,trigger_v\n" + rows)).markers == ((2, 0, "5"),)


def test_marker_and_condition_columns(save):
    codes, phases = ["0", "0", "7", "7", "0", "0", "3", "0"], ["rest"] * 5 + ["task"] * 3
    rows = "".join(f"{i},5.5,{code},{phases[i]}\n" for i, code in enumerate(codes))
    assert read(save("time_s,eda_us,trigger,x\n" + rows)).markers == ((2, 2, "7"), (6, 0, "3"))
    assert read(save("time_s,eda_us,x,condition\n" + rows)).markers == (
        (0, 5, "rest"),
        (5, 3, "task"),
    )


@pytest.mark.parametrize(
    ("text", "message", "options"),
    [
        (table("eda_us", "{x}"), r"rate_hz= \(--rate\)", {"rate_hz": 4}),
        (table("Baud rate: 9600\neda_us", "{x}"), "--rate", {"rate_hz": 4}),
        (table("sample,eda_us", "{i},{x}"), "--rate", {"rate_hz": 4}),
        (table("time,eda_us", "{i},{x}"), "1 Hz or 1000 Hz.*--rate", {"rate_hz": 4}),
        (table("time,eda"), r"unit= \(--unit\)", {"unit": "uS"}),
        (table("time,EDA (V)"), "in V has no unit", {"unit": "uS"}),
        (table(""), "2: 'column 2'.*--channel.*--unit", {"unit": "uS"}),
        (table("", "{x}"), "--unit", {"unit": "uS", "rate_hz": 4}),
        (
            table("t,eda_left_us,eda_right_us", "{t},1,{x}"),
            "2 channels.*--channel",
            {"channel": "right"},
        ),
    ],
)
def test_what_is_missing_is_asked_for(save, text, message, options):
    with pytest.raises(ValueError, match=rf"s01\.csv: .*{message}"):
        read(save(text))
    recording = read(save(text), **options)
    assert (recording.rate_hz, recording.eda_us.tolist()) == (4, EDA_US)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "empty"),
        ("time_s,eda_us\n", "no rows"),
        (table(row="{t},"), "blank"),
        (table().replace("5.375", "5.3.75"), "line 4: '5.3.75' is not a number"),
        (table().replace("0.0,", "about 0,"), "line 2: 'about 0' is not a number"),
        (table().replace(".", ","), "more values than the header"),
        (
            table() + "".join(f"{i / 4},5.5\n" for i in range(8, 999)) + "250,5,5\n",
            "line 1001 has 3",
        ),
        (table("time_s,eda_us,hand", "{t},{x},left\n{t},2.5,right"), "take turns by column 'hand'"),
        (table() + "-9,5.5\n", "goes back"),
        (table() + "1e8,5.5\n", "limit is 60"),
        (table(row="{i}e-4,{x}") + "500000,5.5\n", "limit is 1e9"),
        (table("time_ms\teda_us", "{ms}\t5,125"), "write decimals with a point"),
        (european(table("", "{x}")), "one number or two"),
        (
            table("time,eda_us", "2024-02-31 10:00:{t:05.2f},{x}"),
            "line 2: '2024-02-31' is not a date",
        ),
    ],
    ids=lambda value: value[:30],
)
def test_a_bad_table_is_refused_with_its_cause(save, text, message):
    with pytest.raises(ValueError, match=rf"s01\.csv: .*{message}"):
        read(save(text))


def test_a_windows_label_far_down_the_file_keeps_its_letters(save):
    rows = "".join(f"{i / 4},5.5,{'Übung' * (i == 20_000)}\n" for i in range(20_001))
    recording = read(save(f"time_s,eda_us,marker\n{rows}", encoding="cp1252"))
    assert recording.markers == ((5000, 0, "Übung"),)


def test_a_short_utf8_file_is_not_taken_for_a_windows_one(save):
    assert read(save("time_s,GSR (kΩ)\n0,200\n0.25,250\n")).eda_us.tolist() == [5, 4]


def long_table(save, **columns):
    """Ten minutes at 4 Hz, unless the columns say otherwise."""
    frame = pd.DataFrame({"time_s": TIME_S, "eda_us": SLOW_US} | columns).dropna(axis=1, how="all")
    return save(frame.to_csv(index=False))


@pytest.mark.parametrize(
    "labels",
    [
        ["None", "Low", "High"],
        ["-1", "0", "1"],
        ["False", "True"],
        ["stress"],
        ["0"],
        ["0.1", "0.2", "0.3", "0.4", "0.5"],
    ],
)
@pytest.mark.parametrize("name", ["condition", "Label"])
def test_every_value_of_a_condition_is_a_label(save, name, labels):
    path = long_table(save, **{name: np.repeat(labels, 2400 // len(labels))})
    length_s = 600 / len(labels)
    assert read(path).markers == tuple((i * length_s, length_s, x) for i, x in enumerate(labels))


def test_a_trigger_rests_at_zero_and_a_condition_at_a_blank(save):
    codes = np.repeat(["0", "", "2", "NaN"], 600)
    assert read(long_table(save, trigger=codes)).markers == ((300, 150, "2"),)
    assert read(long_table(save, condition=codes)).markers == ((0, 150, "0"), (300, 150, "2"))


def test_conditions_are_turned_round_with_their_table(save):
    path = long_table(save, time_s=TIME_S[::-1], condition=np.repeat(["late", "early"], 1200))
    assert read(path).markers == ((0, 300, "early"), (300, 300, "late"))


def minutes(time_s):
    return pd.to_datetime(START + time_s, unit="s").strftime("%m/%d/%Y %H:%M")


@pytest.mark.parametrize("given", [False, True])
@pytest.mark.parametrize(("rate_hz", "second"), [(4, 0), (4, 37), (12.8, 50)])
def test_times_cut_to_the_minute_give_the_true_rate_and_clock(save, given, rate_hz, second):
    path = long_table(save, time_s=None, time=minutes(second + TIME_S * 4 / rate_hz))
    recording = read(path, rate_hz=rate_hz if given else None)
    assert (recording.rate_hz, recording.eda_us.tolist()) == (rate_hz, SLOW_US.tolist())
    assert recording.start_unix_s == pytest.approx(START + second, abs=1 / rate_hz)


def test_cut_times_still_show_a_wrong_rate_or_a_gap(save):
    with pytest.raises(ValueError, match="rate is 4 Hz"):
        read(long_table(save, time_s=None, time=minutes(TIME_S)), rate_hz=8)
    paused = long_table(save, time_s=None, time=minutes(TIME_S + 20 * (TIME_S > 200)))
    with pytest.raises(ValueError, match=r"lost their seconds.*do not keep to 4 Hz"):
        read(paused, rate_hz=4)


@pytest.mark.parametrize("start_s", [1_710_494_800, 1_710_496_800])
def test_unix_times_that_lost_their_digits_need_a_rate_and_give_no_clock(save, start_s):
    path = long_table(save, time_s=None, time=[f"{1e3 * (start_s + t):.5E}" for t in TIME_S])
    with pytest.raises(ValueError, match=r"last digits.*--rate"):
        read(path)
    recording = read(path, rate_hz=4)
    assert (recording.rate_hz, recording.start_unix_s, recording.start_s) == (4, None, 0)
    assert recording.eda_us.tolist() == SLOW_US.tolist()


@pytest.mark.parametrize(
    ("name", "who", "message"),
    [
        ("id", np.tile([1, 2], 1200), "'id' names 2 people"),
        ("hand", np.tile([1, 2], 1200), "take turns by column 'hand'"),
        ("Subject ID", np.repeat([1, 2], 1200), "names 2 people"),
    ],
)
def test_two_series_in_one_column_are_refused(save, name, who, message):
    with pytest.raises(ValueError, match=message):
        read(long_table(save, time_s=TIME_S // 0.5 / 4, eda_us=SLOW_US + who, **{name: who}))


def test_numbered_rows_and_packets_are_one_series(save):
    rows = np.arange(2400)
    recording = read(long_table(save, time_s=rows // 4, id=rows, slot=rows % 4, subject=7))
    assert (recording.rate_hz, recording.eda_us.tolist()) == (4, SLOW_US.tolist())


def test_a_column_called_us_does_not_win_over_eda(save):
    assert read(save(table("time_s,eda,us", "{t},{x},1")), unit="uS").eda_us.tolist() == EDA_US
    assert read(save(table("time_s,gsr,gsr_us", "{t},512,{x}"))).eda_us.tolist() == EDA_US


@pytest.mark.parametrize("other", ["SCR (uS)", "scl_us", "shock_us"])
def test_a_unit_alone_does_not_decide_between_channels(save, other):
    with pytest.raises(ValueError, match=r"2 channels could be.*--channel"):
        read(save(table(f"time_s,EDA,{other}", "{t},{x},0.2")))


@pytest.mark.parametrize("every", [2, 8])
def test_conductance_among_the_rows_of_a_faster_sensor(save, every):
    expected = np.where((TIME_S < 5) | (TIME_S // 10 == 9), np.nan, SLOW_US)
    eda_us, time_s = np.full(2400 * every, np.nan), np.arange(2400 * every) / 4 / every
    eda_us[::every] = expected
    recording = read(long_table(save, time_s=time_s, eda_us=eda_us, trigger=1 * (time_s == 7.125)))
    assert (recording.rate_hz, recording.markers) == (4, ((7.125, 0, "1"),))
    np.testing.assert_array_equal(recording.eda_us, expected)
    with pytest.raises(ValueError, match="skips rows"):
        read(long_table(save, time_s=None, eda_us=eda_us, acc=1), rate_hz=4)


def test_a_bare_time_that_may_be_minutes_is_asked_about(save):
    path = long_table(save, time_s=None, time=TIME_S / 60)
    with pytest.raises(ValueError, match=r"4 Hz or 240 Hz.*time_min"):
        read(path)
    assert [read(path, rate_hz=hz).rate_hz for hz in (4, 240)] == [4, 240]
    assert read(long_table(save, time_s=None, time=TIME_S / 64)).rate_hz == 256
