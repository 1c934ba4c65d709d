"""Anthropic's Messages, with thinking that is bound to its prefix, and the rules of its prompt cache."""

import json
import re
import time

from .common import CACHED, OUTPUT, chat_call, halves, named_event, only, seal

PATH = "/v1/messages"
frame = named_event


def tools(body):
    return [tool["name"] for tool in body.get("tools", []) if tool["input_schema"]["type"] == "object"]


def blocks(body):
    """All of a request, in the order that it is cached."""
    return [*body.get("tools", []), *body.get("system", []), *(b for m in body["messages"] for b in m["content"])]


def unmarked(some_blocks):
    return [{key: value for key, value in block.items() if key != "cache_control"} for block in some_blocks]


def signature(body, messages_before, thinking):
    return seal(unmarked(blocks(body | {"messages": body["messages"][:messages_before]})), thinking)


def text_of(request, content):
    if isinstance(content, str):
        return content
    assert all(block["text"].strip() for block in content if block["type"] == "text"), "a text block is blank"
    request.images += [block["source"]["data"] for block in content if block["type"] == "image"]
    return "".join(block["text"] for block in content if block["type"] == "text")


def read(request):
    body = request.body
    only(body, "model", "stream", "max_tokens", "system", "tools", "messages", "thinking", "output_config")
    assert request.headers["anthropic-version"] and body["max_tokens"] > body.get("thinking", {}).get(
        "budget_tokens", 0
    )
    assert sum("cache_control" in block for block in blocks(body)) <= 4, "too many cache marks"
    assert body["messages"][0]["role"] == body["messages"][-1]["role"] == "user"
    ids = [block["id"] for block in blocks(body) if block.get("type") == "tool_use"]
    assert len(set(ids)) == len(ids) and all(re.fullmatch(r"[\w-]+", id, re.ASCII) for id in ids), "bad tool_use ids"

    messages = [{"role": "system", "content": text_of(request, body.get("system", []))}]
    for index, message in enumerate(body["messages"]):
        assert message["content"] and message["role"] in ("user", "assistant")
        calls = []
        for block in message["content"]:
            if block["type"] == "thinking":
                only(block, "type", "thinking", "signature")
                expected = signature(body, index, block["thinking"])
                assert block["signature"] == expected, "The block is bound to a different conversation"
                request.reasoning.append(block["thinking"])
            elif block["type"] == "tool_use":
                calls.append(chat_call(block["id"], block["name"], json.dumps(block["input"])))
            elif block["type"] == "tool_result":
                result = text_of(request, block["content"])
                messages.append({"role": "tool", "tool_call_id": block["tool_use_id"], "content": result})
        if (text := text_of(request, message["content"])) or calls:
            messages.append({"role": message["role"], "content": text, "tool_calls": calls})
    return messages


class PromptCache:
    """A mark writes all before it, if that is long enough. That can be read once the response has begun."""

    def __init__(self, least_tokens=1024, seconds_to_begin=0.3):
        self.least_tokens, self.seconds_to_begin = least_tokens, seconds_to_begin
        self.entries = set()
        self.ledger = []

    def begin(self, body):
        marks = [index + 1 for index, block in enumerate(blocks(body)) if "cache_control" in block]
        plain = unmarked(blocks(body))

        def tokens(end):
            return sum(len(json.dumps(block)) for block in plain[:end]) // 4

        looked_at = [end for mark in marks for end in range(max(mark - 20, 1), mark + 1)]
        hit = max((end for end in looked_at if seal(plain[:end]) in self.entries), default=0)
        written = [mark for mark in marks if mark > hit and tokens(mark) >= self.least_tokens]
        time.sleep(self.seconds_to_begin)
        self.entries |= {seal(plain[:mark]) for mark in written}
        cached_end = max(written, default=hit)
        usage = {
            "input_tokens": tokens(len(plain)) - tokens(cached_end),
            "cache_read_input_tokens": tokens(hit),
            "cache_creation_input_tokens": tokens(cached_end) - tokens(hit),
        }
        self.ledger.append(usage)
        return usage


def content(request, reply):
    """Each block as its start and its deltas."""
    if reply.reasoning:
        signed = signature(request.body, len(request.body["messages"]), reply.reasoning)
        deltas = [{"type": "thinking_delta", "thinking": piece} for piece in halves(reply.reasoning)]
        yield {"type": "thinking", "thinking": ""}, [*deltas, {"type": "signature_delta", "signature": signed}]
    if reply.text:
        yield {"type": "text", "text": ""}, [{"type": "text_delta", "text": piece} for piece in reply.pieces()]
    for index, each in enumerate(reply.calls):
        start = {"type": "tool_use", "id": f"toolu_{len(request.messages)}_{index}", "name": each.tool, "input": {}}
        pieces = [""] if each.arguments == "{}" else halves(each.arguments)
        yield start, [{"type": "input_json_delta", "partial_json": piece} for piece in pieces]


def events(request, reply):
    usage = {"input_tokens": reply.input_tokens - CACHED, "cache_read_input_tokens": CACHED}
    if request.server.cache:
        usage = request.server.cache.begin(request.body)
    yield {"type": "message_start", "message": {"role": "assistant", "usage": usage | {"output_tokens": 1}}}
    yield {"type": "ping"}
    for index, (start, deltas) in enumerate(content(request, reply)):
        yield {"type": "content_block_start", "index": index, "content_block": start}
        yield from ({"type": "content_block_delta", "index": index, "delta": delta} for delta in deltas)
        yield {"type": "content_block_stop", "index": index}
    stop = {"length": "max_tokens", "filtered": "refusal"}.get(reply.end, "tool_use" if reply.calls else "end_turn")
    yield {"type": "message_delta", "delta": {"stop_reason": stop}, "usage": {"output_tokens": OUTPUT}}
    yield {"type": "message_stop"}


def error(message):
    return {"type": "error", "error": {"type": "overloaded_error", "message": message}}
