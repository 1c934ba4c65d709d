"""How quickly `chat` echoes a key while 100 subagents stream. Run it with: scripts/test chat bench"""

import statistics
import time
from pathlib import Path

from support.terminal import Terminal


def test_keys_are_echoed_while_100_subagents_stream(world, scenario):
    chat = Terminal(world, "chat", scenario.flood(), rows=50, columns=120, env={"NO_COLOR": None})
    chat.expect("100 running")
    started = time.perf_counter()
    delays_ms = []
    while b"All are back." not in chat.bytes:
        word = f"key{len(delays_ms)}."
        pressed = time.perf_counter()
        chat.type(f"\x15{word}")
        chat.expect(word)
        delays_ms.append((time.perf_counter() - pressed) * 1000)
        time.sleep(0.03)  # A fast typist.

    seconds = time.perf_counter() - started
    process = Path(f"/proc/{chat.process.pid}")
    cpu_ms = int((process / "schedstat").read_text().split()[0]) / 1e6
    peak = next(line for line in (process / "status").read_text().splitlines() if line.startswith("VmHWM"))
    print(
        f"\n{len(delays_ms)} keys in {seconds:.1f} s: echoed in {statistics.median(delays_ms):.1f} ms (median),"
        f" {statistics.quantiles(delays_ms, n=20)[-1]:.1f} ms (95th percentile), {max(delays_ms):.1f} ms (worst)."
        f"\nchat used {cpu_ms:.0f} ms of CPU and {int(peak.split()[1]) / 1024:.0f} MiB at most."
    )
