"""Start the jobs of a local run from a process that has loaded the libraries once.

Importing torch takes longer than many a job. So the job that Snakemake starts only sends its
description here and waits, while a fork of this server does the work. Each job still has a process
of its own, which ends when the one that waits for it does.
"""

import gc
import json
import os
import secrets
import signal
import socket
import struct
import subprocess
import sys
import threading
import traceback
from importlib import import_module
from pathlib import Path
from select import select
from typing import NoReturn

from shiftbound.pipeline.execution.process import TORCH_STAGES, configure_process, run_job

_NAME = "SHIFTBOUND_FORK_SERVER"
_ALWAYS = ["shiftbound.pipeline.execution.worker"]
_LIBRARIES = {stage: ["torch"] for stage in TORCH_STAGES} | {
    "estimates": ["torch", "sklearn.ensemble"],
    "bounds": ["scipy.special"],
    "report": ["seaborn", "jinja2"],
}
_SUCCEEDED, _FAILED = b"0", b"1"


def start() -> subprocess.Popen[bytes] | None:
    """The server ends with this process. Only on Linux is forking safe after such imports."""
    if sys.platform != "linux":
        return None
    name = f"shiftbound-{secrets.token_hex(16)}"
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(f"\0{name}")  # an abstract address leaves no file behind
        listener.listen(socket.SOMAXCONN)
        # -P keeps the working folder's files from standing in for libraries.
        command = [sys.executable, "-P", "-m", __name__, str(listener.fileno())]
        server = subprocess.Popen(command, stdin=subprocess.PIPE, pass_fds=[listener.fileno()])
    os.environ[_NAME] = name
    return server


def run(description: str, log: str) -> None:
    """`run_job`, on the server if this run has one."""
    if _NAME not in os.environ:
        return run_job(description, log)
    with socket.socket(socket.AF_UNIX) as connection:
        connection.connect(f"\0{os.environ[_NAME]}")
        connection.sendall(json.dumps([description, log]).encode() + b"\n")
        outcome = connection.recv(1)
    if not outcome:
        with Path(log).open("a") as stream:
            stream.write("The job's process was killed, most likely for lack of memory.\n")
    sys.exit(0 if outcome == _SUCCEEDED else 1)


def _serve(listener: socket.socket) -> None:
    configure_process()
    # Arrow, which pandas loads, would start a thread, and only a lone thread can fork safely.
    os.environ.setdefault("JE_ARROW_MALLOC_CONF", "background_thread:false")
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl-C is Snakemake's to report
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # so that no finished job lingers
    while sys.stdin not in select([listener, sys.stdin], [], [])[0]:
        with listener.accept()[0] as connection:
            if _is_ours(connection) and (request := connection.makefile().readline()):
                description, log = json.loads(request)
                for module in _ALWAYS + _LIBRARIES.get(Path(description).parent.name, []):
                    import_module(module)
                gc.freeze()  # or the collector would make each fork copy the libraries' memory
                if os.fork() == 0:
                    listener.close()
                    _work(connection, description, log)


def _is_ours(connection: socket.socket) -> bool:
    """Any user of the machine can reach an abstract address."""
    credentials = connection.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 12)
    _, user, _ = struct.unpack("iII", credentials)
    return bool(user == os.getuid())


def _work(connection: socket.socket, description: str, log: str) -> NoReturn:
    def end_with_the_waiting_job() -> None:
        connection.recv(1)
        os._exit(1)

    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    threading.Thread(target=end_with_the_waiting_job, daemon=True).start()
    outcome = _FAILED
    try:
        run_job(description, log)
        outcome = _SUCCEEDED
    except SystemExit as stop:
        print(stop, file=sys.stderr)
    except Exception:
        traceback.print_exc()
    finally:
        sys.stdout.flush()
        sys.stderr.flush()
        connection.sendall(outcome)
        os._exit(0)


if __name__ == "__main__":
    _serve(socket.socket(fileno=int(sys.argv[1])))
