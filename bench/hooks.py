"""Hooks, prompts and the small commands, on a long history with a full day today."""

import datetime as dt
import json
import os
import pty
import re
import shutil
import statistics
import subprocess
from functools import partial
from pathlib import Path

from harness import RECORDER, Home, median, once, row, section
from inputs import past_sessions, repository, transcript_turns

LARGE_TRANSCRIPT_BYTES = 50_000_000
LONG_SESSION_TURNS = 3000
RUNS = 21
# In milliseconds. The start hook has its own beyond the time of `git status`.
START_LIMIT, END_LIMIT = 20, 10


def prompt_time(home: Home, shell: list[str], setup: str) -> float:
    """From Enter to the next prompt, in a real interactive shell."""
    terminal, inside = pty.openpty()
    with subprocess.Popen(
        ["setsid", "-c", *shell],
        stdin=inside,
        stdout=inside,
        stderr=inside,
        env=home.env | {"TERM": "dumb"},
        cwd=home.path,
    ) as child:

        def enter(line: str) -> None:
            os.write(terminal, line.encode() + b"\n")
            seen = b""
            while b"ready>" not in seen:
                seen += os.read(terminal, 4096)

        enter(f"{setup}; PS1='ready''>'")
        taken = median(partial(enter, "true"), 101, gap=0.02)
        child.kill()
    os.close(terminal)
    os.close(inside)
    return taken


def run(home: Home, history: Path, seed: int) -> list[str]:
    """Prints the table, and returns the limits that were missed."""
    section("Hooks and small commands, on a million events")
    data = home.path / ".office-recorder"
    shutil.copytree(history / "events", data / "events")
    last = max((data / "events").iterdir())
    # Today's file is a full day's, since revising a turn reads it. None of it may lie in the future.
    today = dt.datetime.now(dt.UTC).date()
    (data / "events" / f"{today}.jsonl").write_text(re.sub(rf"{last.stem}T..:..", f"{today}T00:00", last.read_text()))
    name = json.loads(home.run([RECORDER, "projects", "--json"]))["projects"][0]["name"]
    project = repository(home, home.path / name, 2000)
    home.run([RECORDER, "import", "claude-code", past_sessions(home.path / "past", project, seed)])
    os.sync()
    missed = agent_hooks(home, project, seed)
    report = "\0".join(["0", "", "5", str(project), "cargo test"]).encode()
    row("Recording a typed command", median(partial(home.run, [RECORDER, "hook", "shell"], report), RUNS))
    for shell in (["bash", "--norc", "-i"], ["zsh", "-f", "-i"]):
        hooked = prompt_time(home, shell, f'eval "$({RECORDER} init {shell[0]})"')
        row(f"Added wait for a {shell[0]} prompt", hooked - prompt_time(home, shell, "true"))
    after_writes(home)
    small_commands(home, project)
    return missed


def agent_hooks(home: Home, project: Path, seed: int) -> list[str]:
    transcript = home.path / "transcript.jsonl"
    with transcript.open("w") as file:
        earlier = transcript_turns(project, seed, dt.datetime.now(dt.UTC) - dt.timedelta(days=1), reads=2)
        file.writelines(next(earlier) for _ in range(LONG_SESSION_TURNS))
        while file.tell() < LARGE_TRANSCRIPT_BYTES:
            file.write(next(earlier))

    def hook(event: str, session: str = f"session-{seed}", dies: bool = False, **fields: str) -> bytes:
        payload = {"hook_event_name": event, "session_id": session, "cwd": str(project), **fields}
        # A hook takes its parent for the client, and `timeout` is one that ends with it.
        client = ["timeout", "60"] if dies else []
        return home.run([*client, RECORDER, "hook", "claude-code"], json.dumps(payload).encode())

    def begin_turn(number: int, dies: bool = False) -> tuple[str, float]:
        """Sends the next request, and adds its turn to the transcript. Returns the request and its hook's time."""
        turn = next(transcript_turns(project, seed + number, dt.datetime.now(dt.UTC) - dt.timedelta(seconds=1)))
        lines = turn.replace(f"session-{seed + number}", f"session-{seed}").splitlines(keepends=True)
        request = json.loads(lines[0])["message"]["content"]
        taken = once(partial(hook, "UserPromptSubmit", dies=dies, prompt=request, transcript_path=str(transcript)))
        with transcript.open("a") as file:
            file.writelines(lines[:-1] if dies else lines)
        return request, taken

    end_turn = partial(hook, "Stop", last_assistant_message="Fixed", transcript_path=str(transcript))
    start = partial(hook, "SessionStart", "next")
    row("The first hook of a session with a 50 MB transcript of 3,000 turns", once(end_turn))
    requests, ends, starts = [], [], []
    for number in range(1, RUNS + 1):
        requests.append(begin_turn(number)[1])
        ends.append(once(end_turn))
    row("Recording a request", statistics.median(requests))
    status = median(partial(home.run, ["git", "status"], cwd=project))
    assert b"pytest -q" in start()
    beside_live = median(start)
    for number in range(RUNS + 1, 2 * RUNS + 1):
        begin_turn(number, dies=True)
        starts.append(once(start))
    request, _ = begin_turn(2 * RUNS + 1, dies=True)
    assert request.encode() in start(), "the killed agent's story is not told"

    missed = []
    git = ("`git status`", status)
    for work, taken, peer, limit in (
        ("The end of a turn, with that transcript", statistics.median(ends), None, END_LIMIT),
        ("The start hook, beside that session and 60 others", beside_live, git, status + START_LIMIT),
        ("The same, with that session killed in an unread turn", statistics.median(starts), git, status + START_LIMIT),
    ):
        row(work, taken, peer)
        if taken > limit:
            missed.append(f"{work}: {taken:.1f} ms, where {limit:.1f} are allowed")
    return missed


def after_writes(home: Home) -> None:
    with home.server([RECORDER, "mcp"]) as server:
        row(
            "The resource `today`", median(partial(server.request, "resources/read", {"uri": "office-history://today"}))
        )

        def after_a_write(tool: str, **arguments: str) -> float:
            server.call("record_event", type="note", text="Lexer done")
            return once(partial(server.call, tool, **arguments))

        row(
            "The latest 100 events, MCP, just after a write",
            statistics.median(after_a_write("recent_activity") for _ in range(101)),
        )
        row(
            "Recall, MCP, just after a write",
            statistics.median(after_a_write("recall", query="lexer") for _ in range(RUNS)),
        )


def small_commands(home: Home, project: Path) -> None:
    notes = home.path / "notes"
    notes.mkdir()
    (notes / f"{dt.date.today()}.md").write_text("- [x] Sorted the inbox\n")
    for words in (
        ["note", "Lexer done"],
        ["log", "yesterday 9:00-10:00"],
        ["done", "Fixed the lexer", "--dir", str(notes)],
        ["doctor"],
        ["setup", "--dry-run"],
        ["init", "bash"],
        ["completions", "bash"],
    ):
        row(f"`{words[0]}`", median(partial(home.run, [RECORDER, *words], cwd=project, ok=(0, 1))))
    for pair in ((["pause"], ["unpause"]), (["start", str(project)], ["stop"])):
        times = [[once(partial(home.run, [RECORDER, *words])) for words in pair] for _ in range(5)]
        for words, taken in zip(pair, zip(*times)):
            row(f"`{words[0]}`", statistics.median(taken))
