"""What the tests of the model layer share."""

import base64
import json

from .model import Refusal

AT_ONCE = {"retry-after-ms": 1}
PNG = base64.b64decode(
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg=="
)
NO_ENVIRONMENT_PROVIDER = {"SUBAGENTD_BASE_URL": None, "SUBAGENTD_MODEL": None, "SUBAGENTD_API_KEY": None}


def entry(server, api="openai-chat", **fields):
    return {"api": api, "base_url": server.url, "api_key_env": "SUBAGENTD_API_KEY", **fields}


def set_up(world, model, providers, **settings):
    """These are then the only providers."""
    for variable in ("SUBAGENTD_MODEL", "SUBAGENTD_BASE_URL"):
        world.env.pop(variable, None)
    world.settings(json.dumps({"model": model, "providers": providers, **settings}))


def add_agent(world, name, prompt="Work.", folder=None, **fields):
    header = "".join(f"{key}: {json.dumps(value)}\n" for key, value in fields.items())
    folder = folder or world.home / ".config/subagentd/agents"
    world.write(
        folder / f"{name}.md", f"---\nname: {name}\ndescription: For a test\nmode: all\n{header}---\n{prompt}\n"
    )


def refusal(message, status=400, headers=None):
    return Refusal(status, json.dumps({"error": {"message": message}}), headers or {})


def watch(world, prompt, **options):
    """The Result of one turn, and the texts of its notices."""
    client, session = world.start(prompt, **options)
    result = client.call("session/wait", sessionId=session)
    client.wait_for("turn.finished", sessionId=session)
    return result, [notice["text"] for notice in client.seen("notice")]


def go_on(world, session, prompt, **changes):
    client = world.connect()
    if changes:
        client.call("session/update", sessionId=session, **changes)
    client.call("session/prompt", sessionId=session, prompt=prompt)
    return client.call("session/wait", sessionId=session)
