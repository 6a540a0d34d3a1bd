"""Times every tool, command, hook and page beside its peer, and prints the tables of docs/performance.md."""

import argparse
import os
import subprocess
import sys
from pathlib import Path

import hooks
import importing
import masking
import watching
import writing
from harness import scratch_home
from inputs import history
from reading import FLOOR_EVENTS, Reading

PARTS = ["reading", "launch", "notes", "hooks", "masking", "import", "idle", "many", "huge", "rivals"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=PARTS)
    parser.add_argument("--events", type=int, default=FLOOR_EVENTS, help="the size of the history")
    parser.add_argument("--seed", type=int, default=1, help="of the histories and the search words")
    parser.add_argument("--peer", default=os.environ.get("PYTHON_WORKLOG"), help="the Python worklog-mcp program")
    parser.add_argument("--agentsview", help="agentsview's own program, not the Python script that starts it")
    parser.add_argument("--transcripts", type=Path, help="a folder of Claude Code's, for the part `rivals`")
    args = parser.parse_args()
    args.only = args.only or [part for part in PARTS if part != "rivals" or args.transcripts]
    if "rivals" in args.only and not (args.transcripts and args.agentsview):
        parser.error("the part `rivals` needs --transcripts and --agentsview")
    if not args.peer and {"launch", "notes"} & set(args.only):
        parser.error("the parts `launch` and `notes` need --peer")
    missed: list[str] = []
    for part in args.only:
        with scratch_home() as home:
            match part:
                case "reading":
                    floors = Reading(home, history(args.events, args.seed), args.events, args.seed).run()
                    missed += floors if args.events == FLOOR_EVENTS else []
                case "launch":
                    writing.launching(home, args.peer, history(args.events, args.seed))
                case "notes":
                    writing.notes(home, args.peer)
                case "hooks":
                    missed += hooks.run(home, history(args.events, args.seed), args.seed)
                case "masking":
                    missed += masking.run()
                case "import":
                    importing.run(home, args.seed)
                case "idle":
                    missed += watching.idle(home)
                case "many":
                    watching.many(home)
                case "huge":
                    watching.huge(home, args.seed)
                case "rivals":
                    without_network = ["unshare", "--net", "--map-root-user"]
                    script = [sys.executable, str(Path(__file__).with_name("rivals.py"))]
                    given = [args.transcripts, args.agentsview, str(args.seed)]
                    if subprocess.run([*without_network, *script, *given]).returncode:
                        missed.append("The part `rivals` failed, as told above")
    if missed:
        sys.exit("\n".join(missed))


if __name__ == "__main__":
    main()
