import json
import re
import threading

import pytest
from support.client import RpcError
from support.model import Refusal, call, task


def roster(request):
    return re.findall(
        r"^- (.+?)(?: \(only if the user names it\))?(?::|$)", request.system.partition("Agents for")[2], re.M
    )


def test_an_automatic_choice_is_recorded_with_its_reason(world, model):
    world.agent("linter", description="Checks style.")
    model.on("root", task("check", "linter", reason="It is about style"), "done")
    model.on("check", "ok")
    client, session = world.start("root")
    client.call("session/wait", sessionId=session)
    assert client.seen("session.started", agent="linter", invocation="automatic", reason="It is about style")
    assert "- linter: Checks style." in model.requests[0].system
    assert model.to("check")[0].system.startswith("Do your job.")


def test_verdents_lists_reach_the_routing_model(world, model):
    world.write(
        world.home / ".verdent/subagents/migrator.md",
        "---\nname: migrator\ndescription: Migrates.\n---\nInvocation policy (strict): only on request.\n\n"
        "When to use:\n- schema changes\n\nWhen NOT to use:\n- plain queries\n",
    )
    model.on("go", "ok")
    world.run("go")
    line = (
        "- migrator (only if the user names it): Migrates. When to use: schema changes. When NOT to use: plain queries."
    )
    assert line in model.requests[0].system


@pytest.mark.parametrize(
    ("prompt", "runs"),
    [
        ("tidy up", False),
        ("see redeployer and deployer.py", False),
        ("have Deployer do it", True),
        ("请用@deployer处理", True),
    ],
)
def test_a_strict_agent_runs_only_if_the_user_names_it(world, model, prompt, runs):
    world.agent("deployer", invocation="strict")
    model.on(prompt, task("relay: use deployer"), "done")
    model.on("relay", task("ship", "deployer"), "ok")
    model.on("ship", "shipped")
    world.run(prompt)
    assert bool(model.to("ship")) == runs
    assert ("is strict" in model.to("relay")[-1].results[0]) != runs


def test_naming_a_strict_agent_counts_for_that_turn_alone(world, model):
    world.agent("deployer", invocation="strict")
    model.on("hello", "hi")
    model.on("again", task("ship", "deployer"), "done")
    session = world.run("hello deployer")["sessionId"]
    world.cli("run", "--session", session, "again")
    assert "is strict" in model.requests[-1].results[0]


def test_an_agents_list_bounds_what_may_be_called_and_opens_what_it_names(world, model):
    world.write(".github/agents/hidden.agent.md", "---\nname: Hidden One\ndisable-model-invocation: true\n---\nHi")
    world.agent("boss", mode="primary", tools=["task"], agents=["hidden one", "explore"])
    model.on("job", "ok")

    (refused,) = world.use(task("job", "Hidden One"))
    assert "only by the user" in refused and "Hidden One" not in roster(model.requests[0])

    listed, unlisted, unnamed, misspelt = world.use(
        task("job", "hidden one"), task("job", "general"), task("job"), task("job", "Hiden One"), agent="boss"
    )
    assert "completed" in listed and "not in your `agents` list" in unlisted and "must name an agent" in unnamed
    assert 'Did you mean "Hidden One"?' in misspelt
    assert sorted(roster(model.requests[-1])) == ["Hidden One", "explore"]


def test_a_child_with_no_agent_named_has_its_callers_tools(world, model):
    world.agent("reader", mode="primary", tools=["read", "task"])
    model.on("job", "ok")
    world.use(task("job unnamed"), task("job named", "general"), agent="reader")
    assert model.to("job unnamed")[0].tools == ["read", "task"]
    assert "write" in model.to("job named")[0].tools


@pytest.mark.parametrize(
    ("prompt", "agent", "text"),
    [
        ("@explore where is it?", "explore", "where is it?"),
        ("@Explorer: where is it?\nAnd why?", "explore", "where is it?\nAnd why?"),
        ("@c# expert review this", "C# Expert", "review this"),
        ("@C# review this", "C#", "review this"),
        ("＠explore找一下入口", "explore", "找一下入口"),
        ("@审查员检查这个", "审查员", "检查这个"),
    ],
)
def test_one_addressed_agent_answers_with_no_routing_request(world, model, prompt, agent, text):
    for number, name in enumerate(("C# Expert", "C#", "审查员")):
        world.write(f".github/agents/{number}.agent.md", f'---\nname: "{name}"\n---\nHi')
    model.on(text, "Its answer.")
    client, session = world.start(prompt)
    result = client.call("session/wait", sessionId=session)
    assert (result["text"], result["answeredBy"]) == ("Its answer.", agent)
    assert [request.prompt for request in model.requests] == [text]
    assert client.seen("session.started", agent=agent, invocation="manual", parentId=session)


def test_several_addressed_agents_run_at_once_and_main_sums_up(world, model):
    both = threading.Barrier(2, timeout=30)
    model.on("About the parser.\n\n", lambda request: (both.wait(), f"re {request.prompt[-4:]}")[1])
    model.on("About the parser.\n@", "unused: step 0 was the daemon's own", "Summary.")
    result = world.run("About the parser.\n@explore find\n@general mend")
    assert result["text"] == "Summary." and "answeredBy" not in result
    assert [report.split("\n")[1] for report in model.requests[-1].results] == ["re find", "re mend"]
    assert len(model.requests) == 3


def test_an_addressed_agent_is_told_what_this_means(world, model):
    world.write("notes.md", "NOTES-TEXT")
    model.on("make it", call("write", path="made.py", content="x"), "LAST-REPLY")
    model.on("review this", "fine")
    model.on("thanks", "ok")
    session = world.run("make it", mode="edit")["sessionId"]
    world.cli("run", "--session", session, "@explore review this, and #notes.md.")
    (request,) = model.to("review this")
    assert all(text in request.prompt for text in ("made.py", "LAST-REPLY", "NOTES-TEXT"))
    assert "make it" not in request.raw
    assert world.cli("run", "--session", session, "thanks").stdout == "ok\n"


def test_an_addressed_agents_failure_is_the_turns(world, model):
    model.on("look", Refusal(400, "no"))
    assert world.run("@explore look")["status"] == "failed"


@pytest.mark.parametrize(
    "prompt", ["@types/node is broken", "See:\n```\n@explore x\n```", "Code:\n    @general\n    f()"]
)
def test_what_only_looks_like_an_address_goes_to_main(world, model, prompt):
    model.on(prompt, "ok")
    assert world.run(prompt)["children"] == []


def test_a_misspelt_or_closed_address_is_pointed_out(world, model):
    world.agent("inner", user_invocable=False)
    model.on("@explor", "ok")
    assert 'Did you mean "explore"?' in world.cli("run", "@explor where?").stderr
    for options in ({"prompt": "@inner go"}, {"prompt": "go", "agent": "inner"}):
        with pytest.raises(RpcError, match="not user-invocable"):
            world.run(**options)


def test_a_mentioned_file_is_attached_only_if_it_could_be_read(world, model):
    world.write("src/a.py", "A-TEXT")
    world.write(".env", "SECRET-TEXT")
    world.write(world.home / "notes", "OUTSIDE-TEXT")
    model.on("看", "ok")
    world.run("看#src/a.py的问题, #file:.env, #../home/notes and #12")
    prompt = model.requests[0].prompt
    assert '<attachment path="src/a.py">\nA-TEXT' in prompt and '<attachment path=".env"/>' in prompt
    assert "SECRET-TEXT" not in prompt and "OUTSIDE-TEXT" not in prompt and prompt.count("<attachment") == 3


def test_a_prompt_file_runs_with_its_own_tools_and_may_delegate(world, model):
    world.agent("auditor", invocation="strict")
    world.write(
        ".github/prompts/audit.prompt.md",
        "---\ndescription: Audits.\ntools: ['agent', 'read']\n---\nHave auditor look at ${input:area}.",
    )
    model.on("Have auditor look at billing.", task("look", "auditor"), "done")
    model.on("look", "ok")
    model.on("next", "ok")

    result = world.run("/audit area=billing")

    assert result["children"][0]["status"] == "completed" and model.requests[0].tools == ["read", "task"]
    world.cli("run", "--session", result["sessionId"], "next")
    assert "write" in model.requests[-1].tools
    assert [
        each["name"] for each in world.connect().call("prompt/list", workspace=str(world.workspace))["prompts"]
    ] == ["audit"]


def test_handoffs_are_offered_when_a_turn_ends(world, model):
    world.write(
        ".github/agents/planner.agent.md",
        "---\nname: Planner\nhandoffs:\n  - {label: Build it, agent: main, prompt: Go ahead, send: true}\n---\nPlan.",
    )
    model.on("plan", "The plan.")
    handoff = {"label": "Build it", "agent": "main", "prompt": "Go ahead", "send": True}
    assert world.run("plan", agent="planner")["handoffs"] == [handoff]


def test_with_400_agents_the_roster_stays_small_and_each_can_be_reached(world, model):
    for number in range(400):
        world.agent(
            f"specialist-for-the-subject-number-{number}", description=f"Knows topic{number}x. " + "Words. " * 60
        )

    def call_the_first_found(request):
        return task("job", re.search(r"^- (\S+):", request.results[0], re.M)[1])

    model.on("root", call("find_agent", query="topic399x"), call_the_first_found, "done")
    model.on("job", "ok")
    result = world.run("root")
    assert result["children"][0]["agent"].endswith("-399")
    assert len(model.requests[0].system.partition("Agents for")[2].encode()) < 16_000
    assert "- explore: Finds" in model.requests[0].system


@pytest.mark.parametrize(("agent", "most_bytes"), [("explore", 4000), ("general", 7000), ("main", 10_000)])
def test_the_fixed_part_of_a_request_is_small(world, model, agent, most_bytes):
    model.on("go", "ok")
    world.run("go", agent=agent)
    (request,) = model.requests
    assert len(request.system.encode()) + len(json.dumps(request.body["tools"], separators=",:")) <= most_bytes
