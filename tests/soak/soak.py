"""Twenty unruly clients and an unreliable provider, for a long time: soak.py [MINUTES]

It fails if a turn ends with an untrue status, or if memory or descriptors keep growing. It only reports the latency.
"""

import json
import multiprocessing
import random
import socket
import statistics
import sys
import threading
import time
from collections import Counter, deque
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "e2e"))

from support import schema
from support.client import Client
from support.model import HANG, Model, Refusal, Stream, call, chunk, task
from support.world import World

CLIENTS = 20
PERIODS = 10
DONE = "done"


def unreliable(fault):
    """Fails a request the first time that it comes, so that one retry is enough."""
    seen, lock = deque(maxlen=1000), threading.Lock()

    def reply(request):
        with lock:
            is_new = request.prompt not in seen
            seen.append(request.prompt)
        return fault if is_new else DONE

    return reply


def script(model):
    model.requests = deque(maxlen=100)
    model.on("read", call("read", path="a.txt"), call("grep", pattern="a"), DONE)
    model.on("fan out", [task("read")] * 8, DONE)
    model.on("write", lambda request: call("write", path=f"out/{request.prompt[-1]}", content=request.prompt), DONE)
    model.on("command", call("bash", command="touch /tmp/a && echo hi"), DONE)
    model.on("overloaded", unreliable(Refusal(503)))
    model.on("throttled", unreliable(Refusal(429, headers={"retry-after-ms": 50})))
    model.on("cut", unreliable(Stream([chunk(content="half")])))
    model.on("garbled", unreliable(Stream([b"data: {\xff\n\n"])))
    model.on("bad key", Refusal(401))
    model.on("silent", Stream([chunk(content="half"), HANG]))
    model.on("endless", call("read", path="a.txt"))
    model.on("stuck", [task("silent"), task("silent"), call("bash", command="sleep 600")])
    model.on("flood", Stream([chunk(content="x" * 60_000)] * 100 + [chunk("stop")]))


TRUE_STATUS = {
    **dict.fromkeys(["read", "fan out", "write", "command", "overloaded", "throttled", "cut", "garbled"], "completed"),
    "bad key": "failed",
    "silent": "failed",
    "endless": "limit_reached",
}


class User:
    def __init__(self, world, seed):
        self.world = world
        self.random = random.Random(seed)

    def connect(self):
        return closing(Client(self.world.socket, self.random.choice(["lines", "headers"])))

    def begin(self, client, prompt, mode="auto"):
        options = {"workspace": str(self.world.workspace), "mode": mode, "budget": {"steps": 40}}
        session = client.call("session/create", **options)["sessionId"]
        client.call("session/subscribe", sessionId=session)
        client.call("session/prompt", sessionId=session, prompt=f"{prompt} {self.random.getrandbits(64):x}")
        return session

    def expect(self, session, status):
        with self.connect() as client:
            result = client.call("session/wait", sessionId=session)
            assert result["status"] == status, result
            assert client.call("session/get", sessionId=session)["status"] == status
            if self.random.random() < 0.02:
                client.call("session/delete", sessionId=session)
        return status

    def watch(self):
        prompt = self.random.choice(list(TRUE_STATUS))
        with self.connect() as client:
            session = self.begin(client, prompt)
            client.wait_for("turn.finished", sessionId=session)
        return self.expect(session, TRUE_STATUS[prompt])

    def vanish(self):
        prompt = self.random.choice(list(TRUE_STATUS))
        with self.connect() as client:
            session = self.begin(client, prompt)
            client.socket.sendall(b'{"jsonrpc": "2.0", "meth')
        return self.expect(session, TRUE_STATUS[prompt])

    def stall(self):
        with self.connect() as client:
            return self.expect(self.begin(client, "flood"), "completed")

    def cancel(self):
        with self.connect() as client:
            session = self.begin(client, "stuck")
            time.sleep(self.random.expovariate(20))
            client.call("session/cancel", sessionId=session)
        return self.expect(session, "cancelled")

    def leave_an_approval(self):
        with self.connect() as client:
            session = self.begin(client, "write", mode="ask")
            approval = client.wait_for("approval.requested")["approvalId"]
        with self.connect() as client:
            client.call("approval/respond", approvalId=approval, decision=self.random.choice(["allow", "deny"]))
        return self.expect(session, "completed")

    def work_until(self, end):
        habits = {self.watch: 40, self.vanish: 30, self.cancel: 15, self.leave_an_approval: 14, self.stall: 1}
        statuses = Counter()
        while time.monotonic() < end:
            statuses[self.random.choices(list(habits), list(habits.values()))[0]()] += 1
            time.sleep(self.random.expovariate(1))
        return statuses


def probe(path, pid, seconds):
    """Runs in a process of its own, so that it never waits for the clients' threads. Gives a row for each period."""
    rows = []
    with socket.socket(socket.AF_UNIX) as daemon:
        daemon.connect(path)
        replies = daemon.makefile("rb")
        for _ in range(PERIODS):
            end, waits, memory, descriptors = time.monotonic() + seconds / PERIODS, [], [], []
            while (sent := time.monotonic()) < end:
                daemon.sendall(b'{"jsonrpc":"2.0","id":1,"method":"daemon/status"}\n')
                assert "result" in json.loads(replies.readline())
                waits.append((time.monotonic() - sent) * 1000)
                memory.append(int(Path(f"/proc/{pid}/status").read_text().split("RssAnon:")[1].split()[0]) / 1024)
                descriptors.append(len(list(Path(f"/proc/{pid}/fd").iterdir())))
                time.sleep(0.02)
            slow = sorted(waits)[len(waits) * 99 // 100]
            rows.append((slow, max(waits), statistics.median_low(memory), statistics.median_low(descriptors)))
            print("| {:.1f} | {:.0f} | {:.1f} | {} |".format(*rows[-1]), flush=True)
    return rows


def soak(world, seconds):
    world.settings("limits: {stream_idle_seconds: 2}")
    world.commit(**{"a.txt": "a\n" * 100})
    world.connect()
    print("| 99th percentile, ms | longest, ms | median private memory, MiB | median descriptors |")
    print("|---|---|---|---|", flush=True)
    with multiprocessing.get_context("spawn").Pool(1) as other, ThreadPoolExecutor(CLIENTS) as threads:
        probing = other.apply_async(probe, (str(world.socket), world.daemon_pid(), seconds))
        end = time.monotonic() + seconds
        statuses = sum(threads.map(lambda seed: User(world, seed).work_until(end), range(CLIENTS)), Counter())
        rows = probing.get()
    print(f"\n{statuses.total()} turns, each with its true status: {dict(statuses)}")
    status = world.connect().call("daemon/status")
    assert (status["runningTurns"], status["runningJobs"], status["pending"]) == (0, 0, 0), status
    for column, name in ((2, "memory"), (3, "descriptors")):
        earlier, later = (max(row[column] for row in part) for part in (rows[2:6], rows[6:]))
        assert later <= earlier * 1.2, f"{name} grew from {earlier} to {later}"


if __name__ == "__main__":
    schema.check_notification = schema.check_exchange = lambda *_: None  # It would take the daemon's core.
    model = Model()
    script(model)
    world = World(model)
    try:
        soak(world, 60 * float(sys.argv[1] if len(sys.argv) > 1 else 20))
        assert not model.faults, model.faults[0]
    finally:
        world.remove()
