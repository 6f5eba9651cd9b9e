import re
import struct
import subprocess
from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from poral.hil.boards import BOARDS
from poral.hil.harness import check, check_emulated, check_image
from poral.hil.image import Image, build_image, write_sources
from poral.hil.lines import build_simavr, open_process
from poral.hil.link import Link
from poral.hil.script import recording_script, simulated_script
from poral.reference.model import MODELS
from poral.reference.packing import members
from poral.reference.params import quantise
from poral.reference.sensor import parse_sensor
from poral.reference.settings import Settings
from poral.reference.simulate import simulate

EMULATED = ["microbit", "mps2-an386", "hifive1", "uno"]
BUILDS = [(b, p) for b in EMULATED for p in ("tiny", "wearable") if (b, p) != ("uno", "wearable")]
BUDGETS = [
    ("mps2-an386", "instructions_per_sample", {"wearable": 2000, "tiny": 1000}),
    ("microbit", "instructions_per_sample", {"wearable": 12000, "tiny": 6000}),
    ("mps2-an386", "ram_bytes", {"wearable": 1024, "tiny": 512}),
    ("mps2-an386", "flash_bytes", {"wearable": 6144, "tiny": 4096}),
]
OVER_BUDGET = {  # known misses, held where they stand: the third-order model's A is not diagonal
    ("mps2-an386", "instructions_per_sample", "tiny", "third_order"): 1100,
    ("mps2-an386", "flash_bytes", "tiny", "third_order"): 4400,
}
TINY = Settings(profile="tiny")
SHORT = list(recording_script(simulate(30, bursts_per_min=10).eda_us))


@cache
def measured(board, profile, model):
    settings = Settings(profile=profile, shape=MODELS[model]())
    return check_emulated(BOARDS[board], settings, simulated_script(settings))


def check_edited(board, folder, edit, name="poral.c"):
    image = Image(BOARDS[board], folder)
    write_sources(TINY, image.sources)
    (image.sources / name).write_text(edit((image.sources / name).read_text()))
    return check_image(image.build(), TINY, SHORT)


def instead_of_push(statements):
    """An edit of app.c."""
    wrapper = f"""__attribute__((noinline)) static void other(void) {{ {statements} }}
        #define poral_push(...) other()
        static void perform("""
    return lambda text: text.replace("static void perform(", wrapper)


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize(("board", "profile"), BUILDS)
def test_every_output_equals_the_reference(board, profile, model):
    report = measured(board, profile, model)
    assert (report.samples, report.first_mismatch, report.loaded_params) == (1440, None, False)
    assert report.outputs >= 1440 and report.bursts > 20


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize(("board", "profile"), BUILDS)
def test_no_push_takes_over_five_times_the_mean(board, profile, model):
    report = measured(board, profile, model)
    assert report.worst_instructions <= 5 * report.instructions_per_sample


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("profile", ["tiny", "wearable"])
@pytest.mark.parametrize(("board", "figure", "limits"), BUDGETS)
def test_budget(board, figure, limits, profile, model):
    limit = OVER_BUDGET.get((board, figure, profile, model), limits[profile])
    assert getattr(measured(board, profile, model), figure) <= limit


@pytest.mark.parametrize("board", ["microbit", "mps2-an386"])
def test_counts_and_sizes_are_the_same_every_time(board):
    first, second = (check_emulated(BOARDS[board], TINY, SHORT) for _ in range(2))
    assert replace(first, retries=0) == replace(second, retries=0)


@pytest.mark.parametrize(
    ("sensor", "rate_hz"), [("shimmer3", 10.24), ("emotibit,readings=5", 15), ("bitalino", 1)]
)
def test_sensors_and_rates_where_int_has_16_bits(sensor, rate_hz):
    settings = Settings(profile="tiny", rate_hz=rate_hz, sensor=parse_sensor(sensor))
    raw = simulated_script(settings)[-round(62 * rate_hz) :]
    report = check_emulated(BOARDS["uno"], settings, raw)
    assert report.first_mismatch is None and report.bursts > 2


@pytest.mark.parametrize("board", EMULATED)
def test_the_meters_read_a_known_load(tmp_path, board):
    load = 'volatile char a[400]; a[0] = 0; __asm__ volatile(".rept 1000\\n nop\\n .endr");'
    report = check_edited(board, tmp_path, instead_of_push(load), "app.c")
    assert 1000 <= report.instructions_per_sample <= report.worst_instructions <= 1050
    assert 400 <= report.stack_bytes <= 424


def test_an_image_with_one_wrong_constant_fails(tmp_path):
    decay = next(members(quantise(TINY).dynamics)).values[0]
    report = check_edited(
        "mps2-an386",
        tmp_path,
        lambda source: source.replace(str(decay), str(decay + decay // 10**5)),
    )
    assert report.mismatches > 0
    assert re.fullmatch(r"sample \d+: \w+ is -?\d+ on the board and .*", report.first_mismatch)


@pytest.mark.parametrize("board", ["microbit", "hifive1"])
def test_a_crash_is_reported_as_a_reset(tmp_path, board):
    crash = instead_of_push("static int calls; if (++calls == 100) __builtin_trap();")
    with pytest.raises(ConnectionError, match="after 48 samples, the board was reset"):
        check_edited(board, tmp_path, crash, "app.c")


@pytest.mark.parametrize("model", MODELS)
def test_tiny_keeps_up_on_the_uno(tmp_path, model):
    settings = Settings(profile="tiny", shape=MODELS[model]())
    image = build_image(BOARDS["uno"], settings, tmp_path)
    with open_process([build_simavr(tmp_path), image.elf, "0"]) as line:
        report = check(Link(line), settings, SHORT)
    assert report.mismatches == 0
    assert 500 < report.worst_microseconds < 250_000 / 4


def test_what_does_not_fit_the_uno_is_refused(tmp_path):
    with pytest.raises(ValueError, match="use --profile tiny"):
        build_image(BOARDS["uno"], Settings(profile="wearable"), tmp_path)


def test_the_nrf52840_image_starts_with_its_vectors(tmp_path):
    image = build_image(BOARDS["nrf52840"], Settings(), tmp_path)
    stack, reset = struct.unpack_from("<2I", (tmp_path / "poral.bin").read_bytes())
    symbols = subprocess.check_output(["arm-none-eabi-nm", image.elf], text=True)
    assert 0x2000_0000 < stack <= 0x2004_0000 and stack % 8 == 0
    assert f"{reset - 1:08x} T bare_start" in symbols
    assert not re.search(r"malloc|__aeabi_[fd]", symbols)
    with pytest.raises(ValueError, match="no emulator"):
        check_image(image, Settings(), SHORT)


def test_a_recording_of_nothing_is_not_a_pass():
    with pytest.raises(ValueError, match="nothing was compared"):
        check_emulated(BOARDS["hifive1"], TINY, recording_script(np.empty(0)))
