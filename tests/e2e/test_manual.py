"""The manual's examples are run as they stand, in the order of each page."""

import re
import subprocess

import pytest
from support.model import call
from support.schema import CHECKOUT
from support.world import BINARY

PAGES = [CHECKOUT / "README.md", CHECKOUT / "CONTRIBUTING.md", *sorted(CHECKOUT.glob("docs/*.md"))]
# These wait for a person, or download. Each has tests of its own.
INTERACTIVE = re.compile(r"subagentd (chat|acp\b|serve|status --watch|agents new *(#|$)|setup --local)")


def blocks(page):
    return re.findall(r"^```(\w+)\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)


def is_about_subagentd(script):
    """And not about installing it or an editor's plugin, which the suites of those packages do."""
    return re.search(r"(^|\| )\s*subagentd ", script, re.MULTILINE) and not re.search("scripts/|systemctl", script)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page)], ids=lambda page: page.name)
def test_the_examples_work(world, model, page):
    world.commit(**{"src/parser.py": "old\n", "other.md": "---\nname: other\ndescription: Another.\n---\nHelp.\n"})
    (world.root / "bin").mkdir()
    (world.root / "bin/subagentd").symlink_to(BINARY)
    world.env["PATH"] += f":{world.root}/bin"
    world.env["SUBAGENTD_MODEL"] = "gpt-5"  # Its price is known.
    world.use(call("edit", path="src/parser.py", old="old", new="new"), mode="edit")
    model.on("", "An answer.")
    model.on("Read the file notes.txt", call("read", path="notes.txt"))
    stand_ins = {"SESSION": world.result["sessionId"], "FILE": "other.md"}

    for language, text in blocks(page):
        if language == "markdown":
            world.write(f".subagentd/agents/{len(text)}.md", text)
            script = "subagentd agents check"
        elif language == "yaml":
            world.settings(text)
            script = f"subagentd agents check; rm {world.home}/.config/subagentd/config.yaml"
        elif language == "sh" and is_about_subagentd(text):
            script = "\n".join(line for line in text.splitlines() if not INTERACTIVE.search(line))
            script = re.sub(r"\b(SESSION|FILE)\b", lambda found: stand_ins[found[0]], script)
        else:
            continue
        done = world.cli("-euo", "pipefail", "-xc", script, binary="/bin/bash", stdin=subprocess.DEVNULL)
        assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists() and (not anchor or anchor in anchors(target)), f"{path}#{anchor}"
