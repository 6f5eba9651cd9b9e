import pytest

from poral.hil.image import FIRMWARE, write_sources
from poral.hil.tools import run_tool
from poral.reference.model import MODELS
from poral.reference.settings import PROFILES, Settings


def cppcheck(folder, platform, *arguments):
    checks = ("--enable=warning,style,performance,portability", "--error-exitcode=1", "--quiet")
    options = ("--std=c99", f"--platform={platform}", "--inline-suppr", "-I.")
    run_tool("cppcheck", "cppcheck", *checks, *options, *arguments, cwd=folder)


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("profile", PROFILES)
def test_the_library_is_clean(tmp_path, profile, model):
    write_sources(Settings(profile=profile, shape=MODELS[model]()), tmp_path)
    cppcheck(tmp_path, "avr8" if profile == "tiny" else "unix32", "poral.c")


def test_the_application_and_the_ports_are_clean(tmp_path):
    write_sources(Settings(), tmp_path)
    cppcheck(tmp_path, "unix32", "main.c", "app.c", "wire.c", FIRMWARE / "ports")


def test_a_fault_is_found(tmp_path):
    (tmp_path / "bad.c").write_text("long bad(void) { return 1 << 20; }")
    with pytest.raises(ChildProcessError, match="shiftTooManyBits"):
        cppcheck(tmp_path, "avr8", "bad.c")
