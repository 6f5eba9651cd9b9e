"""What `poral generate` writes."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from native import STRICT, compile_c

from poral.cli import main
from poral.codegen.library import render
from poral.reference.model import MODELS
from poral.reference.settings import PROFILES, Settings

SAVED = Path(__file__).with_name("saved")


def generate(folder, *options):
    assert main(["generate", "--out", str(folder), *options]) == 0
    return folder / "src"


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("profile", PROFILES)
def test_it_compiles_without_a_warning_as_c99_and_cpp(tmp_path, profile, model):
    source = generate(tmp_path, "--profile", profile, "--model", model) / "poral.c"
    compile_c("-std=c99", *STRICT, "-O2", "-c", source, "-o", tmp_path / "c.o")
    compile_c("-std=c++11", *STRICT, "-xc++", "-fsyntax-only", source, compiler="c++")


def test_it_needs_no_library_and_has_no_mutable_global_or_float(tmp_path):
    source = generate(tmp_path, "--prefix", "skin") / "skin.c"
    flags = "-O2", "-ffreestanding", "-fno-stack-protector", "-fno-pic"
    compile_c(*flags, "-c", source, "-o", tmp_path / "c.o")
    listed = subprocess.run(["nm", tmp_path / "c.o"], capture_output=True, text=True, check=True)
    symbols = [line.split()[-2:] for line in listed.stdout.splitlines()]
    assert {kind for kind, _ in symbols} <= set("TtRr")
    assert all(name.startswith("skin_") for kind, name in symbols if kind.isupper())
    code = re.sub(r"/\*.*?\*/", "", source.read_text(), flags=re.S)
    assert not re.search(r"\b(float|double|poral_\w+|PORAL_\w+)\b", code)


def test_two_libraries_serve_one_cpp_program(tmp_path):
    one = generate(tmp_path / "one", "--profile", "tiny", "--prefix", "left")
    two = generate(tmp_path / "two", "--rate", "51.2", "--prefix", "right")
    (tmp_path / "main.cpp").write_text(
        '#include "left.h"\n#include "right.h"\n'
        "int main() { left_state a; right_state b;"
        "return !(left_selftest(&a) && right_selftest(&b)); }"
    )
    objects = [tmp_path / "left.o", tmp_path / "right.o"]
    for folder, built in zip((one, two), objects, strict=True):
        compile_c("-c", folder / f"{built.stem}.c", "-o", built)
    program = tmp_path / "main"
    compile_c(
        f"-I{one}", f"-I{two}", tmp_path / "main.cpp", *objects, "-o", program, compiler="c++"
    )
    assert subprocess.run(program).returncode == 0


def test_another_process_writes_the_same_bytes(tmp_path):
    command = [sys.executable, "-m", "poral", "generate", "--out", tmp_path]
    subprocess.run(command, check=True, cwd=tmp_path, env={**os.environ, "PYTHONHASHSEED": "7"})
    for name, text in render(Settings()).items():
        assert (tmp_path / name).read_bytes() == text.encode()


@pytest.mark.parametrize("name", ["poral.c", "poral.h"])
def test_the_saved_copy_is_current(name):
    """It lets a reviewer see a change to the templates as C. `make saved` refreshes it."""
    assert (SAVED / name).read_text() == render(Settings())[f"src/{name}"]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--prefix", "a; b"], "prefix"),
        (["--prefix", "../up"], "prefix"),
        (["--prefix", "stdint"], "stdint.h"),
        (["--prefix", "signal"], "signal.h"),
        (["--rate", "0"], "rate_hz"),
        (["--rate", "nan"], "rate_hz"),
        (["--min-amplitude", "-1"], "min_amplitude_us"),
        (["--params", "absent.json"], "absent.json"),
    ],
)
def test_a_bad_option_is_named_and_nothing_is_written(tmp_path, capsys, options, cause):
    assert main(["generate", "--out", str(tmp_path / "lib"), *options]) == 1
    assert cause in capsys.readouterr().err
    assert not (tmp_path / "lib").exists()


def test_it_replaces_its_own_files_and_nobody_elses(tmp_path, capsys):
    generate(tmp_path / "lib")
    assert "tiny" in (generate(tmp_path / "lib", "--profile", "tiny") / "poral.h").read_text()
    (tmp_path / "CMakeLists.txt").write_text("mine")
    assert main(["generate", "--out", str(tmp_path)]) == 1
    assert "CMakeLists.txt" in capsys.readouterr().err
    assert (tmp_path / "CMakeLists.txt").read_text() == "mine"
    assert not (tmp_path / "src").exists()


@pytest.mark.parametrize(
    ("sensor", "wanted"),
    [
        ("grove", "read 512 with nothing worn"),
        ("grove,b=204800,e=4096,high=4094", "read 2048 with nothing worn"),
        ("emotibit,readings=5", "the sum of 5 readings"),
        ("shimmer3", "the whole 16-bit word"),
        ("a=25,b=0,d=0,e=65536,low=1,high=65534", "outside 1 to 65534"),
    ],
)
def test_the_header_and_the_command_name_the_sensor(tmp_path, capsys, sensor, wanted):
    generate(tmp_path)
    capsys.readouterr()
    header = (
        generate(tmp_path, "--sensor", sensor.upper().replace(",", ",\n")) / "poral.h"
    ).read_text()
    assert f"--sensor {sensor}\n" in header and wanted in header
    assert f"--sensor {sensor}" in capsys.readouterr().out
    assert any(tmp_path.rglob("GroveBursts*")) == sensor.startswith("grove")
