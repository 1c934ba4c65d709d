import re

import pytest
from support.model import call
from support.world import Lifeline


@pytest.fixture
def bash(world):
    world.settings("permission: {bash: allow}")
    return lambda command, **more: world.use(call("bash", command=command, **more))[0]


def test_bash_reports_output_and_how_it_ended(world, bash):
    assert bash("pwd; echo err >&2; cat") == f"{world.workspace}\nerr\n"
    assert bash("true") == "[Exit code 0, no output.]"
    assert bash("printf oops; exit 3") == "oops\n[Exit code 3.]"
    assert bash("kill -9 $$") == "[Killed by signal 9.]"
    assert bash("yes | head -1; ls /proc/self/fd") == "y\n0\n1\n2\n3\n"
    assert bash("echo begun; sleep 97", timeout_seconds=1).startswith("begun\n[Timed out after 1 s.")


@pytest.mark.parametrize("command", ["sleep 97", "timeout 97 sleep 97", "nohup sleep 97 >/dev/null 2>&1"])
def test_what_a_command_leaves_running_ends_with_it(world, bash, command):
    lifeline = Lifeline(world)
    assert bash(f"{Lifeline.HOLD}{command} & echo ok") == "ok\n"
    lifeline.wait_until_held()
    assert lifeline.is_dropped(patience=10)


def test_long_output_keeps_its_ends_and_the_rest_can_be_read(world, model):
    world.settings("permission: {bash: allow}")

    def read_the_middle(request):
        return call("read", path=re.search(r"All of it is in (\S+),", request.results[0])[1], offset=50_000, limit=1)

    model.on("count", call("bash", command="seq 100000"), read_the_middle, "done")
    world.run("count")
    output, middle = model.requests[-1].results
    assert len(output) < 33_500 and output.startswith("1\n2\n") and output.endswith("99999\n100000\n")
    assert middle.startswith("50000\t50000\n")
