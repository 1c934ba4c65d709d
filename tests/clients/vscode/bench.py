"""Measures the chat with 200 subagents, and with 5,000 messages. Run it as `scripts/test vscode bench`."""

import statistics

import scenario as script
from playwright.sync_api import expect
from support.model import OVERFLOW

CHILDREN = 200
MESSAGES = 5000
REOPENINGS = 5

# From each key's own time stamp to the end of the frame that shows it.
WATCH_KEYS = """box => {
    window.keyDelays = [];
    box.onkeydown = ({timeStamp}) =>
        requestAnimationFrame(() => setTimeout(() => keyDelays.push(performance.now() - timeStamp)));
}"""

# Scrolls up by 100 pixels in each of 180 frames, and gives the time of each.
SCROLL = """async scroller => {
    const times = [];
    let last = await new Promise(requestAnimationFrame);
    while (times.length < 180) {
        scroller.scrollTop = scroller.scrollTop < 100 ? scroller.scrollHeight : scroller.scrollTop - 100;
        const now = await new Promise(requestAnimationFrame);
        times.push(now - last);
        last = now;
    }
    return times;
}"""

# The clock at the end of the first frame that has these words in it.
WATCH_FOR = """(body, words) => {
    window.drawn = new Promise(resolve => {
        const watcher = new MutationObserver(() => {
            if (!body.querySelector('.scroller')?.textContent.includes(words)) return;
            watcher.disconnect();
            requestAnimationFrame(() => setTimeout(() => resolve(Date.now())));
        });
        watcher.observe(body, {childList: true, subtree: true});
    });
}"""


def report(what, times):
    slow = statistics.quantiles(times, n=20, method="inclusive")[-1]
    print(f"\n{what}: median {statistics.median(times):.0f} ms, 95th percentile {slow:.0f} ms", end="")


def type_and_scroll(window, case):
    window.box.evaluate(WATCH_KEYS)
    window.box.press_sequentially("Please look at the parser again, and at all of its callers too.", delay=50)
    report(f"{case}, a key", window.box.evaluate("() => keyDelays"))
    report(f"{case}, a frame of scrolling", window.transcript.evaluate(SCROLL))


def reopen(window, title, last_words):
    """From the choice in the list of sessions to the drawn end of the transcript."""
    window.tidy()
    window.command("Subagents: Earlier Sessions")
    expect(window.row(title)).to_be_visible()
    window.chat.locator("body").evaluate(WATCH_FOR, last_words)
    window.page.evaluate("addEventListener('click', () => window.chosen = Date.now(), {capture: true, once: true})")
    window.pick(title)
    return window.chat.locator("body").evaluate("() => drawn") - window.page.evaluate("chosen")


def test_many_subagents(window, play):
    window.configure(**{"workbench.reduceMotion": "off"})
    window.send(play.flood(CHILDREN, words=600, seconds_apart=0.05))
    expect(window.transcript).to_contain_text(" w20")
    type_and_scroll(window, f"{CHILDREN} subagents streaming")
    expect(window.transcript).to_contain_text(f"0 of {CHILDREN} subagents done")  # They streamed throughout.
    expect(window.transcript).to_contain_text("All are back.")
    report(f"{CHILDREN} subagents, reopening", [reopen(window, "Flood", "All are back.") for _ in range(REOPENINGS)])


def test_many_messages(window, play):
    world = play.world
    # Overflowing now and then has the history compacted, which keeps the scripted model quick.
    world.model.on("", "A summary.")
    world.model.on("Question", lambda request: OVERFLOW if len(request.messages) > 100 else script.ANSWER)
    world.model.on("Question the last", "The last answer.")
    client = world.connect()
    session = client.call("session/create", workspace=str(world.workspace))["sessionId"]
    for prompt in [*(f"Question {number}" for number in range(1, MESSAGES // 2)), "Question the last"]:
        client.call("session/prompt", sessionId=session, prompt=prompt)
        assert client.call("session/wait", sessionId=session)["status"] == "completed"
        world.model.requests.clear()

    report(f"{MESSAGES} messages, reopening", [reopen(window, "Question 1", "last answer") for _ in range(REOPENINGS)])
    type_and_scroll(window, f"{MESSAGES} messages")
