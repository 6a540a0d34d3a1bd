// A made-up conversation with every kind of step, in which the agent was cut off.
const PLAN = `# Round once

1. Keep amounts in **minor units** until the total.
2. Round in \`Invoice::total\`, and nowhere else.

- [x] Find every rounding
- [ ] Remove the others`;

const REPLY = `## What I found

Yen amounts are rounded **twice**: for each line, and again in the total. See https://example.com/iso-4217.

| Currency | Lines | Total before | Total now |
|---|---|--:|--:|
| JPY | 3 × 33.4 | 99 | 100 |
| EUR | 3 × 0.334 | 0.99 | 1.00 |

\`\`\`rust
pub fn total(&self) -> Money {
    self.lines.iter().map(Line::exact).sum::<Exact>().round(self.currency)
}
\`\`\``;

export const ROUNDING_SESSION = "0199c2f4-7b1e-7c30-a5d2-3f8e61b04c97";

/** Its events, from 19:00 on a date. */
export function roundingConversation(worktree, date) {
  const at = (minute) => `${date}T19:${String(minute).padStart(2, "0")}:00Z`;
  const path = `${worktree}/src/invoice/total.rs`;
  const event = (minute, type, text, metadata) => ({
    id: `rounding-${type}-${minute}`, timestamp: at(minute), machine: "desk", source: "agent", type, text,
    project: "billing-api", worktree, branch: "PAY-420-rounding", metadata: { agent: "codex", session: ROUNDING_SESSION, ...metadata },
  });
  const turn = (minute, request, steps) => {
    const own = event(minute, "agent_turn", request, {});
    const told = steps.map((step, index) => ({ at: at(minute + 1 + index), ...step }));
    return [own, { ...event(minute, "agent_steps"), metadata: { turn: own.id, steps: told } }];
  };
  return [
    ...turn(0, "Why are yen invoices off by one?", [
      { kind: "delegated", name: "Find roundings", text: "List every call of `round` in the invoice code." },
      { kind: "report", name: "Find roundings", text: "There are two:\n- `Line::amount`\n- `Invoice::total`" },
      { kind: "edited", path },
      { kind: "said", text: REPLY },
      { kind: "ended", how: "answered" },
    ]),
    ...turn(10, "Plan how yen invoices can be rounded only once, and then do it", [
      { kind: "question", text: "Should old invoices be worked out again?" },
      { kind: "answer", text: "No, they have been sent." },
      { kind: "plan", text: PLAN },
      { kind: "approved" },
      { kind: "edited", path },
      { kind: "objection", text: "Do not touch the migration." },
      { kind: "said", text: "Then I will only change the total." },
      { kind: "ended", how: "limit" },
    ]),
    event(17, "agent_command", "cargo test yen", { exit: 101, cause: "yen_total: left 99, right 100" }),
    { ...event(30, "git_commit", "Round yen once"), source: "git", metadata: { head: "5c1e7a90", files: ["src/invoice/total.rs"] } },
  ];
}
