import json
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from support.model import PATIENCE

CLIENT = shlex.join([sys.executable, str(Path(__file__).with_name("conformance_client.py"))])
LEGACY = ["2025-06-18", "2025-11-25"]
MODERN = ["2026-07-28"]
SCENARIOS = {
    "initialize": LEGACY,
    "tools_call": LEGACY + MODERN,
    "elicitation-sep1034-client-defaults": LEGACY[1:],
    "sse-retry": LEGACY[1:],
    "request-metadata": MODERN,
    "sep-2322-client-request-state": MODERN,
    "http-standard-headers": MODERN,
    "http-custom-headers": MODERN,
    "http-invalid-tool-headers": MODERN,
    "json-schema-ref-no-deref": MODERN,
    "json-schema-2020-12-preservation": LEGACY[1:] + MODERN,
}


def test_no_scenario_is_left_out_but_those_of_oauth_and_of_extensions(programs):
    listing = subprocess.check_output([programs / "conformance", "list", "--client"], text=True)
    found = {name: versions.split(",") for name, versions in re.findall(r"- (\S+) \[(.*)]", listing)}
    assert {name: each for name, each in found.items() if "auth/" not in name and each != ["extension"]} == SCENARIOS


@pytest.mark.parametrize("scenario, version", [(name, each) for name in SCENARIOS for each in SCENARIOS[name]])
def test_scenario(programs, tmp_path, scenario, version):
    options = ["--scenario", scenario, "--spec-version", version, "--timeout", str(int(PATIENCE * 1000))]
    command = [programs / "conformance", "client", "--command", CLIENT, "--output-dir", tmp_path, *options]
    ran = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)

    assert ran.returncode == 0, ran.stdout
    statuses = {check["status"] for check in json.loads(next(tmp_path.rglob("checks.json")).read_text())}
    assert statuses - {"INFO", "SKIPPED"} == {"SUCCESS"}, ran.stdout
