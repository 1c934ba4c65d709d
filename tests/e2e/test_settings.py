import json
import subprocess

import pytest
from support.model import call
from support.world import BINARY

CLEAN = """\
model: big
providers:
  local:
    api: openai-chat
    base_url: URL
    api_key_env: MY_KEY
    models: [small]
aliases:
  big: local/org/big-model
limits:
  max_steps: 1
"""

AS_PEOPLE_SAVE_IT = {
    "clean": CLEAN.encode,
    "windows": lambda: ("\ufeff" + CLEAN.replace("\n", "\r\n")).encode(),
    "utf-16": lambda: CLEAN.encode("utf-16"),
    "other case": lambda: CLEAN.replace("max_steps", "maxSteps").replace("base_url", "Base-URL").encode(),
    "stray spaces": lambda: ("---\n# 我的设置\n" + CLEAN.replace("\n", "  \n\n").replace(": ", " :  ")).encode(),
    "pasted endpoint": lambda: CLEAN.replace("URL", "URL/chat/completions/").encode(),
}


@pytest.mark.parametrize("form", AS_PEOPLE_SAVE_IT)
def test_a_settings_file_reads_the_same_however_it_was_saved(world, model, form):
    encoding = "utf-16" if form == "utf-16" else "utf-8"
    head, _, tail = AS_PEOPLE_SAVE_IT[form]().decode(encoding).rpartition("URL")
    world.settings((head + model.url + tail).encode(encoding))
    model.on("go", call("list"))

    ran = world.cli("run", "--json", "go", env={"MY_KEY": "sk-mine\r\n"})

    assert json.loads(ran.stdout)["status"] == "limit_reached", ran.stderr
    (request,) = model.requests
    assert (request.body["model"], request.headers["Authorization"]) == ("org/big-model", "Bearer sk-mine")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("mode: ask\nmodle: x", ':2: "modle" is not known here. Did you mean "model"?'),
        ("mode: readonyl", ':1: "mode" cannot be "readonyl". Did you mean "read-only"?'),
        ("mode: ask\nmode: auto", ':2: This is not valid YAML: "mode" is given twice'),
        ("mode: ask\n---\nmode: auto", "second document"),
        ("mode：ask", "plain colon"),
        ("limits:\n\tmax_steps: 3", ":2:"),
        ("limits: {max_steps: many}", '"max_steps" must be a whole number from 1'),
        ("permission: {bsah: deny}", 'Did you mean "bash"?'),
        ("providers: {a: {}}", "needs a base_url"),
        ("providers: {a: {base_url: 'localhost:80'}}", "must be a URL"),
        ("providers: {a: {api_key: sk-in-a-file}}", "Name its variable in api_key_env"),
        ("providers: {a: {api_key_env: sk-in-a-file}}", "name of a variable"),
        ("model: locl/m\nproviders: {local: {base_url: 'http://127.0.0.1:9'}}", 'Did you mean "local"?'),
        ("model: a/m\nproviders: {a: {base_url: 'http://127.0.0.1:9', api_key_env: NOPE}}", "NOPE, which is not set"),
        ("a: &a [*a]", "too deep"),
        ("[" * 10_000, "not valid YAML"),
    ],
)
def test_a_fault_in_the_settings_is_named_and_mending_it_needs_no_restart(world, model, text, cause):
    file = world.settings(text)
    ran = world.cli("run", "go")
    assert ran.returncode == 1 and cause in ran.stderr and "sk-in-a-file" not in ran.stderr
    file.unlink()
    model.on("go", "ok")
    assert world.cli("run", "go").stdout == "ok\n"


def test_a_model_can_be_chosen_for_a_session(world, model):
    world.settings(CLEAN.replace("URL", model.url))
    model.on("go", "ok")
    for name in ("small", "BIG", "env/other"):
        world.cli("run", "--model", name, "go", env={"MY_KEY": "k"})
    assert [request.body["model"] for request in model.requests] == ["small", "org/big-model", "other"]
    assert json.loads(world.cli("rpc", "model/list", '{"workspace": "."}').stdout) == {
        "default": "local/org/big-model",
        "models": ["local/org/big-model", "local/small"],
    }


def test_a_choice_made_by_the_environment_is_announced(world, model):
    model.on("go", "ok")
    assert "Using the model scripted at http://127.0.0.1" in world.cli("run", "go").stderr


def test_the_only_model_of_a_provider_need_not_be_named(world, model):
    model.on("go", "ok")
    model.ids = ["one", "two"]
    assert "No model is chosen" in world.cli("run", "go", env={"SUBAGENTD_MODEL": None}).stderr
    model.ids = ["only"]
    assert "Using the model only" in world.cli("run", "go", env={"SUBAGENTD_MODEL": None}).stderr


def test_a_key_cannot_add_a_header(world, model):
    ran = world.cli("run", "go", env={"SUBAGENTD_API_KEY": "sk-a\r\nX-Evil: 1"})
    assert "holds a line end" in ran.stderr and not model.requests


def test_with_no_model_anywhere_the_error_says_how_to_get_one(world):
    # The daemon looks at the usual local ports, so it gets a network of its own.
    isolated = ["--map-root-user", "--net"]
    if subprocess.run(["unshare", *isolated, "true"], capture_output=True).returncode != 0:
        pytest.skip("this system allows no network namespace")
    unset = {"SUBAGENTD_BASE_URL": None, "SUBAGENTD_MODEL": None}
    ran = world.cli(*isolated, BINARY, "run", "--standalone", "go", binary="unshare", env=unset)
    assert ran.returncode == 1 and "No model is set up" in ran.stderr and "SUBAGENTD_BASE_URL" in ran.stderr
