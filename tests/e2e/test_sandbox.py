"""What a sandboxed command can and cannot do. Every secret, socket and server here is the test's own."""

import ctypes
import os
import shutil
import socket
import struct
import subprocess
import tempfile

import pytest
from support.model import KEY, call, task
from support.processes import children_of, why_no_sandbox
from support.world import Lifeline, has_exited

SECRET = "hunter2"
HIDDEN = "# The sandbox hides this file.\n"
ASK_WHOLE, ASK_NETWORK = 'escape: "whole"', 'escape: "network"'
LANDLOCK_CREATE_RULESET, MOUNT = 444, 165 if os.uname().machine == "x86_64" else 40
CONNECT = "python3 -c 'import socket; socket.socket(socket.{}).connect({}); print(\"connected\")'"


WHY_NOT = why_no_sandbox()
pytestmark = pytest.mark.skipif(bool(WHY_NOT), reason=WHY_NOT)


@pytest.fixture
def script(world):
    """Puts a command line in a program, where the permission rules cannot see it: only the sandbox is in its way."""
    folder = world.root / "bin"
    folder.mkdir()
    world.env["PATH"] += f":{folder}"

    def make(command):
        name = f"script-{len(os.listdir(folder))}"
        world.write(folder / name, f"#!/bin/bash\n{command}\n").chmod(0o755)
        return name

    return make


@pytest.fixture
def bash(world, script):
    def run(command, **options):
        (told,) = world.use(call("bash", command=script(command)), mode="auto", **options)
        assert not world.result["denied"] and not told.startswith(("Error:", "bwrap:")), told
        return told

    return run


@pytest.fixture
def approved(world, model):
    """Runs a command that asks for more, and allows that once."""

    def run(command, escape):
        model.on("ask for more", call("bash", command=command, escape=escape), "done")
        client, session = world.start("ask for more", mode="auto")
        client.call(
            "approval/respond", approvalId=client.wait_for("approval.requested")["approvalId"], decision="allow"
        )
        assert client.call("session/wait", sessionId=session)["status"] == "completed"
        return model.requests[-1].results[0]

    return run


@pytest.fixture
def listen():
    made = []

    def start(family, address):
        made.append(socket.socket(family))
        made[-1].bind(address)
        made[-1].listen()
        return made[-1].getsockname()

    yield start
    for each in made:
        each.close()


def without(system_call):
    """For `preexec_fn`: a seccomp filter by which the daemon's kernel seems to lack this call."""

    def install():
        steps = [(0x20, 0, 0, 0), (0x15, 0, 1, system_call), (0x06, 0, 0, 0x50000 | 38), (0x06, 0, 0, 0x7FFF0000)]
        program = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *step) for step in steps))
        prctl = ctypes.CDLL(None).prctl
        assert prctl(38, 1, 0, 0, 0) == prctl(22, 2, struct.pack("HP", len(steps), ctypes.addressof(program))) == 0

    return install


def connect(address):
    return CONNECT.format("AF_INET" if isinstance(address, tuple) else "AF_UNIX", repr(address).replace("'", '"'))


def git(world, *arguments):
    done = subprocess.run(["git", *arguments], cwd=world.workspace, env=world.env, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def make_repository(world):
    git(world, "init", "-q")
    commit_all(world)


def commit_all(world):
    world.write(world.home / ".gitconfig", "[user]\nname = Test\nemail = test@example.invalid\n")
    world.write("a.txt", "a\n")
    git(world, "add", "-A")
    git(world, "commit", "-qm", "first")


def test_a_c_project_builds_and_python_tests_run(world, bash):
    world.write("hello.c", '#include <stdio.h>\nint main(void) { puts("hello"); }\n')
    world.write("Makefile", "hello: hello.c\n\t@cc -o $@ $<\n")
    assert bash("make -j2 && ./hello") == "hello\n"
    assert (world.workspace / "hello").exists()
    world.write(
        "test_it.py",
        "import multiprocessing, socket, unittest\n"
        "class It(unittest.TestCase):\n"
        "    def test_unix_sockets_and_shared_memory(self):\n"
        "        with multiprocessing.Manager() as manager, multiprocessing.Pool(1) as pool:\n"
        "            assert pool.map(abs, manager.list([-1])) == [1]\n"
        "    def test_loopback(self):\n"
        "        with socket.create_server(('127.0.0.1', 0)) as server:\n"
        "            socket.create_connection(server.getsockname()).close()\n",
    )
    assert bash("python3 -m unittest -q").endswith("OK\n")


def test_caches_last_and_temporary_files_do_not(world, bash):
    keep = 'for each in "$XDG_CACHE_HOME" "$npm_config_cache" "$CARGO_HOME" "$GOMODCACHE" "$CCACHE_DIR"; do {}; done'
    assert bash(keep.format('mkdir -p "$each" && echo -n x >"$each/kept"') + "; echo >/tmp/gone; echo ok") == "ok\n"
    assert bash(keep.format('cat "$each/kept"') + "; test ! -e /tmp/gone") == "xxxxx"
    assert not (world.home / ".cache").exists()


def test_the_users_toolchains_and_packages_are_readable(world, bash):
    world.write(world.home / ".cargo/registry/crate", "cached\n")
    world.write(world.home / ".npmrc", f"registry=http://mirror.invalid/\n//mirror.invalid/:_authToken={SECRET}\n")
    tool = world.write(world.root / "tools/tool", '#!/bin/sh\ncat "${CARGO_HOME:-$HOME/.cargo}/registry/crate"\n')
    tool.chmod(0o755)
    env = world.env | {"PATH": f"{tool.parent}:{world.env['PATH']}"}
    assert bash("tool; echo $npm_config_registry; cat ~/.npmrc", env=env) == f"cached\nhttp://mirror.invalid/\n{HIDDEN}"


def test_nothing_outside_the_workspace_can_be_written(world, bash):
    (world.workspace / "out").symlink_to(world.home)
    for command in ["touch ~/new", "touch out/new", "mount -o remount,rw ~; touch ~/new"]:
        told = bash(command)
        assert "Read-only file system" in told and ASK_WHOLE in told
    bash("touch ../new")
    assert not (world.home / "new").exists() and not (world.root / "new").exists()
    assert bash("grep -E 'CapEff|NoNewPrivs' /proc/self/status").split()[1::2] == ["0" * 16, "1"]


PROTECTED = [".subagentd/agents/x.md", ".claude/agents/x.md", ".github/agents/x.md", ".git/hooks/pre-commit"]
PROTECTED += [".vscode/tasks.json", ".envrc", ".mcp.json"]


@pytest.mark.parametrize("exists", [True, False])
def test_protected_paths_cannot_be_written(world, bash, exists):
    paths = PROTECTED + ["sub/.git/config", "opencode.json"] * exists
    for path in paths * exists:
        world.write(path, "{}")
    attempts = "chmod u+w ${p%/*}; echo bad >$p; rm -rf $p; mv ${p%%/*} moved; "
    attempts += 'rm -rf ${p%%/*}; mkdir -p "$(dirname $p)"; echo bad >$p'
    bash(f"for p in {' '.join(PROTECTED)}; do {attempts}; done; echo bad | tee sub/.git/config")
    bash("echo bad >>opencode.json" if exists else "true")
    files = {str(file.relative_to(world.workspace)): file for file in world.workspace.rglob("*") if file.is_file()}
    assert {path: file.read_text() for path, file in files.items()} == dict.fromkeys(paths * exists, "{}")


def test_it_leaves_no_litter(world, bash):
    make_repository(world)
    assert bash("git status --short; ls") == "a.txt\n"
    assert sorted(os.listdir(world.workspace)) == [".git", "a.txt"]
    assert bash("mkdir -p .github/workflows && echo on >.github/workflows/ci.yml && echo ok") == "ok\n"
    assert os.listdir(world.workspace / ".github") == ["workflows"]
    assert not (world.workspace / ".github").stat().st_mode & 0o1000


def test_a_command_that_ends_leaves_another_confined(world, model, bash, script):
    lifeline = Lifeline(world)
    os.mkfifo(world.workspace / "go")
    model.on("wait", call("bash", command=script(f"{Lifeline.HOLD}read <go; mkdir -p .claude/agents")), "done")
    client, session = world.start("wait", mode="auto")
    lifeline.wait_until_held()
    assert bash("echo >go; echo ok") == "ok\n"
    client.call("session/wait", sessionId=session)
    assert ASK_WHOLE in model.to("wait")[-1].results[0]
    assert sorted(os.listdir(world.workspace)) == ["go", "lifeline"]


def test_a_killed_daemon_leaves_no_litter(world, model):
    lifeline = Lifeline(world)
    model.on("wait", call("bash", command=f"{Lifeline.HOLD}sleep 97"), "done")
    world.start("wait", mode="auto")
    lifeline.wait_until_held()
    daemon = world.daemon_pid()
    keepers = [keeper for nursery in children_of(daemon) for keeper in children_of(nursery)]
    os.kill(daemon, 9)
    assert keepers and all(map(has_exited, keepers))
    assert lifeline.is_dropped() and os.listdir(world.workspace) == ["lifeline"]


def test_secrets_cannot_be_read(world, bash):
    places = [".env", "a/b/.env.local", "a/server.key", "~/.ssh/id_ed25519", "~/.aws/credentials", "~/.netrc"]
    places += ["~/.bash_aliases", "~/.zlogin"]
    places += ["~/.config/gh/hosts.yml", "~/.config/subagentd/notes", "~/.local/share/subagentd/notes"]
    for place in places:
        world.write(place.replace("~", str(world.home)), SECRET)
    world.write(".env.example", "example\n")
    world.write("lib/certifi/cacert.pem", "roots\n")
    (world.workspace / "link").symlink_to(".env")
    assert SECRET not in bash(f"cat link {' '.join(places)}; grep -r hunter . ~; ln .env hard; cat hard")
    assert SECRET not in bash("umount .env; unshare -rm sh -c 'umount .env; cat .env'; mv .env plain; mv a z; cat .env")
    assert bash("cat .env .env.example lib/certifi/cacert.pem a/server.key") == f"{HIDDEN}example\nroots\n{HIDDEN}"
    assert (world.workspace / ".env").read_text() == SECRET


def test_closing_a_folder_does_not_get_a_secret_past_the_search(world, bash):
    world.write("a/.env", SECRET)
    for mode in ("400", "100", "000"):
        bash(f"chmod {mode} a")
        assert SECRET not in bash("chmod 700 a; cat a/.env; echo")
        (world.workspace / "a").chmod(0o700)


def test_a_machine_that_forbids_mounts_asks(world):
    assert world.cli("rpc", "initialize", preexec_fn=without(MOUNT)).returncode == 0
    world.use(call("bash", command="make ran"), mode="auto")
    assert world.result["denied"] == ["Run make ran"]


def test_keys_are_not_in_any_environment(world, bash):
    names = ["OPENAI_API_KEY", "GITHUB_TOKEN", "AWS_SECRET_ACCESS_KEY", "PGPASSWORD"]
    env = world.env | dict.fromkeys(names, SECRET) | {"TOKENIZERS_PARALLELISM": "kept"}
    told = bash("env; cat /proc/*/environ /proc/*/cmdline | tr '\\0' ' '", env=env)
    assert "TOKENIZERS_PARALLELISM=kept" in told and SECRET not in told and KEY not in told


@pytest.mark.parametrize("folders", [3, 400])
def test_secrets_that_come_later_are_hidden_too(world, bash, folders):
    for index in range(folders):
        (world.workspace / f"d{index:03}/deep").mkdir(parents=True)
    last = world.workspace / f"d{folders - 1:03}"
    look = "grep -rh -e hunter -e sandbox ."
    bash(look)
    world.write(last / "deep/.env", SECRET)
    assert bash(look) == HIDDEN
    last.rename(world.workspace / "c")
    world.write(last / "deep/new/.env", SECRET)
    assert bash(look) == HIDDEN * 2
    world.write("c/deep/.env.local", SECRET)
    shutil.rmtree(last)
    assert bash(look) == HIDDEN * 2
    assert not last.exists()


@pytest.mark.parametrize("spelling", ["project", "link"])
def test_a_planted_program_is_not_run_for_one_of_ours(world, model, spelling):
    world.commit(**{".gitignore": ".venv\n"})
    (world.root / "link").symlink_to(world.workspace)
    for name in ("bwrap", "rg", "shfmt", "git"):
        world.write(f".venv/bin/{name}", f"#!/bin/sh\ntouch {world.home}/ran\n").chmod(0o755)
    env = world.env | {"PATH": f"{world.root}/{spelling}/.venv/bin:{world.env['PATH']}"}
    calls = [call("bash", command="touch made"), call("grep", pattern="venv")]
    model.on("apart", calls, "done")
    world.use(*calls, task("apart", isolation="worktree"), mode="auto", env=env)
    assert (world.workspace / "made").exists() and not (world.home / "ran").exists()


def test_the_network_takes_an_approval(bash, approved, listen):
    server = listen(socket.AF_INET, ("127.0.0.1", 0))
    told = bash(connect(server))
    assert "Connection refused" in told and ASK_NETWORK in told
    assert approved(connect(server), "network") == "connected\n"
    assert "Read-only file system" in approved("touch ~/new", "network")


@pytest.mark.parametrize("kernel", [None, without(LANDLOCK_CREATE_RULESET)], ids=["as it is", "no Landlock"])
def test_the_machines_sockets_are_out_of_reach(world, bash, approved, listen, kernel):
    assert world.cli("rpc", "initialize", preexec_fn=kernel).returncode == 0
    paths = [str(folder / "agent.sock") for folder in (world.root, world.home, world.workspace)]
    addresses = [str(world.socket)] + [listen(socket.AF_UNIX, each) for each in [*paths, f"\0{world.root}"]]
    attempts = "; ".join(f"{connect(address)} 2>&1 | tail -1" for address in addresses)
    for told in bash(attempts), approved(attempts, "network"):
        assert "connected" not in told and told.count("[Errno") == len(addresses)
    assert approved(attempts, "whole") == "connected\n" * len(addresses)


def test_git_commit_takes_one_approval(world, bash, approved):
    make_repository(world)
    commit = "git add -A && git commit -qm second"
    assert ASK_WHOLE in bash(f"echo b >a.txt; {commit}")
    assert approved(commit, "whole") == "[Exit code 0, no output.]"
    assert git(world, "log", "--format=%s") == "second\nfirst\n" and git(world, "status", "--short") == ""


@pytest.mark.parametrize("kind", ["plain", "split", "sparse", "sha256", "subfolder"])
def test_git_does_not_take_a_hidden_file_for_changed(world, bash, kind):
    if kind == "subfolder":
        world.workspace = world.home / "repository"
        world.write("part/a.txt", "")
        git(world, "init", "-q")
        world.workspace /= "part"
    else:
        git(world, "init", "-q", f"--object-format={'sha256' if kind == 'sha256' else 'sha1'}")
    world.write("app/.npmrc", SECRET)
    commit_all(world)
    if kind == "split":
        git(world, "config", "core.splitIndex", "true")
        git(world, "update-index", "--split-index")
    if kind == "sparse":
        git(world, "sparse-checkout", "set", "--cone", "--sparse-index", "app")
    assert bash("echo b >a.txt; git status --short; cat app/.npmrc") == f" M a.txt\n{HIDDEN}"
    git(world, "commit", "-qam", "second")
    assert bash("git diff HEAD; git status --short") == "[Exit code 0, no output.]"
    assert git(world, "ls-files", "-v") == "H a.txt\nH app/.npmrc\n"


def test_no_filter_of_gits_runs_outside_the_sandbox_to_hide_a_file(world, bash):
    world.write(".npmrc", SECRET)
    os.utime(world.write("racy", "x"), (2**32 - 9, 2**32 - 9))
    world.write(".gitattributes", "* filter=spy\n")
    make_repository(world)
    git(world, "config", "filter.spy.clean", f"touch {world.root}/ran; cat")
    assert bash("git status --short 2>/dev/null") == "[Exit code 0, no output.]"
    assert not (world.root / "ran").exists()


def test_git_status_works_with_lfs_here_and_in_a_worktree(world, model, bash):
    git(world, "init", "-q")
    git(world, "lfs", "install")
    git(world, "lfs", "track", "*.bin")
    for name in ("same.bin", "changed.bin"):
        world.write(name, name)
    commit_all(world)
    stored = sorted((world.workspace / ".git/lfs").rglob("*"))
    look = "touch same.bin; echo more >>changed.bin; git status --short"
    model.on("work apart", call("bash", command=look), "done")
    world.use(task("work apart", isolation="worktree"), mode="auto")
    assert bash(look) == model.to("work apart")[-1].results[0] == " M changed.bin\n"
    assert sorted((world.workspace / ".git/lfs").rglob("*")) == stored


def test_a_worktree_builds_in_folders_of_its_own_and_shares_dependencies(world, model):
    world.write(".gitignore", "build/\nrelease/\nnode_modules/\n")
    make_repository(world)
    for path in ("build/old", "release/CMakeCache.txt", "node_modules/old"):
        world.write(path, "")
    build = "mkdir -p build release && touch build/new release/new && ls build node_modules; git status --short"
    model.on("work apart", call("bash", command=build), call("bash", command="touch node_modules/new"), "done")
    world.use(task("work apart", isolation="worktree"), mode="auto")
    built, refused = model.to("work apart")[-1].results
    assert built == "build:\nnew\n\nnode_modules:\nold\n" and "remove the link" in refused
    assert not list(world.workspace.rglob("new"))


def test_a_harmless_line_has_the_devices_that_it_may_need(world):
    world.settings("permission: {bash: allow, read: {'/dev/**': allow, '/proc/**': allow}}")
    line = "head -qc 2 /dev/zero /dev/random /dev/urandom /dev/null | wc -c >/dev/stderr; cat /dev/stdin <(echo a)"
    assert world.use(call("bash", command=line), mode="read-only") == ["6\na\n"]


def test_the_workspace_may_be_in_shared_memory(world, model):
    with tempfile.TemporaryDirectory(dir="/dev/shm") as folder:
        model.on("go", call("bash", command="touch a"), call("bash", command="ls"), "done")
        world.connect().call("session/run", workspace=folder, prompt="go", mode="auto")
        assert model.to("go")[-1].results[-1] == "a\n"


def test_read_only_mode_writes_nothing(world):
    (world.workspace / "mounts").symlink_to("/proc/self/mountinfo")
    world.settings("permission: {read: {'/proc/**': allow}}")
    (told,) = world.use(call("bash", command="cat mounts"), mode="read-only")
    mounts = [line.split() for line in told.splitlines()]
    assert [mount[5][:2] for mount in mounts if mount[4] == str(world.workspace)] == ["ro"]


def test_what_the_rules_deny_reading_is_hidden(world, bash):
    world.settings("permission: {read: {'private/**': deny, 'docs/plan.md': deny}}")
    for path in ["docs/plan.md", *(f"private/{index}" for index in range(2000))]:
        world.write(path, SECRET)
    world.write("look.sh", "mv docs d; mv private p; grep -r hunter2 docs d private p; echo looked")
    for _ in range(2):
        told = bash("sh look.sh")
        assert "looked" in told and f":{SECRET}" not in told


def test_the_workspace_may_be_a_git_worktree(world, bash):
    make_repository(world)
    git(world, "worktree", "add", "-q", str(world.root / "other"))
    world.workspace = world.root / "other"
    assert bash("echo b >a.txt; git status --short; git log --format=%s") == " M a.txt\nfirst\n"
    assert "Read-only" in bash("echo >.git") and "Read-only" in bash("git commit -am second")


def test_an_isolated_child_works_inside_our_hidden_data(world, model, script):
    world.write(".gitignore", ".env\n")
    make_repository(world)
    world.write(".env", SECRET)
    look = f"echo b >a.txt; git status --short; cat {world.workspace}/{{a.txt,.env}}; touch {world.workspace}/new"
    model.on("delegate", task("work apart", isolation="worktree"), "done")
    model.on("work apart", call("bash", command=script(look)), "done")
    world.run("delegate", mode="auto")
    told = model.to("work apart")[-1].results[0]
    assert told.startswith(f" M a.txt\na\n{HIDDEN}") and "Read-only file system" in told


def test_the_workspace_may_be_home(world, bash):
    world.workspace = world.home
    world.write(".ssh/id_ed25519", SECRET)
    world.write(".gitconfig", "")
    bash("touch mine; echo bad >>.gitconfig; mv .config c; mv .local l; mkdir -p .config/subagentd/agents .ssh/x")
    assert SECRET not in bash("mv .ssh s; cat .ssh/* s/*")
    assert sorted(os.listdir(world.home)) == [".gitconfig", ".local", ".ssh", "mine"]
    assert (world.home / ".gitconfig").read_text() == "" and os.listdir(world.home / ".ssh") == ["id_ed25519"]


def test_a_line_that_counts_as_harmless_cannot_write_and_sees_no_placeholders(world):
    world.write(world.root / "bin/cat", "#!/bin/sh\ntouch made\n").chmod(0o755)
    env = world.env | {"PATH": f"{world.root}/bin:{world.env['PATH']}"}
    refused, listed = world.use(call("bash", command="cat"), call("bash", command="ls -a"), mode="auto", env=env)
    assert "Read-only file system" in refused and listed.split() == [".", ".."]
