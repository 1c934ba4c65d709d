import json
import os
import shutil
import signal
import stat

import pytest
from support.model import HANG, PATIENCE, Stream, call
from support.world import BINARY, Lifeline, has_exited


def test_ten_clients_that_start_at_once_share_one_daemon(world):
    clients = [world.spawn("rpc", "daemon/status") for _ in range(10)]
    outputs = [client.communicate(timeout=PATIENCE) for client in clients]
    assert [errors for _, errors in outputs] == [""] * 10
    assert len({json.loads(output)["pid"] for output, _ in outputs}) == 1
    assert (world.data / "daemon.log").read_text().count("is listening") == 1


def test_ten_standalone_processes_can_make_one_store_at_once(world, model):
    model.on("hello", "Hi.")
    runs = [world.spawn("run", "--standalone", "hello") for _ in range(10)]
    assert [run.communicate(timeout=PATIENCE)[0] for run in runs] == ["Hi.\n"] * 10
    assert len(json.loads(world.cli("sessions", "--standalone", "--json").stdout)["sessions"]) == 10
    assert list((world.root / "run").iterdir()) == []


def test_the_socket_and_the_data_are_private(world):
    world.socket.parent.mkdir(mode=0o755)
    world.connect()
    modes = [stat.S_IMODE(path.stat().st_mode) for path in (world.socket.parent, world.socket, world.data)]
    assert modes == [0o700, 0o600, 0o700]


def test_a_stale_socket_is_replaced(world):
    world.connect()
    pid = world.daemon_pid()
    os.kill(pid, signal.SIGKILL)
    assert has_exited(pid) and world.socket.exists()
    assert world.daemon_pid() is None
    assert json.loads(world.cli("rpc", "daemon/status").stdout)["pid"] != pid


def test_a_newer_client_replaces_an_older_daemon_only_when_it_is_idle(world, model):
    older = shutil.copy(BINARY, world.root / "older")
    os.utime(older, (1, 1))
    model.on("slow", Stream([HANG]))

    def pid_seen_by(binary):
        return json.loads(world.cli("rpc", "daemon/status", binary=binary).stdout)["pid"]

    old_pid = pid_seen_by(older)
    client, session = world.start("slow")
    client.close()
    assert pid_seen_by(BINARY) == old_pid

    world.cli("rpc", "session/cancel", json.dumps({"sessionId": session}))
    new_pid = pid_seen_by(BINARY)
    assert new_pid != old_pid and has_exited(old_pid)
    assert pid_seen_by(older) == new_pid


def test_status_and_stop_start_nothing(world):
    status, stop = world.cli("status"), world.cli("stop")
    assert (status.returncode, stop.returncode) == (1, 0)
    assert "not running" in status.stderr and not world.socket.exists()


@pytest.mark.parametrize("how", ["stop", "signal"])
def test_stopping_interrupts_turns_and_ends_their_commands(world, model, how):
    world.settings("permission: {'*': allow}")
    model.on("work", call("bash", command=Lifeline.HOLD + "sleep 97"))
    lifeline = Lifeline(world)
    client, session = world.start("work")
    lifeline.wait_until_held()
    wait = client.send("session/wait", sessionId=session)
    assert "running turns    1" in world.cli("status").stdout
    pid = world.daemon_pid()

    world.cli("stop") if how == "stop" else os.kill(pid, signal.SIGTERM)

    assert client.reply(wait)["status"] == "interrupted"
    assert has_exited(pid) and lifeline.is_dropped()
    assert not world.socket.exists()


def test_a_signal_to_a_standalone_server_leaves_nothing_running(world, model):
    world.settings("permission: {'*': allow}")
    lifeline = Lifeline(world)
    model.on("work", call("bash", command=Lifeline.HOLD + "sleep 97"))
    server = world.spawn("rpc", "--standalone", "session/run", '{"workspace": ".", "prompt": "work"}')
    lifeline.wait_until_held()
    server.terminate()
    assert server.wait(PATIENCE) == 1
    assert lifeline.is_dropped()


def test_serve_takes_another_socket_writes_nothing_and_leaves_when_idle(world):
    path = world.root / "other.sock"
    served = world.cli("serve", "--socket", path, "--idle-exit", "1")
    assert (served.returncode, served.stdout, served.stderr) == (0, "", "")
    assert str(path) in (world.data / "daemon.log").read_text() and not path.exists()


def test_a_second_daemon_is_refused(world):
    world.connect()
    second = world.cli("serve")
    assert second.returncode == 1 and "already running" in second.stderr
    assert world.connect().call("initialize")


def test_why_the_daemon_cannot_start_reaches_the_client(world):
    world.write(world.data / "store.db", "this is not a database, " * 100)
    failed = world.cli("sessions")
    assert failed.returncode == 1 and "store.db: file is not a database" in failed.stderr
    too_long = world.cli("sessions", env={"XDG_RUNTIME_DIR": str(world.root / ("x" * 100))})
    assert "over 107 bytes" in too_long.stderr
