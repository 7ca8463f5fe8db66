"""Run the `bipoco` command in the test's own process."""

import sys
from dataclasses import dataclass

import pytest

from bipoco_cli.main import main


@dataclass
class Run:
    code: int
    out: str
    err: str


def run_in_process(monkeypatch, capsys, *arguments):
    monkeypatch.setattr(sys, "argv", ["bipoco", *map(str, arguments)])
    with pytest.raises(SystemExit) as stopped:
        main()
    return Run(stopped.value.code, *capsys.readouterr())
