"""Runs the generator during the build, and describes the cffi extension."""

import sys
import types
from pathlib import Path

from cffi import FFI

ROOT = Path(__file__).resolve().parent
sys.modules["poral"] = types.ModuleType("poral")  # the package is not installed yet
sys.modules["poral"].__path__ = [str(ROOT)]

from poral.codegen import extension  # noqa: E402

folder = Path("build", "generated")
folder.mkdir(parents=True, exist_ok=True)
files = extension.files()
for name, text in files.items():
    (folder / name).write_text(text, encoding="utf-8")

ffi = FFI()
ffi.cdef(extension.declarations() + "static const char *const SOURCE_SHA256;")
ffi.set_source(
    "poral._native",
    f'#define SOURCE_SHA256 "{extension.digest()}"\n{extension.declarations()}',
    sources=[str(folder / name) for name in files if name.endswith("_host.c")],
    extra_compile_args=[] if sys.platform == "win32" else ["-O2", "-fvisibility=hidden"],
    py_limited_api=True,
)
