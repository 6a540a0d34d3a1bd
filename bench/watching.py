"""What the daemon costs, at default settings."""

import json
import os
import random
import resource
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from harness import RECORDER, Home, median, megabytes, once, row, section
from inputs import commit_many, huge_repository, repository

# ActivityWatch 0.14.0's server and two Python watchers, idle on X11: quoted, not run here.
ACTIVITYWATCH_MB, ACTIVITYWATCH_CPU_MS = 89, 291
OWN_MEMORY_LIMIT_MB, PEAK_MEMORY_LIMIT_MB = 5, 18


def cpu_ms(pid: int) -> float:
    """Of the living threads to the nanosecond, and of child processes to the clock tick. Threads that end only wait for Git."""
    living = sum(int((task / "schedstat").read_text().split()[0]) for task in Path(f"/proc/{pid}/task").iterdir()) / 1e6
    ticks = [
        int(field) * 1000 / os.sysconf("SC_CLK_TCK")
        for field in Path(f"/proc/{pid}/stat").read_text().rsplit(")", 1)[1].split()[11:15]
    ]
    return living + ticks[2] + ticks[3]


def a_minute_of(pid: int, work: Callable[[], object], every: float) -> float:
    before, start = cpu_ms(pid), time.monotonic()
    while time.monotonic() - start < 60:
        work()
        time.sleep(every)
    return (cpu_ms(pid) - before) * 60 / (time.monotonic() - start)


def await_start(home: Home) -> dict[str, dict[str, str]]:
    """Reads the daemon's own status file: running `status` would take a core from it."""
    while True:
        try:
            status = json.loads((home.path / ".office-recorder/state/daemon.json").read_text())
            if status["started"]:
                return dict(status["sources"])
        except (OSError, ValueError):
            pass
        time.sleep(0.005)


def idle(home: Home) -> list[str]:
    """Prints the table, and returns the limits that were passed."""
    section("The idle daemon: 20 repositories of 1,000 files, on X11, with PulseAudio and `browserHistory`")
    (home.path / ".office-recorder").mkdir()
    (home.path / ".office-recorder/office-recorder.config.json").write_text('{"browserHistory": true}')
    home.env["XDG_RUNTIME_DIR"] = str(home.path)
    sound = ["pulseaudio", "-n", "--exit-idle-time=-1", "-L", "module-native-protocol-unix", "-L", "module-null-source"]
    for n in range(20):
        repository(home, home.path / f"code/project{n}", 1000)
    with home.start(["Xvfb", "-displayfd", "1", "-nolisten", "tcp"]) as xvfb:
        assert xvfb.stdout
        home.env["DISPLAY"] = ":" + xvfb.stdout.readline().decode().strip()
        with (
            home.start(sound),
            home.start(["openbox"]),
            home.start(["xterm", "-T", "project1"]),
            home.start([RECORDER, "daemon", "--root", "code"]) as daemon,
        ):
            time.sleep(10)
            assert all(source["state"] == "ok" for source in await_start(home).values()), await_start(home)
            row("CPU a minute", a_minute_of(daemon.pid, lambda: None, 60), ("ActivityWatch", ACTIVITYWATCH_CPU_MS))
            row("Peak memory", megabytes(daemon.pid), ("ActivityWatch", ACTIVITYWATCH_MB), "MB")
            row("Its own memory, without shared code", megabytes(daemon.pid, "RssAnon"), unit="MB")
            row("From a commit to its event", median(partial(commit_and_wait, home, home.path / "code/project1"), 5))
            passed = []
            for what, field, limit in (
                ("Its own memory after commits", "RssAnon", OWN_MEMORY_LIMIT_MB),
                ("Peak memory after commits", "VmHWM", PEAK_MEMORY_LIMIT_MB),
            ):
                used = megabytes(daemon.pid, field)
                row(what, used, ("The limit", limit), "MB")
                if used > limit:
                    passed.append(f"{what}: {used:.1f} MB, where {limit} are allowed")
            return passed


def commit_and_wait(home: Home, root: Path) -> None:
    subject = f"Change {time.time_ns()}"
    home.run(["git", "commit", "-q", "--allow-empty", "-m", subject], cwd=root)
    while not any(subject in day.read_text() for day in (home.path / ".office-recorder/events").glob("*.jsonl")):
        time.sleep(0.005)


def many(home: Home) -> None:
    section("First sight of 500 repositories, with 20 commits each")
    for n in range(500):
        commit_many(home, home.path / f"code/project{n}", 20)
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    row("`start`, until it returns", once(partial(home.run, [RECORDER, "start", "code"])))
    try:
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        in_start = 1000 * (after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime)
        while "git" not in await_start(home):
            time.sleep(0.1)
        daemon = json.loads(home.run([RECORDER, "status", "--json"]))["pid"]
        row("CPU of `start`, with Git's", in_start)
        row("CPU of the daemon's first scan after it", cpu_ms(daemon))
    finally:
        home.run([RECORDER, "stop"])


def huge(home: Home, seed: int) -> None:
    section("A repository of 200,000 files in 20,000 folders, with 100,000 more in `node_modules`")
    root, rng = huge_repository(home), random.Random(seed)
    home.run(["git", "checkout", "-q", "."], cwd=root)
    home.run(["git", "clean", "-qfX", "src"], cwd=root)
    time.sleep(2)
    status = median(partial(home.run, ["git", "status"], cwd=root), 5)
    start = time.perf_counter()
    with home.start([RECORDER, "daemon", "--root", root]) as daemon:
        assert await_start(home)["files"]["state"] == "ok"
        row("Until it is all watched", (time.perf_counter() - start) * 1000, ("`git status`", status))
        time.sleep(5)

        def write(among: int, extension: str) -> None:
            n = rng.randrange(among)
            (root / f"src/m{n // 5000}/p{n // 10 % 500}/file{n}.{extension}").write_text(f"// {time.time()}\n")

        row(
            "Five saves a second, of a core",
            a_minute_of(daemon.pid, partial(write, 40, "rs"), 0.2) / 600,
            unit="%",
        )
        time.sleep(32)
        row(
            "A build writing 500 ignored files a second among the sources",
            a_minute_of(daemon.pid, partial(write, 20_000, "o"), 0.002) / 600,
            unit="%",
        )
        row("Memory after that", megabytes(daemon.pid, "VmRSS"), unit="MB")
        row("Peak memory", megabytes(daemon.pid), unit="MB")
