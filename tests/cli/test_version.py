import tomllib
from pathlib import Path

from tests.cli.running import run_in_process


def test_the_version_is_the_projects(monkeypatch, capsys):
    project = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text())["project"]
    run = run_in_process(monkeypatch, capsys, "--version")
    assert (run.code, run.out) == (0, f"bipoco {project['version']}\n")
