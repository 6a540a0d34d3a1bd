// Sessions, conversations, and a file's line in the search box.
import assert from "node:assert/strict";
import { accessibilityFaults, browserTests, heading, isInSight, press } from "./checks.js";
import { Home, IS_FIREFOX, LAPTOP, PHONE } from "./harness.js";

const NOW = Date.now();
const HOSTILE = "![x](http://127.0.0.1:1/x.png) <img src=x onerror=alert(1)> [a](javascript:alert(1)) [b](https://example.com/)";

function turn(minutesAgo, session, text, metadata) {
  const timestamp = new Date(NOW - minutesAgo * 60_000).toISOString();
  const own = { id: `${session}-turn-${minutesAgo}`, timestamp, machine: "desk", source: "agent", type: "agent_turn" };
  return { ...own, project: "parser", text, metadata: { agent: "codex", session, ...metadata } };
}
const cutOff = (minutesAgo, name) => turn(minutesAgo, name, `Rewrite the ${name} of the parser`, { ended: "limit" });
const marked = () => home.run("search", "is done", "--type", "session_done", "--json").match(/session \w+ is done/g) ?? [];

const long = Array.from({ length: 2000 }, (_, index) => turn(4000 - index, "long", `Port module m${index + 1}x`, { outcome: HOSTILE }));
const home = new Home().withDemo(2).store([...long, ...["lexer", "grammar", "printer", "loader"].map((name, age) => cutOff(10 + age, name))]);
const inBrowser = browserTests(home);
const rowOf = (page, name) => page.locator(".sessions li", { hasText: `Rewrite the ${name}` });

for (const [viewport, name] of [[LAPTOP, "lexer"], [PHONE, "grammar"]]) {
  inBrowser(`slow clicks or a repeated Enter mark one session, and take that back once, at ${viewport.width} pixels`, { viewport }, async (page) => {
    await page.goto(`${home.address}sessions`);
    const row = rowOf(page, name);
    const place = () => rowOf(page, "printer").evaluate((row) => row.offsetTop);
    const placeBefore = await place();
    const clickTwice = async (button, done) => {
      await button.click();
      await done();
      await page.mouse.down();
      await page.mouse.up();
    };
    const enterThrice = async (button, done) => {
      await button.focus();
      await press(page, "Enter", "Enter");
      await done();
      await press(page, "Enter");
    };
    for (const act of [clickTwice, enterThrice]) {
      for (const [button, words, marks] of [["Mark done", "Marked done", [`session ${name} is done`]], ["Undo", "Undone", []]]) {
        await act(row.getByRole("button", { name: button }), () => row.getByRole("status").getByText(words).waitFor());
        await page.waitForTimeout(500);
        assert.deepEqual([marked(), await place()], [marks, placeBefore]);
        if (act === clickTwice) assert.deepEqual(await accessibilityFaults(page), []);
      }
    }
  });
}

inBrowser("a double click opens a session, Back returns to its row, and Forward to its turn", {}, async (page) => {
  await page.goto(`${home.address}sessions`);
  await rowOf(page, "printer").locator("a.text").dblclick();
  await heading(page, "Conversation with codex");
  await page.goBack();
  await heading(page, "Sessions");
  assert.match(await page.locator(":focus").innerText(), /printer/);
  await page.goForward();
  await page.locator("#turn-1 h2:focus").waitFor();
});

inBrowser("the list keeps up, and the focus and a selection stay", IS_FIREFOX ? {} : { permissions: ["clipboard-read", "clipboard-write"] }, async (page) => {
  await page.goto(`${home.address}sessions`);
  const copy = rowOf(page, "loader").locator("[data-copy]");
  await copy.click();
  if (!IS_FIREFOX) assert.equal(await page.evaluate(() => navigator.clipboard.readText()), "codex resume loader");
  await rowOf(page, "loader").locator(".reopen code").evaluate((code) => getSelection().selectAllChildren(code));
  home.store([cutOff(1, "scanner")]).run("sessions", "--done", "loader");
  await rowOf(page, "scanner").waitFor();
  await page.locator("#done").getByText("Rewrite the loader").waitFor();
  assert.equal(await rowOf(page, "loader").count(), 1);
  assert.ok(await copy.evaluate((button) => button === document.activeElement));
  assert.equal(await page.evaluate(() => String(getSelection())), "codex resume loader");
});

for (const [name, options] of [["a laptop", {}], ["a phone", { viewport: PHONE }]]) {
  inBrowser(`a long conversation opens at the turn that was found, on ${name}`, options, async (page) => {
    await page.goto(`${home.address}search?q=m1234x`);
    await page.locator("#results a.text").click();
    await heading(page, "Turn 1234");
    assert.ok(await isInSight(page.locator("#turn-1234 mark")));
    await page.goto(page.url());
    await page.waitForFunction(() => scrollY > 0);
    assert.ok(await isInSight(page.locator("#turn-1234 mark")));
    assert.deepEqual(await page.locator("#turn-1234 :is(.prose a, img)").evaluateAll((all) => all.map((one) => one.href)), ["http://127.0.0.1:1/x.png", "https://example.com/"]);
    await page.getByRole("spinbutton").fill("77");
    await press(page, "Enter", "Enter");
    await heading(page, "Turn 77");
    assert.ok(await isInSight(page.locator("#turn-77 .user")));
    await press(page, "]");
    await heading(page, "Turn 81");
    assert.ok(await isInSight(page.locator("#turn-81 .user")));
    await page.goBack();
    await heading(page, "Turn 77");
    await page.goBack();
    await heading(page, "Turn 1234");
  });
}

inBrowser("a turn gets its commits, and a file that two checkouts have is chosen", {}, async (page) => {
  await page.goto(home.address);
  await page.getByRole("searchbox").fill("src/invoice/total.rs:1");
  await heading(page, "Which one?");
  assert.deepEqual(await accessibilityFaults(page), []);
  await page.getByRole("link", { name: /hotfix/ }).dblclick();
  await heading(page, /^Commit \w{7}/);
  await page.goBack();
  await heading(page, "Which one?");
  await page.getByRole("searchbox").fill("yen invoices once");
  await heading(page, "“yen invoices once”");
  await page.locator("#results a.text").first().click();
  await page.locator("#turn-2 .commits").waitFor();
  assert.equal(await page.locator(".commits").getByText("Round yen once").count(), 2);
  await page.locator("#turn-2 .commits").getByText("Round yen once").click();
  await heading(page, "Commit");
  await page.goBack();
  const commit = page.locator("#turn-2 .commits a:focus");
  await commit.waitFor();
  assert.ok(await isInSight(commit));
});

inBrowser("the second half of a double click does not follow a recorded link that has come under the pointer", {}, async (page) => {
  await page.goto(`${home.address}session?id=long`);
  const isFollowed = (link, detail) => {
    let wasFollowed = false;
    link.onclick = (event) => {
      wasFollowed = true;
      event.preventDefault();
    };
    link.dispatchEvent(new MouseEvent("click", { detail, bubbles: true, cancelable: true }));
    return wasFollowed;
  };
  const link = page.locator(".prose a").first();
  assert.deepEqual([await link.evaluate(isFollowed, 1), await link.evaluate(isFollowed, 2)], [true, false]);
});
