"""Approvals, questions, and a session's changes."""

import re

import scenario as script
from playwright.sync_api import expect
from support.model import call


def test_a_parallel_review_with_a_grandchilds_approval_then_its_diff_and_undo(window, play):
    window.photograph("welcome")
    window.send(script.REVIEW)
    expect(window.ask).to_contain_text("main › coordinator › fixer asks")
    expect(window.card("code-reviewer")).to_contain_text("Done")
    expect(window.card("coordinator")).to_contain_text("Waiting for you")
    expect(window.card("explore")).to_contain_text(script.SEARCHING)
    expect(window.transcript).to_contain_text("1 of 3 subagents done")
    expect(window.transcript).not_to_contain_text(script.REVIEWED)

    window.button("Open Diff").click()
    expect(window.page.locator(".monaco-diff-editor .editor.modified")).to_contain_text("text.strip().split")
    window.photograph("approval")
    assert play.file.read_text() == script.BEFORE
    window.button("Allow").click()
    expect(window.card("coordinator")).to_contain_text("Done")
    expect(window.tab("Proposed")).to_have_count(0)
    assert play.file.read_text() == script.AFTER

    window.button("Stop", window.open_card("explore")).click()
    expect(window.transcript).to_contain_text(script.SUMMARY)
    expect(window.transcript).to_contain_text("2 of 3 subagents done, 1 did not finish")
    expect(window.transcript.locator("pre .hljs-keyword").first).to_have_text("def")
    assert play.was_cancelled()
    window.card("explore").locator("> .head").click()
    window.photograph("answer")

    reviewer = window.open_card("code-reviewer")
    for fact in ("Chosen by main: It reviews code.", "Check parser.py for faults", script.REVIEWED, "tokens"):
        expect(reviewer).to_contain_text(fact)
    expect(window.button("Undo", reviewer)).to_be_disabled()
    reviewer.locator(".call > .head").click()
    expect(reviewer).to_contain_text("Splits a line into fields.")

    window.open_card("coordinator")
    fixer = window.open_card("fixer")
    window.button("Diff", fixer).click()
    expect(window.page.locator(".monaco-diff-editor .editor.original")).to_contain_text("text.split")
    window.photograph("cards")
    window.button("Undo", fixer).click()
    expect(window.notifications).to_contain_text("Undid the changes to parser.py")
    assert play.file.read_text() == script.BEFORE
    window.button("Redo", window.notifications).click()
    expect(fixer).to_contain_text("The user has restored")
    assert play.file.read_text() == script.AFTER


def test_an_edit_is_denied_with_a_reason_by_keyboard_alone(window, play):
    window.keys.press("Control+Alt+a")
    expect(window.box).to_be_focused()
    window.keys.type(f"{script.EDIT}\n")
    expect(window.button("Deny")).to_be_enabled()
    for _ in range(3):
        window.keys.press("Shift+Tab")
    window.keys.type("Keep the name\n")
    expect(window.transcript).to_contain_text(script.NOT_FIXED)
    expect(window.transcript).to_contain_text("Denied: ")
    expect(window.box).to_be_focused()
    assert "Keep the name" in play.world.model.to(script.EDIT)[-1].results[0]
    assert play.file.read_text() == script.BEFORE


def test_a_proposal_is_allowed_from_its_diff_view(window, play):
    window.send(script.EDIT)
    window.button("Open Diff").click()
    window.button("Allow This Change", window.page).click()
    expect(window.transcript).to_contain_text(script.EDITED)
    expect(window.tab("Proposed")).to_have_count(0)


def test_several_changed_files_open_together(window, play):
    play.world.model.on("Write two", [call("write", path=f"{n}.txt", content=f"text {n}\n") for n in "ab"], "Written.")
    expect(window.picker("mode")).to_have_text("Ask")
    window.picker("mode").click()
    window.pick("Changes files in the workspace freely")
    expect(window.picker("mode")).to_have_text("Edit")
    window.send("Write two")
    window.button("Diff All").click()
    for text in ("text a", "text b"):
        expect(window.page.locator(".multiDiffEditor")).to_contain_text(text)


def test_a_hidden_chat_gets_a_badge_and_a_notification_which_go_when_another_client_answers(window, play):
    play.world.model.on(
        "Wait, then build", lambda _: play.gate.wait() and call("bash", command="touch built"), "Built."
    )
    window.send("Wait, then build")
    window.icon.click()
    play.gate.set()
    badge = window.icon.locator(".badge")
    expect(window.notifications).to_contain_text("main asks")
    expect(badge).to_have_text("1")
    window.snap("hidden")

    other = play.world.connect()
    [approval] = other.call("approval/list")["approvals"]
    other.call("approval/respond", approvalId=approval["approvalId"], decision="deny")
    expect(window.notifications.get_by_text("main asks")).to_have_count(0)
    expect(badge).to_be_hidden()
    window.icon.click()
    expect(window.transcript).to_contain_text("Built.")
    expect(window.ask).to_have_count(0)


def test_a_session_that_was_left_still_calls_for_its_approval(window, play):
    window.send(script.COMMAND)
    expect(window.ask.locator("pre")).to_have_text("touch built")
    window.photograph("command")
    window.command("Subagents: New Chat")
    expect(window.ask).to_have_count(0)
    window.page.locator(".statusbar").get_by_text("1 waiting for you").click()
    window.button("in this session").click()
    expect(window.transcript).to_contain_text("The build is over.")
    assert (play.world.workspace / "built").exists()


def test_several_approvals_are_paged_and_each_shows_its_calls_arguments(window, play):
    secrets = [play.world.write(f"{name}/.env", "A=1\n") for name in ("one", "two\u202e")]
    play.world.model.on("Pry", [call("read", path=str(file), limit=7) for file in secrets], "Refused twice.")
    window.send("Pry")
    expect(window.ask).to_contain_text("1 of 2")
    first = window.ask.inner_text()
    window.button("Next").click()
    expect(window.ask).to_contain_text("2 of 2")
    assert "two‹U+202E›/.env" in first + window.ask.inner_text() and "limit: 7" in first
    window.button("Deny").click()
    expect(window.ask).not_to_contain_text(" of 2")
    window.button("Deny").click()
    expect(window.transcript).to_contain_text("Refused twice.")


def test_a_question_is_answered(window):
    window.send(script.QUESTION)
    expect(window.ask).to_contain_text("Which separator?")
    window.photograph("question")
    window.button("Tab").click()
    expect(window.transcript).to_contain_text(re.compile("You chose: .*Tab"))
