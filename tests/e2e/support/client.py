"""A JSON-RPC client. All that it gets from the daemon is checked against openrpc.json."""

import json
import socket

from . import schema
from .model import PATIENCE


class RpcError(Exception):
    def __init__(self, error):
        super().__init__(error)
        self.code = error["code"]
        self.message = error["message"]


def frame(message, framing="lines"):
    body = message if isinstance(message, bytes) else json.dumps(message).encode()
    return body + b"\n" if framing == "lines" else b"Content-Length: %d\r\n\r\n%s" % (len(body), body)


def request(method, id=1, **params):
    return {"jsonrpc": "2.0", "id": id, "method": method, "params": params}


class Client:
    def __init__(self, path, framing="lines"):
        self.socket = socket.socket(socket.AF_UNIX)
        self.socket.settimeout(PATIENCE)
        self.socket.connect(str(path))
        self.input = self.socket.makefile("rb")
        self.framing = framing
        self.sent = {}
        self.replies = {}
        self.events = []
        self.notifications = []
        self.methods_used = set()

    def close(self):
        self.input.close()
        self.socket.close()

    def write(self, message):
        self.socket.sendall(frame(message, self.framing))

    def read(self):
        """The next message as it is, or None at the end."""
        line = self.input.readline()
        if line and self.framing != "lines":
            assert self.input.readline() == b"\r\n"
            line = self.input.read(int(line.removeprefix(b"Content-Length: ")))
        return json.loads(line) if line else None

    def send(self, method, /, **params):
        id = len(self.sent) + 1
        self.sent[id] = (method, params)
        self.write(request(method, id) | {"params": params})
        return id

    def notify(self, method, /, **params):
        schema.check_notification(method, params)
        self.methods_used.add(method)
        self.write({"jsonrpc": "2.0", "method": method, "params": params})

    def receive(self):
        message = self.read()
        assert message is not None, "the daemon closed the connection"
        if "method" not in message:
            self.replies[message["id"]] = message
            return
        assert "id" not in message, "the daemon sends no requests"
        schema.check_notification(message["method"], message["params"])
        if message["method"] == "session/event":
            self.events.append(message["params"])
        else:
            self.notifications.append(message)

    def reply(self, id):
        while id not in self.replies:
            self.receive()
        if "error" in self.replies[id]:
            raise RpcError(self.replies[id]["error"])
        schema.check_exchange(*self.sent[id], self.replies[id]["result"])
        self.methods_used.add(self.sent[id][0])
        return self.replies[id]["result"]

    def call(self, method, /, **params):
        return self.reply(self.send(method, **params))

    def error(self, method, /, **params):
        try:
            result = self.call(method, **params)
        except RpcError as error:
            return error
        raise AssertionError(f"{method} succeeded: {result}")

    def seen(self, type, **fields):
        return [event for event in self.events if event["type"] == type and fields.items() <= event.items()]

    def wait_for_all(self, type, count, **fields):
        while len(found := self.seen(type, **fields)) < count:
            self.receive()
        return found

    def wait_for(self, type, **fields):
        return self.wait_for_all(type, 1, **fields)[0]
