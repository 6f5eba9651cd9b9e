import json
import shlex

import numpy as np
import pytest
from device_support import on_terminal

from poral.cli import main
from poral.hil.boards import BOARDS
from poral.hil.lines import build_simavr
from poral.reference.model import Valve
from poral.reference.sensor import SENSORS
from poral.reference.simulate import respond, simulate


@pytest.mark.parametrize("board", BOARDS)
def test_firmware_builds_three_files_and_says_how_to_flash(tmp_path, capsys, board):
    out = tmp_path / "my project"
    out.mkdir()
    (out / "main.c").write_text("mine")
    assert main(["firmware", "--board", board, "--out", str(out)]) == 0
    assert (out / "poral.elf").read_bytes().startswith(b"\x7fELF")
    assert (out / "poral.hex").read_text().strip().endswith(":00000001FF")
    assert 2000 < (out / "poral.bin").stat().st_size < 32256
    assert (out / "main.c").read_text() == "mine"
    command = shlex.split(capsys.readouterr().out.splitlines()[-1], comments=True)
    assert any(str(out / "poral.") in word for word in command)


def test_a_missing_compiler_says_what_to_install(tmp_path, capsys, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    assert main(["hil", "--board", "microbit"]) == 1
    assert "apt install gcc-arm-none-eabi" in capsys.readouterr().err


def test_a_real_recording_on_an_emulator(shared, capsys):
    path = shared / "recordings" / "stress" / "speech_and_sums" / "s06.csv"
    assert main(["hil", "--board", "mps2-an386", "--profile", "tiny", "--json", str(path)]) == 0
    figures = json.loads(capsys.readouterr().out)
    assert figures["mismatches"] == 0 and figures["samples"] > 1000
    for name in ("instructions_per_sample", "worst_instructions", "ram_bytes", "flash_bytes"):
        assert figures[name] > 0


def test_a_file_at_another_rate_through_a_serial_port(application, tmp_path, capsys):
    path = tmp_path / "skin.csv"
    np.savetxt(path, simulate(60, 15).eda_us, "%.4f", header="eda", comments="")
    with on_terminal(application) as port:
        assert main(["hil", "--port", port, "--rate", "15", "--unit", "uS", str(path)]) == 0
    printed = capsys.readouterr().out
    assert printed.startswith("PASS: 900 samples gave 240 outputs")
    assert "sent over the line" in printed


def test_a_mismatch_fails_the_command(application, capsys, monkeypatch):
    monkeypatch.setattr("poral.reference.integer.period.RECORD_VERSION", 9)
    with on_terminal(application) as port:
        assert main(["hil", "--port", port]) == 1
    printed = capsys.readouterr()
    assert printed.out.startswith("FAIL")
    assert "the period from sample 0: version is 1 on the board and 9" in printed.err


def test_an_uno_on_a_serial_port_is_checked_and_then_reads_its_adc(tmp_path, capsys):
    times_s, amplitudes_us = np.array([4.0, 12]), np.array([1.0, 2])
    counts = SENSORS["grove"].counts(5 + respond(Valve(), times_s, amplitudes_us, 80, 4))
    np.savetxt(tmp_path / "adc.txt", np.r_[0, counts], "%d")  # it first tries the ADC once
    main(["firmware", "--board", "uno", "--out", str(tmp_path)])
    uno = build_simavr(tmp_path), tmp_path / "poral.elf", "0", tmp_path / "adc.txt"
    capsys.readouterr()
    with on_terminal(*uno) as port:
        assert main(["hil", "--board", "uno", "--port", port, "--rate", "1", "--json"]) == 0
        figures = json.loads(capsys.readouterr().out)
        assert main(["hil", "--board", "uno", "--port", port, "--live"]) == 1  # until unplugged
    assert figures["instructions_per_sample"] is None and figures["worst_microseconds"] > 0
    assert figures["loaded_params"] and figures["ram_bytes"] > 0 and figures["flash_bytes"] > 0
    rows = [line.split(",") for line in capsys.readouterr().out.splitlines()[1:]]
    bursts = np.array([row[:3] for row in rows if row[2]], float)
    assert bursts[:, 0] == pytest.approx(times_s, abs=0.5)
    assert bursts[:, 1] == pytest.approx(5, abs=0.5)
    assert bursts[:, 2] == pytest.approx(amplitudes_us, rel=0.25)
    assert not any("missing" in row[3] for row in rows)


def test_live_needs_an_adc(application, capsys):
    with on_terminal(application) as port:
        assert main(["hil", "--port", port, "--live"]) == 1
    assert "no ADC" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("words", "cause"),
    [([], "give --board"), (["--board", "uno", "--live"], "takes --port")],
)
def test_an_incomplete_command_says_what_it_needs(capsys, words, cause):
    assert main(["hil", *words]) == 1
    assert cause in capsys.readouterr().err


def test_a_missing_port_is_named(tmp_path, capsys):
    assert main(["hil", "--port", str(tmp_path / "ttyACM9")]) == 1
    assert "ttyACM9" in capsys.readouterr().err
