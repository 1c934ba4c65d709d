"""Runs other people's model servers for the length of a test."""

import os
import re
import subprocess
from collections.abc import Iterable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from pathlib import Path
from signal import SIGKILL
from tempfile import TemporaryDirectory
from threading import Thread

MODEL = "test-model"
START_SECONDS = 120
SCRIPTED = Path(__file__).with_name("scripted")


@contextmanager
def llama_server(*options: str, port: int = 0) -> Iterator[str]:
    """Serves $MODEL_FILE under the id MODEL, by default on a free port. Yields the base URL once it is loaded."""
    command = [os.environ["LLAMA_SERVER"], "--model", os.environ["MODEL_FILE"], "--alias", MODEL]
    command += ["--host", "127.0.0.1", "--port", str(port), "--offline", "--no-webui", "--jinja", *options]
    with _serving(command, {}, r"server is listening on http://(\S+)") as address:
        yield f"http://{address}/v1"


@contextmanager
def ollama(port: int = 0) -> Iterator[str]:
    """The same, with the template of scripted/Modelfile."""
    program = os.environ["OLLAMA"]
    with TemporaryDirectory() as home:
        env = {"HOME": home, "OLLAMA_HOST": f"127.0.0.1:{port}", "OLLAMA_NO_CLOUD": "1"}
        env["OLLAMA_CONTEXT_LENGTH"] = "32768"  # For the APIs that cannot say it.
        with _serving([program, "serve"], env, r"Listening on (\S+)") as address:
            modelfile = Path(home, "Modelfile")
            modelfile.write_text(f"FROM {os.environ['MODEL_FILE']}\n" + (SCRIPTED / "Modelfile").read_text())
            create = [program, "create", MODEL, "--file", str(modelfile)]
            subprocess.run(create, env=env | {"OLLAMA_HOST": address}, check=True, capture_output=True)
            yield f"http://{address}/v1"


@contextmanager
def aimock() -> Iterator[str]:
    """Answers from scripted/aimock.json, a character at a time."""
    command = [os.environ["AIMOCK"], "--host", "127.0.0.1", "--port", "0", "--strict", "--chunk-size", "1"]
    command += ["--fixtures", str(SCRIPTED / "aimock.json")]
    with _serving(command, {"PATH": os.environ["PATH"]}, r"http://(127\.0\.0\.1:\d+)") as address:
        yield f"http://{address}/v1"


@contextmanager
def _serving(command: list[str], env: dict[str, str], announcement: str) -> Iterator[str]:
    """Yields the address that the server announces."""
    with subprocess.Popen(
        command, env=env, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, errors="replace", process_group=0
    ) as server:
        address: Future[str] = Future()
        log_reader = Thread(target=_follow_log, args=(server.stdout, announcement, address))
        log_reader.start()
        try:
            yield address.result(START_SECONDS)
        finally:
            os.killpg(server.pid, SIGKILL)  # Ollama runs a model in a process of its own.
            log_reader.join()


def _follow_log(log: Iterable[str], announcement: str, address: Future[str]) -> None:
    lines = []
    for line in log:
        lines.append(line)
        if not address.done() and (listening := re.search(announcement, line)):
            address.set_result(listening[1])
    print("".join(lines))  # pytest shows it with a failure.
    if not address.done():
        address.set_exception(RuntimeError("the server ended before it listened"))
