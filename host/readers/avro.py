"""Empatica EmbracePlus: an Avro file for each half hour."""

from pathlib import Path

from poral.readers.request import Channel, Request, extra
from poral.recording import Marker, Recording


def read(path: Path, request: Request) -> Recording:
    with path.open("rb") as stream:
        (session,) = extra("fastavro", "avro").reader(stream)
    eda = session["rawData"]["eda"]
    start_us = eda["timestampStart"]
    presses_us = (session["rawData"].get("tags") or {}).get("tagsTimeMicros", [])
    return Recording(
        request.microsiemens(eda["values"], Channel("eda", "uS")),
        request.rate(eda["samplingFrequency"]) if eda["values"] else 1.0,
        tuple(Marker((press_us - start_us) / 1e6) for press_us in presses_us),
        start_us / 1e6,
        float(session.get("timezone") or 0),
    )
