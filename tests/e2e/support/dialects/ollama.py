"""Ollama's own API."""

import json

from .common import OUTPUT, as_json, chat_call, halves, only

PATH = "/api/chat"


def tools(body):
    return [tool["function"]["name"] for tool in body.get("tools", [])]


def read(request):
    body = request.body
    only(body, "model", "stream", "messages", "tools", "options", "think", "truncate", "shift")
    assert body["options"]["num_ctx"] and body["truncate"] is body["shift"] is False, "it would drop messages silently"
    messages = []
    for message in body["messages"]:
        only(message, "role", "content", "thinking", "images", "tool_calls", "tool_name", "tool_call_id")
        request.images += message.get("images", [])
        if "thinking" in message:
            request.reasoning.append(message["thinking"])
        calls = [
            chat_call(each["id"], each["function"]["name"], json.dumps(each["function"]["arguments"]))
            for each in message.get("tool_calls", [])
        ]
        messages.append(message | {"tool_calls": calls})
    return messages


def chunk(**message):
    return {"message": {"role": "assistant", "content": ""} | message, "done": False}


def events(_, reply):
    yield from (chunk(thinking=piece) for piece in halves(reply.reasoning))
    yield from (chunk(content=piece) for piece in reply.pieces())
    for each in reply.calls:
        # As older versions do: with no id, and all at index 0.
        yield chunk(tool_calls=[{"function": {"index": 0, "name": each.tool, "arguments": json.loads(each.arguments)}}])
    reason = "length" if reply.end == "length" else "stop"
    yield chunk() | {"done": True, "done_reason": reason, "prompt_eval_count": reply.input_tokens, "eval_count": OUTPUT}


def error(message):
    return {"error": message}


def frame(event):
    return as_json(event) + b"\n"
