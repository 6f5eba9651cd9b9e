"""Any bytes give a recording, or a ValueError that names the file."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from poral.readers import read, read_markers
from poral.recording import Recording

CELLS = """time_s eda_us time onset end duration label marker date uS kohm ms 0 1 2 3 4 0.25 0,5 -1
    1e308 inf nan 1710410400 45365.5 10:00:01 1:30 2024-03-14 2024-03-14T10:00:02Z 01/02/24 " # é"""
cells = st.sampled_from([*CELLS.split(), "", " ", "\0"])
tables = st.builds(
    lambda rows, separator: "\n".join(map(separator.join, rows)).encode(),
    st.lists(st.lists(cells, min_size=1, max_size=3), max_size=7),
    st.sampled_from(",;\t "),
)
edits = st.lists(
    st.tuples(st.floats(0, 1), st.sampled_from([0, 1, 1, 4, 10**6]), st.binary(max_size=4)),
    min_size=1,
    max_size=3,
)


def outcome(function, path, *arguments, **options):
    try:
        return function(path, *arguments, **options)
    except ValueError as error:
        assert str(error).startswith(str(path))
        return str(error)


def check(found):
    if not isinstance(found, str):
        assert 0 < found.rate_hz < np.inf and np.isfinite(found.eda_us).any()
        assert found.eda_us.ndim == 1 and not np.isinf(found.eda_us).any()
        assert np.isfinite([marker[:2] for marker in found.markers]).all()


@settings(max_examples=300)
@given(content=tables | st.binary(), options=st.sampled_from([{}, {"unit": "uS", "rate_hz": 4}]))
def test_any_text_gets_a_result_or_a_diagnosis(tmp_path, content, options):
    path = tmp_path / "a.csv"
    path.write_bytes(content)
    found = outcome(read, path, **options)
    check(found)
    markers = outcome(read_markers, path, Recording(np.ones(999), 4, (), 1_710_410_400))
    assert isinstance(markers, str) or np.isfinite([marker[:2] for marker in markers]).all()
    assert "damaged" not in f"{found}{markers}"  # the message of last resort


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_a_damaged_file_of_each_format(write, format_name):
    path = write(format_name)
    whole = path.read_bytes()

    @settings(max_examples=8 if format_name == "ledalab" else 40)  # that one starts a process
    @given(edits)
    def damage(changes):
        content = whole
        for where, length, new in changes:
            at = int(where * len(content))
            content = content[:at] + new + content[at + length :]
        path.write_bytes(content)
        check(outcome(read, path))

    damage()
