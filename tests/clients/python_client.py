"""The official Python client calls every tool of both servers, in each protocol era."""

import asyncio
import json
import subprocess
import sys
import tempfile
from pathlib import Path

from mcp import Client, StdioServerParameters

CALLS = json.loads(Path(__file__).with_name("calls.json").read_text())


async def check(program, verb, calls, mode):
    with tempfile.TemporaryDirectory() as home:
        notes = Path(home, "notes")
        notes.mkdir()
        Path(notes, "log.md").write_text("- [ ] Plan\n")
        subprocess.run(["git", "init", "-q", "app"], cwd=home, check=True)
        Path(home, "app/lex.rs").write_text("fn lex() {}\n")
        server = StdioServerParameters(command=program, args=[verb, "--dir", str(notes)], env={"HOME": home}, cwd=home)
        async with Client(server, mode=mode) as client:
            assert client.protocol_version == ("2025-11-25" if mode == "legacy" else "2026-07-28")
            assert {tool.name for tool in (await client.list_tools()).tools} == {name for name, _, _ in calls}
            recorded_id = ""
            for name, arguments, expected in calls:
                filled = json.loads(json.dumps(arguments).replace("RECORDED_ID", recorded_id))
                result = await client.call_tool(name, filled)
                assert not result.is_error and expected in result.content[0].text, (name, result)
                if name == "record_event":
                    recorded_id = json.loads(result.content[0].text)["id"]
            if verb == "mcp":
                assert "Lexer done" in (await client.read_resource("office-history://today")).contents[0].text
                prompt = await client.get_prompt("resume", {"project": "parser"})
                assert "Write the grammar" in prompt.messages[0].content.text
    print(f"ok: Python client, {Path(program).name}, {mode}")


for mode in ("legacy", "auto", "2026-07-28"):
    asyncio.run(check(f"{sys.argv[1]}/office-recorder", "mcp", CALLS, mode))
    asyncio.run(check(f"{sys.argv[1]}/worklog-mcp", "serve", CALLS[-2:], mode))
