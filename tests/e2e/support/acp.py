"""An ACP client on the real `subagentd acp`. It keeps what an editor would show, and checks the order of things."""

import functools
import json
import os
import select
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

import jsonschema

from .client import RpcError, request
from .model import PATIENCE

SUBAGENTS = {"subagents": {}}
PERMISSION = "session/request_permission"


class Schema:
    """The official v1 schema. Its own envelope takes anything as an extension, so frames are checked by method."""

    FREE_FORM = {"_meta", "rawInput", "requestedSchema"}

    def __init__(self, path):
        self.definitions = json.loads(Path(path).read_text())["$defs"]
        self.names = {
            (each["x-method"], name.endswith("Response")): name
            for name, each in self.definitions.items()
            if "x-method" in each
        }
        self.known_keys = {key for each in objects_in(self.definitions) for key in each.get("properties", ())}

    def check(self, frame, method_answered):
        assert frame["jsonrpc"] == "2.0"
        if "method" in frame:
            name, value = self.names[frame["method"], False], frame["params"]
        elif "error" in frame:
            name, value = "Error", frame["error"]
        else:
            name, value = self.names[method_answered, True], frame["result"]
        jsonschema.Draft202012Validator({"$ref": f"#/$defs/{name}", "$defs": self.definitions}).validate(value)
        # The schema lets a misspelt optional field pass.
        assert {key for each in objects_in(value, self.FREE_FORM) for key in each} <= self.known_keys, frame


def objects_in(value, skipped=()):
    if isinstance(value, dict):
        yield value
        value = [member for key, member in value.items() if key not in skipped]
    for item in value if isinstance(value, list) else ():
        yield from objects_in(item, skipped)


@functools.cache
def official_schema():
    """Only scripts/suites/acp installs it."""
    return Schema(os.environ["ACP_SCHEMA"]) if "ACP_SCHEMA" in os.environ else None


@dataclass
class Thread:
    """One ACP session, as drawn."""

    updates: list = field(default_factory=list)
    calls: dict = field(default_factory=dict)
    children: dict = field(default_factory=dict)

    def of(self, kind):
        return [update for update in self.updates if update["sessionUpdate"] == kind]

    def messages(self, kind="agent_message_chunk"):
        texts = defaultdict(str)
        for chunk in self.of(kind):
            texts[chunk["messageId"]] += chunk["content"].get("text", "")
        return list(texts.values())

    def call(self, title):
        (found,) = [each for each in self.calls.values() if each["title"].startswith(title)]
        return found

    def titles(self):
        return [update["title"] for update in self.updates if "toolCallId" in update and "title" in update]

    def child(self, description):
        (found,) = [each for each in self.children.values() if each["description"] == description]
        return found


class Screen:
    """Takes the agent's frames in order. Nothing may be referred to before it has been introduced."""

    def __init__(self):
        self.threads = {}
        self.asks = []
        self.withdrawn = []
        self.replies = {}

    def take(self, frame, sent):
        """`sent` holds the client's requests by id."""
        method, params = frame.get("method"), frame.get("params")
        if schema := official_schema():
            schema.check(frame, None if method else sent[frame["id"]]["method"])
        if method == "session/update":
            self.update(self.threads[params["sessionId"]], params["update"])
        elif method == "$/cancel_request":
            self.withdrawn.append(params["requestId"])
        elif method:
            assert params.get("toolCall", params)["toolCallId"] in self.threads[params["sessionId"]].calls
            self.asks.append(frame)
        else:
            assert frame["id"] not in self.replies
            self.replies[frame["id"]] = frame
            if "sessionId" in frame.get("result", {}):
                self.threads[frame["result"]["sessionId"]] = Thread()

    def update(self, thread, update):
        thread.updates.append(update)
        kind = update["sessionUpdate"]
        if kind == "tool_call":
            assert update["toolCallId"] not in thread.calls
            thread.calls[update["toolCallId"]] = dict(update)
        elif kind == "tool_call_update":
            assert thread.calls[update["toolCallId"]]["status"] in ("pending", "in_progress")
            assert all(item["sessionId"] in self.threads for item in update.get("content", []) if "sessionId" in item)
            thread.calls[update["toolCallId"]] |= update
        elif kind == "subagent_update":
            if update["sessionId"] not in thread.children:
                self.threads[update["sessionId"]] = Thread()
            thread.children.setdefault(update["sessionId"], {}).update(update)


def text(words):
    return {"type": "text", "text": words}


def shown(tool_call):
    """The text of a call's content."""
    return "\n".join(item["content"]["text"] for item in tool_call.get("content", []) if item["type"] == "content")


class Editor(Screen):
    def __init__(self, world, capabilities=None, *, flags=(), initialize=True):
        super().__init__()
        self.cwd = str(world.workspace)
        self.process = world.spawn("acp", *flags, text=False)
        self.sent = {}
        self.unread = b""
        self.asks_taken = 0
        if initialize:
            self.agent = self.call("initialize", protocolVersion=1, clientCapabilities=capabilities or {})

    def write(self, message):
        self.process.stdin.write(json.dumps({"jsonrpc": "2.0"} | message).encode() + b"\n")
        self.process.stdin.flush()

    def send(self, method, /, **params):
        id = len(self.sent)
        self.sent[id] = request(method, id, **params)
        self.write(self.sent[id])
        return id

    def notify(self, method, /, **params):
        self.write({"method": method, "params": params})

    def until(self, condition):
        while not (outcome := condition()):
            while b"\n" not in self.unread:
                assert select.select([self.process.stdout], [], [], PATIENCE)[0], "nothing more came"
                more = os.read(self.process.stdout.fileno(), 1 << 16)
                assert more, self.process.stderr.read()
                self.unread += more
            line, _, self.unread = self.unread.partition(b"\n")
            self.take(json.loads(line), self.sent)
        return outcome

    def reply(self, id):
        reply = self.until(lambda: self.replies.get(id))
        if "error" in reply:
            raise RpcError(reply["error"])
        return reply["result"]

    def call(self, method, /, **params):
        return self.reply(self.send(method, **params))

    def error(self, method, /, **params):
        id = self.send(method, **params)
        return RpcError(self.until(lambda: self.replies.get(id))["error"])

    def new(self, mode=None):
        """From now on, `session` and `thread` are those of a new session."""
        self.opened = self.call("session/new", cwd=self.cwd, mcpServers=[])
        self.session = self.opened["sessionId"]
        if mode:
            self.call("session/set_mode", sessionId=self.session, modeId=mode)
        return self

    def reopen(self, method, session, servers=()):
        self.session = session
        self.threads[session] = Thread()
        self.opened = self.call(method, sessionId=session, cwd=self.cwd, mcpServers=list(servers))
        return self

    @property
    def thread(self):
        return self.threads[self.session]

    def begin(self, *blocks):
        prompt = [text(block) if isinstance(block, str) else block for block in blocks]
        return self.send("session/prompt", sessionId=self.session, prompt=prompt)

    def stop_reason(self, id):
        return self.reply(id)["stopReason"]

    def prompt(self, *blocks):
        return self.stop_reason(self.begin(*blocks))

    def next_ask(self):
        self.until(lambda: len(self.asks) > self.asks_taken)
        self.asks_taken += 1
        return self.asks[self.asks_taken - 1]

    def answer(self, ask, **result):
        self.write({"id": ask["id"], "result": result})

    def choose(self, ask, option):
        self.answer(ask, outcome={"outcome": "selected", "optionId": option})

    def leave(self):
        self.process.stdin.close()
        assert self.process.wait(PATIENCE) == 0
        assert self.process.stderr.read() == b""
