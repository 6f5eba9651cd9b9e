"""The scorer, its peers and the real recordings, which stand beside the checkout in ../shared."""

import importlib
import sys
from pathlib import Path

SHARED = Path(__file__).resolve().parents[2] / "shared"
RECORDINGS = SHARED / "recordings"


def load(name):
    """The yardstick's module `score`, `simulate` or `methods`."""
    if not (SHARED / "yardstick").is_dir():
        sys.exit(f"this benchmark needs the yardstick and the recordings in {SHARED}")
    if str(SHARED / "yardstick") not in sys.path:
        sys.path.append(str(SHARED / "yardstick"))
    return importlib.import_module(name)
