import pytest

from poral.readers import find_recordings, read


def test_a_study_folder(write, save, tmp_path):
    expected = [
        write("e4", folder=tmp_path / "a/P1").parent,
        write("e4_zip", folder=tmp_path / "b"),
        write("avro", folder=tmp_path / "c").parent,
        write("bids", folder=tmp_path / "d/sub-01/beh"),
        write("plain", folder=tmp_path / "e"),
        save("EmotiBitTimestamp,EA\n0,1.5\n67,1.5\n", "f/x_EA.csv"),
    ]
    write("avro", folder=tmp_path / "c", start_s=10)
    others = """
        a/P1/ACC.csv a/P1/TEMP.csv a/P1/tags.csv a/P1/info.txt a/README.txt d/participants.tsv
        d/sub-01/beh/sub-01_task-a_events.tsv d/sub-01/beh/sub-01_recording-cardiac_physio.tsv.gz
        e/s01.events.csv e/.s01.csv e/~$s01.xlsx e/.~lock.s01.csv# e/.git/a.csv e/plot.png
        f/x.csv f/x_PI.csv f/x_B%.csv f/x_timesyncs.csv f/x_info.json
        out/s01/summary.json out/s01/signals.csv out/s01/trials.csv"""
    for name in others.split():
        save("", name)
    (tmp_path / "e/loop").symlink_to(tmp_path)
    assert find_recordings([tmp_path, tmp_path / "e"]) == expected
    assert all(read(path).eda_us.size for path in expected)


def test_a_shell_pattern_drops_companions_but_keeps_what_is_missing(save, tmp_path):
    paths = [save("", "s01.csv"), save("", "s01.events.csv"), tmp_path / "gone.csv"]
    assert find_recordings(paths) == [paths[0], paths[2]]
    assert find_recordings(paths[1]) == [paths[1]]
    with pytest.raises(FileNotFoundError, match=r"gone\.csv"):
        read(paths[2])


def test_a_table_called_eda_does_not_hide_its_neighbours(save, tmp_path):
    save("", "eda.csv")
    assert find_recordings([tmp_path, save("", "s02.csv").parent]) == [
        tmp_path,
        tmp_path / "s02.csv",
    ]


def test_a_damaged_file_is_found_so_that_it_is_reported(save, tmp_path):
    paths = [save("half a download", name) for name in ("a.acq", "b.zip")]
    assert find_recordings(tmp_path) == paths
    for path in paths:
        with pytest.raises(ValueError, match=path.name):
            read(path)


def test_two_peoples_avro_files_are_never_joined(write, tmp_path):
    files = [write("avro", person=p, start_s=s) for p in ("P1", "P2") for s in (0, 10)]
    found = find_recordings(tmp_path)
    assert found == find_recordings(files) == [tmp_path / "P1_*.avro", tmp_path / "P2_*.avro"]
    assert read(found[0]).eda_us.size == 320
    with pytest.raises(ValueError, match="P1, P2"):
        read(tmp_path)


SAMPLES = "time_s,eda_us,marker\n" + "".join(f"{i / 4},5,0\n" for i in range(40))


@pytest.mark.parametrize("name", ["s01_with_markers.csv", "s01_triggers.csv", "s02_HR.csv"])
def test_a_recording_named_like_a_companion_is_not_lost(save, tmp_path, name):
    paths = [save(SAMPLES, "s01.csv"), save(SAMPLES, name)]
    assert find_recordings(tmp_path) == find_recordings(paths) == paths
    assert read(paths[0]).markers == ()


def test_events_with_scores_and_simulated_truth_are_not_recordings(save, tmp_path):
    path = save(SAMPLES, "s01.csv")
    save("onset_s,eda_us\n" + "".join(f"{i / 4},0.1\n" for i in range(30)), "s01.events.csv")
    save("time_s,amplitude_us\n3,0.5\n", "s01.bursts.csv")
    assert find_recordings(tmp_path) == [path]
    assert len(read(path).markers) == 30


@pytest.mark.parametrize(
    ("name", "others", "count"),
    [
        ("events.csv", "notes.txt photo.jpg out/study.json out/trials.csv", 1),
        ("P1_events.csv", "", 1),
        ("P2_events.csv", "", 0),
        ("events.csv", "later.csv", 0),
        ("events.csv", "later/gsr.xls", 0),
        ("events.csv", "summary.json", 0),
    ],
)
def test_a_folders_events_belong_to_its_only_recording(save, name, others, count):
    for other in others.split():
        save("", f"P1/{other}")
    save("onset_s\n1\n", f"P1/{name}")
    assert len(read(save(SAMPLES, "P1/gsr.csv")).markers) == count


def test_events_named_after_an_e4_folder_may_lie_inside_it(write, save, tmp_path):
    write("e4", folder=tmp_path / "P1")
    save("", "P1/tags.csv")
    save("onset_s,label\n1,go\n", "P1/P1_events.csv")
    assert read(tmp_path / "P1").markers == ((1, 0, "go"),)
