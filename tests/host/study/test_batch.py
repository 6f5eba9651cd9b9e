import argparse
import multiprocessing
import re
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from html.parser import HTMLParser

import known
import numpy as np
import pandas as pd
import pytest
from known import write_recording

from poral.cli.analyze import add_study_options, run_study
from poral.result import Result
from poral.study import Design, Study, analyze_study, read_table, style

run = partial(analyze_study, analysis=known.analysis)
STIMULI = [(10, 0, "tone"), (30, 20, "rest")]


@pytest.fixture(autouse=True)
def quick_figures(monkeypatch):
    """These tests are about files, and drawing would be most of their time."""
    save = style.save_figure
    blank = lambda path, _: save(path, lambda figure: figure.set_size_inches(0.1, 0.1))  # noqa: E731
    monkeypatch.setattr(style, "save_figure", blank)


@pytest.fixture
def data(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_recording(tmp_path / "data/s1.csv", 2, events=STIMULI)
    write_recording(tmp_path / "data/s2.csv", 4, events=STIMULI)
    return tmp_path / "data"


def command(*words):
    parser = argparse.ArgumentParser()
    add_study_options(parser)
    return run_study(parser.parse_args([*words, "--jobs", "1"]), known.analysis)


def contents(folder):
    files = (path for path in sorted(folder.rglob("*")) if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def test_a_folder_becomes_long_tables_that_read_back(data):
    write_recording(data / "s3.csv", 1, events=STIMULI)
    study = run(data, "out", Design(window_s=30))
    tones = study.tables["conditions"].query("label == 'tone'")
    assert tones[["recording", "AmpSum", "non_responder"]].to_numpy().tolist() == [
        ["s1", 0.2, False],
        ["s2", 0.4, False],
        ["s3", 0.0, True],
    ]
    assert [len(study.tables[n]) for n in ("bursts", "trials", "periods", "windows")] == [
        2,
        6,
        3,
        6,
    ]
    loaded = Study.load("out")
    assert list(loaded.tables) == list(study.tables)
    for name, table in study.tables.items():
        pd.testing.assert_frame_equal(loaded.tables[name], table, atol=1e-6, check_dtype=False)
    assert Result.load("out/s2").events.tolist() == [(12, 0.4)]


def test_files_with_one_name_do_not_collide(tmp_path):
    paths = [write_recording(tmp_path / f"p{n}/day/skin.csv", 20 + n, 20) for n in range(12)]
    run([*paths, paths[0]], tmp_path / "out")
    for n in range(12):
        events = read_table(tmp_path / f"out/p{n}_day_skin/events.csv")
        assert events["amplitude_us"].tolist() == pytest.approx([2 + n / 10])


def test_each_bad_file_gets_its_cause_and_the_rest_finish(data, capsys):
    write_recording(data / "odd.csv", 14)
    (data / "empty.csv").touch()
    assert command("data/odd.csv", "data/empty.csv", "data/s1.csv", "--out", "out") == 1
    printed = capsys.readouterr()
    assert "Analysed 1 of 3 recordings" in printed.out
    assert "poral: odd: KeyError: 'unforeseen'" in printed.err
    assert re.search(r"poral: empty: \S", printed.err)
    assert read_table("out/bursts.csv")["recording"].tolist() == ["s1"]
    assert list(Study.load("out").problems) == ["odd", "empty"]


def test_a_study_in_which_everything_fails_still_says_why(data):
    study = run(write_recording(data / "odd.csv", 14), "out")
    assert "unforeseen" in (study.folder / "index.html").read_text("utf-8")


@pytest.mark.parametrize("own_pool", [False, True])
def test_a_worker_that_dies_takes_only_its_own_file_with_it(data, own_pool):
    write_recording(data / "a.csv", 13)
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        study = run(data, "out", jobs=2, executor=pool if own_pool else None)
    assert list(study.problems) == ["a"] and "died" in study.problems["a"]
    assert study.tables["bursts"]["amplitude_us"].tolist() == [0.2, 0.4]


def test_a_dask_cluster_gives_the_same_tables(data):
    from distributed import Client, LocalCluster

    write_recording(data / "odd.csv", 14)
    run(data, "here")
    quiet = {"dashboard_address": "127.0.0.1:0", "scheduler_kwargs": {"dashboard": False}}
    with LocalCluster(n_workers=1, host="127.0.0.1", **quiet) as cluster, Client(cluster) as client:
        for _ in range(2):  # the second run must not be answered from the cluster's cache
            study = run(data, "there", executor=client.get_executor())
            assert Result.load("there/s2").events.tolist() == [(12, 0.4)]
    assert list(study.problems) == ["odd"]
    for name, table in Study.load("here").tables.items():
        pd.testing.assert_frame_equal(Study.load("there").tables[name], table)


def test_a_rerun_leaves_exactly_what_a_first_run_would(data, tmp_path):
    run(data, "out", Design(window_s=10), analysis=known.analysis_with_epochs)
    assert len(read_table("out/epochs.csv")) == 4 and len(read_table("out/s1/epochs.csv")) == 2
    assert Result.load("out/s1").events["sd_s"].tolist() == [0.1]
    (data / "s1.events.csv").unlink()
    write_recording(data / "s2.csv", 14)
    write_recording(data / "more/s1.csv")  # which changes the name of the first
    run(data, "out")
    run(data, "fresh/out")
    assert contents(tmp_path / "out") == contents(tmp_path / "fresh/out")
    assert not (tmp_path / "out/s2").exists()


def test_an_interrupted_run_leaves_no_old_results_and_can_be_run_again(data, tmp_path):
    def interrupted(recording, exclude):
        if recording.eda_us[0] == 4:
            raise KeyboardInterrupt
        return known.analysis(recording)

    run(data, "out")
    whole = contents(tmp_path / "out")
    with pytest.raises(KeyboardInterrupt):
        run(data, "out", analysis=interrupted)
    assert not [name for name in contents(tmp_path / "out") if re.match("s2|trials|index", name)]
    with pytest.raises(ValueError, match="did not finish"):
        Study.load("out")
    (tmp_path / "out/s1/.poral-1234.partial").touch()
    run(data, "out")
    assert contents(tmp_path / "out") == whole


def test_other_recordings_results_and_the_users_own_files_are_kept(data, tmp_path):
    run(data, "out")
    (tmp_path / "out/s1/notes.txt").write_text("mine")
    study = run(data / "s1.csv", "out")
    assert study.notes == ["from earlier runs, and not in this run's tables: s2"]
    assert Result.load("out/s2").events.size == 1
    assert (tmp_path / "out/s1/notes.txt").read_text() == "mine"


def test_output_beside_the_input_is_not_taken_for_input_next_time(data):
    inputs = contents(data)
    run(data, data)
    first = contents(data)
    assert inputs.items() <= first.items()
    assert not run(data, data).problems
    assert not run(sorted(data.glob("*.csv")), data).problems
    assert contents(data) == first


@pytest.mark.parametrize("mine", ["trials.csv", "s1/events.csv", "s1/summary.json", "s2"])
def test_a_file_of_the_users_in_the_way_stops_the_run_before_it_starts(data, tmp_path, mine):
    (tmp_path / mine).parent.mkdir(exist_ok=True)
    (tmp_path / mine).write_text("{}")
    before = contents(tmp_path)
    with pytest.raises(ValueError, match="choose another output folder"):
        run(data, ".")
    assert contents(tmp_path) == before


def test_a_mistyped_input_does_not_clear_the_last_run(data, tmp_path):
    run(data, "out", Design(window_s=np.float32(30)))
    before = contents(tmp_path)
    with pytest.raises(FileNotFoundError, match="dada"):
        run("dada", "out")
    assert contents(tmp_path) == before


def test_an_earlier_output_that_is_now_an_input_is_not_replaced(data, tmp_path):
    run(data, "out")
    before = contents(tmp_path)
    with pytest.raises(ValueError, match="is an input"):
        run(data, "out", Design(events="out/s1/trials.csv"))
    assert contents(tmp_path) == before


def test_one_events_file_can_serve_every_recording(data):
    (data / "cues.csv").write_text("onset_s,duration_s,label\n9,0,cue\n40,0,cue\n900,0,cue\n")
    study = run(data, "out", Design(events="data/cues.csv"))
    assert study.tables["trials"]["nSCR"].fillna(-1).tolist() == [1, 0, -1] * 2
    assert "1 of 3 markers lie outside" in study.tables["recordings"]["notes"][0]


def test_presses_become_conditions_and_a_miscount_is_reported(tmp_path, capsys):
    for name, presses_s in (("good", [5, 15, 25, 55]), ("bad", [5, 25, 55])):
        (tmp_path / name).mkdir()
        (tmp_path / name / "EDA.csv").write_text("1600000000.0\n4.0\n" + "2.0\n" * 240)
        (tmp_path / name / "tags.csv").write_text("".join(f"{1.6e9 + s}\n" for s in presses_s))
    out = tmp_path / "out"
    assert command(str(tmp_path), "--out", str(out), "--periods", "rest, -,task") == 1
    assert re.search("bad.*need 4 .* has 3", capsys.readouterr().err)
    table = read_table(out / "conditions.csv")
    assert table[["label", "bursts_per_min"]].to_numpy().tolist() == [["rest", 6], ["task", 0]]
    assert len(read_table(out / "bursts.csv")) == 2


@pytest.mark.parametrize(
    "text",
    [
        "recording,start_s,stop_s\ns1,20,35.5\n,0,3\nghost,1,2\n",
        "\ufeffFile;Onset (s);Duration (s);Reason\r\nDATA\\s1.csv;20;15,5;cough\r\n;;;\r\n"
        ";0;3;\r\nghost;1;1;\r\n",
    ],
)
def test_a_table_of_stretches_is_excluded(data, text):
    (data / "skip.csv").write_bytes(text.encode())
    study = run(data, "out", Design(exclude=data / "skip.csv"))
    assert study.tables["recordings"]["valid_s"].tolist() == [41.5, 57]
    assert "ghost" in study.notes[0]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("start_s\n1\n", "no end"),
        ("start_s,stop_s\n5,2\n", "ends before it starts"),
        ("start_s,stop_s\n1,2\n5,soon\n", "soon"),
        ("start_s,stop_s\n1,2\n,9\n", "no start"),
    ],
)
def test_an_unclear_table_of_stretches_is_refused(data, text, message):
    (data / "skip.csv").write_text(text)
    problems = run(data, "out", Design(exclude=data / "skip.csv")).problems
    assert re.search(f"skip.csv.*{message}", problems["s1"])


def test_a_column_that_might_name_the_recording_is_not_ignored(data):
    (data / "skip.csv").write_text("who,start_s,stop_s\ns1,1,2\n")
    with pytest.raises(ValueError, match="cannot tell what 'who' holds"):
        run(data, "out", Design(exclude=data / "skip.csv"))


def test_stretches_in_clock_time_find_their_own_recording(tmp_path):
    for name, start in (("01", 1_600_000_000), ("02", 1_600_086_400)):
        (tmp_path / name).mkdir()
        (tmp_path / name / "EDA.csv").write_text(f"{start}.0\n4.0\n" + "2.0\n" * 240)
    (tmp_path / "skip.csv").write_text(
        "participant,start,end\n01,2020-09-13 12:27:00,2020-09-13 12:27:10\n"
        "02,2020-09-14 12:27:20,2020-09-14 12:27:25\n"
    )
    study = run(tmp_path, tmp_path / "out", Design(exclude=tmp_path / "skip.csv"))
    assert study.tables["recordings"]["valid_s"].tolist() == [50, 55]


def test_the_index_is_self_contained_keeps_names_as_text_and_starts_with_the_worst(data):
    name = "=a&b {{ 1 }} 'c'"
    write_recording(data / f"{name}.csv")
    write_recording(data / "z.csv", 14)
    (data / "skip.csv").write_text("recording,start_s,stop_s\ns2,20,50\n")

    def analysis(recording, exclude):
        if recording.eda_us[0] == 14:
            raise ValueError("<b>cause</b>")
        return known.analysis(recording, exclude)

    study = run(data, "out", Design(exclude=data / "skip.csv"), analysis=analysis)
    links, headings, texts = [], [], []

    class Page(HTMLParser):
        def handle_starttag(self, tag, attrs):
            links.extend(value for key, value in attrs if key in ("src", "href"))

        def handle_data(self, text):
            (headings if self.lasttag == "h2" else texts).extend([text] * bool(text.strip()))

    Page().feed((study.folder / "index.html").read_text("utf-8"))
    assert headings[:2] == ["z", "s2"] and name in headings
    assert "<b>cause</b>" in texts
    assert all(link.startswith(("data:", "#")) for link in links)
    assert sum(link.startswith("data:image/png") for link in links) == 3 + 2
    assert name in read_table("out/recordings.csv")["recording"].tolist()


def given(tmp_path, paths, **table):
    """Runs these recordings with an `events` or an `exclude` table."""
    ((option, text),) = table.items()
    (tmp_path / "table.csv").write_text(text)
    files = [write_recording(tmp_path / "in" / f"{path}.csv") for path in paths.split()]
    study = run(files, tmp_path / "out", Design(**{option: tmp_path / "table.csv"}))
    assert not study.problems
    return study


SESSIONS = "P1/pre P1/post P2/pre"


@pytest.mark.parametrize(
    ("paths", "text", "expected"),
    [
        ("a b", "recording,onset_s\na,1\nb,2\n,3\nc,4\n", {"a": [1, 3], "b": [2, 3]}),
        ("a b", "Subject ID;onset;label\na;1,500;x\nb;2;y\n", {"a": [1.5], "b": [2]}),
        ("a b", "id,onset_s\na,1\nb,2\n", {"a": [1], "b": [2]}),
        ("a b", "id,file,onset_s,label\n1,x.png,1,x\n2,y.png,2,y\n", {"a": [1, 2], "b": [1, 2]}),
        ("a", "participant,session,onset_s\n7,001,1\n7,001,2\n", {"a": [1, 2]}),
        (
            SESSIONS,
            "participant,session,onset\nP1,post,1\nP2,pre,2\n",
            {"post": [1], "P2_pre": [2]},
        ),
    ],
)
def test_events_go_to_the_recordings_that_they_name(tmp_path, paths, text, expected):
    trials = given(tmp_path, paths, events=text).tables["trials"]
    assert trials.groupby("recording")["onset_s"].agg(list).to_dict() == expected


def test_a_studys_trials_serve_as_its_events_in_place_of_the_files_beside(data):
    write_recording(data / "=s3.csv", events=[(5, 0, "=x")])
    first = run(data, "out").tables["trials"]
    (data / "s1.events.csv").write_text("onset_s\nbroken\n1\n2\n")
    again = run(data, "again", Design(events="out/trials.csv")).tables["trials"]
    pd.testing.assert_frame_equal(again, first)


@pytest.mark.parametrize(
    ("paths", "names", "valid_s"),
    [
        (SESSIONS, "participant,session P1,pre", [50, 60, 60]),
        (SESSIONS, "participant P1", [50, 50, 60]),
        ("1/1 1/2 2/1", "recording in/1", [50, 50, 60]),
        ("1/1 1/2 2/1", "recording 2/1", [60, 60, 50]),
        ("P1/P1 P2/P2", "participant,rater P1,me", [50, 60]),
    ],
)
def test_stretches_go_to_the_recordings_that_they_name(tmp_path, paths, names, valid_s):
    text = "{},start_s,stop_s\n{},0,10\n".format(*names.split())
    assert given(tmp_path, paths, exclude=text).tables["recordings"]["valid_s"].tolist() == valid_s


@pytest.mark.parametrize(
    ("paths", "table", "message"),
    [
        ("1/1 2/1", {"exclude": "participant,start,stop\n1,0,9\n"}, "different levels.*in/1"),
        (SESSIONS, {"exclude": "participant,wave,start,stop\nP1,pre,0,9\n"}, "'wave'"),
        (SESSIONS, {"events": "participant,wave,onset\nP1,pre,1\nP1,post,2\n"}, "'wave'"),
        ("1 2", {"events": "id,onset\n1,1\n2,2\n"}, "whether 'id' names recordings"),
        ("a b", {"events": "id,onset\n1,1\n1,2\n2,1\n"}, "whether 'id' names recordings"),
        ("a b", {"events": "subject,onset\n1,1\n2,2\n"}, "none of those is in this run"),
    ],
)
def test_names_that_may_mean_other_recordings_are_refused(tmp_path, paths, table, message):
    with pytest.raises(ValueError, match=message):
        given(tmp_path, paths, **table)


def test_what_a_run_did_not_use_is_noted(data):
    (data / "s2.events.csv").rename(data / "s02.events.csv")
    (data / "e4").mkdir()
    (data / "e4/EDA.csv").write_text("1600000000.0\n4.0\n" + "2.0\n" * 240)
    for name in [
        "s3.xls",
        "plan.docx",
        "README.md",
        "e4/ACC.csv",
        "e4/tags.csv",
        "e4/EDA_part2.csv",
    ]:
        (data / name).touch()
    (data / "skip.csv").write_text("recording,start_s,stop_s\ns1,50,70\ns1,60,70\n")
    study = run(data, "out", Design(exclude=data / "skip.csv"))
    assert ": data/s02.events.csv, data/s3.xls, data/e4/EDA_part2.csv. " in study.notes[0]
    assert re.fullmatch("no markers.*: s2, e4", study.notes[1])
    assert "1 of 2 stretches to exclude lie outside" in study.tables["recordings"]["notes"][0]
    assert "data/s3.xls" in (study.folder / "index.html").read_text("utf-8")
