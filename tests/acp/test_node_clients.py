import json
import os
import shutil
import signal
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


def acpx(fan_out, *arguments):
    options = ("--agent", fan_out.agent, "--approve-all", "--ttl", PATIENCE)
    return fan_out.world.spawn(f"{CLIENTS}/node_modules/.bin/acpx", *options, *arguments, binary=NODE)


def output_of(process):
    output, errors = process.communicate(timeout=PATIENCE)
    assert process.returncode == 0, errors
    assert all(line.startswith("[acpx]") and "error" not in line.lower() for line in errors.splitlines()), errors
    return output


def test_acpx_with_one_shot_prompts(fan_out):
    """Only in this mode does its complaint about a frame reach our end of its standard error."""
    output = output_of(acpx(fan_out, "exec", "fan out"))
    assert "Root's answer" in output and "[done] end_turn" in output
    stalled = acpx(fan_out, "exec", "stall")
    fan_out.wait_until_stalled()
    stalled.send_signal(signal.SIGINT)
    assert "[done] cancelled" in output_of(stalled)
    fan_out.check()


def test_acpx_with_a_kept_session(fan_out):
    output_of(acpx(fan_out, "sessions", "new"))
    try:
        assert "[done] end_turn" in output_of(acpx(fan_out, "prompt", "fan out"))
        stalled = acpx(fan_out, "prompt", "stall")
        fan_out.wait_until_stalled()
        output_of(acpx(fan_out, "cancel"))
        assert "[done] cancelled" in output_of(stalled)
    finally:
        output_of(acpx(fan_out, "sessions", "close"))  # This ends the process that it keeps in the background.
    fan_out.check()
