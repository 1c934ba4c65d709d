"""Which model answers: names in agent files, lists to fail over along, and vendors' variables."""

import socket

import pytest
from support.dialects import BY_API
from support.model import Refusal, call
from support.providers import AT_ONCE, NO_ENVIRONMENT_PROVIDER, add_agent, entry, refusal, set_up, watch

CLAUDES = ["claude-sonnet-4-6", "claude-sonnet-5-5", "claude-sonnet-5", "claude-haiku-4-5-20251001", "gpt-4.1"]


def asked(model):
    return [request.body["model"] for request in model.requests]


@pytest.mark.parametrize(
    ("name", "id", "is_announced"),
    [
        ("inherit", "usual", False),
        ("sonnet", "claude-sonnet-5-5", False),
        ("Claude Haiku 4.5 (copilot)", "claude-haiku-4-5-20251001", False),
        ("GPT-4.1", "gpt-4.1", False),
        ("anthropic/claude-sonnet-4.6", "claude-sonnet-4-6", False),
        ("p/unlisted", "unlisted", False),
        ("Opus", "big", False),
        ("Claude Opus 4.5", "big", True),
        ("claude-sonnet-4-20250514", "claude-sonnet-5-5", True),
        ("openai/gpt-9", "usual", True),
        (["Gemini 9 Pro", "haiku"], "claude-haiku-4-5-20251001", True),
    ],
)
def test_a_name_in_an_agents_file_finds_its_model(world, model, name, id, is_announced):
    set_up(world, "p/usual", {"p": entry(model)}, aliases={"opus": "p/big"})
    model.ids = CLAUDES
    model.on("go", "ok")
    add_agent(world, "picky", model=name)
    _, notices = watch(world, "go", agent="picky")
    assert asked(model) == [id]
    assert any(f"Using p/{id} in place of" in notice for notice in notices) == is_announced


@pytest.mark.parametrize(("name", "id"), [("p/dear", "usual"), ("sonnet", "usual"), ("opus", "big")])
def test_an_untrusted_project_gets_only_the_users_aliases(world, model, name, id):
    set_up(world, "p/usual", {"p": entry(model)}, aliases={"opus": "p/big"})
    model.ids = CLAUDES
    model.on("go", "ok")
    add_agent(world, "picky", model=name, folder=world.workspace / ".subagentd/agents")
    world.run("go", agent="picky")
    assert asked(model) == [id]


def test_a_key_in_the_environment_does_not_draw_a_conversation_to_its_vendor(world, model):
    set_up(world, "p/usual", {"p": entry(model)})
    world.env |= {"ANTHROPIC_API_KEY": "sk-ant", "ANTHROPIC_BASE_URL": model.url}
    model.ids = ["anthropic/served-here"]
    model.on("go", Refusal(503, "", AT_ONCE))
    add_agent(world, "picky", model="sonnet")
    world.run("go", agent="picky")
    world.run("go", model="anthropic/served-here")
    assert {request.dialect for request in model.requests} == {BY_API["openai-chat"]}
    world.run("go", model="anthropic/claude-x")
    assert model.requests[-1].dialect is BY_API["anthropic"]


def test_a_provider_that_is_down_is_passed_by_and_that_is_said(world, model):
    with socket.socket() as unlistening:
        unlistening.bind(("127.0.0.1", 0))
        down = {"base_url": f"http://127.0.0.1:{unlistening.getsockname()[1]}"}
        set_up(world, "up/usual", {"down": down, "up": entry(model, price={"input": 1, "output": 1})})
        add_agent(world, "picky", model=["down/a", "up/b"])
        model.on("go", call("list"), "ok")
        for retries in (2, 0):
            result, notices = watch(world, "go", agent="picky")
            assert result["text"] == "ok" and result["usage"]["costUsd"] == pytest.approx(220e-6)
            assert len(notices) == retries + 1 and notices[-1].startswith("Using up/b in place of down/a.")


@pytest.mark.parametrize(
    ("reply", "fails_over"),
    [
        (refusal("Insufficient Balance", 402), True),
        (refusal("Your credit balance is too low"), True),
        (refusal("Bad key", 401), True),
        (refusal("No such model", 404), True),
        (refusal("Come back tomorrow", 429, {"Retry-After": 86400}), True),
        (refusal("Overloaded", 529, AT_ONCE), True),
        (refusal("Malformed"), False),
        (refusal("prompt is too long"), False),
    ],
)
def test_only_the_providers_own_trouble_is_failed_over(world, model, reply, fails_over):
    set_up(world, ["p/a", "p/b"], {"p": entry(model)})
    model.on("", lambda request: reply if request.body["model"] == "a" else "ok")
    assert (world.run("go")["status"] == "completed") == ("b" in asked(model)) == fails_over


def test_a_listed_model_whose_key_is_missing_is_passed_over(world, model):
    set_up(world, ["locked/a", "p/b"], {"locked": entry(model, api_key_env="UNSET"), "p": entry(model)})
    model.on("go", "ok")
    result, notices = watch(world, "go")
    assert result["text"] == "ok" and "UNSET, which is not set" in notices[0]


@pytest.mark.parametrize(
    ("key", "url", "api", "id"),
    [
        ("ANTHROPIC_API_KEY", "ANTHROPIC_BASE_URL", "anthropic", "claude-sonnet-5-5"),
        ("ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_BASE_URL", "anthropic", "claude-sonnet-5-5"),
        ("OPENAI_API_KEY", "OPENAI_BASE_URL", "openai-chat", "only"),
    ],
)
def test_a_vendors_variables_are_enough(world, model, key, url, api, id):
    model.ids = ["only"]
    model.on("go", "ok")
    address = model.url.removesuffix("/v1") if api == "anthropic" else model.url
    ran = world.cli("run", "go", env=NO_ENVIRONMENT_PROVIDER | {key: "sk-vendor", url: address})
    assert ran.stdout == "ok\n" and f"Using the model {id} at" in ran.stderr and key in ran.stderr
    [request] = model.requests
    assert (request.dialect, request.headers["Authorization"]) == (BY_API[api], "Bearer sk-vendor")


def test_a_vendor_in_the_settings_needs_no_address(world, model):
    set_up(world, "anthropic/sonnet", {"anthropic": {"max_concurrent": 2}})
    assert "ANTHROPIC_API_KEY, which is not set" in world.cli("run", "go").stderr
    model.ids = CLAUDES
    model.on("go", "ok")
    world.cli("run", "go", env={"ANTHROPIC_API_KEY": "sk-ant", "ANTHROPIC_BASE_URL": model.url})
    assert asked(model) == ["claude-sonnet-5-5"]


def test_commands_see_no_vendors_key(world, model):
    vendors = ["ANTHROPIC", "OPENAI", "GEMINI", "DEEPSEEK", "OPENROUTER", "HUAWEI_MAAS"]
    world.env |= {f"{vendor}_API_KEY": "sk-secret" for vendor in vendors}
    world.settings("permission: {bash: allow}")
    [output] = world.use(call("bash", command="env"))
    assert "PATH=" in output and "sk-secret" not in output
