import os
import re
import stat
import subprocess
from pathlib import Path

import pytest
from support.schema import CHECKOUT
from support.screen import Screen
from support.world import BINARY


def output_of(*command, **options):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, **options).stdout


@pytest.fixture(scope="module")
def deb(tmp_path_factory):
    folder = tmp_path_factory.mktemp("deb")
    output_of(CHECKOUT / "scripts/packagers/deb", folder, env=os.environ | {"SUBAGENTD": BINARY}, umask=0o077)
    (made,) = folder.iterdir()
    return made


@pytest.fixture(scope="module")
def usr(deb, tmp_path_factory):
    folder = tmp_path_factory.mktemp("unpacked")
    output_of("dpkg-deb", "--extract", deb, folder)
    return folder / "usr"


def commands_under(*path):
    """Each command that --help lists, with its long options."""
    help = output_of(BINARY, *path, "--help")
    inner = re.findall(r"^  (\w[\w-]*)", help.partition("Subcommands:")[2], re.MULTILINE)
    own = {path: set(re.findall(r"^  (?:-\w,)?(--[\w-]+)", help, re.MULTILINE)) - {"--help"}} if path else {}
    return own | {key: options for name in inner for key, options in commands_under(*path, name).items()}


def test_the_package_names_all_that_the_program_needs(deb):
    version = output_of(BINARY, "--version").split()[1]
    assert deb.name.startswith(f"subagentd_{version}_")
    needs = {each.split()[0] for each in output_of("dpkg-deb", "--field", deb, "Depends").split(",")}
    assert {"bubblewrap", "ca-certificates", "git", "libedit2", "libsqlite3-0", "ripgrep", "shfmt"} <= needs
    assert all(any(each.startswith(name) for each in needs) for name in ("libcurl4", "libgit2-", "libxml2"))
    assert any(name.startswith("libcurl") for name in needs)


def test_lintian_has_no_error_or_warning(deb):
    # The default address is a placeholder, and DEBEMAIL gives a real one.
    command = ["lintian", "--allow-root", "--fail-on", "error,warning", "--suppress-tags", "bogus-mail-host", deb]
    checked = subprocess.run(command, capture_output=True, text=True)
    assert checked.returncode == 0, checked.stdout


def test_the_packaged_program_works_and_its_manual_has_no_broken_link(usr, world, model):
    model.on("hello", "Hi.")
    assert world.cli("run", "hello", binary=usr / "bin/subagentd").stdout == "Hi.\n"
    assert stat.S_IMODE((usr / "bin/subagentd").stat().st_mode) == 0o755
    assert 'ExecStart="/usr/bin/subagentd" serve' in (usr / "share/systemd/user/subagentd.service").read_text()
    pages = [page for pattern in ("*.md", "docs/*.md") for page in (usr / "share/doc/subagentd").glob(pattern)]
    links = [(page, link) for page in pages for link in re.findall(r"\]\(([\w./-]+)[)#]", page.read_text())]
    assert links and [(page.name, link) for page, link in links if not (page.parent / link).exists()] == []


def test_cmake_installs_under_any_prefix(tmp_path):
    prefix = tmp_path / "my tools"
    output_of("cmake", "--install", Path(BINARY).parent, "--prefix", prefix)
    assert output_of(prefix / "bin/subagentd", "--version") == output_of(BINARY, "--version")
    assert f'ExecStart="{prefix}/bin/subagentd" serve' in (prefix / "share/systemd/user/subagentd.service").read_text()
    assert (prefix / "share/man/man1/subagentd.1").is_file() and (
        prefix / "share/zsh/site-functions/_subagentd"
    ).is_file()


def test_the_man_page_and_the_completions_have_all_that_help_has(usr):
    page = output_of("man", "--local-file", usr / "share/man/man1/subagentd.1.gz", env=os.environ | {"MANWIDTH": "200"})
    entries = re.split(r"^   subagentd ", page, flags=re.MULTILINE)[1:]
    commands = {path: options for path, options in commands_under().items() if options}
    assert ("agents", "new") in commands and "__" not in page and "--on-demand" not in page
    for path, options in commands.items():
        entry = next(entry for entry in entries if entry.split()[: len(path)] == list(path))
        assert options <= set(re.findall(r"--[\w-]+", entry)), path
        offered = output_of(BINARY, "__complete", "--", *path, "--")
        assert {line.split("\t")[0] for line in offered.splitlines()} == options | {"--help"}


SHELLS = {
    "bash": (["--norc"], "PS1='ready> '; . {share}/bash-completion/completions/subagentd"),
    "zsh": (["-f"], "fpath+=({share}/zsh/vendor-completions); autoload compinit; compinit -u -D; PS1='ready> '"),
    "fish": (
        ["--no-config"],
        "source {share}/fish/vendor_completions.d/subagentd.fish; set fish_autosuggestion_enabled 0;"
        " function fish_prompt; echo 'ready> '; end",
    ),
}


@pytest.mark.parametrize("name", SHELLS)
def test_tab_completes_in_a_real_shell(usr, world, model, name):
    model.on("hello", "Hi.")
    session = world.run("hello")["sessionId"]
    world.write("docs/notes.md", "")
    world.write("dossier.md", "")
    world.agent("odd; touch made")
    options, setup = SHELLS[name]
    shell = Screen(world, *options, binary=name, columns=250, env={"PATH": f"{usr}/bin:{world.env['PATH']}"})
    shell.type(setup.format(share=usr / "share") + "\r")
    shell.sees("^ready>")

    for typed, completed in [
        ("cha", "chat"),
        ("agents imp", "agents import"),
        ("run --max-u", "run --max-usd"),
        ("run --json --mode rea", "run --json --mode read-only"),
        ("run --workspace do", "run --workspace docs/"),
        ("agents import dos", "agents import dossier.md"),
        ("agents show code-r", "agents show code-reviewer"),
        ("run --agent odd", r"run --agent odd\;\ touch\ made"),
        ("chat --session ses", f"chat --session {session}"),
        ("rpc daemon/stat", "rpc daemon/status"),
    ]:
        shell.type(f"\x15subagentd {typed}\t")
        shell.sees(f"^ready> subagentd {re.escape(completed)}$")


def test_tab_starts_no_daemon(world):
    completed = world.cli("__complete", "--", "diff", "")
    assert (completed.returncode, completed.stdout, completed.stderr, world.daemon_pid()) == (0, "", "", None)
