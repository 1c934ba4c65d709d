"""The one script that every client is tested with. Send one of its prompts, and the model does the rest.

REVIEW makes this tree, in the default mode:

    main
    ├─ code-reviewer   reads parser.py and answers
    ├─ coordinator
    │  └─ fixer        asks to edit parser.py, so there is a nested approval, and then something to undo
    └─ explore         streams a few words and goes on until it is cancelled
"""

import threading
import time

from support.dialects.common import Reply
from support.model import HANG, PATIENCE, Stream, call, chunk, task

BEFORE = 'def parse(text):\n    """Splits a line into fields."""\n    return text.split(",")\n'
AFTER = BEFORE.replace('text.split(",")', 'text.strip().split(",")')

REVIEW = "Review the parser"
REVIEWED = "The parser keeps the line's end in its last field."
FIXED = "The fix is in."
NOT_FIXED = "The edit was refused."
SEARCHING = "Looking through the callers"
SUMMARY = "The review is done."
ANSWER = f"""## Review

{SUMMARY} 解析器 has **one** fault, in `parse`:

- It keeps the line's end.
- No caller depends on that.

```python
def parse(text):
    return text.strip().split(",")
```
"""

EDIT = "Rename the function"  # The root asks to edit parser.py, then answers EDITED or NOT_FIXED.
EDITED = "It is renamed."
COMMAND = "Run the build"  # The root asks to run `touch built`.
QUESTION = "Choose a separator"  # The root asks a question, then answers "You chose: " and what it was told.
PLAN = "Plan the change"  # For the agent `planner`, whose Result has a hand-off to `fixer`.
PAUSE = "Think it over"  # Streams "First half.", waits for `gate`, then " Second half."
ECHO = "Echo"  # Answers "Heard: " and the whole prompt, attachments included. Good for steering too.
HOSTILE = "Say something odd"  # Answers HOSTILE_TEXT, after a subagent and a tool call with such titles.
HOSTILE_TEXT = (
    "<html><b>bold?</b><script>document.title='ran'</script><img src=x onerror=\"document.title='ran'\">\n\n"
    "![remote](https://example.invalid/a.png) [link](javascript:alert(1)) [command](command:workbench.action.quit)\n\n"
    "\x1b]0;ran\x07\x1b[2J\x9b31m %{1+1} \x00\u202e\n\nvim: set tabstop=3:\n\nThe end of the odd text."
)


class Scenario:
    def __init__(self, world):
        self.world = world
        self.gate = threading.Event()
        world.agent("coordinator", tools=["task"])
        world.agent("fixer", tools=["read", "edit"])
        world.agent(
            "planner", mode="all", handoffs=[{"label": "Fix it", "agent": "fixer", "prompt": f"{ECHO} the plan"}]
        )
        world.write(".subagentd/prompts/tidy.prompt.md", f"---\ndescription: Tidies a file.\n---\n{ECHO} tidy\n")
        world.commit(**{"parser.py": BEFORE, "src/main.py": "import parser\n", "README.md": "# Parser\n"})
        self.file = world.workspace / "parser.py"
        self.script_review()
        self.script_the_rest()

    def script_review(self):
        on = self.world.model.on
        children = [
            task("Check parser.py for faults", "code-reviewer", reason="It reviews code."),
            task("Have the fault mended", "coordinator"),
            task("Find every caller of parse", "explore"),
        ]
        on(REVIEW, Reply("I will ask three agents.", children), Reply(ANSWER, reasoning="All three are back."))
        on("Check parser.py", call("read", path="parser.py"), REVIEWED)
        on("Have the fault", task("Strip the line in parser.py", "fixer"), lambda request: self.outcome(FIXED))
        fix = call("edit", path="parser.py", old='text.split(",")', new='text.strip().split(",")')
        on("Strip the line", fix, lambda request: self.outcome(FIXED))
        on("Find every caller", call("grep", pattern="parse"), Stream([chunk(content=SEARCHING), HANG]))

    def script_the_rest(self):
        on = self.world.model.on
        on(EDIT, call("edit", path="parser.py", old="def parse(", new="def split("), lambda _: self.outcome(EDITED))
        on(COMMAND, call("bash", command="touch built"), "The build is over.")
        question = call("question", question="Which separator?", options=["Comma", "Tab"])
        on(QUESTION, question, lambda request: f"You chose: {request.results[0]}")
        on(PLAN, "Here is the plan.")
        on(PAUSE, Stream([chunk(content="First half."), self.gate, chunk(content=" Second half."), chunk("stop")]))
        on(ECHO, lambda request: f"Heard: {request.prompt}")
        odd = "<html><img src=x>\x1b[2J%{1+1}"
        on(HOSTILE, [task(odd), call("read", path=odd)], HOSTILE_TEXT)
        on("<html>", HOSTILE_TEXT)

    def outcome(self, if_changed):
        return NOT_FIXED if self.file.read_text() == BEFORE else if_changed

    def was_cancelled(self):
        """Whether the request of REVIEW's `explore` has been dropped."""
        return self.world.model.wait_for("Find every caller", 2)[-1].closed.wait(PATIENCE)

    def flood(self, children=100, words=200, seconds_apart=0.02):
        """For benchmarks: a prompt whose children all stream at once, at a model's pace. It answers "All are back."."""
        pieces = [
            part for word in range(words) for part in (chunk(content=f"w{word} "), lambda: time.sleep(seconds_apart))
        ]
        self.world.model.on("Flood", [task(f"Stream {child}") for child in range(children)], "All are back.")
        self.world.model.on("Stream", call("read", path="parser.py"), Stream([*pieces, chunk("stop")]))
        return "Flood"
