"""The examples in the README and the reference run, and the manual's links lead somewhere."""

import re
import shlex
import subprocess
from pathlib import Path

import numpy as np
import pytest

import poral
from poral.cli import main

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
AROUND_THE_C = """
#include <stdio.h>
static void report_burst(void *context, unsigned sample, int size)
{ (void)context; printf("%u %d\\n", sample, size); }
#include "example.c"
int main(void) { int value; setup(); while (scanf("%d", &value) == 1) on_sample(value); }
"""


def examples(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text("utf-8"), re.S)


def run_examples(page):
    for line in "".join(examples(page, "sh")).splitlines():
        assert main(shlex.split(line, comments=True)[1:]) == 0, line
    for code in examples(page, "python"):
        exec(code, {})


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_the_readme(tmp_path):
    eda_us = poral.simulate().eda_us
    np.savetxt("EDA.csv", [1.7e9, 4, *eda_us], "%.6f")
    run_examples("README.md")
    assert (tmp_path / "results/index.html").exists() and (tmp_path / "result.png").exists()
    (tmp_path / "example.c").write_text(examples("README.md", "c")[0])
    (tmp_path / "main.c").write_text(AROUND_THE_C)
    subprocess.run(["cc", "-Iporal/src", "main.c", "poral/src/poral.c", "-o", "run"], check=True)
    given = " ".join(str(round(value * 2**20)) for value in eda_us)
    printed = subprocess.run("./run", input=given, capture_output=True, text=True).stdout
    found_us = np.array(printed.split(), int)[1::2] / 2**20
    assert found_us.size > 20
    assert found_us.tolist() == poral.Stream(4).push(eda_us).events["amplitude_us"].tolist()


def test_the_reference(tmp_path, capsys):
    run_examples("docs/api.md")
    assert " uS at " in capsys.readouterr().out
    assert (tmp_path / "wrist/src/wrist.h").exists()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / name if name else page
        assert target.exists(), name
        if anchor:
            titles = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", t.lower()).replace(" ", "-") for t in titles]
