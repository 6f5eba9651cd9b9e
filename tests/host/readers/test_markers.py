from dataclasses import replace

import numpy as np
import pytest

from poral.readers import read, read_markers
from poral.recording import Recording

START = 1_710_410_400
HOUR = Recording(np.ones(14_400), 4, start_unix_s=START)
EXPECTED = ((90, 30, "rest"), (3000, 630, "task"))

TABLES = [
    "onset_s,duration_s,label\n90,30,rest\n3000,630,task",
    "onset\tduration\ttrial_type\tresponse_time\n90\t30\trest\tn/a\n3000\t630\ttask\t0.4",
    "Study 1\n\nCondition;Start (s);End (s)\nrest;90,0;120,0\n;;\ntask ;3000,0;3630,0\n",
    "from,to,reason\n3000,3630,task\n90,120,rest",
    "trial,startTime,stopTime,name\n1,90,120,rest\n2,3000,3630,task",
    "onset_ms,duration_ms,label\n90000,30000,rest\n3000000,630000,task",
    "onset,duration,label\n90000,30000,rest\n3000000,630000,task",
    "start_min,duration_s,label\n1.5,30,rest\n50,630,task",
    "onset_sample,duration,label\n360,120,rest\n12000,2520,task",
    f"timestamp,duration,event\n{START + 90},30,rest\n{START + 3000},630,task",
    f"start,end,event\n{START + 90}000,{START + 120}000,rest\n"
    f"{START + 3000}000,{START + 3630}000,task",
    "start,end,phase\n2024-03-14 10:01:30,2024-03-14 10:02,rest\n"
    "2024-03-14 10:50,2024-03-14 11:00:30,task",
    "start,duration,label\n2024-03-14T11:01:30+01:00,30,rest\n2024-03-14T11:50:00+01:00,630,task",
    "date,start,end,label\n14/03/2024,10:01:30,10:02:00,rest\n,10:50:00,11:00:30,task",
    "start,end,label\n10:01:30,10:02,rest\n10:50,11:00:30,task",
    "start,end,label\n3:31:30 PM +05:30,3:32 PM +05:30,rest\n4:20 PM +05:30,4:30:30 PM +05:30,task",
    "start,end,label\n0:01:30,0:02:00,rest\n0:50:00,1:00:30,task",
    "start,length,label\n00:01:30,0:30,rest\n00:50:00,10:30,task",
    "start,end,label\n45365.4177083333,45365.4180555556,rest\n45365.4513888889,45365.4586805556,task",
]


@pytest.mark.parametrize("text", TABLES)
def test_events_as_people_write_them(save, text):
    assert read_markers(save(text), HOUR) == EXPECTED


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("12.5\n40\n", [(12.5, 0, ""), (40, 0, "")]),
        ("12.5\n", [(12.5, 0, "")]),
        ("12.5,tone\n40,face\n", [(12.5, 0, "tone"), (40, 0, "face")]),
        ("tone\t12.5\nface\t40\n", [(12.5, 0, "tone"), (40, 0, "face")]),
        ("onset\n12,5\n40\n", [(12.5, 0, ""), (40, 0, "")]),
        ("time,code\n12,5\n40,007\n", [(12, 0, "5"), (40, 0, "007")]),
        ("label,onset\nrest,1\n2,2\n3,3\n", [(1, 0, "rest"), (2, 0, "2"), (3, 0, "3")]),
        ("label,onset\n#1,1\ntotal,2\nNone,3\n", [(1, 0, "#1"), (2, 0, "total"), (3, 0, "None")]),
        (
            'onset,label\n1,"a, b"\n2,\'=1+1\n3,安静\n',
            [(1, 0, "a, b"), (2, 0, "=1+1"), (3, 0, "安静")],
        ),
        ("onset,label\nn/a,lost\n\u22122,early\n", [(-2, 0, "early")]),
        ("onset_s,duration_s,label\n", []),
        ("fix_onset,onset_s,iti_duration,duration\n1,3,9,2\n", [(3, 2, "")]),
        ("Stim.OnsetTime,Stim.OffsetTime,iti_duration\n1,3,9\n", [(1, 2, "")]),
        ("onset,stim_duration,onset_sample\n1,3,4\n", [(1, 3, "")]),
        ("onset,cue.started,cue.stopped,key_resp.duration\n3,1,2,None\n", [(3, 0, "")]),
        ("time_start,time_end\n1,3\n", [(1, 2, "")]),
        ("Study,one\nonset,label\nms,\n1000,a\n", [(1, 0, "a")]),
        ("onset,label\n1,a\nonset,label\n2,b\n", [(1, 0, "a"), (2, 0, "b")]),
        ("onset,cond\n1,7\n2,8\n", [(1, 0, "7"), (2, 0, "8")]),
        ("onset,last_condition,condition\n1,a,b\n", [(1, 0, "b")]),
        ("trial,onset,rt,score\n1,1,300,0.5\n2,2,400,0.7\n", [(1, 0, ""), (2, 0, "")]),
        ("participant,id,onset\nP1,1,1\nP1,2,2\n", [(1, 0, ""), (2, 0, "")]),
        ("condition,image.started,key.rt\n,,0.5\nCS+,2,0.7\n", [(2, 0, "CS+")]),
        ("start,end,label\n0,9,a\n1,,b\n2,,b\n", [(0, 9, "a"), (1, 0, "b"), (2, 0, "b")]),
        ("start,end,label\n0,9,a\n1,n/a,b\n", [(0, 9, "a"), (1, 0, "b")]),
        ("", []),
    ],
)
def test_small_and_headerless_tables(save, text, expected):
    assert list(read_markers(save(text), HOUR)) == expected


def test_clock_times_use_the_recordings_zone_and_day(save):
    assert read_markers(save("11:05\n"), replace(HOUR, utc_offset_s=3600)) == ((300, 0, ""),)
    night = replace(HOUR, start_unix_s=START + 13.5 * 3600)
    assert [m.onset_s for m in read_markers(save("23:29\n00:10\n"), night)] == [-60, 2400]
    february = replace(HOUR, start_unix_s=1_706_781_600)
    for day in ("01/02/2024", "02/01/2024"):
        assert read_markers(save(f"{day} 10:05\n"), february) == ((300, 0, ""),)


def test_events_are_on_the_recordings_own_axis_unless_they_miss_it(save):
    cropped = replace(HOUR, start_s=1000)
    assert read_markers(save("onset_s\n1010\n"), cropped) == ((10, 0, ""),)
    assert read_markers(save("onset_s\n10\n"), cropped) == ((10, 0, ""),)


@pytest.mark.parametrize(
    ("text", "recording", "message"),
    [
        ("10:05:00\n", Recording(HOUR.eda_us, 4), "no clock"),
        (f"{START}\n", Recording(HOUR.eda_us, 4), "no clock"),
        ("12:05\n12:10\n", HOUR, "starts at 2024-03-14 10:00:00.*another zone"),
        ("10:05\n", replace(HOUR, rate_hz=0.1), "need dates"),
        ("onset\n8000\n9000\n", HOUR, "onset_s, onset_ms or onset_sample"),
        ("10,20,rest\n30,40,task\n", HOUR, "onset_s,duration_s,label"),
        ("10:0l:30\n10:05:00\n", HOUR, "'10:0l:30' is neither"),
        ("start,end\n20,10\n", HOUR, "event 1 ends before"),
        ("onset\n1\n2\nsoon\n", HOUR, "line 4: 'soon' is not a number"),
        ("fix_onset,stim_onset\n1,2\n", HOUR, "'fix_onset', 'stim_onset'"),
        ("a_start,a_end,b_start,b_end\n1,2,3,4\n", HOUR, "'a_start', 'b_start'"),
        ("start_min,start_s\n1,30\n", HOUR, "'start_min', 'start_s'"),
        ("onset,iti_duration,stim_duration\n1,9,2\n", HOUR, "'iti_duration', 'stim_duration'"),
        ("onset,word_length\n1,6\n", HOUR, "length is in .'word_length'"),
        ("onset,cs,us\n1,plus,yes\n", HOUR, "conditions are in .'cs', 'us'"),
        ("onset,id\n1,1\n2,2\n3,1\n", HOUR, "conditions are in .'id'"),
        ("onset,CS\n1,1\n2,2\n", HOUR, "conditions are in .'CS'"),
        ("participant,onset\nP1,1\nP2,2\n", HOUR, "several recordings .P1, P2.*--events"),
        ("onset,label\n1O,a\n30,b\n", HOUR, "'1O' is neither"),
        ("onset,label\nstart,a\n30,b\n", HOUR, "'start' is neither"),
        ("label,onset\na,\nb,30\n", HOUR, "'' is neither"),
        ("1O,a\n30,b\n", HOUR, "'1O' is neither"),
        ("start,end,label\nstart,9,a\n10,20,b\n", HOUR, "'start' is not a number"),
        ("onset,label\n1,a\n,b\n5,c\n", HOUR, "event 2 has no start"),
        ("start,end,label\n1,9,a\n9,,b\n", HOUR, "event 2 has no end"),
        ("onset,duration,label\n1,2,a\n4,,b\n5,,a\n", HOUR, "event 3 has no end"),
    ],
)
def test_unclear_events_are_refused_with_the_cause(save, text, recording, message):
    with pytest.raises(ValueError, match=rf"s01\.csv: .*{message}"):
        read_markers(save(text), recording)


def test_a_stimulus_among_periods_may_leave_its_duration_blank(save):
    markers = read_markers(save("onset_s,duration_s,label\n10,,tone\n30,60,task\n"), HOUR)
    assert markers == ((10, 0, "tone"), (30, 60, "task"))


@pytest.mark.parametrize("name", ["night.events.csv", "night_events.csv", "Night_Events.TSV"])
def test_the_events_beside_a_recording_join_its_own(write, save, name):
    save("onset_s,label\n1,door\n", name)
    save("onset_s,label\n4,other\n", "night2_events.csv")
    save("onset_s,label\n5,other\n", "events.csv")
    assert read(write("edf")).markers == ((1, 0, "door"), (2.5, 1, "tone"))


def test_an_e4_folder_finds_its_tags_and_its_events(write, save, tmp_path):
    write("e4", folder=tmp_path / "P1")
    save("", "P1/tags.csv")
    assert read(tmp_path / "P1").markers == ()
    save(f"{START + 3},5\n", "P1/tags.csv")
    save("time,label\n10:00:01,go\n", "P1.events.csv")
    for path in (tmp_path / "P1", tmp_path / "P1/EDA.csv"):
        assert read(path).markers == ((1, 0, "go"), (3.5, 0, ""))


def test_bids_events_need_no_conditions(save):
    path = save("onset\tduration\tlevel\n1\tn/a\t1\n5\t2\t2\n", "sub-01_task-a_events.tsv")
    assert read_markers(path, HOUR) == ((1, 0, ""), (5, 2, ""))
