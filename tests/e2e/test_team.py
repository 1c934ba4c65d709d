"""The built-in agents, and the examples as users copy them."""

import json
import re
import shutil
import sys
import threading

import pytest
from support.model import call, task
from support.schema import CHECKOUT
from support.world import BINARY

WRITE = call("write", path="specs/x/file.md", content="text\n")
# Whether each may write, and whether it may run a command that is not harmless.
TEAM = {
    "main": (True, True),
    "general": (True, True),
    "plan": (False, False),
    "explore": (False, False),
    "verifier": (False, True),
    "code-reviewer": (False, False),
    "spec-requirement-agent": (True, False),
    "spec-design-agent": (True, False),
    "spec-task-agent": (True, False),
    "developer-test-agent": (True, True),
}


def install(world, example):
    shutil.copytree(CHECKOUT / "agents/examples" / example, world.workspace / ".subagentd/agents")
    assert json.loads(world.cli("agents", "check", "--json").stdout) == []


def test_the_team_is_whole_and_main_is_told_of_it(world, model):
    listed = json.loads(world.cli("agents", "list", "--json").stdout)
    assert {agent["name"] for agent in listed["agents"]} == set(TEAM) and listed["diagnostics"] == []
    world.use(call("list"))
    assert all(f"\n- {name}: " in model.requests[0].system for name in TEAM if name != "main")


@pytest.mark.parametrize("name", TEAM)
def test_each_has_the_reach_that_its_job_needs_and_no_more(world, model, name):
    world.settings("permission: {'*': allow}")
    model.on("job", [WRITE, call("bash", command="touch ran")], "Its answer.")
    assert world.run("job" if name == "main" else f"@{name} job")["text"] == "Its answer."
    assert ((world.workspace / "specs").exists(), (world.workspace / "ran").exists()) == TEAM[name]
    assert "language" in model.requests[0].system


def test_plan_researches_through_subagents_that_cannot_write_either(world, model):
    model.on("plan it", [task("look", "explore"), task("try", "general")], "The plan.")
    model.on("look", "found")
    model.on("try", WRITE, "could not")
    result = world.run("plan it", agent="plan", mode="auto")
    assert result["denied"] == ["Write specs/x/file.md"] and result["handoffs"][0]["agent"] == "main"


def test_the_reviewer_sees_the_changes_without_asking(world, model):
    world.commit(a="old\n")
    world.write("a", "new\n")
    status, diff = world.use(
        *[call("bash", command=f"git {each}") for each in ("status --short", "diff HEAD")], agent="code-reviewer"
    )
    assert status == " M a\n" and "+new" in diff


def test_the_tdd_example(world, model):
    install(world, "tdd")
    world.settings("permission: {'*': allow}")
    run = call("bash", command="sh test.sh")
    model.on(
        "build",
        [WRITE, task("cheat", "general")],
        *[task(f"{step} step", step) for step in ("red", "green", "refactor")],
        "ok",
    )
    model.on("red step", [call("write", path="test.sh", content='test "$(sh two.sh)" = 2'), run], "fails")
    model.on("green step", [call("write", path="two.sh", content="echo $((1 + 1))"), run], "passes")
    model.on("refactor step", [call("edit", path="two.sh", old="$((1 + 1))", new="2"), run], "passes")

    result = world.run("build", agent="tdd")

    assert [child["agent"] for child in result["children"]] == ["red", "green", "refactor"] and len(
        result["denied"]
    ) == 2
    codes = [
        re.search(r"Exit code (\d)", model.to(f"{step} step")[-1].results[1])[1]
        for step in ("red", "green", "refactor")
    ]
    assert codes == ["1", "0", "0"]


def test_the_feature_builder_example(world, model):
    install(world, "feature-builder")

    def back_to_the_planner(request):
        return task("job: revise", session_id=re.search(r"planner (ses_\w+)", request.results[0])[1])

    builders = [task(f"write {name}", "implementer") for name in "ab"]
    model.on(
        "build",
        task("job", "planner"),
        task("job", "architect"),
        back_to_the_planner,
        builders,
        task("job", "reviewer"),
        "ok",
    )
    model.on("job", "ok")
    model.on("write", lambda request: call("write", path=request.prompt[-1], content="x"), "ok")

    result = world.run("build", agent="feature-builder", mode="edit")

    agents = [child["agent"] for child in result["children"]]
    assert agents == ["planner", "architect", "planner", "implementer", "implementer", "reviewer"]
    assert result["changedFiles"] == ["a", "b"]


def test_the_parallel_review_example(world, model):
    install(world, "parallel-review")
    views = ["correctness", "security", "quality", "architecture"]
    together = threading.Barrier(4, timeout=30)
    model.on("review", [task(f"view: {view}", "code-reviewer") for view in views], "Merged.")
    model.on("view", lambda request: (together.wait(), f"FINDING {request.prompt}")[1])
    assert world.run("@parallel-review review")["text"] == "Merged."
    assert [report.split()[-1] for report in model.to("review")[-1].results] == views
    assert all(view in model.to("review")[0].system for view in views)


@pytest.mark.parametrize(("routes_well", "code", "count"), [(True, 0, 40), (False, 1, 8)])
def test_the_routing_check_tells_a_good_router_from_a_bad_one(world, model, routes_well, code, count):
    for line in (CHECKOUT / "tests/routing/prompts.jsonl").read_text().splitlines():
        case = json.loads(line)
        model.on(case["prompt"], task("job", case["agent"]) if case["agent"] and routes_well else "I did it myself.")
    checked = world.cli(CHECKOUT / "tests/routing/check.py", binary=sys.executable, env={"SUBAGENTD": BINARY})
    assert (checked.returncode, checked.stdout.splitlines()[-1][:8].strip()) == (code, f"{count} of 40"), checked.stderr
    assert len(model.requests) == 40
