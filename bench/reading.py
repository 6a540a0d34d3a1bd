"""Every question, through MCP, the command line and the web page, beside ripgrep on the same day files."""

import datetime as dt
import json
import math
import os
import shutil
import statistics
import urllib.parse
from collections import Counter
from functools import partial
from http.client import HTTPConnection
from pathlib import Path

from harness import RECORDER, Home, figure, median, megabytes, once
from queries import naive_search, questions, searches

# The floors hold on a million events. Two are in times ripgrep's speed, and two in its scans.
FLOOR_EVENTS = 1_000_000
SEARCH_FLOOR, QUESTION_FLOOR = 5, 1
FORGET_SCANS, RECLASSIFY_SCANS = 10, 50


def evict(folder: Path) -> None:
    """Drops a folder's file contents from the page cache."""
    os.sync()
    for file in (path for path in folder.rglob("*") if path.is_file()):
        with file.open("rb") as opened:
            os.posix_fadvise(opened.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


def write_again(folder: Path) -> None:
    """The least that changing every day takes: each file is replaced whole, and lasts through a power cut."""
    for file in sorted(folder.iterdir()):
        with (folder / "draft").open("wb") as draft:
            draft.write(file.read_bytes())
            draft.flush()
            os.fsync(draft.fileno())
        (folder / "draft").replace(file)


def size(folder: Path) -> int:
    return sum(file.stat().st_size for file in folder.rglob("*") if file.is_file())


class Reading:
    def __init__(self, home: Home, data: Path, events: int, seed: int) -> None:
        self.home = home
        self.data = data
        self.events = events
        self.searches = searches(seed)
        self.questions = questions(data, seed)
        self.scan = partial(home.run, ["rg", "--no-config", "-icF", "qzxjvkw", data / "events"], ok=(1,))
        self.yesterday = dt.date.today() - dt.timedelta(days=1)
        self.year = f"{self.yesterday - dt.timedelta(days=364)}..{self.yesterday}"
        self.last_day = max(day.stem for day in (data / "events").iterdir())
        self.missed: list[str] = []
        self.cells = {
            "*Day files*": f"*{size(data / 'events') / 1e6:,.0f} MB*",
            "*ripgrep's scan*": f"*{figure(median(self.scan, 9), 'ms')}*",
        }

    def cli(self, *arguments: str) -> bytes:
        return self.home.run([RECORDER, *arguments, "--data-dir", self.data])

    def scan_now(self) -> float:
        """Timed again beside each row, since the machine's speed drifts."""
        return median(self.scan, 5)

    def times_faster(self, work: str, ours: float, floor: float = 0, scan: float | None = None) -> None:
        ratio = (scan or self.scan_now()) / ours
        self.cells[work] = f"{figure(ours, 'ms')} ({ratio:.1f}×)"
        if ratio < floor:
            self.missed.append(f"{work}: {ratio:.1f} times as fast as ripgrep, where the floor is {floor}")

    def in_scans(self, work: str, ours: float, most: float = math.inf) -> None:
        scans = ours / self.scan_now()
        self.cells[work] = f"{figure(ours, 'ms')} ({scans:.1f} scans)"
        if scans > most:
            self.missed.append(f"{work}: {scans:.1f} scans, where {most} are allowed")

    def run(self) -> list[str]:
        """Prints the table, and returns the floors that were missed."""
        self.indexing()
        self.check_searches()
        project, turn = self.served()
        self.new_processes(project, turn)
        self.why(project)
        self.pages(project, turn)
        self.cold()
        self.rewriting()
        print(f"\n### Questions\n\n| Work | {self.events:,} events |\n|---|--:|")
        for work, cell in self.cells.items():
            print(f"| {work} | {cell} |", flush=True)
        return self.missed

    def indexing(self) -> None:
        shutil.rmtree(self.data / "index", ignore_errors=True)
        self.times_faster("No index: `recent`", once(partial(self.cli, "recent")))
        self.in_scans("No index: building the digests", once(partial(self.cli, "status")))
        self.in_scans("No index: the first `recall`", once(partial(self.cli, "recall", "anything", "indexed")))
        self.cells["Both indexes, of the day files"] = figure(
            100 * size(self.data / "index") / size(self.data / "events"), "%"
        )
        os.sync()

    def check_searches(self) -> None:
        for query in self.searches if self.events <= 1_000_000 else self.searches[::6]:
            found = [event["id"] for event in json.loads(self.cli("search", query, "--limit=100", "--json"))["events"]]
            assert found == naive_search(self.data, query), f"{query} differs from the naive scan"

    def served(self) -> tuple[str, str]:
        """Times each question through MCP, and returns the project and the turn that were asked about."""
        with self.home.server([RECORDER, "mcp", "--data-dir", self.data]) as server:
            project = server.json("list_projects")["projects"][0]["name"]
            turns = server.json("recent_activity", type="agent_turn", period=self.year, limit=1000)["events"]
            turn = turns[-1]["id"][:8]
            times = [median(partial(server.call, "search_activity", query=query), 7) for query in self.searches]
            self.times_faster("Search, MCP: median of 30", statistics.median(times), SEARCH_FLOOR)
            self.times_faster("Search, MCP: worst", max(times), QUESTION_FLOOR)
            times = [median(partial(server.call, "recall", query=question), 5) for question in self.questions]
            self.times_faster("Recall, MCP: median of 20", statistics.median(times), QUESTION_FLOOR)
            self.times_faster("Recall, MCP: worst", max(times), QUESTION_FLOOR)
            for name, tool, arguments, _ in self.reports(project, turn):
                self.times_faster(f"{name}, MCP", median(partial(server.call, tool, **arguments)), QUESTION_FLOOR)
            self.cells["MCP server's peak memory, after all of these"] = figure(megabytes(server.process.pid), "MB")
        return project, turn

    def new_processes(self, project: str, turn: str) -> None:
        times = [median(partial(self.cli, "search", query), 5) for query in self.searches]
        self.times_faster("Search, new process: median", statistics.median(times), QUESTION_FLOOR)
        self.times_faster("Search, new process: worst", max(times), QUESTION_FLOOR)
        times = [median(partial(self.cli, "recall", question), 3) for question in self.questions]
        self.times_faster("Recall, new process: median", statistics.median(times), QUESTION_FLOOR)
        for name, _, _, words in self.reports(project, turn):
            self.times_faster(f"{name}, new process", median(partial(self.cli, *words)), QUESTION_FLOOR)
        self.times_faster("`standup`", median(partial(self.cli, "standup")), QUESTION_FLOOR)
        self.times_faster("`standup` for a week", median(partial(self.cli, "standup", "last week")), QUESTION_FLOOR)

    def why(self, project: str) -> None:
        """The worst case: no turn wrote the line, and its file has the name that most of a project's turns edited."""
        turns = json.loads(self.cli("recent", "--type=agent_turn", "--project", project, "--limit=1000", "--json"))
        edited = Counter(path for turn in turns["events"] for path in turn["metadata"].get("edited", []))
        root = self.home.path / "why" / project
        file = root / edited.most_common(1)[0][0].split(f"/{project}/", 1)[1]
        file.parent.mkdir(parents=True)
        file.write_text("".join(f"let value_{line} = compute({line});\n" for line in range(1000)))
        for arguments in (["init", "-q"], ["add", "."], ["commit", "-qm", "Start"]):
            self.home.run(["git", *arguments], cwd=root)
        blame = median(partial(self.home.run, ["git", "blame", file], cwd=root))
        with self.home.server([RECORDER, "mcp", "--data-dir", self.data]) as server:
            served = median(partial(server.call, "why", path=str(file), line=500))
        for way, ours in (("MCP", served), ("new process", median(partial(self.cli, "why", f"{file}:500")))):
            self.cells[f"`why`, {way}"] = f"{figure(ours, 'ms')} (`git blame` + {figure(ours - blame, 'ms')})"

    def reports(self, project: str, turn: str) -> list[tuple[str, str, dict[str, object], list[str]]]:
        """Each one's name, its tool and arguments, and its command line."""
        invoice = {"period": "last month", "by": "day,ticket", "round": "15m"}
        return [
            ("The latest 100 events", "recent_activity", {}, ["recent"]),
            ("The latest failures", "recent_activity", {"failed": True}, ["recent", "--failed"]),
            (
                "One day's events",
                "activity_between",
                {"start": self.last_day, "end": self.last_day},
                ["recent", "--period", self.last_day],
            ),
            ("One turn by its id", "read_event", {"id": turn}, ["show", turn]),
            ("A year's time report", "time_report", {"period": self.year}, ["time", self.year]),
            (
                "A year's time report, with the agents' tokens",
                "time_report",
                {"period": self.year, "agents": True},
                ["time", self.year, "--agents"],
            ),
            (
                "A month's invoice, described",
                "time_report",
                {**invoice, "describe": True},
                ["time", "--describe", *(f"--{name}={value}" for name, value in invoice.items())],
            ),
            ("All-time files", "files_touched", {}, ["files"]),
            ("Diary", "what_was_i_doing", {}, ["diary"]),
            ("Brief", "reclaim_context", {"project": project}, ["resume", project]),
            ("Loose ends", "reclaim_context", {}, ["resume"]),
            ("Sessions", "list_sessions", {}, ["sessions"]),
            ("A year's sessions", "list_sessions", {"period": self.year}, ["sessions", self.year]),
            ("Projects", "list_projects", {}, ["projects"]),
            ("Status", "recorder_status", {}, ["status"]),
        ]

    def pages(self, project: str, turn: str) -> None:
        with self.home.start([RECORDER, "ui", "--no-open", "--data-dir", self.data]) as ui:
            assert ui.stdout
            printed = ui.stdout.readline().decode().split()
            address = urllib.parse.urlsplit(next(word for word in printed if word.startswith("http")))
            connection = HTTPConnection(address.netloc)

            def get(view: str) -> None:
                connection.request("GET", address.path + view)
                reply = connection.getresponse()
                assert reply.read() and reply.status == 200, f"{view}: {reply.status}"

            views = [f"{view}?date={self.last_day}" for view in ("day", "week", "month")]
            views.append(f"year?date={self.yesterday - dt.timedelta(days=60)}")
            views.append(f"timesheet?period={self.year}&by=day,project")
            views += ["projects", f"project?project={project}", "status", f"event?id={turn}", "sessions"]
            views += ["search?q=" + urllib.parse.quote(words) for words in (self.searches[0], self.questions[0])]
            times = {view: median(partial(get, view), 7) for view in views}
            slowest = max(times, key=lambda view: times[view])
            self.cells[f"Web page: median of {len(times)} views"] = figure(statistics.median(times.values()), "ms")
            self.cells["Web page: worst"] = f"{figure(times[slowest], 'ms')} ({slowest.split('?')[0]})"
            self.cells["Web server's peak memory"] = figure(megabytes(ui.pid), "MB")

    def cold(self) -> None:
        def from_disk(work: partial[bytes]) -> float:
            evict(self.data)
            return once(work)

        scan = from_disk(self.scan)
        self.cells["*Cold cache: ripgrep's scan*"] = f"*{figure(scan, 'ms')}*"
        for name, words in (
            ("a rare word", ["search", self.searches[0]]),
            ("a year's time", ["time", self.year]),
            ("`recent`", ["recent"]),
        ):
            self.times_faster(f"Cold cache: {name}", from_disk(partial(self.cli, *words)), scan=scan)

    def rewriting(self) -> None:
        """On a copy, since these change it."""
        original = self.data
        self.data = self.home.path / "copy"
        shutil.copytree(original / "events", self.data / "events")
        self.cli("status")
        os.sync()
        rare = self.searches[0]
        self.in_scans(
            "`forget --query`, showing only", once(partial(self.cli, "forget", "--query", rare)), FORGET_SCANS
        )
        self.in_scans(
            "`forget --query`, few matches", once(partial(self.cli, "forget", "--query", rare, "--yes")), FORGET_SCANS
        )
        everywhere = once(partial(self.cli, "forget", "--query", "kubectl", "--yes"))
        # This writes every day anew, as `reclassify` may. The disk alone takes over ten scans for that.
        self.in_scans("`forget --query`, matches on every day", everywhere, RECLASSIFY_SCANS)
        by_time = [row["key"] for row in json.loads(self.cli("time", self.year, "--json"))["rows"]]
        projects = [name for name in by_time if name != "(none)"]
        self.gather(projects[len(projects) // 2])
        self.in_scans("`reclassify --dry-run`", once(partial(self.cli, "reclassify", "--dry-run")), RECLASSIFY_SCANS)
        self.in_scans(
            "`reclassify --yes`, a middling project", once(partial(self.cli, "reclassify", "--yes")), RECLASSIFY_SCANS
        )
        self.gather(projects[len(projects) // 2], projects[0])
        self.in_scans(
            "`reclassify --yes`, the largest project", once(partial(self.cli, "reclassify", "--yes")), RECLASSIFY_SCANS
        )
        self.in_scans("*Writing and syncing every day file*", once(partial(write_again, self.data / "events")))
        shutil.rmtree(self.data)

    def gather(self, *projects: str) -> None:
        rules = [{"name": "gathered", "paths": [f"/home/dev/work/{project}" for project in projects]}]
        (self.data / "office-recorder.config.json").write_text(json.dumps({"projectRules": rules}))
