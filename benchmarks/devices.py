"""What the core costs on each emulated board, and what bouts and a coarse ADC cost in accuracy.

Needs the toolchains and emulators of docs/harness.md. Give `costs`, `bouts` or `adc` to run only
that part. Everything here is emulated or simulated, and deterministic.
"""

import sys
from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from poral.hil.boards import BOARDS
from poral.hil.harness import check, check_emulated
from poral.hil.image import build_image
from poral.hil.lines import build_simavr, open_process
from poral.hil.link import Link
from poral.hil.script import Operation, Reference, Step, recording_script, simulated_script
from poral.reference.integer.core import Output
from poral.reference.model import MODELS, ThirdOrder, Valve
from poral.reference.sensor import SENSORS
from poral.reference.settings import Settings
from poral.reference.simulate import simulate
from poral.reference.units import TICK_HZ, TICK_S, Floats

PROFILES = ("wearable", "tiny")
TOLERANCE_S = 0.75
BOUT_S, CYCLE_S = 30, 300


def costs() -> None:
    print("| Board | Profile | Model | Instructions | Worst | State | Stack | RAM | Flash |")
    print("|" + " --- |" * 3 + " ---: |" * 6)
    for name in ("mps2-an386", "microbit", "hifive1", "uno"):
        for profile in ("tiny",) if name == "uno" else PROFILES:
            for model, shape in MODELS.items():
                settings = Settings(profile, shape())
                report = check_emulated(BOARDS[name], settings, simulated_script(settings))
                if report.mismatches:
                    raise SystemExit(f"{name}: {report.first_mismatch}")
                print(
                    f"| `{name}` | `{profile}` | `{model}` | {report.instructions_per_sample:,.0f} "
                    f"| {report.worst_instructions:,} | {report.state_bytes} "
                    f"| {report.stack_bytes:,} | {report.ram_bytes:,} | {report.flash_bytes:,} |"
                )
    with TemporaryDirectory() as folder:
        settings = Settings("tiny")
        image = build_image(BOARDS["uno"], settings, Path(folder))
        with open_process([build_simavr(image.folder), image.elf, "0"]) as line:
            report = check(Link(line), settings, simulated_script(settings))
    print(
        f"tiny on the Uno, with its true timing: {report.microseconds_per_sample:,.0f} us a "
        f"sample, at worst {report.worst_microseconds:,}"
    )


def burst_times_s(settings: Settings, steps: Iterable[Step]) -> Floats:
    reference = Reference(settings)
    return np.array(
        [
            result.sample / settings.rate_hz + result.burst_offset_q6 / 64 * TICK_S
            for step in steps
            for result in reference.perform(step)
            if isinstance(result, Output) and result.burst_us_q20
        ]
    )


def f1(found_s: Floats, true_s: Floats) -> float:
    """Each burst is matched at most once, with no delay taken out."""
    hits = i = j = 0
    while i < found_s.size and j < true_s.size:
        late_s = found_s[i] - true_s[j]
        hits += abs(late_s) <= TOLERANCE_S
        i, j = i + (late_s <= TOLERANCE_S), j + (late_s >= -TOLERANCE_S)
    return 2 * hits / (found_s.size + true_s.size)


def bouts() -> None:
    """Six hours of skin. The device keeps its default shape, whichever the skin has."""
    print(f"F1 of the bursts within {BOUT_S} s bouts every {CYCLE_S} s, and sampling all the time")
    for skin in (Valve(), ThirdOrder()):
        truth = simulate(6 * 3600, model=skin, seed=11)
        steps = []
        for cycle_us in truth.eda_us.reshape(-1, CYCLE_S * TICK_HZ):
            steps += recording_script(cycle_us[: BOUT_S * TICK_HZ])
            steps.append(Step(Operation.GAP, (CYCLE_S - BOUT_S) * TICK_HZ))
        for profile in PROFILES:
            in_bouts, always, true_s = (
                times_s[times_s % CYCLE_S < BOUT_S]
                for times_s in (
                    burst_times_s(Settings(profile), steps),
                    burst_times_s(Settings(profile), recording_script(truth.eda_us)),
                    truth.burst_times_s,
                )
            )
            print(
                f"  {profile:8} on {skin.name:11} skin: {f1(in_bouts, true_s):.3f} in bouts, "
                f"{f1(always, true_s):.3f} all the time ({true_s.size} bursts)"
            )


def adc() -> None:
    """An hour at 8 uS through each ADC, with so little noise that the staircase shows."""
    print("wearable from raw counts: F1, and false bursts in a quiet hour")
    active = simulate(3600, level_us=8, noise_us=0.002, seed=12)
    quiet = simulate(3600, level_us=8, noise_us=0.002, bursts_per_min=0, seed=12)
    for name, sensor in SENSORS.items():
        settings = Settings("wearable", sensor=sensor)
        active_s, quiet_s = (
            burst_times_s(settings, (Step(Operation.PUSH_COUNTS, int(c)) for c in counts))
            for counts in (sensor.counts(active.eda_us), sensor.counts(quiet.eda_us))
        )
        print(f"  {name:9} {f1(active_s, active.burst_times_s):.3f} {quiet_s.size}")


def main() -> None:
    for part in (costs, bouts, adc):
        if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
            part()


if __name__ == "__main__":
    main()
