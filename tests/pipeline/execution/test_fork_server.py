import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from studies import planned_jobs, smallest

from shiftbound.pipeline.execution import fork_server
from shiftbound.pipeline.execution.specs import job_file

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="jobs fork only on Linux")


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("SHIFTBOUND_FORK_SERVER", "")  # so that it is removed afterwards
    with fork_server.start() as process:
        yield process
    assert process.returncode == 0, "it ends when its parent lets go"


def waiting_job(description, log):
    code = "import sys, shiftbound.pipeline.execution.fork_server as s; s.run(*sys.argv[1:])"
    return subprocess.Popen([sys.executable, "-c", code, description, log])


def forks_of(server):
    return Path(f"/proc/{server.pid}/task/{server.pid}/children").read_text().split()


def wait_until(condition):
    for _ in range(1200):
        if condition():
            return
        time.sleep(0.05)
    pytest.fail("it never happened")


def test_a_job_its_failure_and_either_sides_death(server, tmp_path):
    log = tmp_path / "log"
    job = next(job for job in planned_jobs(smallest(tmp_path)) if job.tasks[0].stage == "data")
    assert waiting_job(job_file(tmp_path / "cache", job.key, ".json"), log).wait() == 0
    assert "Memory peaked" in log.read_text()

    assert waiting_job(tmp_path / "cache/jobs/data/absent.json", log).wait() == 1
    assert "FileNotFoundError" in log.read_text()

    os.mkfifo(endless := tmp_path / "cache/jobs/data/endless.json")
    for victim in ("fork", "waiting"):
        wait_until(lambda: not forks_of(server))
        log.unlink()
        waiting = waiting_job(endless, log)
        wait_until(log.exists)
        os.kill(waiting.pid if victim == "waiting" else int(*forks_of(server)), signal.SIGKILL)
        assert waiting.wait() != 0
        wait_until(lambda: not forks_of(server))
        assert ("was killed" in log.read_text()) == (victim == "fork")


def test_the_server_has_no_second_thread_to_lose_in_a_fork(server, tmp_path):
    assert waiting_job(tmp_path / "cache/jobs/report/absent.json", tmp_path / "log").wait() == 1
    assert "libarrow" in Path(f"/proc/{server.pid}/maps").read_text()
    assert len([*Path(f"/proc/{server.pid}/task").iterdir()]) == 1
