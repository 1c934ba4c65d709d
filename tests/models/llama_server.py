"""Runs llama.cpp's real server for the length of a test."""

import os
import re
import subprocess
from collections.abc import Iterable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from threading import Thread

MODEL = "test-model"
START_SECONDS = 120


@contextmanager
def llama_server(*options: str, port: int = 0) -> Iterator[str]:
    """Serves $MODEL_FILE under the id MODEL, by default on a free port. Yields the base URL once it is loaded."""
    command = [os.environ["LLAMA_SERVER"], "--model", os.environ["MODEL_FILE"], "--alias", MODEL]
    command += ["--host", "127.0.0.1", "--port", str(port), "--offline", "--no-webui", "--jinja", *options]
    with subprocess.Popen(
        command, env={}, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, errors="replace"
    ) as server:
        address: Future[str] = Future()
        log_reader = Thread(target=_follow_log, args=(server.stdout, address))
        log_reader.start()
        try:
            yield f"{address.result(START_SECONDS)}/v1"
        finally:
            server.kill()
            log_reader.join()


def _follow_log(log: Iterable[str], address: Future[str]) -> None:
    lines = []
    for line in log:
        lines.append(line)
        if listening := re.search(r"server is listening on (http://\S+)", line):
            address.set_result(listening[1])
    print("".join(lines))  # pytest shows it with a failure.
    if not address.done():
        address.set_exception(RuntimeError("llama-server ended before it listened"))
