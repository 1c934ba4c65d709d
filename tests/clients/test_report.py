"""The pages of `subagentd report`, as a browser shows them."""

import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright
from scenario import HOSTILE, REVIEW, REVIEWED, SEARCHING
from support.dialects.common import Reply
from support.model import Refusal, call, task
from support.store import move_back


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def show(browser, world):
    """Opens a report from a file. Afterwards, it must have asked for nothing else and broken no policy."""
    page = browser.new_page(viewport={"width": 1280, "height": 800})
    file = world.root / "report.html"
    requests, complaints = [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("console", lambda message: complaints.append(message.text))

    def show(*arguments):
        file.write_text(world.cli("report", *arguments).stdout)
        page.goto(file.as_uri())
        return page

    yield show
    page.close()
    assert set(requests) == {file.as_uri()} and not complaints


def check_looks(page, name):
    """It follows the theme, and fits a narrow editor pane."""
    backgrounds = set()
    for scheme, width in (("light", 1280), ("dark", 1280), ("light", 420)):
        page.emulate_media(color_scheme=scheme)
        page.set_viewport_size({"width": width, "height": 800})
        backgrounds.add(page.evaluate("getComputedStyle(document.body).backgroundColor"))
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        if folder := os.environ.get("SCREENSHOTS"):
            page.screenshot(path=f"{folder}/{name}-{scheme}-{width}.png", full_page=name != "crowd")
    assert len(backgrounds) == 2


def lane(page, agent):
    return page.locator(".lane", has=page.locator(f".who b:text-is('{agent}')"))


def set_prices(world, more=""):
    paid = f"{{base_url: '{world.model.url}', price: {{input: 3, cached: 0.3, output: 15}}{more}}}"
    world.settings(f"model: paid/large\nproviders: {{paid: {paid}, local: {{base_url: '{world.model.url}'}}}}")


def test_a_timeline_shows_who_waited_for_what_and_opens_into_each_step(world, scenario, show):
    set_prices(world)
    client, session = world.start(REVIEW)
    approval = client.wait_for("approval.requested")
    searcher = client.wait_for("message.delta", text=SEARCHING)["sessionId"]
    expect(lane(show(session), "fixer").locator("summary.row")).to_contain_text("running")
    client.call("approval/respond", approvalId=approval["approvalId"], decision="allow")
    client.wait_for("turn.finished", sessionId=approval["sessionId"])
    client.call("session/cancel", sessionId=searcher)
    client.call("session/wait", sessionId=session)

    page = show(session)
    expect(page.locator(".who b")).to_have_text(["main", "code-reviewer", "coordinator", "fixer", "explore"])
    for agent, activity in {"main": "subagents", "fixer": "user", "explore": "model"}.items():
        expect(lane(page, agent).locator(f"path.{activity}")).to_be_visible()
    expect(page.locator("path.user")).to_have_count(1)
    expect(lane(page, "code-reviewer").locator(".prose", has_text=REVIEWED)).to_be_hidden()

    fixer = lane(page, "fixer")
    for summary in ("fixer", "Step 1", "Edit parser.py"):
        fixer.locator("summary:visible", has_text=summary).last.click()
    expect(fixer.locator("ins").last).to_have_text('+    return text.strip().split(",")')
    expect(fixer.get_by_text("Allowed by the user.")).to_be_visible()
    check_looks(page, "session")


def test_all_text_stays_text(world, scenario, show):
    world.model.on('"><img', "ok")
    session = world.run(HOSTILE)["sessionId"]
    title = '"><img src=x></title></style><script>alert(1)</script>{0}'
    titled = world.run(title, model='<b onclick="x">m')["sessionId"]

    for arguments, shown in (([session], "<script>document.title='ran'</script>"), ([titled], title), ([], "<b onc")):
        page = show(*arguments)
        text = page.locator("body").text_content()
        assert shown in text and not set(text) & set("\x1b\x07\x9b\u202e")
        expect(page.locator("script, img, a, [onclick], [onerror], [style]")).to_have_count(0)
        assert page.title().endswith(" · subagentd")


def test_the_dashboard_draws_each_day(world, model, show):
    set_prices(world)
    model.on("look", Reply(calls=[call("list")], input_tokens=3000), Reply("ok", input_tokens=21_000))
    model.on("fail", Refusal(400, "no"))
    days = [days_ago for days_ago in range(28) if days_ago % 7 < 5]
    for days_ago in days:
        children = [task("look", agent) for agent in ["explore", "code-reviewer", "general"] * 2][days_ago * 3 % 5 :]
        model.on("go", children + [task("fail")] * (days_ago % 4 == 0), "ok")
        move_back(world, world.run("go")["sessionId"], days_ago)
    move_back(world, world.run("look", model="local/small")["sessionId"], 1)

    page = show()
    for chart in ("Tokens", "Runs", "Cost"):
        expect(page.get_by_label(f"{chart} by day").locator("g")).to_have_count(len(days))
    expect(page.locator("rect.unknown")).to_have_count(1)
    expect(page.locator("tr", has_text="local/small").locator("td").last).to_have_text("unknown")
    check_looks(page, "dashboard")


def test_a_tree_of_500_sessions_makes_a_page_of_bounded_size(world, model, show):
    set_prices(world, ", max_concurrent: 8")
    world.write("long.txt", "a line of some length, to be read\n" * 900)
    model.on("root", [task(f"part {number}") for number in range(499)], "ok")
    model.on("part", call("read", path="long.txt"), "ok")
    session = world.run("root")["sessionId"]

    page = show(session)
    assert len(page.content()) < 7 << 20
    expect(page.locator(".lane")).to_have_count(500)
    last = page.locator(".lane").last
    expect(last.locator("path.queued")).to_be_visible()
    check_looks(page, "crowd")
    for summary in ("part 498", "Step 1", "long.txt"):
        last.locator("summary:visible", has_text=summary).last.click()
    expect(last.get_by_text("cut from this page")).to_be_visible()
