"""A temporary home, a workspace, and the real binary, with an environment of their own."""

import json
import os
import select
import shutil
import subprocess
import tempfile
from pathlib import Path

from .client import Client
from .model import KEY, PATIENCE
from .schema import CHECKOUT

BINARY = str(Path(os.environ.get("SUBAGENTD", CHECKOUT / "build/subagentd")).resolve())


def has_exited(pid, patience=PATIENCE):
    try:
        handle = os.pidfd_open(pid)
    except ProcessLookupError:
        return True
    try:
        return bool(select.select([handle], [], [], patience)[0])
    finally:
        os.close(handle)


class Lifeline:
    """Tells whether the processes of a command are alive, in whatever namespace: they all hold one pipe open."""

    HOLD = "exec 9>lifeline; echo >&9; "

    def __init__(self, world):
        os.mkfifo(world.workspace / "lifeline")
        self.pipe = os.open(world.workspace / "lifeline", os.O_RDONLY | os.O_NONBLOCK)

    def wait_until_held(self):
        assert select.select([self.pipe], [], [], PATIENCE)[0] and os.read(self.pipe, 1) == b"\n"

    def is_dropped(self, patience=0):
        """Call `wait_until_held` first."""
        return bool(select.select([self.pipe], [], [], patience)[0]) and os.read(self.pipe, 1) == b""


class World:
    def __init__(self, model):
        # Short, because a socket's path has at most 107 bytes.
        self.root = Path(tempfile.mkdtemp(prefix="sd-")).resolve()
        self.model = model
        self.home = self.root / "home"
        self.workspace = self.root / "project"
        self.data = self.home / ".local/share/subagentd"
        self.socket = self.root / "run/subagentd/daemon.sock"
        for folder in (self.home, self.workspace, self.root / "run"):
            folder.mkdir()
        self.env = {
            "PATH": "/usr/local/bin:/usr/bin:/bin",
            "HOME": str(self.home),
            "XDG_RUNTIME_DIR": str(self.root / "run"),
            "SUBAGENTD_BASE_URL": model.url,
            "SUBAGENTD_MODEL": "scripted",
            "SUBAGENTD_API_KEY": KEY,
        }
        # A daemon that was started on demand has no standard error to report to.
        for sanitizer in ("ASAN", "UBSAN", "TSAN"):
            self.env[f"{sanitizer}_OPTIONS"] = f"log_path={self.root}/sanitizer"
        self.env["LSAN_OPTIONS"] = f"suppressions={Path(__file__).with_name('lsan.supp')}:print_suppressions=0"
        self.clients = []
        self.processes = []

    def write(self, path, content):
        file = self.workspace / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content if isinstance(content, bytes) else content.encode())
        return file

    def settings(self, content):
        return self.write(self.home / ".config/subagentd/config.yaml", content)

    def agent(self, name, prompt="Do your job.", **fields):
        """A project's agent in our own dialect. JSON is YAML, so the fields are written as that."""
        fields = {"name": name, "description": f"The {name} agent.", **fields}
        lines = "".join(f"{key}: {json.dumps(value, ensure_ascii=False)}\n" for key, value in fields.items())
        return self.write(f".subagentd/agents/{name.replace('/', '-')}.md", f"---\n{lines}---\n{prompt}\n")

    def git(self, *arguments):
        command = ["git", "-c", "user.name=test", "-c", "user.email=test@example.invalid", *arguments]
        return subprocess.run(command, cwd=self.workspace, env=self.env, check=True, capture_output=True).stdout

    def commit(self, **files):
        """Makes the workspace a repository, with these files committed."""
        for name, content in files.items():
            self.write(name, content)
        self.git("init")
        self.git("add", "-A")
        self.git("commit", "--allow-empty", "-m", "Start")

    def spawn(self, *arguments, env=None, binary=BINARY, **options):
        """`env` holds changes to the environment; None unsets a variable."""
        variables = {name: value for name, value in (self.env | (env or {})).items() if value is not None}
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        options = {"cwd": self.workspace, "start_new_session": True, "text": True, **pipes, **options}
        self.processes.append(subprocess.Popen([binary, *map(str, arguments)], env=variables, **options))
        return self.processes[-1]

    def cli(self, *arguments, input=None, **options):
        process = self.spawn(*arguments, **options)
        output, errors = process.communicate(input, timeout=PATIENCE)
        return subprocess.CompletedProcess(arguments, process.returncode, output, errors)

    def daemon_pid(self):
        status = self.cli("status", "--json")
        return json.loads(status.stdout)["pid"] if status.returncode == 0 else None

    def connect(self, framing="lines"):
        """Starts the daemon if need be."""
        try:
            client = Client(self.socket, framing)
        except (FileNotFoundError, ConnectionRefusedError):
            started = self.cli("rpc", "initialize")
            assert started.returncode == 0, started.stderr
            client = Client(self.socket, framing)
        self.clients.append(client)
        return client

    def run(self, prompt, **options):
        """The Result of one turn, which no one watches."""
        return self.connect().call("session/run", workspace=str(self.workspace), prompt=prompt, **options)

    def start(self, prompt, **options):
        """A subscribed client, and the id of a session that has been prompted."""
        client = self.connect()
        session = client.call("session/create", workspace=str(self.workspace), **options)["sessionId"]
        client.call("session/subscribe", sessionId=session)
        client.call("session/prompt", sessionId=session, prompt=prompt)
        return client, session

    def use(self, *calls, **options):
        """What the model is told of these calls, made in one reply."""
        self.model.on("use tools", list(calls), "done")
        self.result = self.run("use tools", **options)
        assert self.result["status"] == "completed", self.result
        return self.model.to("use tools")[-1].results

    def remove(self):
        for client in self.clients:
            client.close()
        stopped = self.cli("stop")
        for process in self.processes:
            if process.poll() is None:
                process.kill()
            process.__exit__(None, None, None)
        reports = [report.read_text() for report in self.root.glob("sanitizer.*")]
        log = self.data / "daemon.log"
        logged = log.read_text() if log.is_file() else ""
        shutil.rmtree(self.root)
        assert not reports, reports[0]
        assert stopped.returncode == 0, stopped.stderr
        assert KEY not in logged and "threw" not in logged and "exception" not in logged, logged
