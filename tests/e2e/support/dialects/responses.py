"""OpenAI's Responses, for a client that stores nothing."""

from .common import CACHED, OUTPUT, chat_call, halves, named_event, only, seal

PATH = "/v1/responses"
OPTIONS = ("stream", "store", "include", "reasoning", "max_output_tokens", "prompt_cache_key")
frame = named_event


def tools(body):
    assert all(tool["strict"] is False for tool in body.get("tools", [])), "optional parameters cannot be strict"
    return [tool["name"] for tool in body.get("tools", [])]


def text_of(request, content, kind="input_text"):
    if isinstance(content, str):
        return content
    assert {part["type"] for part in content} <= {kind, "input_image"}, "a part is of the wrong type for its role"
    request.images += [part["image_url"].partition(";base64,")[2] for part in content if "image_url" in part]
    return "".join(part.get("text", "") for part in content)


def read(request):
    body = request.body
    only(body, "model", "instructions", "input", "tools", *OPTIONS)
    assert body["store"] is False
    ids = [item["call_id"] for item in body["input"] if item["type"] == "function_call"]
    assert len(set(ids)) == len(ids), "call ids must be distinct"

    messages = [{"role": "system", "content": body["instructions"]}] if "instructions" in body else []
    for item in body["input"]:
        if item["type"] == "reasoning":
            summary = item["summary"][0]["text"]
            assert item["encrypted_content"] == seal(summary), "invalid_encrypted_content"
            request.reasoning.append(summary)
        elif item["type"] == "function_call":
            if messages[-1]["role"] != "assistant":
                messages.append({"role": "assistant", "content": "", "tool_calls": []})
            messages[-1]["tool_calls"].append(chat_call(item["call_id"], item["name"], item["arguments"]))
        elif item["type"] == "function_call_output":
            result = text_of(request, item["output"])
            messages.append({"role": "tool", "tool_call_id": item["call_id"], "content": result})
        else:
            text = text_of(request, item["content"], "output_text" if item["role"] == "assistant" else "input_text")
            messages.append({"role": item["role"], "content": text, "tool_calls": []})
    return messages


def items(request, reply):
    """Each as it is when done, the type of its deltas, and the deltas."""
    step = len(request.messages)
    if reply.reasoning:
        summary = [{"type": "summary_text", "text": reply.reasoning}]
        item = {"type": "reasoning", "id": f"rs_{step}", "summary": summary, "encrypted_content": seal(reply.reasoning)}
        yield item, "reasoning_summary_text", halves(reply.reasoning)
    if reply.text:
        content = [{"type": "output_text", "text": "".join(reply.pieces()), "annotations": []}]
        item = {"type": "message", "id": f"msg_{step}", "role": "assistant", "content": content}
        yield item, "output_text", reply.pieces()
    for index, each in enumerate(reply.calls):
        ids = {"id": f"fc_{step}_{index}", "call_id": f"call_{step}_{index}"}
        item = {"type": "function_call", **ids, "name": each.tool, "arguments": each.arguments}
        yield item, "function_call_arguments", halves(each.arguments)


def events(request, reply):
    yield {"type": "response.created", "response": {"status": "in_progress", "error": None}}
    for index, (item, kind, deltas) in enumerate(items(request, reply)):
        begun = {"type": item["type"], "id": item["id"], "encrypted_content": "unfinished"}
        yield {"type": "response.output_item.added", "output_index": index, "item": begun}
        yield from ({"type": f"response.{kind}.delta", "output_index": index, "delta": delta} for delta in deltas)
        yield {"type": "response.output_item.done", "output_index": index, "item": item}
    details = {"cached_tokens": CACHED}
    response = {"usage": {"input_tokens": reply.input_tokens, "input_tokens_details": details, "output_tokens": OUTPUT}}
    if reason := {"length": "max_output_tokens", "filtered": "content_filter"}.get(reply.end):
        yield {"type": "response.incomplete", "response": response | {"incomplete_details": {"reason": reason}}}
    else:
        yield {"type": "response.completed", "response": response}


def error(message):
    return {"type": "response.failed", "response": {"error": {"code": "server_error", "message": message}}}
