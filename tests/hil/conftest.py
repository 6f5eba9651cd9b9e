import pytest
from device_support import native_application, skip_without_tool

from poral.reference.settings import Settings

pytest_runtest_setup = pytest_runtest_call = skip_without_tool


@pytest.fixture(scope="session")
def application(tmp_path_factory):
    return native_application(Settings(profile="wearable"), tmp_path_factory.mktemp("native"))
