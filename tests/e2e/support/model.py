"""A strict, scripted server for every model API. It refuses what real providers refuse, and records each request."""

import json
import os
import re
import select
import socket
import threading
import time
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

from .dialects import BY_PATH, chat
from .dialects.chat import USAGE as USAGE
from .dialects.chat import chunk as chunk
from .dialects.common import Reply

PATIENCE = float(os.environ.get("SUBAGENTD_PATIENCE", "60"))
KEY = "sk-test-0123456789abcdef"
TOOL_NAME = re.compile(r"[A-Za-z0-9_-]{1,64}")


@dataclass
class Call:
    tool: str
    arguments: str


def call(tool, /, **arguments):
    return Call(tool, json.dumps(arguments))


def task(prompt, agent=None, **more):
    return call("task", description=prompt[:30], prompt=prompt, **({"agent": agent} if agent else {}), **more)


def in_turn(*replies):
    """One reply for each sending of the same request."""
    remaining = list(replies)
    return lambda request: reply(request) if callable(reply := remaining.pop(0)) else reply


@dataclass
class Stream:
    """Exactly these: chunks, raw bytes, or functions to call on the way. A `threading.Event` is waited for."""

    parts: list


@dataclass
class Refusal:
    status: int
    body: str = ""
    headers: dict = field(default_factory=dict)


OVERFLOW = Refusal(400, '{"error": {"message": "too long", "code": "context_length_exceeded"}}')

# As a part of a Stream: sends nothing more until the client closes the connection.
HANG = object()


class Request:
    """`messages` is in the form of Chat Completions, whatever the dialect. `body` is as it came."""

    def __init__(self, raw, headers, port, dialect=chat, server=None):
        self.raw = raw.decode()
        self.body = json.loads(self.raw)
        self.headers = headers
        self.client_port = port
        self.dialect = dialect
        self.server = server
        self.images = []  # In base64, from messages and results alike.
        self.reasoning = []  # What was replayed, and proved to be unchanged.
        self.messages = dialect.read(self)
        self.system = self.messages[0]["content"]
        self.tools = dialect.tools(self.body)
        last_prompt = max(index for index, message in enumerate(self.messages) if message["role"] == "user")
        self.prompt = self.messages[last_prompt]["content"]
        since = self.messages[last_prompt:]
        self.step = sum(message["role"] == "assistant" for message in since)
        self.results = [message["content"] for message in since if message["role"] == "tool"]
        self.arrived = time.monotonic()
        self.closed = threading.Event()


def objection(request):
    """Why a real provider would answer 400, if it would."""
    if request.body.get("tools") == [] or len(set(request.tools)) != len(request.tools):
        return "tools must be distinct, and not an empty list"
    names = list(request.tools)
    unanswered = []
    for message in request.messages:
        if message["role"] == "tool":
            if message["tool_call_id"] not in unanswered or not isinstance(message.get("content"), str):
                return "a tool result answers no call"
            unanswered.remove(message["tool_call_id"])
            continue
        if unanswered:
            return "a tool call has no result"
        if not message.get("content") and not message.get("tool_calls"):
            return "a message is empty"
        for each in message.get("tool_calls", []):
            if not each["id"] or each["id"] in unanswered:
                return "tool call ids must be distinct"
            unanswered.append(each["id"])
            names.append(each["function"]["name"])
            try:
                json.loads(each["function"]["arguments"]).keys()
            except (ValueError, AttributeError):
                return "arguments must be a JSON object"
    if unanswered:
        return "a tool call has no result"
    return next((f"bad tool name {name!r}" for name in names if not TOOL_NAME.fullmatch(name)), None)


def parts_of(reply, request=None):
    """The stream of a reply, in the dialect of the request that it answers."""
    if isinstance(reply, Stream):
        return reply.parts
    if not isinstance(reply, Reply):
        reply = Reply(reply) if isinstance(reply, str) else Reply(calls=reply if isinstance(reply, list) else [reply])
    return list((request.dialect if request else chat).events(request, reply))


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def do_GET(self):
        self.server.lookups.append(self.path)
        models = [{"id": id, "name": id, "object": "model", **self.server.facts.get(id, {})} for id in self.server.ids]
        self.refuse(Refusal(200, json.dumps({"models" if self.path == "/api/tags" else "data": models})))

    def do_POST(self):
        raw = self.rfile.read(int(self.headers["Content-Length"]))
        if len(raw) < int(self.headers["Content-Length"]):
            raise ConnectionResetError  # The daemon was killed while it sent this.
        path = urlsplit(self.path).path  # A proxy is sent the whole URL.
        if path == "/api/show":
            return self.refuse(Refusal(200, json.dumps(self.server.facts.get(json.loads(raw)["model"], {}))))
        if path not in BY_PATH:
            return self.refuse(Refusal(404, "Not Found"))
        try:
            request = Request(raw, self.headers, self.client_address[1], BY_PATH[path], self.server)
        except Exception as fault:
            return self.refuse(self.server.blame(fault))
        reply = self.server.reply_to(request)
        try:
            self.refuse(reply) if isinstance(reply, Refusal) else self.stream(parts_of(reply, request), request.dialect)
        except OSError:
            self.close_connection = True
        request.closed.set()

    def refuse(self, refusal):
        body = refusal.body.encode()
        self.send_response(refusal.status)
        for name, value in {"Content-Length": len(body), **refusal.headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    def stream(self, parts, dialect):
        self.send_response(200)
        self.send_header("Content-Type", "application/x-ndjson" if dialect.PATH == "/api/chat" else "text/event-stream")
        self.send_header("Transfer-Encoding", "chunked")
        self.end_headers()
        for part in parts:
            if part is HANG:
                select.select([self.connection], [], [], PATIENCE)
                raise ConnectionResetError
            if isinstance(part, threading.Event):
                part.wait(PATIENCE)
            elif callable(part):
                part()
            else:
                data = part if isinstance(part, bytes) else dialect.frame(part)
                self.wfile.write(b"%x\r\n%s\r\n" % (len(data), data))
        self.wfile.write(b"0\r\n\r\n")


class Model(ThreadingHTTPServer):
    request_queue_size = 1024

    def __init__(self, port=0):
        super().__init__(("127.0.0.1", port), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.ids = []
        self.facts = {}  # By id: more of its entry in the list of models.
        self.lookups = []
        self.cache = None
        self.requests = []
        self.faults = []
        self.scripts = {}
        self.changed = threading.Condition()
        self.accepting = threading.Thread(target=self.accept, daemon=True)
        self.accepting.start()

    def accept(self):
        try:
            while True:
                self.process_request(*self.get_request())
        except OSError:
            pass

    def handle_error(self, *_):
        pass  # A client that was killed.

    def stop(self):
        self.socket.shutdown(socket.SHUT_RDWR)
        self.accepting.join()
        self.socket.close()

    def on(self, prompt, *steps):
        """Scripts the replies to a latest prompt that starts so, one for each step. The last is used again.

        A reply is text, a Call, a list of Calls, a Reply, a Stream, a Refusal, or a function from the Request to one.
        """
        self.scripts[prompt] = steps

    def reply_to(self, request):
        with self.changed:
            self.requests.append(request)
            self.changed.notify_all()
        try:
            assert not (problem := objection(request)), problem
            matching = [prompt for prompt in self.scripts if request.prompt.startswith(prompt)]
            assert matching, f"no script for {request.prompt[:200]!r}"
            steps = self.scripts[max(matching, key=len)]
            reply = steps[min(request.step, len(steps) - 1)]
            return reply(request) if callable(reply) else reply
        except Exception as fault:
            return self.blame(fault)

    def blame(self, fault):
        self.faults.append(fault)
        return Refusal(400, json.dumps({"error": {"message": repr(fault)}}))

    def to(self, prompt):
        return [request for request in self.requests if request.prompt.startswith(prompt)]

    def wait_for(self, prompt, count=1):
        with self.changed:
            assert self.changed.wait_for(lambda: len(self.to(prompt)) >= count, PATIENCE), f"no request {prompt!r}"
        return self.to(prompt)
