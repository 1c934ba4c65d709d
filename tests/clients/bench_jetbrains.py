"""How long the panel holds up the IDE's one event thread. Run it with: scripts/test jetbrains bench"""

import statistics
import time

import pytest
import scenario as script
from jetbrains.window import Window
from support.model import Stream, chunk


@pytest.fixture
def ide(world, scenario):
    """After one review, so that Swing's classes and fonts are loaded, as they are in an IDE."""
    with Window() as window:
        window.open(world)
        window.send(script.REVIEW)
        window.see("Request", "fixer asks")
        window.click("Session", "Stop")
        window.see("Session", "Cancelled")
        window.new_session()
        yield window
        assert not window.order("faults")


def measure(ide, work, prompt):
    ide.paste(prompt)
    ide.order("durations")
    started = time.perf_counter()
    ide.press("ENTER")
    ide.see("Session", "main, Completed")
    seconds = time.perf_counter() - started
    events = ide.order("durations")
    print(f"\n{work}: {len(events)} events of the event thread in {seconds:.1f} s")
    for clock, field in ("wall", "wallMs"), ("CPU", "cpuMs"):
        ms = [event[field] for event in events]
        p99 = statistics.quantiles(ms, n=100, method="inclusive")[-1]
        print(f"  {clock} time: longest {max(ms):.0f} ms, 99th percentile {p99:.1f} ms, in all {sum(ms):.0f} ms")


def test_100_subagents_stream(ide, scenario):
    measure(ide, "100 subagents of 200 words each", scenario.flood())
    ide.photograph("flood")


def test_one_long_answer_comes_all_at_once(ide, model):
    model.on("Long", Stream([*(chunk(content=f"{script.ANSWER}\n") for _ in range(500)), chunk("stop")]))
    measure(ide, "One answer of 500 sections", "Long")
