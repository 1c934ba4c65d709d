"""What is particular to Ollama."""

import pytest
from servers import MODEL, ollama

QUESTION = "What does a.txt say?"
ANSWER = "The file says marmalade."


@pytest.fixture(scope="module", autouse=True)
def on_its_usual_port():
    with ollama(port=11434):
        yield


def test_with_no_settings_it_is_found_and_told_a_window(daemon):
    turn = daemon.run(QUESTION)

    assert (turn.result["status"], turn.result["text"]) == ("completed", ANSWER)
    assert any("127.0.0.1:11434" in notice["text"] for notice in turn.events("notice"))
    assert turn.events("usage")[0]["contextWindow"] == 32768


def test_what_does_not_fit_is_an_overflow_and_is_not_dropped(daemon):
    daemon.use_providers({"ollama": {"context_window": 2048}})
    assert daemon.run(QUESTION).result["error"]["code"] == 1106


def test_a_model_that_is_not_there_is_named(daemon):
    assert 'Check the model "absent"' in daemon.run(QUESTION, "--model", "ollama/absent").result["error"]["message"]


def test_an_image_does_not_stop_a_model_that_takes_none(daemon, a_txt):
    a_txt.write_bytes(b"\x89PNG\r\n\x1a\n" + bytes(64))
    assert daemon.run(QUESTION, "--model", f"ollama/{MODEL}").result["status"] == "completed"
