"""Launching the servers, and writing through them."""

import datetime as dt
import itertools
import os
import statistics
import time
from functools import partial
from pathlib import Path

from harness import RECORDER, WORKLOG, Command, Home, median, megabytes, row, section


def launch(home: Home, command: Command, runs: int) -> tuple[float, float]:
    """From starting the process to the answer to tools/list, and its memory then."""
    times, memory = [], 0.0
    for _ in range(runs):
        start = time.perf_counter()
        with home.server(command) as server:
            server.request("tools/list", {})
            times.append((time.perf_counter() - start) * 1000)
            memory = megabytes(server.process.pid)
    return statistics.median(times), memory


def launching(home: Home, peer: str, data: Path) -> None:
    section("Launch to `tools/list`")
    python, python_memory = launch(home, [peer, "serve", "--dir", home.path], 7)
    ours, memory = launch(home, [WORKLOG, "serve", "--dir", home.path], 41)
    row("`worklog-mcp serve`", ours, ("Python", python))
    row("Its memory", memory, ("Python", python_memory), "MB")
    row(
        "`office-recorder mcp`, on the generated history",
        launch(home, [RECORDER, "mcp", "--data-dir", data], 41)[0],
        ("Python", python),
    )


def bare_write(path: Path, content: bytes, mode: str) -> None:
    with path.open(mode, buffering=0) as file:
        file.write(content)
        os.fsync(file.fileno())


def notes(home: Home, peer: str) -> None:
    section("Writing, through MCP")
    numbers = itertools.count()
    with home.server([RECORDER, "mcp"]) as server:
        bare = median(partial(bare_write, home.path / "bare", b"x" * 200, "ab"), 201)
        row(
            "`record_event`",
            median(partial(server.call, "record_event", type="note", text="Lexer done"), 201),
            ("a bare append and sync", bare),
        )
        entry = partial(server.call, "log_time", range="yesterday 9:00-10:00", project="parser")
        row("`log_time`", median(entry, 51), ("the same", bare))

    def folder_of(note: str, files: int) -> Path:
        folder = home.path / f"notes-{next(numbers)}"
        folder.mkdir()
        for age in reversed(range(files)):
            (folder / f"{dt.date.today() - dt.timedelta(days=age)}.md").write_text(note)
        os.sync()
        return folder

    def append(program: str, note: str, files: int, runs: int) -> float:
        with home.server([program, "serve", "--dir", folder_of(note, files)]) as server:
            return median(lambda: server.call("append", description=f"Finished task {next(numbers)}"), runs)

    small = "# Today\n\n- [x] Sorted the inbox\n"
    bare = median(partial(bare_write, home.path / "bare", small.encode(), "wb"), 101)
    ours = append(WORKLOG, small, 1, 101)
    row("A small `append`", ours, ("a bare write and sync", bare))
    row("The same", ours, ("Python", append(peer, small, 1, 101)))
    checks = []
    for program in (WORKLOG, peer):
        with home.server([program, "serve", "--dir", folder_of(small, 1)]) as server:
            checks.append(median(partial(server.call, "check"), 101))
    row("`check`", checks[0], ("Python", checks[1]))
    python = append(peer, small, 10_000, 9)
    row("`append` among 10,000 files", append(WORKLOG, small, 10_000, 21), ("Python", python))
    large = (
        small + "\nA paragraph about the day, with *some* Markdown in it and a [link](https://example.com).\n" * 110_000
    )
    python, sync = append(peer, large, 1, 9), median(partial(bare_write, home.path / "bare", large.encode(), "wb"), 9)
    row(
        f"`append` to a 10 MB note, of which a bare write and sync is {sync:.0f} ms",
        append(WORKLOG, large, 1, 9),
        ("Python", python),
    )
