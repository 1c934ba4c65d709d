"""The daemon against the real llama-server. Only the model is scripted: make_model.py has its replies."""

import pytest
from llama_server import MODEL, llama_server

QUESTION = "What does a.txt say?"
ANSWER = "The file says marmalade."
TOKENS_PER_REPLY = 3  # Two pieces and the end of the turn.


@pytest.fixture(autouse=True)
def a_txt(daemon):
    path = daemon.workspace / "a.txt"
    path.write_text("marmalade\n")
    return path


@pytest.fixture
def server(daemon):
    with llama_server() as url:
        daemon.use_model(url, MODEL)
        yield


@pytest.fixture
def server_with_key(daemon):
    with llama_server("--api-key", "the-right-key") as url:
        daemon.use_model(url, MODEL)
        yield


def test_a_streamed_call_runs_and_its_result_reaches_the_model(daemon, server):
    turn = daemon.run(QUESTION)

    [call] = turn.tool_calls()
    assert (call.tool, call.input, call.status) == ("read", {"path": "a.txt"}, "completed")
    assert "marmalade" in call.output
    assert (turn.exit_code, turn.result["status"], turn.result["text"]) == (0, "completed", ANSWER)


def test_the_server_accepts_the_result_of_a_failed_call(daemon, server, a_txt):
    a_txt.unlink()

    turn = daemon.run(QUESTION)

    assert [call.status for call in turn.tool_calls()] == ["failed"]
    assert (turn.result["status"], turn.result["text"]) == ("completed", "The tool's result was of no use.")


def test_usage_adds_up_over_the_steps(daemon, server):
    usage = daemon.run(QUESTION).result["usage"]

    assert usage["outputTokens"] == 2 * TOKENS_PER_REPLY
    # The second request begins with all of the first, so nearly half of the input comes from the server's cache.
    assert 0.4 < usage["cachedTokens"] / usage["inputTokens"] < 0.5


def test_a_subagent_answers_its_parent(daemon, server):
    turn = daemon.run(f"Delegate this: {QUESTION}")

    [child] = turn.result["children"]
    assert (child["agent"], child["status"], child["text"]) == ("explore", "completed", ANSWER)
    assert [call.tool for call in turn.tool_calls(child["sessionId"])] == ["read"]
    assert [call.tool for call in turn.tool_calls()] == ["task"]
    assert (turn.result["status"], turn.result["text"]) == ("completed", "My subagent found the word.")
    assert turn.result["totalUsage"]["outputTokens"] == 4 * TOKENS_PER_REPLY


def test_with_no_settings_the_server_is_found_on_its_usual_port(daemon):
    with llama_server(port=8080):
        turn = daemon.run(QUESTION)

    assert (turn.result["status"], turn.result["text"]) == ("completed", ANSWER)
    assert any("127.0.0.1:8080" in notice["text"] for notice in turn.events("notice"))


def test_the_right_key_is_accepted(daemon, server_with_key):
    daemon.env["SUBAGENTD_API_KEY"] = "the-right-key"

    assert daemon.run(QUESTION).result["text"] == ANSWER


def test_a_wrong_key_fails_the_turn_and_names_the_cause(daemon, server_with_key):
    daemon.env["SUBAGENTD_API_KEY"] = "a-wrong-key"

    turn = daemon.run(QUESTION)

    assert (turn.exit_code, turn.result["status"]) == (1, "failed")
    assert "401" in turn.result["error"]["message"]
    assert "a-wrong-key" not in repr(turn)
