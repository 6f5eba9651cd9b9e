"""AcqKnowledge's text export, with its header. Without one it is a plain table."""

import re
from datetime import datetime

import numpy as np

from poral.readers.request import Channel, Request
from poral.readers.table import Table
from poral.readers.text import Text
from poral.readers.triggers import line_name, line_pulses, lines
from poral.recording import Recording

_HEADER = r"(?i)(\d+(?:[.,]\d+)?) msec/sample\W*\n\W*(\d+) channels?"


def matches(text: Text) -> bool:
    return re.search(_HEADER, "\n".join(line[:200] for line in text.head[:10])) is not None


def read(text: Text, request: Request) -> Recording:
    head = "\n".join(text.head)
    (match, *_) = re.finditer(_HEADER, head)
    first, count = head.count("\n", 0, match.end()) + 1, int(match[2])
    # After the names and units come the columns' labels, and sample counts that look like data.
    filled = [i for i, line in enumerate(text.head) if i >= first + 2 * count and line.strip()]
    if len(filled) < 2:
        raise ValueError("this AcqKnowledge export ends within its header")
    labels, counts = filled[:2]
    pairs = [line.strip('\t,;" ') for line in text.head[first : first + 2 * count]]
    channels = [Channel(*pair) for pair in zip(pairs[::2], pairs[1::2], strict=True)]
    chosen = request.choose(channels)
    timed = not re.match(r"(?i)\W*CH\d", text.head[labels])
    triggers = lines(channels, chosen)
    counted = re.fullmatch(r'(?i)([\s,;"\d]|samples)*', text.head[counts]) and not re.match(
        r'"?0\b', text.head[counts]
    )
    table = Table(text, counts + bool(counted), header=False)
    frame = table.load([i + timed for i in (chosen, *triggers)])
    rate_hz = 1000 / float(match[1].replace(",", "."))
    markers = []
    for i in triggers:
        markers += line_pulses(frame[i + timed].ffill().to_numpy(), rate_hz, line_name(channels, i))
    values = frame[chosen + timed].to_numpy()
    # A slower channel may leave the rows between its samples blank.
    stride = int(np.gcd.reduce(np.flatnonzero(np.isfinite(values)))) or 1
    eda_us = request.microsiemens(values[::stride], channels[chosen])
    start = re.search(r"Recording on: (\d{4}-\d\d-\d\d [\d:.]+)", head[: match.start()])
    unix_s = datetime.fromisoformat(f"{start[1]}Z").timestamp() if start else None
    return Recording(eda_us, request.rate(rate_hz / stride), tuple(markers), unix_s)
