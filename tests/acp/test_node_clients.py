import json
import os
import shutil
from pathlib import Path

import pytest
from support.acp import SUBAGENTS
from support.model import PATIENCE

NODE = shutil.which("node")
CLIENTS = os.environ["ACP_CLIENTS"]


@pytest.mark.parametrize(("capabilities", "sessions"), [({}, 1), (SUBAGENTS | {"session": {"notices": {}}}, 5)])
def test_the_official_sdk(fan_out, capabilities, sessions):
    client = Path(__file__).with_name("sdk_client.mjs")
    fan_out.run(NODE, client, fan_out.agent, json.dumps(capabilities), env={"ACP_CLIENTS": CLIENTS})
    (screen,) = fan_out.check()
    assert len(screen.threads) == sessions
    assert next(iter(screen.threads.values())).messages() == ["Root's answer"]


def test_acpx(world, fan_out):
    def start(*arguments):
        options = ("--agent", fan_out.agent, "--approve-all", "--ttl", PATIENCE)
        return world.spawn(f"{CLIENTS}/node_modules/.bin/acpx", *options, *arguments, binary=NODE)

    def finish(process):
        output, errors = process.communicate(timeout=PATIENCE)
        assert process.returncode == 0, errors
        # It reports its progress there too.
        assert all(line.startswith("[acpx]") and "error" not in line.lower() for line in errors.splitlines()), errors
        return output

    finish(start("sessions", "new"))
    try:
        output = finish(start("prompt", "fan out"))
        assert "Root's answer" in output and "[done] end_turn" in output
        stalled = start("prompt", "stall")
        fan_out.wait_until_stalled()
        finish(start("cancel"))
        assert "[done] cancelled" in finish(stalled)
    finally:
        finish(start("sessions", "close"))  # This ends the process that it keeps in the background.
    fan_out.check()
