from functools import partial

import pytest
from device_support import C_TESTS, compile_here, skip_without_tool
from native import feed

from poral.hil.image import write_sources
from poral.reference.settings import Settings

pytest_runtest_setup = pytest_runtest_call = skip_without_tool


@pytest.fixture(scope="session")
def probe(tmp_path_factory):
    """Call it with the input's bytes and the name of a part of probe.c."""
    folder = tmp_path_factory.mktemp("probe")
    write_sources(Settings(profile="wearable"), folder)
    return partial(feed, compile_here(folder, C_TESTS / "probe.c", "wire.c"))
