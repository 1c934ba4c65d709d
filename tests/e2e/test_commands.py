import os
import re
import signal
import subprocess

import pytest
from support.model import call
from support.processes import children_of, why_no_sandbox
from support.world import Lifeline, has_exited

NO_SANDBOX = why_no_sandbox()
DETACHED = [
    "sleep 97 &",
    "timeout 97 sleep 97 &",
    "(setsid nohup sleep 97 >/dev/null 2>&1 &);",
    "setsid -f bash -c 'trap \"\" TERM HUP; setsid -f env -i setsid -w sleep 97; sleep 97' >/dev/null 2>&1;",
    "setsid -f bash -c 'hop() { ((++n < 200)) || exec sleep 97; setsid -f true; hop & }; hop' >/dev/null 2>&1;",
]


class Shell:
    """Commands of one session, all inside the sandbox or all outside it."""

    def __init__(self, world, escape):
        self.world, self.escape = world, escape
        self.client = world.connect()
        self.session = self.client.call("session/create", workspace=str(world.workspace), mode="auto")["sessionId"]
        self.client.call("session/subscribe", sessionId=self.session)
        self.prompts = []

    def begin(self, *calls):
        """Returns once they have all been allowed."""
        self.prompts.append(f"<turn {len(self.prompts)}>")
        self.world.model.on(self.prompts[-1], [call("bash", **each, **self.escape) for each in calls], "done")
        count = len(self.client.seen("approval.requested"))
        self.client.call("session/prompt", sessionId=self.session, prompt=self.prompts[-1])
        for _ in range(sum("command" in each for each in calls) if self.escape else 0):
            count += 1
            asked = self.client.wait_for_all("approval.requested", count)[-1]
            self.client.call("approval/respond", approvalId=asked["approvalId"], decision="allow")

    def all(self, *calls):
        self.begin(*calls)
        assert self.client.call("session/wait", sessionId=self.session)["status"] == "completed"
        return self.world.model.to(self.prompts[-1])[-1].results

    def __call__(self, command=None, **more):
        return self.all(more | ({"command": command} if command else {}))[0]

    def job(self, command):
        return re.search(r"job_\w+", self(command, background=True))[0]

    def cancel(self):
        self.client.call("session/cancel", sessionId=self.session)


@pytest.fixture(params=["sandboxed", "unconfined"])
def bash(world, request):
    if request.param == "sandboxed" and NO_SANDBOX:
        pytest.skip(NO_SANDBOX)
    return Shell(world, {"escape": "whole"} if request.param == "unconfined" else {})


def test_bash_reports_output_and_how_it_ended(world, bash):
    assert bash("pwd; echo err >&2; cat") == f"{world.workspace}\nerr\n"
    assert bash("true") == "[Exit code 0, no output.]"
    assert bash("printf oops; exit 3") == "oops\n[Exit code 3.]"
    assert bash("kill -9 $$") == ("[Killed by signal 9.]" if bash.escape else "[Exit code 137.]")
    assert bash("yes | head -1; sh -c 'ls /proc/self/fd'") == "y\n0\n1\n2\n3\n"


def test_only_an_unconfined_command_sees_the_machine_and_may_gain_privileges(world, bash):
    told = bash("sh -c 'grep NoNewPrivs /proc/self/status; readlink /proc/self/ns/pid'")
    assert (os.readlink("/proc/self/ns/pid") in told) == bool(bash.escape)
    with open("/proc/self/status") as status:
        ours = next(line for line in status if line.startswith("NoNewPrivs"))
    assert told.startswith(ours if bash.escape else "NoNewPrivs:\t1")


@pytest.mark.parametrize("detached", DETACHED)
def test_what_a_command_leaves_running_ends_with_it(world, bash, detached):
    lifeline = Lifeline(world)
    assert bash(f"{Lifeline.HOLD}{detached} echo ok") == "ok\n"
    lifeline.wait_until_held()
    assert lifeline.is_dropped()


def holding(rest):
    """Starts every kind of detached process, and only then says that the lifeline is held."""
    return f"exec 9>lifeline; {' '.join(DETACHED)} echo >&9; {rest}"


def test_a_timeout_ends_every_process(world, bash):
    lifeline = Lifeline(world)
    told = bash(f"{Lifeline.HOLD}echo begun; setsid -f sleep 97; sleep 97", timeout_seconds=2)
    assert told.startswith("begun\n[Timed out after 2 s.")
    lifeline.wait_until_held()
    assert lifeline.is_dropped()


@pytest.mark.parametrize("background", [False, True])
def test_cancel_returns_when_every_process_has_gone(world, bash, background):
    lifeline = Lifeline(world)
    (bash.all if background else bash.begin)(
        {"command": holding("(while :; do echo x >>log; done)"), "background": background}
    )
    lifeline.wait_until_held()
    bash.cancel()
    assert lifeline.is_dropped()


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGTERM])
def test_no_process_outlives_the_daemon(world, bash, how):
    lifeline = Lifeline(world)
    bash.job(holding("sleep 97"))
    lifeline.wait_until_held()
    bash.begin({"command": holding("sleep 97")})
    lifeline.wait_until_held()
    daemon = world.daemon_pid()
    (nursery,) = children_of(daemon)
    keepers = children_of(nursery)
    os.kill(daemon, how)
    assert all(map(has_exited, [daemon, nursery, *keepers])) and lifeline.is_dropped()


def test_a_keeper_serves_one_command_after_another_unless_it_is_busy_or_lost(world, bash):
    bash("true")
    (nursery,) = children_of(world.daemon_pid())
    (keeper,) = children_of(nursery)
    assert bash("sleep 97 & echo left") == "left\n" and children_of(nursery) == [keeper]
    os.kill(keeper, signal.SIGKILL)
    assert has_exited(keeper) and bash("echo next") == "next\n"
    bash.job("sleep 97")
    assert bash("echo beside") == "beside\n" and len(children_of(nursery)) == 2


def test_commands_still_start_after_their_helper_was_killed(world, bash):
    bash("true")
    (nursery,) = children_of(world.daemon_pid())
    os.kill(nursery, signal.SIGKILL)
    assert has_exited(nursery) and bash("echo ok") == "ok\n"


def test_a_job_outlasts_its_turn_and_can_be_read_and_stopped(world, bash):
    lifeline = Lifeline(world)
    os.mkfifo(world.workspace / "go")
    job = bash.job(holding("echo one; read <go; echo two; sleep 97"))
    lifeline.wait_until_held()
    assert bash(job=job) == "one\n[Still running.]"
    (world.workspace / "go").write_text("\n")
    assert bash(job=job) == "two\n[Still running.]"
    assert not lifeline.is_dropped()
    assert bash(job=job, stop=True) == "[Stopped.]"
    assert lifeline.is_dropped() and "There is no job" in bash(job=job)


def test_a_jobs_end_can_be_awaited_and_its_output_is_bounded(bash):
    told = bash(job=bash.job("seq 1000000; exit 4"), timeout_seconds=60)
    assert len(told) < 33_000 and re.match(r"\[\d+ earlier bytes were dropped", told)
    assert told.endswith("\n1000000\n[Exit code 4.]")


def test_jobs_are_limited(bash):
    told = bash.all(*[{"command": "sleep 97", "background": True}] * 17)
    assert all(each.startswith("Started") for each in told[:16]) and "Stop one first" in told[16]
    bash.cancel()
    assert bash("sleep 97", background=True).startswith("Started")


def test_the_shell_runs_only_the_line_that_it_was_given(world):
    world.settings("permission: {bash: allow}")
    planted = {"BASH_ENV": str(world.write("start.sh", "echo planted")), "BASH_FUNC_ls%%": "() { echo planted; }"}
    subprocess.run(["git", "init", "-q", "--bare", world.workspace / "stray"], env=world.env, check=True)
    listed, logged = world.use(
        call("bash", command="ls"), call("bash", command="cd stray && git log"), env=world.env | planted
    )
    assert listed == "start.sh\nstray\n" and "cannot use bare repository" in logged


def test_a_program_that_a_line_starts_may_work_in_a_bare_repository(world):
    world.settings("permission: {bash: allow}")
    world.git("init", "--bare", "mirror")
    world.write("check.sh", "cd mirror && git rev-parse --is-bare-repository")
    assert world.use(call("bash", command="sh check.sh github.com; echo $?")) == ["true\n0\n"]


def test_long_output_keeps_its_ends_and_the_rest_can_be_read(world, model):
    world.settings("permission: {bash: allow}")

    def read_the_middle(request):
        return call("read", path=re.search(r"All of it is in (\S+),", request.results[0])[1], offset=50_000, limit=1)

    model.on("count", call("bash", command="seq 100000"), read_the_middle, "done")
    world.run("count")
    output, middle = model.requests[-1].results
    assert len(output) < 33_500 and output.startswith("1\n2\n") and output.endswith("99999\n100000\n")
    assert middle.startswith("50000\t50000\n")
