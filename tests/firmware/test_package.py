"""The generated folder as a CMake target, an Arduino library and so on."""

import json
import re
import subprocess
from pathlib import Path

import numpy as np
import pytest
from device_support import compile_here

from poral.codegen.library import render
from poral.hil.lines import build_simavr, open_process
from poral.hil.tools import MissingTool, run_tool
from poral.reference import VERSION, packing
from poral.reference.model import MODELS, Valve
from poral.reference.sensor import SENSORS
from poral.reference.settings import PROFILES, Settings
from poral.reference.simulate import respond

SELFTEST = """#include "{p}.h"
int main(void) {{ static {p}_state scratch; return !{p}_selftest(&scratch); }}
"""


def generate(folder, settings, prefix="poral"):
    for name, text in render(settings, prefix).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder


def passes_selftest(folder):
    (folder / "main.c").write_text(SELFTEST.format(p="poral"))
    program = compile_here(folder, "-O0", "-Isrc", "main.c", "src/poral.c")
    done = subprocess.run([program], capture_output=True, text=True)
    assert not done.stderr
    return done.returncode == 0


@pytest.mark.parametrize(
    ("profile", "model", "rate_hz", "sensor"),
    [
        ("tiny", "third_order", 1, "bitalino"),
        ("wearable", "valve", 51.2, "shimmer3"),
        ("offline", "valve", 15, "emotibit"),
    ],
)
def test_the_selftest_passes(tmp_path, profile, model, rate_hz, sensor):
    settings = Settings(profile, MODELS[model](), rate_hz=rate_hz, sensor=SENSORS[sensor])
    assert passes_selftest(generate(tmp_path, settings))


def test_the_selftest_fails_with_other_constants(tmp_path):
    built, other = (render(Settings(shape=Valve(tau_fast_s=tau)))["src/poral.c"] for tau in (3, 4))
    verdict = re.compile(r"return crc == .*")
    source = generate(tmp_path, Settings(shape=Valve(tau_fast_s=3))) / "src/poral.c"
    source.write_text(verdict.sub(verdict.search(built)[0], other))
    assert not passes_selftest(tmp_path)


def test_cmake_links_two_libraries_into_one_program(tmp_path):
    generate(tmp_path / "poral", Settings(profile="tiny"))
    generate(tmp_path / "wrist", Settings(profile="wearable"), "wrist")
    (tmp_path / "main.cpp").write_text(
        '#include "poral.h"\n#include "wrist.h"\nporal_state a; wrist_state b;\n'
        "int main() { return !(poral_selftest(&a) && wrist_selftest(&b)); }\n"
    )
    (tmp_path / "CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.13)\nproject(app CXX)\n"
        "add_subdirectory(poral)\nadd_subdirectory(wrist)\nadd_executable(app main.cpp)\n"
        "target_link_libraries(app PRIVATE poral::poral wrist::wrist)\n"
    )
    run_tool("cmake", "cmake g++ make", "-S.", "-Bbuild", cwd=tmp_path)
    run_tool("cmake", "cmake g++ make", "--build", "build", cwd=tmp_path)
    assert subprocess.run([tmp_path / "build" / "app"]).returncode == 0


@pytest.mark.parametrize("profile", PROFILES)
def test_manifests_name_files_that_are_there(profile):
    settings = Settings(profile=profile)
    files = render(settings, "wrist")
    arduino = dict(line.split("=", 1) for line in files["library.properties"].splitlines())
    platformio = json.loads(files["library.json"])
    assert {"author", "maintainer", "sentence", "paragraph", "url"} < set(arduino)
    assert arduino["name"] == platformio["name"] == "wrist"
    assert arduino["version"] == platformio["version"] == VERSION
    named = [f"src/{arduino['includes']}", f"src/{platformio['headers']}"]
    for manifest in ("CMakeLists.txt", "zephyr/CMakeLists.txt", "zephyr/module.yml"):
        named += re.findall(r"src/\w+\.c|zephyr/\w+", files[manifest])
    assert len(named) == 6 and set(named) < set(files)
    assert bytes.fromhex(files["extras/params.hex"]) == packing.pack(settings)


def build_sketch(folder, settings):
    hardware = Path("/usr/share/arduino/hardware")
    if not hardware.is_dir():
        raise MissingTool("Arduino's AVR core", "arduino-core-avr")
    library = generate(folder / "libraries" / "poral", settings)
    (folder / "build").mkdir()
    run_tool(
        "arduino-builder",
        "arduino-builder",
        *("-hardware", hardware, "-hardware", "/usr/share/arduino-builder", "-tools", "/usr/bin"),
        *("-fqbn", "arduino:avr:uno", "-libraries", library.parent),
        *("-build-path", folder / "build"),
        # Debian's core uses this macro, which its avr-gcc only defines for C.
        *("-prefs", "compiler.cpp.extra_flags=-DDECIMAL_DIG=__DECIMAL_DIG__"),
        library / "examples" / "GroveBursts" / "GroveBursts.ino",
    )
    return folder / "build" / "GroveBursts.ino.elf"


@pytest.mark.parametrize("profile", ["tiny", "wearable"])
def test_the_sketch_finds_a_known_pulse_train_on_the_adc(tmp_path, profile):
    times_s, amplitudes_us = np.array([4.0, 11, 18]), np.array([1.0, 2, 1.5])
    eda_us = 5 + respond(Valve(), times_s, amplitudes_us, 132, 4)
    eda_us[104:] = 0  # taken off
    np.savetxt(tmp_path / "adc.txt", SENSORS["grove"].counts(eda_us), "%d")
    sketch = build_sketch(tmp_path, Settings(profile=profile))
    printed = ""
    with (
        open_process([build_simavr(tmp_path), sketch, "0", tmp_path / "adc.txt"]) as line,
        pytest.raises(ConnectionError, match=r"ran out after 32\.[45]"),  # it kept time
    ):
        for _ in range(5000):
            printed += line.read().decode()
    assert printed.startswith("self-test passed")
    bursts = np.array(re.findall(r"burst at (\S+) s: (\S+) uS", printed), float)
    assert bursts[:, 0] == pytest.approx(times_s, abs=0.5)
    assert bursts[:, 1] == pytest.approx(amplitudes_us, rel=0.25)
    assert "the trimmer; the reading is 512" in printed
