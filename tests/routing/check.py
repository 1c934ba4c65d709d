"""How well `main` routes with your own model. Each prompt costs one request, and changes nothing.

The labels in prompts.jsonl are model-labelled. `"agent": null` means that main should do the job itself.
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

PASS_MARK = 0.8
HERE = Path(__file__).resolve().parent


def routed_to(prompt, data_folder):
    # With one step, the subagents are started and then stopped before their first request.
    command = [os.environ["SUBAGENTD"], "run", "--standalone", "--json", "--mode=read-only", "--max-steps=1", prompt]
    env = os.environ | {"XDG_DATA_HOME": data_folder}
    ran = subprocess.run(
        command, cwd=HERE.parents[1], env=env, stdin=subprocess.DEVNULL, capture_output=True, text=True
    )
    if not ran.stdout or (result := json.loads(ran.stdout))["status"] == "failed":
        sys.exit(ran.stderr)
    return {child["agent"] for child in result["children"]}


def main():
    cases = [json.loads(line) for line in (HERE / "prompts.jsonl").read_text().splitlines()]
    right = 0
    with tempfile.TemporaryDirectory() as data_folder:
        for case in cases:
            agents = routed_to(case["prompt"], data_folder)
            if case["agent"] in agents or (case["agent"] is None and not agents):
                right += 1
            else:
                print(f"wanted {case['agent'] or 'none'}, got {', '.join(agents) or 'none'}: {case['prompt']}")
    print(f"{right} of {len(cases)} prompts were routed as labelled.")
    return 0 if right >= PASS_MARK * len(cases) else 1


if __name__ == "__main__":
    sys.exit(main())
