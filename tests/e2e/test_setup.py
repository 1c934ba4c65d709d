"""setup and doctor. A model is always named here, so that no port of the machine is tried."""

import json
import os
import random

import pytest
from support.hub import Hub
from support.model import Refusal, call
from support.world import BINARY

CONTENT = b"GGUF" + random.Random(1).randbytes(300_000)
SOURCE = "maker/small-GGUF/small.gguf"
TRIAL = "Read the file notes.txt"


def program(world, name, script):
    file = world.write(world.root / "bin" / name, f"#!/bin/sh\n{script}\n")
    file.chmod(0o755)
    world.env["PATH"] = f"{file.parent}:{world.env['PATH']}"


@pytest.fixture
def hub(world):
    program(world, "llama-server", "echo 'error: not a real model' >&2; exit 1")
    with Hub(CONTENT) as server:
        world.env["HF_ENDPOINT"] = server.url + "/"
        yield server


def download(world, source=SOURCE):
    return world.cli("rpc", "setup/download", json.dumps({"source": source}))


def kept(world):
    return {file.name: file.read_bytes() for file in world.data.glob("models/*") if file.suffix != ".source"}


def test_a_model_that_is_found_needs_nothing_more(world, hub):
    done = world.cli("setup")
    assert done.returncode == 0 and "scripted" in done.stdout and hub.requests == []


def test_nothing_is_downloaded_without_consent(world, hub):
    refused = world.cli("setup", "--local")
    assert refused.returncode == 1 and "--yes" in refused.stderr and hub.requests == []


def test_the_download_is_shown_then_tried(world, hub):
    world.env["HF_TOKEN"] = "secret"
    done = world.cli("setup", "--local", "--yes")

    assert kept(world) == {"Qwen3-4B-Q4_K_M.gguf": CONTENT} and "100%" in done.stderr
    assert [(path, headers["Authorization"]) for path, headers in hub.requests] == [
        ("/Qwen/Qwen3-4B-GGUF/resolve/main/Qwen3-4B-Q4_K_M.gguf", "Bearer secret"),
        ("/store", None),
    ]
    assert done.returncode == 1 and "could not serve Qwen3-4B-Q4_K_M. error: not a real model" in done.stdout
    assert "llama.cpp/Qwen3-4B-Q4_K_M" in world.connect().call("model/list", workspace=str(world.workspace))["models"]


def test_a_broken_connection_is_resumed(world, hub):
    hub.most_bytes = 70_000
    client = world.connect()
    assert client.call("setup/download", source=SOURCE)["model"] == "llama.cpp/small"
    assert client.notifications[-1]["params"] == {"bytes": len(CONTENT), "totalBytes": len(CONTENT)}
    assert kept(world) == {"small.gguf": CONTENT}
    assert hub.ranges() == [f"bytes={start}-" for start in range(0, len(CONTENT), 70_000)]


@pytest.mark.parametrize("serves_ranges", [True, False])
@pytest.mark.parametrize("earlier", [CONTENT[:1000], CONTENT, CONTENT + b"more"], ids=["part", "all", "too much"])
def test_so_is_an_earlier_try(world, hub, earlier, serves_ranges):
    world.data.mkdir(parents=True, mode=0o700)
    (world.data / "models").mkdir(mode=0o700)
    world.write(world.data / "models/small.gguf.partial", earlier)
    world.write(world.data / "models/small.gguf.source", SOURCE)
    hub.serves_ranges = serves_ranges
    assert download(world).returncode == 0
    assert kept(world) == {"small.gguf": CONTENT} and hub.ranges()[0] == f"bytes={len(earlier)}-"
    hub.requests.clear()
    assert download(world).returncode == 0 and hub.requests == []


@pytest.mark.parametrize(
    ("content", "fault"), [(CONTENT[:-1] + b"?", "checksum"), (b"<html>Sign in", "not a GGUF")], ids=["bit", "page"]
)
def test_a_damaged_file_is_not_kept(world, hub, content, fault):
    hub.content = content
    assert fault in download(world).stderr and kept(world) == {}


def test_another_publishers_file_of_the_same_name_is_not_taken_for_it(world, hub):
    assert download(world).returncode == 0
    assert "came from elsewhere" in download(world, "other/repository/small.gguf").stderr


def test_a_hub_that_gives_nothing_is_given_up_on(world, hub):
    hub.most_bytes = 0
    assert "goes on from here" in download(world).stderr and len(hub.ranges()) == 3
    assert "HTTP 404" in download(world, "maker/missing/small.gguf").stderr


@pytest.mark.parametrize(
    "source", ["small.gguf", "a/b/c.bin", "a/b/../../c.gguf", "a/b/c d.gguf", "a/b/c-00001-of-00002.gguf"]
)
def test_a_bad_name_is_refused(world, hub, source):
    assert download(world, source).returncode == 1 and hub.requests == []


def test_a_missing_server_or_model_says_what_to_do(world, hub):
    assert "subagentd setup --local" in world.run("hello", model="llama.cpp/absent")["error"]["message"]
    refused = world.cli("setup", "--local", "--yes", env={"PATH": "/usr/bin:/bin"})
    assert "`llama-server` on the PATH" in refused.stderr and hub.requests == []


def test_the_server_is_installed_with_micromamba(world, hub):
    (world.root / "bin/llama-server").rename(world.root / "server")
    program(world, "micromamba", f'mkdir -p "$4/bin" && cp {world.root}/server "$4/bin/llama-server"')
    assert "not a real model" in world.cli("setup", "--download", SOURCE, "--yes").stdout


def checks(world, **options):
    done = world.cli("doctor", "--json", **options)
    found = {check["name"]: check for check in json.loads(done.stdout)["checks"]}
    assert done.returncode == (0 if all(check["passed"] for check in found.values()) else 1)
    return found


def failures(world, **options):
    found = checks(world, **options).values()
    return {check["name"]: f"{check['finding']} {check.get('cure', '')}" for check in found if not check["passed"]}


def test_doctor_makes_a_real_tool_call(world, model):
    model.on(TRIAL, call("read", path="notes.txt"))
    assert failures(world) == {} and model.requests[0].tools == ["read"]
    assert list(checks(world)) == ["settings", "agents", "ripgrep", "shfmt", "git", "sandbox", "model"]
    assert world.cli("doctor").stdout.splitlines()[-1].startswith("ok     model     env/scripted called a tool")


@pytest.mark.parametrize(
    ("reply", "cure"), [("I cannot.", "--jinja"), (Refusal(401), "SUBAGENTD_API_KEY"), (Refusal(402), "quota")]
)
def test_doctor_gives_a_cure_for_the_model(world, model, reply, cure):
    model.on(TRIAL, reply)
    [(name, advice)] = failures(world).items()
    assert name == "model" and cure in advice


def test_doctor_reports_bad_files(world, model):
    model.on(TRIAL, call("read", path="notes.txt"))
    world.write(".subagentd/agents/bad.md", "---\nname: bad\ndescription: d\nmode: sideways\n---\n")
    assert "bad.md:4" in failures(world)["agents"]
    world.settings("mcp: {broken: {command: 'false'}}")
    assert "config.yaml" in failures(world)["mcp broken"]
    world.settings("mode: sideways")
    assert "config.yaml:1" in failures(world)["settings"]


@pytest.mark.parametrize(
    ("name", "command"), [("ripgrep", "rg"), ("shfmt", "shfmt"), ("git", "git"), ("sandbox", "bwrap")]
)
def test_doctor_gives_a_cure_for_each_program(world, model, name, command):
    model.on(TRIAL, call("read", path="notes.txt"))
    without = ["--dev-bind", "/", "/", "--ro-bind", "/bin/false", f"/usr/bin/{command}"]
    done = world.cli(*without, BINARY, "doctor", "--standalone", "--json", binary="/usr/bin/bwrap")
    [check] = [check for check in json.loads(done.stdout)["checks"] if check["name"] == name]
    assert not check["passed"] and ("then run" in check["finding"] or f"apt install {name}" in check["cure"])


@pytest.mark.parametrize("start", [None, "", "\ufeff{}"])
def test_jetbrains_gets_an_entry(world, start):
    file = world.home / ".jetbrains/acp.json"
    if start is not None:
        world.write(file, start)
    assert world.cli("setup", "jetbrains").returncode == 0
    assert json.loads(file.read_text()) == {"agent_servers": {"subagentd": {"command": BINARY, "args": ["acp"]}}}


def test_jetbrains_keeps_what_is_there(world):
    ours = {"env": {"KEY": "钥匙"}, "command": "/old", "args": ["acp", "--standalone"]}
    theirs = {"z": 1, "agent_servers": {"other": {"command": "x"}, "subagentd": ours}}
    real = world.write(world.home / "dotfiles/acp.json", json.dumps(theirs))
    (world.home / ".jetbrains").mkdir()
    os.symlink(real, world.home / ".jetbrains/acp.json")
    assert world.cli("setup", "jetbrains").returncode == 0
    ours["command"] = BINARY
    assert json.dumps(json.loads(real.read_text())) == json.dumps(theirs)


@pytest.mark.parametrize("content", ['{"a": 1} // mine', '{"agent_servers": []}', "[]"])
def test_jetbrains_leaves_a_file_that_it_could_not_keep_whole(world, content):
    file = world.write(world.home / ".jetbrains/acp.json", content)
    refused = world.cli("setup", "jetbrains")
    assert refused.returncode == 1 and '"args": ["acp"]' in refused.stderr and file.read_text() == content
