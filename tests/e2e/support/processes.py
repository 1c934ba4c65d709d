"""What the tests of commands need to know of this machine."""

import os
import shutil
import subprocess


def why_no_sandbox():
    if not shutil.which("bwrap"):
        return "bubblewrap is not installed"
    trial = "bwrap --unshare-all --ro-bind / / --dev /dev --proc /proc true".split()
    refusal = subprocess.run(trial, capture_output=True, text=True).stderr
    return refusal and f"no sandbox can start here: {refusal}"


def children_of(parent):
    def parent_of(pid):
        try:
            with open(f"/proc/{pid}/stat") as stat:
                return int(stat.read().rpartition(")")[2].split()[1])
        except OSError:
            return None

    return [int(pid) for pid in os.listdir("/proc") if pid.isdigit() and parent_of(pid) == parent]
