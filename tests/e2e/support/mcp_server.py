"""A small, strict MCP server of either era. As a program it speaks on stdio; mcp.py puts it behind HTTP.

Its one argument is JSON: `era`, `journal` (a file that gets its id at each start), and any habits that a test wants.
"""

import json
import os
import queue
import sys
import threading

STATELESS = "2026-07-28"
META = "io.modelcontextprotocol/"
READS = {"readOnlyHint": True}
TOOLS = [
    {"name": "pid", "annotations": READS},
    {"name": "echo", "description": "Says it back.", "inputSchema": {"properties": {"text": {"type": "string"}}}},
    {"name": "meet", "annotations": READS},
    *({"name": name} for name in ("give", "surroundings", "hang", "cancelled", "crash", "form", "grow", "flood")),
]


class Refusal(Exception):
    def __init__(self, code, message):
        self.error = {"code": code, "message": message}


def said(value):
    return {"content": [{"type": "text", "text": value if isinstance(value, str) else json.dumps(value)}]}


class Server:
    def __init__(self, era, tools=TOOLS, **habits):
        self.stateless = era == "modern"
        self.tools = list(tools)
        self.habits = habits
        self.initialized = False
        self.answers = queue.Queue()
        self.cancelled = threading.Event()
        self.meeting = threading.Barrier(2)
        self.calls = []

    def handle(self, message, send):
        """`send` takes each message that it causes."""
        method = message.get("method")
        if method is None:
            return self.answers.put(message)
        if "id" not in message:
            self.initialized |= method == "notifications/initialized"
            return method == "notifications/cancelled" and self.cancelled.set()
        try:
            if (result := self.answer(method, message["params"], send)) is not None:
                send({"id": message["id"], "result": result})
        except Refusal as refusal:
            send({"id": message["id"], "error": refusal.error})

    def answer(self, method, params, send):
        meta = params.get("_meta", {})
        about = {"capabilities": {"tools": {}}, "instructions": "Echo sparingly."}
        if self.stateless and (meta.get(META + "protocolVersion") != STATELESS or META + "clientInfo" not in meta):
            raise Refusal(-32022, "unsupported version")
        if self.stateless and method == "server/discover":
            return {"supportedVersions": [STATELESS], **about}
        if method == "initialize":
            return {"protocolVersion": self.habits.get("version", params["protocolVersion"]), **about}
        if not self.stateless and not self.initialized:
            if self.habits.get("probe") == "exit":
                os._exit(1)
            if self.habits.get("probe") == "ignore":
                return None
            raise Refusal(-32601, "not initialized")
        if method == "tools/list":
            cursors = self.habits.get("cursors", [None, *map(str, range(1, (len(self.tools) + 3) // 4)), None])
            page = cursors.index(params.get("cursor", cursors[0]))
            about = {"ttlMs": self.habits.get("ttl", 0), "nextCursor": cursors[page + 1]}
            return {"tools": self.tools[page * 4 : page * 4 + 4], **about}
        self.calls.append(params["name"])
        return self.call(params["name"], params["arguments"], params, send)

    def call(self, name, arguments, params, send):
        match name:
            case "echo" if "text" in arguments:
                return said(arguments["text"])
            case "echo":
                raise Refusal(-32602, "text is missing")
            case "pid":
                return said(os.getpid())
            case "meet":
                self.meeting.wait(60)
                return said("met")
            case "give" if "text" in arguments:
                return said(json.loads(arguments["text"]))
            case "give":
                return arguments
            case "surroundings":
                return said({"env": dict(os.environ), "cwd": os.getcwd(), "args": sys.argv[2:]})
            case "hang":
                progress = {"progressToken": params["_meta"]["progressToken"], "progress": 1, "total": 2}
                return send({"method": "notifications/progress", "params": progress | {"message": "half"}})
            case "cancelled":
                return said(self.cancelled.wait(60))
            case "crash":
                print("out of cheese", os.environ.get("MY_TOKEN", ""), file=sys.stderr, flush=True)
                os._exit(3)
            case "form":
                return self.form({"method": "elicitation/create", "params": arguments}, params, send)
            case "slow":
                waits = params.get("requestState", "")
                if len(waits) < arguments["rounds"]:
                    return {"resultType": "input_required", "requestState": waits + "."}
            case "ask":
                self.call("hang", {}, params, send)
                self.meeting.wait(60)
                send({"id": "form", "method": "elicitation/create", "params": arguments})
                return said(self.answers.get(timeout=60)["result"])
            case "bystander":
                self.meeting.wait(60)
                open(self.habits["go_on"]).close()
            case "withdraw":
                send({"id": 7, "method": "elicitation/create", "params": arguments})
                open(self.habits["go_on"]).close()
                return send({"method": "notifications/cancelled", "params": {"requestId": 7}})
            case "grow":
                self.tools.append({"name": "grown"})
                if not self.stateless:
                    send({"method": "notifications/tools/list_changed"})
            case "flood":
                return said("x" * arguments["bytes"])
        return said(name)

    def form(self, request, params, send):
        if not self.stateless:
            for method, outcome in (("ping", "result"), ("sampling/createMessage", "error")):
                send({"id": method, "method": method})
                assert outcome in self.answers.get(timeout=60)
            send({"id": "form", **request})
            return said(self.answers.get(timeout=60)["result"])
        if params.get("requestState") != "asked":
            return {"resultType": "input_required", "inputRequests": {"it": request}, "requestState": "asked"}
        return said(params["inputResponses"]["it"])


def main():
    options = json.loads(sys.argv[1])
    with open(options.pop("journal"), "a") as journal:
        print(os.getpid(), file=journal)
    if gate := options.get("gate"):
        open(gate).close()  # A named pipe: it goes on once the test opens the other end.
    print("A banner", '[debug] about to send {"jsonrpc": "2.0"}', '{"level": "info"}', sep="\n", flush=True)
    server = Server(**options)
    writing = threading.Lock()

    def send(message):
        with writing:
            print(json.dumps({"jsonrpc": "2.0", **message}), flush=True)

    for line in sys.stdin:
        message = json.loads(line)
        if message.get("method") == "tools/call":
            threading.Thread(target=server.handle, args=(message, send), daemon=True).start()
        else:
            server.handle(message, send)
    if options.get("stubborn"):
        threading.Event().wait()


if __name__ == "__main__":
    main()
