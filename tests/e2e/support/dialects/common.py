import hashlib
import json
from dataclasses import dataclass, field

INPUT, CACHED, OUTPUT = 100, 40, 10


@dataclass
class Reply:
    """What a model says, in no dialect. The text may be a list of the pieces to send it in."""

    text: str | list = ""
    calls: list = field(default_factory=list)
    reasoning: str = ""
    end: str = "finished"  # Or "length", or "filtered".
    input_tokens: int = INPUT

    def pieces(self):
        return self.text if isinstance(self.text, list) else halves(self.text)


def halves(text):
    return [text[: len(text) // 2], text[len(text) // 2 :]] if text else []


def seal(*values):
    return hashlib.sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()


def only(value, *fields):
    assert not (unknown := set(value) - set(fields)), f"unknown fields {unknown}"


def as_json(event):
    """Characters as they are, so that a split can fall inside one. Only half of a character needs an escape."""
    return json.dumps(event, ensure_ascii=False).encode(errors="backslashreplace")


def named_event(event):
    return b"event: %s\ndata: %s\n\n" % (event["type"].encode(), as_json(event))


def chat_call(id, name, arguments):
    return {"id": id, "function": {"name": name, "arguments": arguments}}
