"""Rules for commands, through the daemon, with a stub `deploy` that records whether it ran."""

import pytest
from support.model import call

DENIED = [
    "echo a && deploy x",
    "echo a; deploy x",
    "echo a | deploy x",
    "echo a\ndeploy x",
    "echo $(deploy x)",
    "echo `deploy x`",
    "cat <<END\n$(deploy x)\nEND",
    "A=1 deploy x",
    "env A=1 deploy x",
    "timeout 5 deploy x",
    "bash -c 'deploy x'",
    "eval 'dep'loy x",
    "echo x | xargs deploy",
    "find bin -type f -exec deploy {} +",
    "./bin/deploy x",
    "d\\eploy",
    "tool=deploy; $tool x",
]
DOUBTFUL = [
    "$(echo deploy) x",
    "bin/dep* x",
    "echo deploy x | sh",
    "a='b[$(deploy x)]'; echo $((a))",
    "echo a # \\\ndeploy x",
]


@pytest.fixture
def ran(world):
    """The file that the stub makes."""
    record = world.workspace / "ran"
    world.write("bin/deploy", f"#!/bin/sh\necho >> {record}\n").chmod(0o755)
    world.env["PATH"] += f":{world.workspace}/bin"
    return record


def decisions(world, lines, **options):
    """With no one to ask, an ask is denied in words of its own."""
    results = world.use(*(call("bash", command=line) for line in lines), **options)
    return {
        line: "ask" if "needs the user's approval" in result else "deny" if result.startswith("Denied") else "allow"
        for line, result in zip(lines, results, strict=True)
    }


def check(world, lines, expected, **options):
    assert decisions(world, lines, **options) == dict.fromkeys(lines, expected)


def test_each_spelling_runs_the_stub_when_nothing_forbids_it(world, ran):
    world.settings("permission: {bash: allow}")
    check(world, DENIED + DOUBTFUL, "allow")
    assert ran.read_text().count("\n") == len(DENIED + DOUBTFUL)


@pytest.mark.parametrize("allowed", ["echo *", "*"])
@pytest.mark.parametrize("mode", ["ask", "auto"])
def test_a_denied_command_never_runs(world, ran, mode, allowed):
    world.settings(f"permission: {{bash: {{'{allowed}': allow, 'deploy *': deny}}}}")
    check(world, DENIED, "deny", mode=mode)
    check(world, DOUBTFUL, "ask", mode=mode)
    check(world, ["echo deploy x", "echo 'a; deploy x'"], "allow", mode=mode)
    assert not ran.exists()


def test_an_allow_covers_only_its_own_command(world, ran):
    world.settings("permission: {bash: {'deploy test *': allow}}")
    check(
        world, ["deploy prod", "deploy test; deploy prod", "deploy test $(deploy prod)", "deploy $(echo test)"], "ask"
    )
    check(world, ["PATH=bin deploy test", "export A=1; deploy test", "bin/deploy test", "deploy test > log"], "ask")
    assert not ran.exists()
    check(world, ["deploy test", "timeout 5 deploy test $a 2>&1 | tail -1"], "allow")
    assert ran.read_text() == "\n\n"


def test_read_only_explores_freely_and_changes_nothing(world):
    world.write("src/a.c", "int main;\n")
    exploring = ["cat src/a.c | head -1", "cd src && grep main a.c 2>/dev/null", "sed -n 1p src/a.c"]
    results = world.use(*(call("bash", command=line) for line in exploring), mode="read-only")
    assert [result.strip() for result in results] == ["int main;"] * len(exploring)

    redirects = [
        "echo a > f",
        "echo a >> f",
        "ls &> f",
        "> f",
        "{ ls; } >| f",
        "sh -c 'echo a > f'",
        "cd src; ls > ../f",
    ]
    flags = ["sort -of src/a.c", "sed -i d src/a.c", "sed 'w f' src/a.c", "uniq src/a.c f", "find src -delete"]
    check(world, redirects + flags, "deny", mode="read-only")
    assert not (world.workspace / "f").exists() and (world.workspace / "src/a.c").read_text() == "int main;\n"


def test_the_paths_of_a_command_are_judged_like_any_others(world):
    world.write(".env", "TOKEN=hunter2\n")
    world.write(world.home / "notes", "private\n")
    (world.workspace / ".vscode").mkdir()
    (world.workspace / "out").symlink_to(world.home)
    check(
        world,
        ["cat .env", "head < .env", "cat ~/notes", "cat out/notes", "cd .. && cat home/notes"],
        "ask",
        mode="edit",
    )
    check(
        world,
        ["echo a > out/new", "echo a > .vscode/tasks.json", "cd .vscode && echo a > tasks.json"],
        "ask",
        mode="edit",
    )
    check(world, ["echo a > new"], "allow", mode="edit")
    assert (world.workspace / "new").read_text() == "a\n"


def test_a_link_that_a_command_would_meet_is_judged_by_where_it_leads(world):
    world.write(world.home / "other/notes", "private\n")
    world.write("src/a.c", "int main;\n")
    world.write("odd/-R", "")
    links = {
        "src/in": "../lib",
        "src/loop": ".",
        "lib/deep/out": world.home / "other",
        "docs/é[1].md": world.home / "other/notes",
        "docs/.hidden.c": world.home / "other/notes",
        "venv/python": "/usr/bin/python3",
    }
    for name, target in links.items():
        (world.workspace / name).parent.mkdir(parents=True, exist_ok=True)
        (world.workspace / name).symlink_to(target)
    leading_out = [
        "grep -R private src",
        "diff -rN src venv",
        "cat src/*/./*/out/notes",
        "cd docs && head ./*.md",
        "cat docs/[[:alpha:]]'[1]'.m?",
        "grep -r private lib/deep/*",
        "find docs -exec cat {} +",
        "find docs -type f -o -exec cat {} +",
        "find docs ! -type f -exec cat {} +",
        "grep -R private *",
        "cd odd && grep private *",
    ]
    staying = ["grep -r private .", "cat src/*.c docs/*.c", "cat src/*/*", "ls docs/*", "grep -R private venv"]
    staying += ["grep -rn private *", "find . -name x -prune -o -type f -not -name '*.o' -exec cat {} +"]

    check(world, leading_out, "ask", mode="read-only")
    check(world, staying, "allow", mode="read-only")
    check(world, leading_out, "allow", mode="auto")
    world.settings("permission: {read: {'~/other/*': deny}}")
    check(world, ["cat docs/*", "grep -R private docs"], "deny", mode="auto")


def test_where_any_program_may_run_so_may_a_read_of_the_sandboxs_own_tmp(world):
    line = "echo made > /tmp/log; cd /tmp && tail /tmp/log"
    assert world.use(call("bash", command=line), mode="auto") == ["made\n"]
    check(world, ["cat /tmp/log"], "ask", mode="edit")
    check(world, ["cat ~/notes", "cat /etc/hostname"], "ask", mode="auto")


def test_past_the_limits_on_the_search_for_links_a_path_is_unknown(world):
    for number in range(1000):
        (world.workspace / f"many/{number}").mkdir(parents=True)
    (world.workspace / "links").mkdir()
    for number in range(101):
        (world.workspace / f"links/{number}").symlink_to(world.home / "notes")
    world.settings("permission: {read: {'~/notes': allow}}")
    check(world, ["grep -R a" + " many" * 99, "cat links/1*"], "allow", mode="edit")
    check(world, ["grep -R a" + " many" * 100, "cat links/*"], "ask", mode="edit")
