"""Writers of each format, from its specification. benchmarks/reading.py uses them too.

Each takes a folder, microsiemens and a rate, and returns the path to read.
"""

import json
import struct
import zipfile

import numpy as np
import pandas as pd
import pytest

START = 1_710_410_400  # 2024-03-14 10:00:00 UTC


def _table(path, head, columns, **options):
    path.write_text(head, "utf-8")
    pd.DataFrame(columns).to_csv(path, mode="a", index=False, header=not head, **options)
    return path


def _times(eda_us, rate_hz):
    return np.arange(len(eda_us)) / rate_hz


def plain(folder, eda_us, rate_hz):
    return _table(folder / "s01.csv", "", {"time_s": _times(eda_us, rate_hz), "eda_us": eda_us})


def dated(folder, eda_us, rate_hz):
    stamps = np.datetime64(START, "s") + (_times(eda_us, rate_hz) * 1e3).astype("m8[ms]")
    return _table(folder / "s01.csv", "", {"time": stamps.astype(str), "eda_us": eda_us})


def european(folder, eda_us, rate_hz):
    stamps = pd.to_datetime(START + _times(eda_us, rate_hz), unit="s")
    columns = {"Zeit": stamps.strftime("%d.%m.%Y %H:%M:%S,%f"), "EDA [µS]": eda_us}
    return _table(folder / "s01.csv", "", columns, sep=";", decimal=",")


def e4(folder, eda_us, rate_hz):
    return _table(folder / "EDA.csv", f"{START:f}\n{rate_hz:f}\n", {"": eda_us})


def e4_zip(folder, eda_us, rate_hz):
    with zipfile.ZipFile(folder / "A01.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.write(e4(folder, eda_us, rate_hz), "EDA.csv")
        archive.writestr("tags.csv", f"{START + 2.5}\n")
    (folder / "EDA.csv").unlink()
    return folder / "A01.zip"


def shimmer(folder, eda_us, rate_hz):
    names = "S_Timestamp_Unix_CAL", "S_GSR_Range_CAL", "S_GSR_Skin_Resistance_CAL"
    head = '"sep=\t"\n' + "\t".join(names) + "\t\nms\tno_units\tkOhms\t\n"
    columns = {0: (START + _times(eda_us, rate_hz)) * 1e3, 1: 2, 2: (1e3 / eda_us).round(6), 3: ""}
    return _table(folder / "shimmer.csv", head, columns, sep="\t")


def opensignals(folder, eda_us, rate_hz, **changes):
    device = {"device": "biosignalsplux", "sampling rate": rate_hz, "resolution": [16, 16]}
    device |= {"column": ["nSeq", "DI", "CH1", "CH2"], "label": ["CH1", "CH2"]}
    device |= {"sensor": ["ECG", "EDA"], "date": "2024-3-14", "time": "10:0:0.0"} | changes
    head = f"# OpenSignals Text File Format\n# {json.dumps({'00:07': device})}\n# EndOfHeader\n"
    counts = np.rint(eda_us / 25 * 2**16).astype(int)
    columns = {0: np.arange(len(eda_us)) % 2**16, 1: 0, 2: 512, 3: counts, 4: ""}
    return _table(folder / "opensignals.txt", head, columns, sep="\t")


def emotibit(folder, eda_us, rate_hz):
    with (folder / "raw.csv").open("w") as file:
        for i in range(0, len(eda_us), 2):
            packet = eda_us[i : i + 2].tolist()
            ms = round(5000 + (i + len(packet) - 1) * 1000 / rate_hz)
            file.write(f"{ms},{i},{len(packet)},EA,1,100,{','.join(map(str, packet))}\n")
            file.write(f"{ms},{i},3,PI,1,100,145606,145610,145590\n")
    return folder / "raw.csv"


def acq_text(folder, eda_us, rate_hz):
    head = f"a.acq\n{1000 / rate_hz} msec/sample\n2 channels\nEMG\nmV\nCH2\nmicrosiemens\n"
    head += f"min\tCH1\tCH2\t\n\t{len(eda_us)}\t{len(eda_us)}\t\n"
    columns = {0: (_times(eda_us, rate_hz) / 60).round(3), 1: 0.5, 2: eda_us, 3: ""}
    return _table(folder / "biopac.txt", head, columns, sep="\t")


def acq(folder, eda_us, rate_hz, others=(), markers=(), title="EDA100C"):
    """Biopac's application note 156, revision 41. `others` are (name, unit, values)."""
    channels = [(title, "microsiemens", eda_us), *others]
    with (folder / "biopac.acq").open("wb") as file:
        graph = struct.pack("<hiihhhd", 0, 41, 1944, len(channels), 0, 0, 1000 / rate_hz)
        file.write(graph.ljust(1944, b"\0"))
        for i, (label, unit, values) in enumerate(channels):
            fields = 254, i, label.encode(), unit.encode(), len(values), 1e-3, 0, i, 1
            file.write(struct.pack("<ih40s22x20siddh140xh2x", *fields))
        file.write(struct.pack("<hh", 4, 0) + struct.pack("<hh", 2, 2) * len(channels))
        for i in range(0, len(eda_us), 2**20):
            block = np.column_stack([values[i : i + 2**20] for _, _, values in channels])
            file.write(np.rint(block * 1e3).astype("<i2").tobytes())
        items = [
            struct.pack("<i6xh", sample, len(text)) + text.encode() + b"\0"
            for sample, text in [(0, "Segment 1"), *markers]
        ]
        file.write(struct.pack("<ii", sum(map(len, items)), len(items)) + b"".join(items))
        file.write(bytes(84 + 28 * len(items)) + b"\x44\x33\x22\x11" + bytes(6))
    return folder / "biopac.acq"


def bids(folder, eda_us, rate_hz, start_s=0):
    sidecar = {"SamplingFrequency": rate_hz, "StartTime": start_s, "Columns": ["cardiac", "eda"]}
    sidecar["eda"] = {"Units": "µS"}
    (folder / "sub-01_task-a_physio.json").write_text(json.dumps(sidecar))
    path = folder / "sub-01_task-a_physio.tsv.gz"
    pd.DataFrame({0: 34, 1: eda_us}).to_csv(path, sep="\t", index=False, header=False)
    return path


def edf(folder, eda_us, rate_hz, record_starts_s=None):
    """EDF+ with records of 1 s, a `tone` at 2.5 s, and a µ as Windows writes it."""
    records = np.rint(eda_us * 1e3).astype("<i2").reshape(-1, rate_hz)
    kind = "EDF+C" if record_starts_s is None else "EDF+D"
    fields = [
        *[(0, 8), ("X X X X", 80), ("Startdate 14-MAR-2024 X X X", 80)],
        *[("14.03.24", 8), ("10.00.00", 8), (768, 8), (kind, 44), (len(records), 8), (1, 8)],
        *[(2, 4), ("Skin", 16), ("EDF Annotations", 16), ("", 160), ("µS", 8), ("", 8)],
        *[(text, 8) for text in (0, -1, 32, 1, 0, -32768, 32000, 32767)],
        *[("", 160), (rate_hz, 8), (16, 8), ("", 64)],
    ]
    with (folder / "night.edf").open("wb") as file:
        file.write("".join(str(text).ljust(width) for text, width in fields).encode("latin-1"))
        for i, record in enumerate(records):
            notes = f"+{i if record_starts_s is None else record_starts_s[i]}\x14\x14\0"
            notes += "+2.5\x151\x14tone\x14\0" * (i == 0)
            file.write(record.tobytes() + notes.encode().ljust(32, b"\0"))
    return folder / "night.edf"


def xdf(folder, eda_us, rate_hz, time_s=None):
    def chunk(tag, content):
        return b"\4" + struct.pack("<IH", len(content) + 2, tag) + content

    def stream(number, name, rate, form, more=""):
        xml = f"<info><name>{name}</name><type>x</type><channel_count>1</channel_count>"
        xml += f"<nominal_srate>{rate}</nominal_srate><channel_format>{form}</channel_format>"
        header = chunk(2, struct.pack("<I", number) + f"{xml}{more}</info>".encode())
        return header + chunk(4, struct.pack("<Idd", number, 900, 0))

    rows = np.zeros(len(eda_us), "u1,<f8,<f4")
    rows["f0"], rows["f2"] = 8, eda_us
    rows["f1"] = 900 + (_times(eda_us, rate_hz) if time_s is None else time_s)
    described = (
        "<desc><channels><channel><label>GSR</label><unit>uS</unit></channel></channels></desc>"
    )
    (folder / "lsl.xdf").write_bytes(
        b"XDF:"
        + chunk(1, b"<info><version>1.0</version></info>")
        + stream(1, "Wrist", rate_hz, "float32", described)
        + stream(2, "Task", 0, "string")
        + chunk(3, struct.pack("<IBI", 1, 4, len(rows)) + rows.tobytes())
        + chunk(3, struct.pack("<IBBBdBB", 2, 1, 1, 8, 902.5, 1, 4) + b"tone")
    )
    return folder / "lsl.xdf"


def avro(folder, eda_us, rate_hz, start_s=0, person="P01", presses_s=()):
    import fastavro

    def record(name, **fields):
        fields = [{"name": key, "type": kind} for key, kind in fields.items()]
        return {"type": "record", "name": name, "fields": fields}

    floats, longs = ({"type": "array", "items": kind} for kind in ("float", "long"))
    eda = record("Eda", timestampStart="long", samplingFrequency="float", values=floats)
    raw = record("Raw", eda=eda, tags=record("Tags", tagsTimeMicros=longs))
    content = {
        "eda": {
            "timestampStart": round((START + start_s) * 1e6),
            "samplingFrequency": rate_hz,
            "values": list(map(float, eda_us)),
        },
        "tags": {"tagsTimeMicros": [round((START + time_s) * 1e6) for time_s in presses_s]},
    }
    path = folder / f"{person}_{START + round(start_s)}.avro"
    with path.open("wb") as file:
        schema = record("Session", timezone="int", rawData=raw)
        fastavro.writer(file, schema, [{"timezone": 3600, "rawData": content}], "deflate")
    return path


def ledalab(folder, eda_us, rate_hz):
    from scipy.io import savemat

    data = {"conductance": eda_us, "time": 10 + _times(eda_us, rate_hz), "timeoff": 0}
    savemat(folder / "leda.mat", {"data": data | {"event": {"time": 12.5, "nid": 7, "name": ""}}})
    return folder / "leda.mat"


WRITERS = {
    writer.__name__: writer
    for writer in (
        *(plain, dated, european, e4, e4_zip, shimmer, opensignals, emotibit),
        *(acq_text, acq, bids, edf, xdf, avro, ledalab),
    )
}


@pytest.fixture
def eda_us():
    """Ten seconds at 16 Hz, with no two neighbours alike."""
    return (5 + np.sin(np.arange(160) / 7) + np.arange(160) % 2 / 10).round(3)


@pytest.fixture
def write(tmp_path, eda_us):
    def write(name, values=eda_us, rate_hz=16, folder=tmp_path, **more):
        folder.mkdir(parents=True, exist_ok=True)
        return WRITERS[name](folder, values, rate_hz, **more)

    return write


@pytest.fixture(params=WRITERS)
def format_name(request):
    return request.param


@pytest.fixture
def save(tmp_path):
    def save(text, name="s01.csv", encoding="utf-8"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(text.encode(encoding))
        return tmp_path / name

    return save
