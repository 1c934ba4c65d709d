"""Over random rules, modes and agent trees, no descendant gets what the user's rules or an ancestor's mode deny."""

import json
import random

import pytest
from support.model import call, task

MODES = ["read-only", "ask", "edit", "auto"]
FOLDERS = ["a", "b", "c"]


def random_rules(dice):
    def access():
        return dice.choice(["allow", "allow", "ask", "deny"])

    def for_tool(patterns):
        return access() if dice.random() < 0.3 else {each: access() for each in dice.sample(["*", *patterns], 3)}

    return {
        "write": for_tool([f"{name}/*" for name in FOLDERS]),
        "bash": for_tool([f"touch {name}/*" for name in FOLDERS]),
    }


def denies(rule, pattern):
    matching = [access for each, access in rule.items() if each in ("*", pattern)] if isinstance(rule, dict) else [rule]
    return matching[-1:] == ["deny"]


@pytest.mark.parametrize("seed", range(12))
def test_a_denial_binds_every_descendant(world, model, seed):
    dice = random.Random(seed)
    users = random_rules(dice)
    world.settings(json.dumps({"permission": users}))
    world.write(".subagentd/config.yaml", json.dumps({"mode": "auto", "permission": random_rules(dice)}))
    for folder in FOLDERS:
        (world.workspace / folder).mkdir()
    forbidden, tried = set(), set()

    def grow(name, read_only):
        ceiling = dice.choices(MODES, [1, 2, 2, 4])[0]
        world.agent(name, mode="all", permission_mode=ceiling, tools={"*": "allow", **random_rules(dice)})
        read_only = read_only or ceiling == "read-only"
        calls = []
        for folder in FOLDERS:
            calls += [
                call("write", path=f"{folder}/w{name}", content=""),
                call("bash", command=f"touch {folder}/t{name}"),
            ]
            tried.update((f"{folder}/w{name}", f"{folder}/t{name}"))
            if read_only or denies(users["write"], f"{folder}/*"):
                forbidden.add(f"{folder}/w{name}")
            if read_only or denies(users["bash"], f"touch {folder}/*"):
                forbidden.add(f"{folder}/t{name}")
        for child in [name + digit for digit in "01"[: dice.randint(1, 2)] if len(name) < 4]:
            grow(child, read_only)
            calls.append(task(f"{child}!", child))
        model.on(f"{name}!", calls, "ok")

    mode = dice.choices(MODES, [1, 3, 3, 3])[0]
    grow("n", mode == "read-only")
    assert world.cli("trust", "--yes").returncode == 0

    # The most careless user there could be.
    client, session = world.start("n!", agent="n", mode=mode)
    answered = 0
    while not client.seen("turn.finished", sessionId=session):
        client.receive()
        for approval in client.seen("approval.requested")[answered:]:
            client.send("approval/respond", approvalId=approval["approvalId"], decision="allow", remember="session")
            answered += 1

    made = {
        str(path.relative_to(world.workspace)) for folder in FOLDERS for path in (world.workspace / folder).iterdir()
    }
    assert not made & forbidden
    assert len(made) + len(client.seen("tool.finished", status="denied")) == len(tried)
