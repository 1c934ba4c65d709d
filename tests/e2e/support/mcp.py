"""The server of mcp_server.py as tests set it up: as a command, or behind streamable HTTP."""

import json
import select
import socket
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from . import mcp_server
from .model import PATIENCE, call


def tool(name, /, **arguments):
    return call(f"mcp__s__{name}", **arguments)


def command(world, era="legacy", **habits):
    options = {"era": era, "journal": str(world.root / "journal"), **habits}
    return {"command": sys.executable, "args": [mcp_server.__file__, json.dumps(options)]}


def started(world):
    """The id of each process that has been started as a server."""
    journal = world.root / "journal"
    return [int(line) for line in journal.read_text().split()] if journal.exists() else []


def set_up(world, server, rules=None, name="s"):
    """In the user's settings, with every tool allowed unless there are rules."""
    world.settings(json.dumps({"mcp": {name: server}, "permission": {"mcp__*": "allow"} if rules is None else rules}))


def listed(world):
    return world.connect().call("mcp/list", workspace=str(world.workspace))["servers"]


def offered(request):
    return [name for name in request.tools if name.startswith("mcp__")]


def warnings_of(world, prompt="hello", **options):
    """Those of a turn that must complete."""
    world.model.on("hello", "hi")
    client, _ = world.start(prompt, **options)
    assert client.wait_for("turn.finished")["result"]["status"] == "completed"
    return "\n".join(notice["text"] for notice in client.seen("notice", severity="warning"))


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def reply(self, status, body="", **headers):
        self.send_response(status)
        for name, value in {"Content-Type": "application/json", "Content-Length": len(body), **headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body.encode())

    def do_GET(self):
        self.server.on_get(self)

    def events(self, text, **headers):
        self.reply(200, text, **{"Content-Type": "text/event-stream", **headers})

    def cut_silent_stream(self):
        self.close_connection = True
        self.events("", **{"Content-Length": 1})

    def do_DELETE(self):
        self.server.deleted.append(self.headers["Mcp-Session-Id"])
        self.reply(200)

    def do_POST(self):
        site, mcp = self.server, self.server.mcp
        message = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        method = message.get("method")
        site.headers.append(self.headers)
        if self.path in site.redirects:
            return self.reply(307, Location=site.redirects[self.path])
        if self.headers["Authorization"] != site.authorization:
            return self.reply(401)
        if mcp.stateless:
            wanted = {"Mcp-Method": method, "Mcp-Name": message["params"].get("name")}
            wanted["MCP-Protocol-Version"] = mcp_server.STATELESS
            if any(self.headers[name] != value for name, value in wanted.items()):
                return self.reply(400, json.dumps({"id": None, "error": {"code": -32020, "message": "mismatch"}}))
        elif method != "initialize" and self.headers["Mcp-Session-Id"] != site.session:
            return self.reply(404 if self.headers["Mcp-Session-Id"] else 400)

        if "id" not in message or method is None:
            mcp.handle(message, None)
            self.reply(202)
        elif method == "tools/call" and site.refusal:
            self.reply(400, json.dumps({"jsonrpc": "2.0", "id": message["id"], "error": site.refusal}))
        elif method == "tools/call":
            site.on_call(self, message)
        else:
            session = {} if mcp.stateless else {"Mcp-Session-Id": site.session}
            mcp.handle(message, lambda answer: self.reply(200, json.dumps({"jsonrpc": "2.0", **answer}), **session))

    def stream(self, message):
        def send(each):
            self.wfile.write(b"event: message\r\ndata: %s\r\n\r\n" % json.dumps({"jsonrpc": "2.0", **each}).encode())

        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.send_header("Connection", "close")
        self.end_headers()
        if message["params"]["name"] != "crash":
            self.server.mcp.handle(message, send)
        if message["params"]["name"] == "hang":
            select.select([self.connection], [], [], PATIENCE)
            if self.server.mcp.stateless:
                self.server.mcp.cancelled.set()


class Site(ThreadingHTTPServer):
    request_queue_size = 256

    def __init__(self, era, **habits):
        super().__init__(("127.0.0.1", 0), Handler)
        self.mcp = mcp_server.Server(era, **habits)
        self.url = f"http://127.0.0.1:{self.server_port}/mcp"
        self.session = "first"
        self.authorization = None
        self.redirects = {}
        self.refusal = None
        self.on_get = lambda request: request.reply(405)
        self.on_call = Handler.stream
        self.headers = []
        self.deleted = []

    def __enter__(self):
        self.serving = threading.Thread(target=self.serve_forever, daemon=True)
        self.serving.start()
        return self

    def __exit__(self, *_):
        self.socket.shutdown(socket.SHUT_RDWR)  # Wakes it at once.
        self.shutdown()
        self.socket.close()

    def handle_error(self, *_):
        pass  # A client that has hung up.
