"""Checks messages against protocol/openrpc.json. A field that the document does not name is a fault too."""

import functools
import json
from pathlib import Path

import jsonschema

CHECKOUT = Path(__file__).resolve().parents[3]
DOCUMENT = json.loads((CHECKOUT / "protocol/openrpc.json").read_text())
METHODS = {method["name"]: method for method in DOCUMENT["methods"]}


def closed(schema):
    if isinstance(schema, list):
        return [closed(item) for item in schema]
    if not isinstance(schema, dict):
        return schema
    rest = {"additionalProperties": False} if schema.get("type") == "object" and "properties" in schema else {}
    return {key: closed(value) for key, value in schema.items()} | rest


@functools.cache
def validator(part, name):
    if part == "event":
        schema = DOCUMENT["x-events"][name]
    elif part == "result":
        schema = METHODS[name]["result"]["schema"]
    else:
        params = METHODS[name]["params"]
        schema = {
            "type": "object",
            "properties": {param["name"]: param["schema"] for param in params},
            "required": [param["name"] for param in params if param["required"]],
        }
    return jsonschema.Draft7Validator(closed(schema | {"components": DOCUMENT["components"]}))


def check_exchange(method, params, result):
    validator("params", method).validate(params)
    validator("result", method).validate(result)


def check_notification(method, params):
    if method == "session/event":
        validator("event", params["type"]).validate(params)
    else:
        validator("params", method).validate(params)
