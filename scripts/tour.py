"""An offline tour of this checkout: tour.py PATH_TO_SUBAGENTD

The daemon, its tools and its subagents are real. The model is the script below, which only counts and quotes what the
tools give it.
"""

import json
import os
import re
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

CHECKOUT = Path(__file__).resolve().parent.parent
# Slow enough for a person to watch the tree move.
SECONDS_A_WORD = 0.03 if sys.stderr.isatty() else 0


@dataclass
class Errand:
    tool: str
    arguments: dict[str, str]
    answer: Callable[[str], str]


def count_layers(paths: str) -> str:
    layers = Counter(re.findall(r"^daemon/(\w+)/", paths, re.MULTILINE))
    return "Source files in each layer: " + ", ".join(f"{name} {count}" for name, count in layers.items()) + "."


def list_matches(heading: str, pattern: str) -> Callable[[str], str]:
    return lambda lines: f"{heading}: {', '.join(re.findall(pattern, lines))}."


ERRANDS = {
    "Map the daemon's layers": Errand("glob", {"pattern": "daemon/**/*.cpp"}, count_layers),
    "List the protocol's session methods": Errand(
        "grep",
        {"pattern": '"name": "session/', "path": "protocol/openrpc.json"},
        list_matches("Methods on sessions", r"session/(\w+)"),
    ),
    "List the built-in agents": Errand(
        "grep", {"pattern": "^name:", "glob": "agents/*.md"}, list_matches("Built-in agents", r"name: (\S+)")
    ),
}


def call(index: int, tool: str, arguments: dict[str, str]) -> dict[str, Any]:
    function = {"name": tool, "arguments": json.dumps(arguments)}
    return {"tool_calls": [{"index": index, "id": f"call_{index}", "function": function}]}


def deltas_for(messages: list[dict[str, str]]) -> Iterator[dict[str, Any]]:
    errand = ERRANDS.get(messages[1]["content"])
    results = [message["content"] for message in messages if message["role"] == "tool"]
    if results:
        reports = (report.partition("\n")[2] for report in results)
        text = errand.answer(results[0]) if errand else "\n\n".join(reports)
        yield from ({"content": word} for word in re.findall(r"\S+\s*", text))
    elif errand:
        yield call(0, errand.tool, errand.arguments)
    else:
        for index, job in enumerate(ERRANDS):
            yield call(index, "task", {"agent": "explore", "description": job, "prompt": job})


class ScriptedModel(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        for delta in deltas_for(request["messages"]):
            time.sleep(SECONDS_A_WORD)
            self.wfile.write(f"data: {json.dumps({'choices': [{'delta': delta}]})}\n\n".encode())
        self.wfile.write(b"data: [DONE]\n\n")

    def log_message(self, *_: object) -> None:
        pass


def main(subagentd: str) -> int:
    print(
        "Meanwhile, a short tour of this checkout. The daemon, its tools and the three parallel subagents are real.\n"
        "The model is not: it is a script, which only counts and quotes what the tools find.\n",
        file=sys.stderr,
    )
    with ThreadingHTTPServer(("127.0.0.1", 0), ScriptedModel) as server, tempfile.TemporaryDirectory() as home:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        env = {name: os.environ[name] for name in ("PATH", "TERM", "NO_COLOR") if name in os.environ}
        env |= {
            "HOME": home,
            "SUBAGENTD_BASE_URL": f"http://127.0.0.1:{server.server_port}/v1",
            "SUBAGENTD_MODEL": "scripted",
        }
        command = [subagentd, "run", "--standalone", "--mode", "read-only", "Give me a tour."]
        return subprocess.run(command, cwd=CHECKOUT, env=env, stdin=subprocess.DEVNULL).returncode


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
