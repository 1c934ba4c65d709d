"""What is particular to llama.cpp's server."""

import pytest
from servers import MODEL, llama_server

QUESTION = "What does a.txt say?"
ANSWER = "The file says marmalade."
APIS = ["openai-chat", "openai-responses", "anthropic"]


def test_with_no_settings_it_is_found_with_its_window(daemon):
    with llama_server("--ctx-size", "32768", port=8080):
        turn = daemon.run(QUESTION)

    assert (turn.result["status"], turn.result["text"]) == ("completed", ANSWER)
    assert any("127.0.0.1:8080" in notice["text"] for notice in turn.events("notice"))
    assert turn.events("usage")[0]["contextWindow"] == 32768
    # The second request begins with all of the first, so nearly half of the input comes from the server's cache.
    assert 0.4 < turn.result["usage"]["cachedTokens"] / turn.result["usage"]["inputTokens"] < 0.5


@pytest.mark.parametrize("api", APIS)
def test_only_the_right_key_is_accepted(daemon, api):
    with llama_server("--api-key", "the-right-key") as url:
        daemon.use_providers({"p": {"api": api, "base_url": url, "api_key_env": "KEY", "models": [MODEL]}})
        daemon.env["KEY"] = "the-right-key"
        assert daemon.run(QUESTION).result["text"] == ANSWER
        daemon.env["KEY"] = "a-wrong-key"
        turn = daemon.run(QUESTION)

    assert (turn.exit_code, turn.result["error"]["code"]) == (1, 1102)
    assert "a-wrong-key" not in repr(turn)


@pytest.mark.parametrize("api", APIS)
def test_overflow_is_recognised(daemon, api):
    with llama_server("--ctx-size", "512") as url:
        daemon.use_providers({"p": {"api": api, "base_url": url, "models": [MODEL]}})
        assert daemon.run(QUESTION).result["error"]["code"] == 1106


@pytest.mark.parametrize("api", APIS)
def test_an_image_is_left_out_for_a_model_that_takes_none(daemon, api, a_txt):
    a_txt.write_bytes(b"\x89PNG\r\n\x1a\n" + bytes(64))
    with llama_server() as url:
        daemon.use_providers({"p": {"api": api, "base_url": url, "models": [MODEL]}})
        assert daemon.run(QUESTION).result["status"] == "completed"
