"""OpenAI's Chat Completions."""

from .common import CACHED, INPUT, OUTPUT, as_json, halves, only

PATH = "/v1/chat/completions"
USAGE = {"prompt_tokens": INPUT, "completion_tokens": OUTPUT, "prompt_tokens_details": {"cached_tokens": CACHED}}
OPTIONS = ("stream", "stream_options", "reasoning_effort", "max_tokens", "max_completion_tokens", "prompt_cache_key")


def chunk(finish=None, **delta):
    return {"choices": [{"index": 0, "delta": delta, "finish_reason": finish}]}


def tools(body):
    return [tool["function"]["name"] for tool in body.get("tools", [])]


def read(request):
    only(request.body, "model", "messages", "tools", *OPTIONS)
    messages = []
    for message in request.body["messages"]:
        if isinstance(parts := message.get("content"), list):
            images = [part["image_url"]["url"].partition(";base64,")[2] for part in parts if "image_url" in part]
            assert message["role"] == "user" or not images, "only the user's messages can hold images"
            request.images += images
            message = message | {"content": "".join(part.get("text", "") for part in parts)}
            if message["content"].startswith("The images in the tool results"):
                continue
        if message.get("reasoning_content"):
            request.reasoning.append(message["reasoning_content"])
        messages.append(message)
    return messages


def events(_, reply):
    yield chunk(role="assistant", content=None)
    yield from (chunk(reasoning_content=piece) for piece in halves(reply.reasoning))
    yield from (chunk(content=piece) for piece in reply.pieces())
    for index, each in enumerate(reply.calls):
        # Like some real servers, it uses the same ids again in every reply.
        opening = {"name": each.tool, "arguments": each.arguments[:3]}
        yield chunk(tool_calls=[{"index": index, "id": f"call_{index}", "function": opening}])
        yield chunk(tool_calls=[{"index": index, "function": {"arguments": each.arguments[3:]}}])
    usual = "tool_calls" if reply.calls else "stop"
    yield chunk({"length": "length", "filtered": "content_filter"}.get(reply.end, usual))
    yield {"choices": [], "usage": USAGE | {"prompt_tokens": reply.input_tokens}}
    yield b"data: [DONE]\n\n"


def error(message):
    return {"error": {"message": message}}


def frame(event):
    return b"data: %s\n\n" % as_json(event)
