import re
from pathlib import Path


def test_the_example_runs(tmp_path, monkeypatch):
    page = (Path(__file__).parents[3] / "docs/formats.md").read_text("utf-8")
    (example,) = re.findall(r"```python\n(.*?)```", page, re.DOTALL)
    monkeypatch.chdir(tmp_path)
    exec(example, {})
