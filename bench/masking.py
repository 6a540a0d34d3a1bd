"""That masking takes time in proportion to a text's length, also where every word sets off a rule."""

import json
from functools import partial

from harness import RECORDER, median, row, scratch_home, section

SMALL_BYTES, LARGE_BYTES = 125_000, 1_000_000
# Eight times the text takes 8 times as long if the scan is linear, and 64 times if it is quadratic.
MAX_GROWTH = 16
PIECES = [
    *["a", " ", "\n", '"', "\\", "(", "1", "é", "a.", "a-", "a:", "a@", "a/", "Xk9#"],
    *["curl ", 'curl "', "mysql '", "echo a | ", "-u a ", "set a ", "create \\\n"],
    *["sk-a-", "eyJ-", "eyJa.", "ghp_", "-----BEGIN PRIVATE KEY-----\n", "-----BEGIN "],
    *["a://b:", "a://b:c@", "?key=", "admin / ", 'root", "', "a:5432:"],
    *["a_key=", 'key="', "token is ", "cookie:", "cookie: a=$", "Authorization: Digest ", "password(", "<password "],
    *["password=a ", "password: |\n", "${PASSWORD:-", "token=a1B2c3D4e5F6g7H8\n", "name: TOKEN\n", "密码："],
    *[",password\n", "password,", "a,password=“", "(password) VALUES (", "|密码|\n|-|\n", "|a|password|\n"],
]


def request_time(piece: str, size: int) -> float:
    """Of the hook that records a request, in a home of its own, so that no earlier request slows it."""
    with scratch_home() as home:
        request = piece * (size // len(piece.encode()))
        payload = {"hook_event_name": "UserPromptSubmit", "session_id": "s", "cwd": str(home.path), "prompt": request}
        home.run([RECORDER, "note", "Begin"])
        return median(partial(home.run, [RECORDER, "hook", "claude-code"], json.dumps(payload).encode()), 3)


def run() -> list[str]:
    """Prints the table, and returns the limits that were missed."""
    section(f"Masking {len(PIECES)} repetitive requests")
    large = {piece: request_time(piece, LARGE_BYTES) for piece in PIECES}
    growth = {piece: large[piece] / request_time(piece, SMALL_BYTES) for piece in PIECES}
    row("The slowest, of 1 MB", max(large.values()))
    row("The most that the time grows for eight times the text", max(growth.values()), unit="times")
    return [
        f"Masking {piece!r}: {times:.0f} times as long for eight times the text, where {MAX_GROWTH} are allowed"
        for piece, times in growth.items()
        if times > MAX_GROWTH
    ]
