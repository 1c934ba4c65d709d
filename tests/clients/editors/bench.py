"""How long the plugins hold up the editor's loop. Run it with `scripts/test neovim bench` or `scripts/test vim bench`.

A timer in the editor asks to run every 5 ms. A key that is pressed waits no longer than the gap between two runs.
"""

import os
import statistics
import time
from contextlib import closing, contextmanager
from pathlib import Path

import pytest

from .editor import Neovim, Vim, only_session, programs

TICKER = "let g:ticks = [] | let g:ticker = timer_start(5, {-> add(g:ticks, reltimefloat(reltime()))}, #{repeat: -1})"


def cpu_seconds(pid):
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


@contextmanager
def measured(editor, work):
    pid = editor.evaluate("getpid()")
    editor.ex(TICKER)
    started, cpu = time.perf_counter(), cpu_seconds(pid)
    yield
    seconds, cpu = time.perf_counter() - started, cpu_seconds(pid) - cpu
    ticks = editor.evaluate("[timer_stop(g:ticker), map(copy(g:ticks), 'float2nr((v:val - g:ticks[0]) * 1000)')][1]")
    gaps = [later - earlier for earlier, later in zip(ticks, ticks[1:])]
    usual = statistics.quantiles(gaps, n=100, method="inclusive")[98]
    stalls = f"longest stall {max(gaps)} ms, 99% under {usual:.0f} ms"
    print(f"\n{work}: {stalls}; {cpu:.2f} s of CPU in {seconds:.1f} s", end="")


def run(editor, scenario):
    world = scenario.world
    editor.say("Echo")
    editor.see("Heard: Echo")
    print("\n" + editor.evaluate("execute('version')").strip().splitlines()[0], end="")
    with measured(editor, "idle"):
        time.sleep(2)

    prompt = scenario.flood()
    client, session = world.connect(), only_session(world)
    with measured(editor, "100 subagents, each streaming 50 words a second"):
        editor.say(prompt)
        world.model.wait_for(prompt, 2)
        editor.see("All are back.")

    world.model.on("Count", "\n".join(f"Line {number} has `code`." for number in range(10)))
    for _ in range(300):
        client.call("session/prompt", sessionId=session, prompt="Count")
        client.call("session/wait", sessionId=session)
    client.call("session/prompt", sessionId=session, prompt="Echo the end")
    editor.see("Heard: Echo the end")
    editor.command("new")
    editor.see("Write below")
    with measured(editor, "attaching to those and 300 more turns"):
        editor.command("attach", session)
        editor.see("Heard: Echo the end")


@pytest.mark.parametrize("program", programs("NEOVIMS"))
def test_in_neovim(scenario, program):
    with closing(Neovim(scenario.world, program)) as editor:
        run(editor, scenario)


@pytest.mark.parametrize("program", programs("VIMS"))
def test_in_vim(scenario, program):
    with closing(Vim(scenario.world, program)) as editor:
        run(editor, scenario)
