"""Times every tool, command, hook and page beside its peer, and prints the tables of docs/performance.md."""

import argparse
import os
import sys

import hooks
import importing
import watching
import writing
from harness import scratch_home
from inputs import history
from reading import FLOOR_EVENTS, Reading, print_table

PARTS = ["reading", "launch", "notes", "hooks", "import", "idle", "many", "huge"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--only", nargs="+", choices=[*PARTS, "floors"], default=PARTS, help="floors: the rows of reading that have one"
    )
    parser.add_argument("--events", nargs="+", type=int, default=[10_000, 1_000_000, 10_000_000])
    parser.add_argument("--seed", type=int, default=1, help="of the histories and the search words")
    parser.add_argument("--peer", default=os.environ.get("PYTHON_WORKLOG"), help="the Python worklog-mcp program")
    args = parser.parse_args()
    for part in args.only:
        with scratch_home() as home:
            match part:
                case "reading":
                    print_table({n: Reading(home, history(n, args.seed), n, args.seed).run() for n in args.events})
                case "floors":
                    reading = Reading(home, history(FLOOR_EVENTS, args.seed), FLOOR_EVENTS, args.seed)
                    print_table({FLOOR_EVENTS: reading.floors()})
                    if reading.missed:
                        sys.exit("\n".join(reading.missed))
                case "launch":
                    writing.launching(home, args.peer, history(max(args.events), args.seed))
                case "notes":
                    writing.notes(home, args.peer)
                case "hooks":
                    hooks.run(home, history(1_000_000, args.seed), args.seed)
                case "import":
                    importing.run(home, args.seed)
                case "idle":
                    watching.idle(home)
                case "many":
                    watching.many(home)
                case "huge":
                    watching.huge(home, args.seed)


if __name__ == "__main__":
    main()
