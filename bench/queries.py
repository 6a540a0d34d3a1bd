"""What the benchmark searches for and asks, and the slow, plain search that checks the answers."""

import json
import random
import unicodedata
from pathlib import Path
from typing import Any

from inputs import vocabulary

LISTED = 100


def searches(seed: int) -> list[str]:
    """Six each of rare, absent, two-letter and non-Latin words, and of common ones that seldom meet."""
    rng = random.Random(seed)
    words = vocabulary()
    common = [word for word in words[100:600] if len(word) > 3]
    rare = rng.sample([word for word in words[len(words) // 2 :] if len(word) > 6], 6)
    absent = [a + b for a, b in zip(rng.sample(words[:3000], 4), rng.sample(words[3000:], 4))]
    absent += [f"{rng.getrandbits(32):08x}", "пропуск"]
    short = ["".join(rng.sample("abcdefghijklmnopqrstuvwxyz", 2)) for _ in range(5)] + ["中文"]
    foreign = ["ошибка", "ПАРСЕРА", "设计", "バグ", "übersicht", "CAFÉ"]
    together = [" ".join(rng.sample(common, 2 + n % 2)) for n in range(6)]
    return rare + absent + short + foreign + together


def questions(data: Path, seed: int) -> list[str]:
    """Twenty questions, each with five words of one turn's reply."""
    rng = random.Random(seed)
    asked = []
    for day in rng.choices(sorted((data / "events").iterdir()), k=20):
        replies = [
            json.loads(line)["metadata"]["outcome"]
            for line in day.read_text("utf-8").splitlines()
            if '"outcome":' in line
        ]
        asked.append("why did we " + " ".join(rng.choices(rng.choice(replies).replace(".", "").split(), k=5)) + "?")
    return asked


def fold(text: str) -> str:
    return unicodedata.normalize("NFC", text.casefold())


def holds(event: dict[str, Any], word: str) -> bool:
    values = [value for key, value in event.items() if key not in ("id", "timestamp", "metadata")]
    values += event.get("metadata", {}).values()
    by_id = len(word) >= 7 and event["id"].startswith(word)
    return by_id or any(word in fold(str(value)) for value in values)


def naive_search(data: Path, query: str) -> list[str]:
    """The ids of the newest matches. The generator writes each day in time order, and a later version holds the earlier."""
    words = fold(query).split()
    found: dict[str, None] = {}
    for day in sorted((data / "events").iterdir(), reverse=True):
        text = day.read_text("utf-8")
        folded = text.casefold()
        if not all(word in folded for word in words):
            continue
        # A turn's steps are in the line after it.
        in_steps = ""
        for line, folded_line in reversed(list(zip(text.splitlines(), folded.splitlines()))):
            if '"type":"agent_steps"' in line:
                steps = json.loads(line)["metadata"]["steps"]
                in_steps = fold(" ".join(step.get("text", "") for step in steps))
                continue
            if all(word in folded_line or word in in_steps for word in words):
                event = json.loads(line)
                if all(word in in_steps or holds(event, word) for word in words):
                    found[event["id"]] = None
            in_steps = ""
        if len(found) >= LISTED:
            break
    return list(found)[:LISTED]
