"""Makes the inputs, and keeps the large ones between runs."""

import datetime as dt
import json
import random
import re
import shutil
import sqlite3
import subprocess
import sys
import sysconfig
import uuid
from collections import Counter
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path

from harness import CACHE, Home


def kept(name: str, make: Callable[[Path], object]) -> Path:
    path, finished = CACHE / name, CACHE / f"{name}.done"
    if not finished.exists():
        shutil.rmtree(path, ignore_errors=True)
        CACHE.mkdir(parents=True, exist_ok=True)
        make(path)
        finished.touch()
    return path


@cache
def vocabulary() -> list[str]:
    """An engineer's English, commonest first: the words of Python's standard library."""

    def make(path: Path) -> None:
        words: Counter[str] = Counter()
        for file in sorted(Path(sysconfig.get_path("stdlib")).rglob("*.py")):
            if "site-packages" not in file.parts:
                words.update(re.findall(r"\b[a-z]{2,14}\b", file.read_text("utf-8", "replace")))
        path.write_text("\n".join(word for word, _ in words.most_common(30_000)))

    return kept("words.txt", make).read_text().split()


def history(events: int, seed: int) -> Path:
    """A data folder whose last day is yesterday."""
    vocabulary()
    last_day = dt.date.today() - dt.timedelta(days=1)
    options = [f"--events={events}", f"--seed={seed}", f"--last-day={last_day}", f"--words={CACHE / 'words.txt'}"]
    script = Path(__file__).with_name("make_history.py")
    return kept(
        f"history-{events}-{seed}-{last_day}",
        lambda path: subprocess.run([sys.executable, script, path, *options], check=True),
    )


def repository(home: Home, root: Path, files: int) -> Path:
    """Ten files a folder, three levels deep, with an ordinary ignore file."""
    for n in range(files):
        folder = root / f"src/m{n // 5000}/p{n // 10 % 500}"
        folder.mkdir(parents=True, exist_ok=True)
        (folder / f"file{n}.rs").write_text(f"// {n}\n")
    (root / ".gitignore").write_text("/target\nnode_modules/\n*.o\n*.log\n*.py[cod]\n.env*\n**/dist/\n.idea/\n")
    for arguments in (["init", "-q"], ["add", "."], ["commit", "-qm", "Start"]):
        home.run(["git", *arguments], cwd=root)
    return root


def huge_repository(home: Home) -> Path:
    def make(root: Path) -> None:
        repository(home, root, 200_000)
        for n in range(100_000):
            folder = root / f"node_modules/p{n // 10}"
            folder.mkdir(parents=True, exist_ok=True)
            (folder / f"{n}.js").touch()

    return kept("huge-repository", make)


def activitywatch_export(events: int, seed: int) -> Path:
    """Working days of windows, newest first, a third of them of no length."""

    def make(path: Path) -> None:
        rng, words = random.Random(seed), vocabulary()[:5000]
        windows: list[dict[str, object]] = []
        presence = []
        morning = dt.datetime(2026, 12, 18, 8, tzinfo=dt.UTC)
        while len(windows) < events:
            clock = morning
            day: list[dict[str, object]] = []
            for _ in range(min(4000, events - len(windows))):
                duration = 0 if rng.random() < 1 / 3 else round(rng.expovariate(1 / 12), 3)
                app, name = rng.choice(
                    [("code", " - Visual Studio Code"), ("firefox", " — Mozilla Firefox"), ("kitty", "")]
                )
                day.append(
                    {
                        "timestamp": clock.isoformat(),
                        "duration": duration,
                        "data": {"app": app, "title": " ".join(rng.choices(words, k=5)) + name},
                    }
                )
                clock += dt.timedelta(seconds=duration)
            windows += reversed(day)
            presence.append(
                {
                    "timestamp": morning.isoformat(),
                    "duration": (clock - morning).total_seconds(),
                    "data": {"status": "not-afk"},
                }
            )
            morning -= dt.timedelta(days=1)
        buckets = {
            f"aw-watcher-{name}_desk": {
                "id": f"aw-watcher-{name}_desk",
                "type": kind,
                "hostname": "desk",
                "events": listed,
            }
            for name, kind, listed in (("window", "currentwindow", windows), ("afk", "afkstatus", presence))
        }
        path.write_text(json.dumps({"buckets": buckets}))

    return kept(f"activitywatch-{events}-{seed}.json", make)


def transcript_turns(folder: Path, seed: int, start: dt.datetime, reads: int = 6) -> Iterator[str]:
    """Claude Code's lines for one turn after another, a second apart. As in life, most bytes are tools' output."""
    rng = random.Random(seed)
    words = vocabulary()[:5000]
    clock = start

    def line(role: str, content: object, **message: object) -> str:
        nonlocal clock
        clock += dt.timedelta(milliseconds=50)
        fields = {"type": role, "message": {"role": role, "content": content, **message}}
        fields |= {"uuid": str(uuid.UUID(int=rng.getrandbits(128))), "sessionId": f"session-{seed}", "cwd": str(folder)}
        stamp = clock.isoformat(timespec="milliseconds").replace("+00:00", "Z")
        return json.dumps(fields | {"timestamp": stamp}, separators=(",", ":")) + "\n"

    def text(count: int) -> str:
        return " ".join(rng.choices(words, k=count))

    def call(name: str, given: dict[str, str], output: str, is_error: bool = False) -> str:
        number = f"toolu_{rng.getrandbits(64):016x}"
        result = {"type": "tool_result", "tool_use_id": number, "content": output, "is_error": is_error}
        used = {"type": "tool_use", "id": number, "name": name, "input": given}
        return line("assistant", [used], stop_reason="tool_use") + line("user", [result])

    while True:
        file = str(folder / f"{text(1)}.py")
        lines = [line("user", text(20))]
        lines += [call("Read", {"file_path": file}, "\n".join(text(10) for _ in range(80))) for _ in range(reads)]
        lines.append(call("Edit", {"file_path": file, "old_string": text(30), "new_string": text(40)}, "Updated"))
        failure = f"Exit code 1\nFAILED tests/test_a.py::test_{text(1)} - AssertionError: {text(5)}"
        lines.append(call("Bash", {"command": "pytest -q"}, failure, is_error=True))
        lines.append(line("assistant", [{"type": "text", "text": text(100)}], stop_reason="end_turn"))
        yield "".join(lines)


def past_sessions(folder: Path, project: Path, seed: int) -> Path:
    """Transcripts of two weeks in a project: 60 sessions of twenty turns, of which none saved a checkpoint."""
    folder.mkdir()
    for number in range(60):
        start = dt.datetime.now(dt.UTC) - dt.timedelta(days=2, hours=4.5 * number)
        turns = transcript_turns(project, seed * 100_000 + number, start, reads=2)
        (folder / f"{number}.jsonl").write_text("".join(next(turns) for _ in range(20)))
    return folder


def transcripts(megabytes: int, seed: int) -> Path:
    """A folder of sessions of twenty turns, four to a day."""

    def make(folder: Path) -> None:
        folder.mkdir()
        for number in range(megabytes):
            start = dt.datetime(2026, 12, 18, tzinfo=dt.UTC) - dt.timedelta(hours=6 * number)
            turns = transcript_turns(Path("/home/dev/work/app"), seed * 100_000 + number, start)
            (folder / f"{number}.jsonl").write_text("".join(next(turns) for _ in range(20)))

    return kept(f"transcripts-{megabytes}-{seed}", make)


def atuin_history(commands: int, seed: int) -> Path:
    def make(path: Path) -> None:
        rng = random.Random(seed)
        words = vocabulary()[:5000]
        start = int(dt.datetime(2025, 1, 1, tzinfo=dt.UTC).timestamp())
        rows = (
            (
                f"{n:032x}",
                (start + 300 * n) * 10**9,
                10**8,
                0,
                " ".join(rng.choices(words, k=4)),
                "/home/dev",
                "desk:dev",
            )
            for n in range(commands)
        )
        with sqlite3.connect(path) as database:
            database.execute("create table history(id, timestamp, duration, exit, command, cwd, hostname)")
            database.executemany("insert into history values (?, ?, ?, ?, ?, ?, ?)", rows)

    return kept(f"atuin-{commands}-{seed}.db", make)


def commit_many(home: Home, root: Path, commits: int) -> Path:
    """A new repository whose commits, a minute apart, end now."""
    home.run(["git", "init", "-q", "-b", "main", root])
    now = int(dt.datetime.now(dt.UTC).timestamp())
    stream = ""
    for n in range(commits):
        subject = f"Change {n} of {root.name}"
        stream += f"commit refs/heads/main\ncommitter Dev <dev@example.com> {now - 60 * (commits - n)} +0000\n"
        stream += f"data {len(subject)}\n{subject}\nM 644 inline file{n % 50}\ndata {len(subject)}\n{subject}\n"
    home.run(["git", "fast-import", "--quiet"], stream.encode(), cwd=root)
    home.run(["git", "reset", "-q", "--hard"], cwd=root)
    return root
