"""What the benchmarks share: a scratch home, an MCP client, timing and the printed table."""

import json
import os
import statistics
import subprocess
import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

CHECKOUT = Path(__file__).resolve().parent.parent
TARGET = Path(os.environ.get("CARGO_TARGET_DIR", CHECKOUT / "target"))
PROGRAMS = Path(os.environ.get("BENCH_PROGRAMS", TARGET / "release"))
RECORDER = str(PROGRAMS / "office-recorder")
WORKLOG = str(PROGRAMS / "worklog-mcp")
CACHE = Path(os.environ.get("BENCH_CACHE", TARGET / "bench"))

Command = Sequence[str | Path]


class Home:
    """A scratch home, whose programs get a cleared environment."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.env = {"HOME": str(path), "PATH": os.environ["PATH"], "LANG": "C.UTF-8", "TZ": "Europe/Berlin"}
        self.env |= {"GIT_CONFIG_NOSYSTEM": "1", "DBUS_SYSTEM_BUS_ADDRESS": f"unix:path={path}/no-bus"}
        (path / ".gitconfig").write_text("[user]\nname = Dev\nemail = dev@example.com\n[gc]\nauto = 0\n")

    def run(self, command: Command, stdin: bytes = b"", cwd: Path | None = None, ok: Sequence[int] = (0,)) -> bytes:
        done = subprocess.run(command, input=stdin, capture_output=True, env=self.env, cwd=cwd or self.path)
        if done.returncode not in ok:
            raise RuntimeError(f"{command}: {done.stderr.decode()}")
        return done.stdout

    @contextmanager
    def start(self, command: Command, cwd: Path | None = None) -> Iterator["subprocess.Popen[bytes]"]:
        pipe, null = subprocess.PIPE, subprocess.DEVNULL
        with subprocess.Popen(
            command, stdin=pipe, stdout=pipe, stderr=null, env=self.env, cwd=cwd or self.path
        ) as child:
            try:
                yield child
            finally:
                child.terminate()

    @contextmanager
    def server(self, command: Command, cwd: Path | None = None) -> Iterator["Server"]:
        with self.start(command, cwd) as child:
            yield Server(child)


@contextmanager
def scratch_home() -> Iterator[Home]:
    # /tmp may be memory, where a sync is free. Below the checkout, each question would be asked in that repository.
    with tempfile.TemporaryDirectory(prefix="office-recorder-bench-", dir="/var/tmp") as folder:
        yield Home(Path(folder))


class Server:
    """An MCP server on its standard streams, past the handshake."""

    def __init__(self, process: "subprocess.Popen[bytes]") -> None:
        self.process = process
        client = {"name": "bench", "version": "1"}
        self.request("initialize", {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client})
        self._write({"method": "notifications/initialized"})

    def _write(self, message: dict[str, Any]) -> None:
        assert self.process.stdin
        self.process.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
        self.process.stdin.flush()

    def request(self, method: str, params: dict[str, Any]) -> bytes:
        assert self.process.stdout
        self._write({"id": time.monotonic_ns() % 2**52, "method": method, "params": params})
        reply: bytes = self.process.stdout.readline()
        if b'"result"' not in reply[:80] or b'"isError":true' in reply[-80:]:
            raise RuntimeError(f"{params}: {reply[:300]!r}")
        return reply

    def call(self, tool: str, /, **arguments: object) -> bytes:
        return self.request("tools/call", {"name": tool, "arguments": arguments})

    def json(self, tool: str, /, **arguments: object) -> Any:
        return json.loads(json.loads(self.call(tool, format="json", **arguments))["result"]["content"][0]["text"])


def once(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return (time.perf_counter() - start) * 1000


def median(work: Callable[[], object], runs: int = 15, gap: float = 0) -> float:
    """Milliseconds, after one run to warm up."""
    work()
    times = []
    for _ in range(runs):
        time.sleep(gap)
        times.append(once(work))
    return statistics.median(times)


def megabytes(pid: int, field: str = "VmHWM") -> float:
    line = next(line for line in Path(f"/proc/{pid}/status").read_text().splitlines() if line.startswith(field))
    return int(line.split()[1]) / 1024


def section(title: str) -> None:
    print(f"\n### {title}\n\n| Work | Ours | Beside it | Ratio |\n|---|--:|---|--:|", flush=True)


def figure(value: float, unit: str) -> str:
    return f"{value:,.0f} {unit}" if value >= 100 else f"{value:.{2 if value < 10 else 1}f} {unit}"


def row(work: str, ours: float, peer: tuple[str, float] | None = None, unit: str = "ms") -> None:
    """One line of the table."""
    beside = f"{peer[0]} {figure(peer[1], unit)} | {peer[1] / max(ours, 1e-9):.1f}×" if peer else " | "
    print(f"| {work} | {figure(ours, unit)} | {beside} |", flush=True)


def run_for_peak(home: Home, command: Command) -> tuple[float, float]:
    """The milliseconds that a whole process takes, and the most megabytes that it held."""
    start = time.perf_counter()
    peak = 0.0
    with home.start(command) as child:
        assert child.stdout
        # Otherwise a long answer would fill the pipe, and never end.
        reader = threading.Thread(target=child.stdout.read)
        reader.start()
        while child.poll() is None:
            with suppress(StopIteration):
                peak = megabytes(child.pid)
            # Unlike a sleep, this ends as soon as the process does.
            reader.join(0.005)
        reader.join()
        assert child.returncode == 0, command
    return (time.perf_counter() - start) * 1000, peak
