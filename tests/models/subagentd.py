"""Drives the real binary as a user does, in a home and a workspace of its own."""

import json
import os
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Json = dict[str, Any]

TURN_SECONDS = 240


@dataclass
class ToolCall:
    tool: str
    input: Json
    status: str
    output: str


@dataclass
class Turn:
    exit_code: int
    result: Json
    log: list[Json]  # The stored events of the whole tree.

    def events(self, kind: str) -> list[Json]:
        return [event for event in self.log if event["type"] == kind]

    def tool_calls(self, session_id: str | None = None) -> list[ToolCall]:
        """The calls of one session, by default the root."""
        session_id = session_id or self.result["sessionId"]
        ends = {event["toolCallId"]: event for event in self.events("tool.finished")}
        calls = []
        for start in self.events("tool.started"):
            if start["sessionId"] == session_id:
                end = ends[start["toolCallId"]]
                calls.append(ToolCall(start["tool"], start["input"], end["status"], end["output"]))
        return calls


class Subagentd:
    def __init__(self, folder: Path) -> None:
        self.workspace = folder / "workspace"
        self.workspace.mkdir()
        self.env = {"PATH": os.environ["PATH"]}
        for name in ["HOME", "XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_RUNTIME_DIR", "XDG_STATE_HOME"]:
            path = folder / name.lower()
            path.mkdir(mode=0o700)
            self.env[name] = str(path)

    def use_model(self, base_url: str, model: str) -> None:
        self.env |= {"SUBAGENTD_BASE_URL": base_url, "SUBAGENTD_MODEL": model}

    def use_providers(self, providers: dict[str, Json]) -> None:
        file = Path(self.env["XDG_CONFIG_HOME"], "subagentd/config.yaml")
        file.parent.mkdir(exist_ok=True)
        file.write_text(json.dumps({"providers": providers}))

    def run(self, prompt: str, *options: str) -> Turn:
        process = self._execute("run", "--standalone", "--json", *options, prompt)
        result = json.loads(process.stdout)
        return Turn(process.returncode, result, self._stored_events(result["sessionId"]))

    def _stored_events(self, session_id: str) -> list[Json]:
        request = {"jsonrpc": "2.0", "id": 1, "method": "session/subscribe", "params": {"sessionId": session_id}}
        process = self._execute("stdio", "--standalone", stdin=json.dumps(request) + "\n")
        reply, *notifications = map(json.loads, process.stdout.splitlines())
        assert "result" in reply, reply
        return [notification["params"] for notification in notifications]

    def _execute(self, *arguments: str, stdin: str = "") -> subprocess.CompletedProcess[str]:
        process = subprocess.run(
            [os.path.abspath(os.environ["SUBAGENTD"]), *arguments],
            cwd=self.workspace,
            env=self.env,
            input=stdin,
            stdout=subprocess.PIPE,
            text=True,
            timeout=TURN_SECONDS,
            check=False,
        )
        print(process.stdout)  # pytest shows it with a failure.
        return process
