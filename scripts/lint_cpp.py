"""Runs clang-tidy on C++ files: lint_cpp.py BUILD_FOLDER CACHE_FOLDER FILE...

It is slow, so a file that passed is skipped until it, a header of ours that it includes, or the rules change.
"""

import hashlib
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

RULES = Path(".clang-tidy")
INCLUDE_ROOTS = (Path("."), Path("daemon"), Path("clients"))


def with_includes(file: Path, found: set[Path]) -> set[Path]:
    if file not in found:
        found.add(file)
        for name in re.findall(r'^#include "(.+)"', file.read_text(), re.MULTILINE):
            for root in (*INCLUDE_ROOTS, file.parent):
                if (root / name).is_file():
                    with_includes(root / name, found)
    return found


def fingerprint(file: Path) -> str:
    inputs = [RULES, *sorted(with_includes(file, set()))]
    return hashlib.sha256(b"\0".join(path.read_bytes() for path in inputs)).hexdigest()


def findings(file: Path, build: str) -> str:
    command = ["clang-tidy-22", "--quiet", "--experimental-custom-checks", "-p", build, str(file)]
    tidy = subprocess.run(command, capture_output=True, text=True)
    return "" if tidy.returncode == 0 else tidy.stdout or tidy.stderr


def check(file: Path, build: str, cache: Path) -> bool:
    passed = cache / fingerprint(file)
    if passed.exists():
        return True
    report = findings(file, build)
    print(report, end="", flush=True)
    if not report:
        passed.touch()
    return not report


def main(build: str, cache: str, *files: str) -> int:
    Path(cache).mkdir(parents=True, exist_ok=True)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        outcomes = list(pool.map(lambda file: check(Path(file), build, Path(cache)), files))
    return 0 if all(outcomes) else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
