"""Writes the first inputs for every target: seeds.py FOLDER. They are the unit tests' samples, and the agents."""

import re
import sys
from pathlib import Path

root = Path(__file__).parents[2]
samples = [file.read_text() for file in sorted(root.glob("agents/**/*.md"))]
for file in sorted(root.glob("tests/unit/*.cpp")):
    samples += re.findall(r'R"\((.*?)\)"', file.read_text(), re.DOTALL)
event = (
    '{"jsonrpc":"2.0","method":"session/event","params":{"type":"notice","sessionId":"s","severity":"info","text":"é"}}'
)
samples += [
    f"{event}\n[{event}]\n",
    f"Content-Length: {len(event.encode())}\r\n\r\n{event}" * 2,
    "Look.\n@explore ＠审查，#file:src/a.c\n```\n@C# Expert\n```\n/prompt #a",
    "src/**/*.{c,[a-h]pp}\nsrc/deep/a.cpp",
    "git push *\nenv A=1 timeout 5 git push origin",
    '{"type":"object","properties":{"a":{"$ref":"#"},"b":{"pattern":"^x+"}},"required":["b"]}\n{"a":{"b":"x"},"b":"y"}',
    "---\nname: a\ndescription: A: b\ntools:\n  read: true\npermission:\n  bash:\n    'git *': ask\n---\n${input:x}",
]
for number, sample in enumerate(samples):
    # A target takes its choices from the end.
    Path(sys.argv[1], str(number)).write_bytes(sample.encode()[:4000] + bytes([number % 8]))
