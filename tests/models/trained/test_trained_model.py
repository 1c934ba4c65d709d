"""The daemon with a real trained model, SmolLM2-135M-Instruct.

A model this small manages a call only if the prompt is worded like an example in chat_template.jinja. The choice of
tool, the arguments and the answer are its own: no example has the file names or the contents that are used here.
"""

from pathlib import Path

import pytest
from servers import MODEL, llama_server


@pytest.fixture(scope="module")
def base_url():
    template = ["--chat-template-file", str(Path(__file__).with_name("chat_template.jinja"))]
    repeatable = ["--temp", "0", "--seed", "1", "--parallel", "1"]
    no_rambling = ["--n-predict", "200"]
    with llama_server(*template, *repeatable, *no_rambling, "--ctx-size", "8192") as url:
        yield url


@pytest.fixture(autouse=True)
def model_and_notes(daemon, base_url):
    daemon.use_model(base_url, MODEL)
    (daemon.workspace / "notes.txt").write_text("The password is marmalade.\n")


def test_it_reads_a_file_and_reports_a_word_in_it(daemon):
    turn = daemon.run("Read the file notes.txt. What is the password?")

    assert ("read", "completed") in [(call.tool, call.status) for call in turn.tool_calls()]
    assert turn.result["status"] == "completed"
    assert "marmalade" in turn.result["text"]


def test_it_creates_a_file(daemon):
    turn = daemon.run("Create the file shopping.txt with the text: fresh bread", "--mode", "edit")

    assert (turn.result["status"], turn.result["changedFiles"]) == ("completed", ["shopping.txt"])
    assert "fresh bread" in (daemon.workspace / "shopping.txt").read_text().lower()


def test_it_delegates_to_explore(daemon):
    turn = daemon.run("Delegate to explore: find the password in notes.txt")

    [child] = turn.result["children"]
    assert (child["agent"], child["status"]) == ("explore", "completed")
    assert "marmalade" in child["text"]
    assert turn.result["status"] == "completed"
    assert "marmalade" in turn.result["text"]
