import signal
import sys
import time

import pytest

from bipoco_store.processes.supervisor import HUNG, Program, Supervisor


@pytest.fixture
def supervisor(monkeypatch):
    monkeypatch.setattr(signal, "signal", lambda *_: None)
    with Supervisor() as supervisor:
        yield supervisor


@pytest.mark.parametrize(("status", "server_starts"), [(1, 1), (HUNG, 2)])
def test_what_a_hung_program_relies_on_starts_afresh_with_it(supervisor, status, server_starts):
    starts = []
    server = Program(
        "server", [sys.executable, "-c", "import time; time.sleep(600)"], lambda: starts.append("server")
    )
    client = Program("client", ["/bin/sh", "-c", f"exit {status}"], lambda: starts.append("client"), server)
    supervisor.start(server, client)
    supervisor.watch(until=lambda: starts.count("client") == 2)
    deadline = time.monotonic() + 0.6
    supervisor.watch(until=lambda: time.monotonic() > deadline)
    assert min(starts.count("server"), 2) == server_starts
