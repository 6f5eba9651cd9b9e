import re
import shlex
from pathlib import Path

import numpy as np
import pytest
from device_support import compile_here
from native import feed

from poral.cli import main
from poral.reference.model import Valve
from poral.reference.sensor import parse_sensor
from poral.reference.simulate import respond

DOCS = Path(__file__).parents[2] / "docs"

# What the example in C leaves to the reader: counts come from standard input until they run out.
HARDWARE = """
#include <stdio.h>
#include <stdlib.h>
int32_t wait_for_counts(void) { int c; if (scanf("%d", &c) != 1) exit(0); return c; }
bool moving(void) { return false; }
void report_burst(uint32_t sample, int32_t amplitude) { (void)sample; (void)amplitude; }
void transmit(const uint8_t *bytes, size_t length) { fwrite(bytes, 1, length, stdout); }
void sleep_seconds(uint32_t seconds) { (void)seconds; }
int main(void) { run(); }
"""


def examples(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (DOCS / page).read_text("utf-8"), re.DOTALL)


def run_commands(page):
    for line in "".join(examples(page, "sh")).splitlines():
        assert main(shlex.split(line.replace("~/", ""))[1:]) == 0, line


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_the_device_page(tmp_path):
    run_commands("device.md")
    assert (tmp_path / "person" / "extras" / "params.hex").exists()
    (tmp_path / "example.c").write_text(examples("device.md", "c")[0] + HARDWARE)
    program = compile_here(tmp_path, "-Iporal/src", "example.c", "poral/src/poral.c")
    bout_us = 3 + respond(Valve(), np.array([8.0, 20]), np.array([0.5, 0.5]), 450, 15)
    counts = parse_sensor("emotibit,readings=5").counts(np.tile(bout_us, 3)).astype(int)
    (tmp_path / "records.bin").write_bytes(feed(program, " ".join(map(str, counts)).encode()))
    names = {}
    exec(examples("device.md", "python")[0], names)
    assert names["table"]["onset_s"].tolist() == [0, 300, 600]
    assert names["table"]["n_bursts"].tolist() == [2, 2, 2]
    assert names["table"]["amplitude_sum_us"].tolist() == pytest.approx([1, 1, 1], rel=0.2)


def test_the_sensors_on_the_device_page():
    named = re.findall(r"^\| `(\w+[,=]\S+)` \|", (DOCS / "device.md").read_text("utf-8"), re.M)
    assert len({parse_sensor(text) for text in named}) == 5


def test_the_harness_page(capsys):
    run_commands("harness.md")
    assert capsys.readouterr().out.startswith("PASS")
