import json
import shlex

import pytest
from support.acp import Screen, Thread
from support.model import HANG, PATIENCE, Stream, call, chunk, task
from support.world import BINARY


class FanOut:
    """Two prompts for a real client to send. `agent` is `subagentd acp` with its traffic recorded."""

    def __init__(self, world):
        self.world = world
        self.agent = world.write(
            world.root / "agent",
            f'#!/bin/sh\ncd {world.root}\ntee "$$.sent" | {shlex.quote(BINARY)} acp | tee "$$.received"\n',
        )
        self.agent.chmod(0o755)
        world.settings(f"model: p/m\nproviders: {{p: {{base_url: '{world.model.url}', context_window: 32000}}}}")
        world.write("a.txt", "a\n")
        plan = call("todo", items=[{"text": "Fan out", "status": "in_progress"}])
        answer = Stream([chunk(reasoning_content="Both are back"), chunk(content="Root's answer"), chunk("stop")])
        world.model.on("fan out", [plan, task("read it", "explore"), task("write it")], answer)
        world.model.on("read it", call("read", path="a.txt"), "Reader's answer")
        world.model.on("write it", call("write", path="b.txt", content="b\n"), "Writer's answer")
        world.model.on("stall", [task("hang 1"), task("hang 2")])
        world.model.on("hang", Stream([HANG]))

    def run(self, program, *arguments, **options):
        """Runs a client that sends both prompts, cancels at a line of input, and prints the stop reasons."""
        client = self.world.spawn(*arguments, binary=program, **options)
        assert client.stdout.readline() == "end_turn\n", client.communicate("\n", PATIENCE)
        self.wait_until_stalled()
        assert client.communicate("\n", PATIENCE) == ("cancelled\n", "")
        assert client.returncode == 0

    def wait_until_stalled(self):
        self.world.model.wait_for("hang", 2)

    def check(self):
        """Gives what each connection was shown, once every frame of ours has passed the checks of Screen."""
        assert (self.world.workspace / "b.txt").read_text() == "b\n"
        assert all(request.closed.wait(PATIENCE) for request in self.world.model.to("hang"))
        screens = [screen_of(path) for path in self.world.root.glob("*.sent")]
        results = [reply["result"] for screen in screens for reply in screen.replies.values()]
        assert sorted(each["stopReason"] for each in results if "stopReason" in each) == ["cancelled", "end_turn"]
        assert sum(len(screen.asks) for screen in screens) == 1
        return screens


def screen_of(sent_path):
    def frames(path):
        return map(json.loads, path.read_text().splitlines())

    sent = {frame["id"]: frame for frame in frames(sent_path) if "id" in frame and "method" in frame}
    reopened = [each["params"]["sessionId"] for each in sent.values() if each["method"].endswith(("load", "resume"))]
    screen = Screen()
    screen.threads = {session: Thread() for session in reopened}
    for frame in frames(sent_path.with_suffix(".received")):
        screen.take(frame, sent)
        if frame.get("result", {}).get("stopReason") == "cancelled":
            screen.threads |= {session: Thread() for session in reopened}  # Only a replay may follow.
    return screen


@pytest.fixture
def fan_out(world):
    return FanOut(world)
