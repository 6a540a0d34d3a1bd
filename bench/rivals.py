"""Ours beside agentsview, on a folder of Claude Code's transcripts. `run.py` starts it where there is no network."""

import json
import os
import random
import re
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path

from harness import RECORDER, Command, Home, median, once, row, run_for_peak, scratch_home, section
from reading import size

TIMES_FASTER, MEMORY_LIMIT_MB, DISK_LIMIT_MB = 10, 64, 20
ROUNDS, QUERIES = 3, 20
# We save no index of a day file that is under two seconds old, and its server has work of its own after it starts.
SETTLING_SECONDS = 5


@dataclass
class FirstAnswer:
    """What it took to go from nothing to the first answer."""

    milliseconds: float
    megabytes: float


class Ours:
    def __init__(self, home: Home) -> None:
        self.home = home
        self.data = home.path / ".office-recorder"
        self.importing: Command = [RECORDER, "import", "claude-code", home.path]

    def search(self, words: str) -> Command:
        return [RECORDER, "recall", words, "--limit=10"]

    def finds(self, words: str) -> bool:
        # A question of nothing but common words is refused, and has no reply.
        reply = self.home.run([*self.search(words), "--json"], ok=(0, 1))
        return bool(reply and json.loads(reply)["events"])

    def begin(self, words: str) -> FirstAnswer:
        shutil.rmtree(self.data, ignore_errors=True)
        times, peaks = zip(*(run_for_peak(self.home, step) for step in (self.importing, self.search(words))))
        return FirstAnswer(sum(times), max(peaks))

    def keywords(self, seed: int) -> list[str]:
        """Each is two words of one request. Words so common that they find nothing would be too quick."""
        self.home.run(self.importing)
        listed = self.home.run([RECORDER, "recent", "--type=agent_turn", "--limit=1000", "--json"])
        texts = (turn.get("text", "").lower() for turn in json.loads(listed)["events"])
        requests = [words for text in texts if len(words := sorted(set(re.findall(r"\b[a-z]{5,}\b", text)))) > 1]
        rng = random.Random(seed)
        pairs = (" ".join(rng.sample(words, 2)) for words in rng.choices(requests, k=5 * QUERIES))
        return list(islice(filter(self.finds, pairs), QUERIES))


class Agentsview:
    def __init__(self, home: Home, program: str) -> None:
        self.home = home
        self.program = program
        self.data = home.path / ".agentsview"
        self.running = ExitStack()
        self.stored = 0
        home.env |= {"AGENTSVIEW_DISABLE_UPDATE_CHECK": "1", "AGENTSVIEW_TELEMETRY_ENABLED": "0"}
        # Otherwise a command would leave a server of its own behind.
        home.env |= {"AGENTSVIEW_NO_DAEMON": "1"}

    def search(self, words: str) -> Command:
        every_session = ["--include-automated", "--include-children", "--include-one-shot"]
        return [self.program, "session", "search", "--fts", words, "--limit=10", *every_session]

    def finds(self, words: str) -> bool:
        return bool(json.loads(self.home.run([*self.search(words), "--json"]))["matches"])

    def begin(self, words: str) -> FirstAnswer:
        """Its search needs its server, which is left running."""
        shutil.rmtree(self.data, ignore_errors=True)
        syncing, peak = run_for_peak(self.home, [self.program, "sync"])
        self.stored = size(self.data)
        starting = once(lambda: self.running.enter_context(self.server()))
        return FirstAnswer(syncing + starting + once(partial(self.home.run, self.search(words))), peak)

    @contextmanager
    def server(self) -> Iterator[None]:
        with self.home.start([self.program, "serve", "--no-browser", "--no-sync"]) as server:
            assert server.stdout and any(b"listening at" in line for line in server.stdout), "its server has ended"
            yield


def compare(home: Home, program: str, seed: int) -> list[str]:
    """Prints the table, and returns the limits that were missed."""
    ours, theirs = Ours(home), Agentsview(home, program)
    keywords = ours.keywords(seed)
    with theirs.running:
        rounds = []
        for words in keywords[:ROUNDS]:
            # The server of the round before is still at work, and would take one of the cores from us.
            theirs.running.close()
            rounds.append((ours.begin(words), theirs.begin(words)))
        time.sleep(SETTLING_SECONDS)
        assert sum(map(theirs.finds, keywords)) > QUERIES / 2, "agentsview finds too few of the requests"
        searches = [[median(partial(home.run, side.search(words)), 5) for side in (ours, theirs)] for words in keywords]

    missed = []
    firsts = [[answer.milliseconds for answer in answers] for answers in rounds]
    peaks = [[answer.megabytes for answer in answers] for answers in rounds]
    for work, pairs, unit, limit in (
        ("From nothing to the first answer", firsts, "ms", None),
        ("Peak memory in that", peaks, "MB", MEMORY_LIMIT_MB),
        ("On disk, with the indexes", [[size(ours.data) / 1e6, theirs.stored / 1e6]], "MB", DISK_LIMIT_MB),
        ("Keywords, from a new process", searches, "ms", None),
    ):
        our_figure, their_figure = map(statistics.median, zip(*pairs))
        row(work, our_figure, ("agentsview", their_figure), unit)
        allowed = limit or their_figure / TIMES_FASTER
        if our_figure > allowed:
            missed.append(f"{work}: {our_figure:.1f} {unit}, where {allowed:.1f} are allowed")
    return missed


def main(transcripts: Path, program: str, seed: int) -> None:
    # Its server fetches prices, and has no setting against that.
    if Path("/proc/net/route").read_text().count("\n") > 1:
        sys.exit("agentsview must have no network, so start this through run.py")
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    with scratch_home() as home:
        # Both look in Claude Code's own place, where each project has a folder.
        projects = home.path / ".claude" / "projects"
        shutil.copytree(transcripts, projects / "project" if any(transcripts.glob("*.jsonl")) else projects)
        section(f"Beside agentsview, on {size(projects) / 1e6:,.0f} MB of transcripts")
        os.sync()
        missed = compare(home, program, seed)
    sys.exit("\n".join(missed) or None)


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2], int(sys.argv[3]))
