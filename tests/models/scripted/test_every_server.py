"""Every dialect against the server that $MODEL_SERVER names. Only the model is scripted, by make_model.py."""

import os

import pytest
import servers
from servers import MODEL

SERVER = os.environ["MODEL_SERVER"]
APIS = ["openai-chat", "openai-responses", "anthropic"] + ([] if SERVER == "llama_server" else ["ollama"])
QUESTION = "What does a.txt say?"
ANSWER = "The file says marmalade."
TOKENS_PER_REPLY = 3  # Two pieces and the end of the turn.


@pytest.fixture(scope="module")
def base_url():
    with getattr(servers, SERVER)() as url:
        yield url


@pytest.fixture(params=APIS)
def api(request, daemon, base_url):
    daemon.use_providers({api: {"api": api, "base_url": base_url} for api in APIS})
    return request.param


def ask(daemon, api, prompt, *options):
    return daemon.run(prompt, "--model", f"{api}/{MODEL}", *options)


def test_a_streamed_call_runs_and_its_result_reaches_the_model(daemon, api):
    turn = ask(daemon, api, QUESTION)

    [call] = turn.tool_calls()
    assert (call.tool, call.input, call.status) == ("read", {"path": "a.txt"}, "completed")
    assert (turn.exit_code, turn.result["status"], turn.result["text"]) == (0, "completed", ANSWER)
    assert not turn.events("notice")


def test_the_server_accepts_the_result_of_a_failed_call(daemon, api, a_txt):
    a_txt.unlink()

    turn = ask(daemon, api, QUESTION)

    assert [call.status for call in turn.tool_calls()] == ["failed"]
    assert (turn.result["status"], turn.result["text"]) == ("completed", "The tool's result was of no use.")


def test_reasoning_arrives_and_is_taken_back(daemon, api):
    if (SERVER, api) == ("aimock", "ollama"):
        pytest.skip("aimock sends it as reasoning_content, and Ollama as thinking")
    turn = ask(daemon, api, f"Think: {QUESTION}")

    assert turn.events("message.completed")[1]["reasoning"] == "It is in the file."
    assert turn.result["text"] == ANSWER


def test_a_subagent_answers_its_parent(daemon, api):
    turn = ask(daemon, api, f"Delegate this: {QUESTION}")

    [child] = turn.result["children"]
    assert (child["agent"], child["status"], child["text"]) == ("explore", "completed", ANSWER)
    assert [call.tool for call in turn.tool_calls(child["sessionId"])] == ["read"]
    assert (turn.result["status"], turn.result["text"]) == ("completed", "My subagent found the word.")


def test_the_next_dialect_accepts_this_ones_history(daemon, api):
    session = ask(daemon, api, f"Think: {QUESTION}").result["sessionId"]

    turn = ask(daemon, APIS[APIS.index(api) - 1], QUESTION, "--session", session)

    assert (turn.result["status"], turn.result["text"]) == ("completed", ANSWER)


@pytest.mark.skipif(SERVER == "aimock", reason="it counts no tokens")
def test_usage_adds_up_over_the_steps(daemon, api):
    turn = ask(daemon, api, QUESTION)

    first, second = (usage["request"]["inputTokens"] for usage in turn.events("usage"))
    assert 1000 < first < second and turn.result["usage"]["inputTokens"] == first + second
    assert turn.result["usage"]["outputTokens"] == 2 * TOKENS_PER_REPLY


@pytest.mark.skipif(SERVER != "aimock", reason="only it splits characters")
def test_an_emoji_in_two_halves_is_whole(daemon, api):
    assert ask(daemon, api, "Emoji").result["text"] == "a😀b"
