"""usage/report, and the pages of report/render as text. The `report` suite opens them in a browser."""

import datetime
import json
import os
import re
import signal
from pathlib import Path

import pytest
from support.dialects.common import Reply
from support.model import HANG, Refusal, Stream, call, chunk, task
from support.store import move_back
from support.terminal import Terminal
from support.world import has_exited

# The scripted request has 60 new tokens of input, 40 cached ones, and 10 of output.
REQUEST_USD = (60 * 1000 + 40 * 100 + 10 * 5000) / 1e6


@pytest.fixture(autouse=True)
def prices(world, model):
    world.settings(
        f"""model: paid/m
providers:
  paid: {{base_url: '{model.url}', price: {{input: 1000, cached: 100, output: 5000}}}}
  other: {{base_url: '{model.url}'}}"""
    )


def report(world, **query):
    usage = world.connect().call("usage/report", **query)
    return usage | {key: {row["name"]: row for row in usage[key]} for key in ("byAgent", "byModel", "byDay")}


def test_own_and_inclusive_cost_count_each_request_once(world, model):
    model.on("root", [task("middle"), task("failing", "explore")], "ok")
    model.on("middle", task("leaf"), "ok")
    model.on("leaf", "ok")
    model.on("failing", Refusal(400, "no"))
    result = world.run("root")

    usage = report(world)
    total, agents = usage["total"], usage["byAgent"]
    assert (total["runs"], total["outcomes"]) == (4, {"completed": 3, "failed": 1})
    assert total["own"] == pytest.approx(result["totalUsage"] | {"requests": 5, "knownCostUsd": 5 * REQUEST_USD})
    costs = {
        name: [row[part]["costUsd"] / REQUEST_USD for part in ("own", "inclusive")] for name, row in agents.items()
    }
    assert costs == {"main": pytest.approx([2, 5]), "general": pytest.approx([3, 3]), "explore": [0, 0]}
    assert agents["main"]["durationMs"] == result["durationMs"]
    assert usage["byModel"]["paid/m"] == total | {"name": "paid/m"}
    assert report(world, sessionId=result["children"][0]["sessionId"])["total"]["own"]["requests"] == 3


def test_an_unknown_price_is_never_zero(world, model):
    model.on("", "ok")
    world.run("priced")
    world.run("unpriced", model="other/m")

    usage = report(world)
    assert "costUsd" not in usage["total"]["own"] and "costUsd" not in usage["byModel"]["other/m"]["own"]
    assert usage["total"]["own"]["knownCostUsd"] == pytest.approx(REQUEST_USD)
    text = world.cli("usage").stdout
    assert "cost $0.11 + unknown" in text and re.search(r"other/m .* 40% .* unknown  1 completed", text)
    page = world.cli("report").stdout
    assert "<td>unknown" in page and "$0.00" not in text + page


def test_what_a_subagent_read_is_kept_out_of_its_parent(world, model):
    look = [call("list")]
    model.on("root", Reply(calls=[task("child")], input_tokens=500), Reply("ok", input_tokens=600))
    model.on("child", Reply(calls=look), Reply(calls=look, input_tokens=2100), Reply("ok", input_tokens=7100))
    world.run("root")
    usage = report(world)
    assert (usage["total"]["keptOutTokens"], usage["total"]["returnedTokens"]) == (7000, 10)
    assert usage["byAgent"]["main"]["keptOutTokens"] == 0


def test_a_run_belongs_to_the_agent_that_ran_it_and_a_request_to_the_model_that_answered(world, model):
    world.agent("two", mode="all", model=["other/broken", "paid/m"])
    model.on("", lambda request: Refusal(404, "no such model") if request.body["model"] == "broken" else "ok")
    session = world.run("first")["sessionId"]
    world.cli("trust", "--yes")
    world.connect().call("session/update", sessionId=session, agent="two")
    assert world.cli("run", "--session", session, "second").returncode == 0

    usage = report(world)
    assert {name: row["runs"] for name, row in usage["byAgent"].items()} == {"main": 1, "two": 1}
    by_model = {name: (row["runs"], row["own"]["requests"]) for name, row in usage["byModel"].items()}
    assert by_model == {"paid/m": (1, 2), "other/broken": (1, 0)}


def test_a_running_turn_counts_so_far_and_only_once(world, model):
    model.on("go", call("list"), Stream([chunk(content="…"), HANG]))
    client, session = world.start("go")
    client.wait_for("message.delta", text="…")
    for outcome in ("running", "cancelled"):
        total = report(world)["total"]
        assert (total["outcomes"], total["own"]["requests"]) == ({outcome: 1}, 1)
        assert f'class="status {outcome}"' in client.call("report/render", sessionId=session)["html"]
        client.call("session/cancel", sessionId=session)


def test_days_are_the_daemons_and_a_period_or_a_workspace_can_be_chosen(world, model):
    hours = 12 - datetime.datetime.now(datetime.UTC).hour  # There it is about noon, so the day will not change.
    world.env["TZ"] = f"ZONE{-hours}"
    today = (datetime.datetime.now(datetime.UTC) + datetime.timedelta(hours=hours)).date()
    model.on("", "ok")
    for days in (30, 29, 0):
        move_back(world, world.run("go")["sessionId"], days)
    world.connect().call("session/run", workspace=str(world.home), prompt="away")

    usage = report(world)
    first = str(today - datetime.timedelta(days=29))
    assert usage["firstDay"] == first
    assert [(day, row["runs"]) for day, row in usage["byDay"].items()] == [(first, 1), (str(today), 2)]
    assert json.loads(world.cli("usage", "--here", "--days", 31, "--json").stdout)["total"]["runs"] == 3
    assert world.connect().error("usage/report", days=0).code == -32602
    assert world.connect().error("usage/report", sessionId="ses_none").code == 1001


def test_with_no_runs_it_says_so(world):
    assert world.cli("usage").stdout.startswith("No runs since")
    assert "No agent ran" in world.cli("report").stdout


def test_the_timeline_leaves_out_the_time_after_a_crash_and_between_turns(world, model):
    model.on("go", call("bash", command="echo on; sleep 600"))
    model.on("again", "ok")
    client, session = world.start("go", mode="auto")
    client.wait_for("tool.output")
    pid = world.daemon_pid()
    os.kill(pid, signal.SIGKILL)
    assert has_exited(pid)
    move_back(world, session, 3)
    assert world.cli("run", "--session", session, "again").returncode == 0
    assert re.search(r"<dt>Time</dt><dd>[\d.]+ m?s</dd>", world.cli("report", session).stdout)


def test_on_a_terminal_the_page_is_saved_for_the_user_alone_and_opened(world):
    opened = world.root / "opened"
    os.mkfifo(opened)
    world.write(world.root / "bin/xdg-open", f'#!/bin/sh\necho "$1" > {opened}\n').chmod(0o755)
    terminal = Terminal(
        world, "report", env={"PATH": f"{world.root}/bin:{world.env['PATH']}", "TMPDIR": str(world.root)}
    )
    assert terminal.finish() == 0

    page = Path(terminal.bytes.decode().strip())
    assert opened.read_text() == f"{page}\n" and page.parent == world.root
    assert page.read_text().startswith("<!DOCTYPE html>") and page.stat().st_mode & 0o077 == 0
