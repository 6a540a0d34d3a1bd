// The real program in a scratch home, and the browser on PATH: Chromium, or Firefox with BROWSER=firefox.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { appendFileSync, existsSync, mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { chromium, firefox } from "playwright-core";
import { ROUNDING_SESSION, roundingConversation } from "./demo/conversation.js";
import { daysAgo, demo } from "./demo/index.js";
import { CUSTOMERS } from "./demo/projects.js";

const SUFFIX = process.platform === "win32" ? ".exe" : "";
const BUILT = fileURLToPath(new URL(`../../target/debug/office-recorder${SUFFIX}`, import.meta.url));
const PROGRAM = process.env.OFFICE_RECORDER_BIN ?? BUILT;

export const IS_FIREFOX = process.env.BROWSER === "firefox";
export const LAPTOP = { width: 1366, height: 650 };
export const PHONE = { width: 360, height: 720 };
export const YESTERDAY = daysAgo(1);

/** Every view of the demo, by a name for its picture. */
export const VIEWS = {
  day: "",
  selection: `day?date=${YESTERDAY}&since=${YESTERDAY}T09:00Z&until=${YESTERDAY}T10:00Z`,
  week: `week?date=${YESTERDAY}`,
  month: `month?date=${YESTERDAY}`,
  year: "year",
  timesheet: `timesheet?period=${daysAgo(7)}..${YESTERDAY}&by=day,ticket&customer=Acme&round=up+15m&describe=on`,
  hours: "timesheet?period=last+7+days&agents=on",
  projects: "projects",
  project: "project?project=billing-api",
  sessions: "sessions",
  conversation: `session?id=${ROUNDING_SESSION}`,
  why: "search?q=~/code/billing-api/src/invoice/total.rs:1",
  search: "search?q=webhook",
  question: "search?q=why+were+webhooks+sent+twice%3F",
  status: "status",
};

/** The view of the turn in which the demo's agent was cut off. Only a search tells its id. */
export async function viewOfTurn(page, home) {
  await page.goto(`${home.address}search?q=outlive&type=agent_turn`);
  return page.locator("#results a.text").first().getAttribute("href");
}

/** A scratch home, with the page served from it once `serve` has been called. */
export class Home {
  path = realpathSync(mkdtempSync(join(tmpdir(), "home-")));
  code = join(this.path, "code");
  dataDir = join(this.path, ".office-recorder");
  #children = [];

  get #options() {
    const { PATH, SystemRoot } = process.env;
    const noBus = `unix:path=${this.path}/no-bus`;
    return { cwd: this.path, env: { PATH, SystemRoot, HOME: this.path, USERPROFILE: this.path, TZ: "UTC", DBUS_SYSTEM_BUS_ADDRESS: noBus } };
  }

  store(events) {
    mkdirSync(join(this.dataDir, "events"), { recursive: true });
    const days = {};
    for (const event of events) (days[event.timestamp.slice(0, 10)] ??= []).push(`${JSON.stringify(event)}\n`);
    for (const [day, lines] of Object.entries(days)) appendFileSync(join(this.dataDir, "events", `${day}.jsonl`), lines.join(""));
    return this;
  }

  /** The demo's last `days` days, with one real repository that has two worktrees. */
  withDemo(days) {
    this.store(demo(this.code, days));
    writeFileSync(join(this.dataDir, "office-recorder.config.json"), JSON.stringify({ watchRoots: [this.code], customers: CUSTOMERS }));
    const repository = join(this.code, "billing-api");
    const hotfix = join(this.code, "billing-api-hotfix");
    mkdirSync(join(repository, "src/invoice"), { recursive: true });
    writeFileSync(join(repository, "src/invoice/total.rs"), "pub fn total(&self) -> Money {}\n");
    const git = (...args) => execFileSync("git", ["-C", repository, "-c", "user.name=Demo", "-c", "user.email=demo@example.com", ...args], this.#options);
    git("init", "-q", "-b", "PAY-412-retry-webhooks");
    git("add", "-A");
    git("commit", "-q", "-m", "Start the billing service");
    git("worktree", "add", "-q", "-b", "PAY-420-rounding", hotfix);
    writeFileSync(join(repository, "lease.rs"), "");
    this.store(roundingConversation(hotfix, daysAgo(2)));
    const timestamp = `${daysAgo(2)}T18:00:00Z`;
    const place = { project: "billing-api", worktree: hotfix, branch: "PAY-420-rounding" };
    const note = { text: "Yen amounts are rounded twice", metadata: { next_step: "Round only in the invoice total" } };
    return this.store([{ id: "hotfix", timestamp, machine: "desk", source: "cli", type: "checkpoint", ...place, ...note }]);
  }

  /** Runs a command to its end, and returns what it printed. */
  run(...args) {
    return execFileSync(PROGRAM, args, { ...this.#options, encoding: "utf8" });
  }

  /** Starts a command, which runs until its `end` or `remove`. */
  start(...args) {
    const child = spawn(PROGRAM, args, { ...this.#options, stdio: ["ignore", "pipe", "ignore"] });
    const closed = once(child, "close");
    const end = () => {
      child.kill("SIGKILL");
      return closed;
    };
    this.#children.push(end);
    return { output: child.stdout, end };
  }

  async serve() {
    this.server = this.start("ui", "--no-open");
    for await (const address of createInterface(this.server.output)) return Object.assign(this, { address });
    throw new Error(`${PROGRAM} printed no address`);
  }

  async remove() {
    await Promise.all(this.#children.map((end) => end()));
    rmSync(this.path, { recursive: true });
  }
}

function findProgram(variable, names) {
  const folders = process.env.PATH.split(delimiter);
  const found = process.env[variable] ?? folders.flatMap((folder) => names.map((name) => join(folder, name + SUFFIX))).find(existsSync);
  if (!found) throw new Error(`no ${names[0]} on PATH; install it, or set ${variable} to its path`);
  return found;
}

/** A browser that prefers this colour scheme, and whose own services cannot look for their hosts. */
export function launch(colorScheme = "light") {
  if (IS_FIREFOX) {
    // A stock Firefox takes its colour scheme only at the start.
    const firefoxUserPrefs = { "network.dns.disabled": true, "layout.css.prefers-color-scheme.content-override": colorScheme === "dark" ? 0 : 1 };
    return firefox.launch({ channel: "moz-firefox", executablePath: findProgram("FIREFOX", ["firefox-esr", "firefox"]), firefoxUserPrefs });
  }
  const executablePath = findProgram("CHROMIUM", ["chromium", "chromium-browser", "google-chrome", "chrome"]);
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"] });
}
