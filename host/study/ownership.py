"""Which files are poral's to replace.

Each output folder has a JSON record that lists what poral wrote there. The record is written
before the files, marked incomplete, and again after them. So whenever a run stops, the next one
knows what to clear away, and it never touches anything else.
"""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from poral.files import PARTIAL_PATTERN, write_atomically
from poral.reference import VERSION

FORMAT_VERSION = 1
RESULT_RECORD, STUDY_RECORD = "summary.json", "study.json"


@dataclass(frozen=True)
class Record:
    path: Path

    def peek(self) -> dict[str, Any]:
        """The record, or nothing if there is none that poral wrote."""
        try:
            content = json.loads(self.path.read_bytes())
        except (OSError, ValueError):
            return {}
        return content if isinstance(content, dict) and content.get("program") == "poral" else {}

    def read(self) -> dict[str, Any]:
        """The record of a finished run."""
        content = self._known()
        if not content:
            raise ValueError(f"{self.path.parent} has no {self.path.name} that poral wrote")
        if not content["complete"]:
            raise ValueError(f"the run that wrote {self.path.parent} did not finish; run it again")
        return content

    def files(self) -> list[Path]:
        """What poral has written here, the record included."""
        content = self._known()
        names = [*content["files"], self.path.name] if content else []
        return [self.path.with_name(name) for name in names]

    def require_free(self, names: Iterable[str]) -> None:
        own = self.files()
        for path in (self.path, *map(self.path.with_name, names)):
            if path.exists() and path not in own:
                raise ValueError(
                    f"{path} would be overwritten, and poral did not write it; "
                    "choose another output folder"
                )

    def begin(self, names: Iterable[str] = ()) -> None:
        """Clear away the last run's files, and claim `names`."""
        names = list(names)
        self.require_free(names)
        old = self.files()[:-1]
        self._write({"complete": False, "files": [path.name for path in old]})
        for path in (*old, *self.path.parent.glob(PARTIAL_PATTERN)):
            path.unlink(missing_ok=True)
        self._write({"complete": False, "files": names})

    def remove(self) -> None:
        """Clear the folder, and take it away unless somebody keeps files of their own there."""
        if self.files():
            self.begin()
            if list(self.path.parent.iterdir()) == [self.path]:
                self.path.unlink()
                self.path.parent.rmdir()

    def finish(self, content: dict[str, Any]) -> None:
        self._write({"complete": True, "files": self.peek()["files"], **content})

    def _known(self) -> dict[str, Any]:
        content = self.peek()
        if content and content["format_version"] != FORMAT_VERSION:
            raise ValueError(
                f"{self.path} has format version {content['format_version']}, from poral "
                f"{content['version']}; this poral knows version {FORMAT_VERSION}"
            )
        return content

    def _write(self, content: dict[str, Any]) -> None:
        head = {"program": "poral", "version": VERSION, "format_version": FORMAT_VERSION}
        # Settings and windows may be NumPy's numbers or arrays.
        text = json.dumps(head | content, indent=2, allow_nan=False, default=lambda x: x.tolist())
        write_atomically(self.path, text + "\n")
