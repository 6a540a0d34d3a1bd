//! One session's story as lines: where it stopped, and what was said before that.

use std::ops::RangeInclusive;

use super::stopped::{agent_name, ending_words};
use super::{Line, Rank, Section, Topic, name_list};
use crate::query::turns::{Job, Life, Plan, Quote, RemarkKind, Stopped, UserRequest, is_self_contained};
use crate::report::brief::Brief;
use crate::report::describe::{NAME_BYTES, TEXT_BYTES, Tone};
use crate::report::{Voice, when};
use crate::store::DAY_MS;
use crate::text::{count, cut_middle};

const TASK_BYTES: RangeInclusive<usize> = 500..=3000;
const PLAN_BYTES: RangeInclusive<usize> = 400..=3600;
const MESSAGE_BYTES: RangeInclusive<usize> = 300..=1500;
/// For the reply that a short request such as "fix them all" points at.
const REFERENT_BYTES: RangeInclusive<usize> = 400..=2400;
const CONTEXT_BYTES: RangeInclusive<usize> = 160..=700;
const LAST_WORDS_BYTES: RangeInclusive<usize> = 300..=2000;
const SUMMARY_BYTES: RangeInclusive<usize> = 400..=1500;
const JOB_BYTES: RangeInclusive<usize> = 240..=1400;
const TODO_BYTES: RangeInclusive<usize> = 80..=240;
const ASIDE_BYTES: RangeInclusive<usize> = 120..=260;
const EDITED_BYTES: usize = 400;
const ESSENTIAL_TODOS: usize = 8;
const ESSENTIAL_JOBS: usize = 3;
const MOST_JOBS: usize = 6;
const ESSENTIAL_REMARKS: usize = 4;
const MOST_PROGRESS: usize = 4;
/// Words in the heading under which a summary says what is left to do.
const NEXT_STEPS: [&str; 8] =
    ["next step", "next_step", "pending", "remain", "left to", "still to", "in progress", "task_state"];
const HEADING_BYTES: usize = 60;

/// Where the work stopped, in the order in which a successor needs it; and then what the user said earlier.
pub fn sections(voice: &Voice, brief: &Brief, stopped: &Stopped, failures: Vec<Line>) -> [Section; 2] {
    let is_open = brief.has_work_to_finish();
    let [since_task, earlier] = conversation(stopped, is_open);
    let mut lines = vec![ending(voice, brief, stopped)];
    lines.extend(since_task);
    lines.extend(stopped.plans.iter().filter_map(|plan| plan_line(stopped, plan, is_open)));
    // An agent that is told its own story has just been given the summary by its client.
    let is_due = |summary: &&Quote| !brief.agents.is_own && (is_open || summary.turn.0 == stopped.turn.id);
    lines.extend(stopped.summary.iter().filter(is_due).map(|summary| summary_line(stopped, summary)));
    lines.extend(failures);
    for (index, todo) in stopped.todos.iter().enumerate() {
        let (rank, label) = match &*todo.status {
            "in_progress" => (Rank::Essential, "to-do, in progress"),
            _ => (Rank::of_first(ESSENTIAL_TODOS, index), "to-do"),
        };
        lines.push(Line::new(rank, label, &todo.text).of(&stopped.turn).sized(TODO_BYTES));
    }
    if is_open {
        lines.extend(jobs(voice, brief, stopped));
    }
    lines.extend(files(voice, brief, "edited last", &stopped.edited));
    if stopped.was_cut_off() {
        let told = |said: &&Quote| lines.iter().all(|line| line.text != said.text);
        let latest = Vec::from_iter(stopped.progress.iter().filter(told).take(MOST_PROGRESS));
        lines.extend(
            latest.into_iter().rev().map(|said| reply(Rank::Terms, "it said on the way", said, ASIDE_BYTES)),
        );
    }
    let label = if stopped.was_cut_off() { "its last words" } else { "its reply" };
    let room = if is_open { LAST_WORDS_BYTES } else { CONTEXT_BYTES };
    lines.extend(stopped.last_words.iter().map(|words| reply(Rank::Essential, label, words, room.clone())));
    lines.extend(
        stopped
            .question
            .iter()
            .map(|asked| quote(Rank::Essential, "its open question", asked, CONTEXT_BYTES)),
    );
    let heading = if brief.agents.is_own { "Your own session so far" } else { "Where the work stopped" };
    [
        Section::new(Topic::Stopped, heading, lines),
        Section::new(Topic::Earlier, "What the user said before that task, oldest first", earlier),
    ]
}

fn ending(voice: &Voice, brief: &Brief, stopped: &Stopped) -> Line {
    let agent = agent_name(voice, stopped.agent.as_deref());
    // Nothing is known of an imported session's process, but none works on in silence for a day.
    let is_long_ago = voice.clock.now.as_millisecond() - stopped.end > DAY_MS;
    let ending = match (stopped.ended, stopped.life) {
        (None, _) if brief.agents.is_own => "was in the middle of a turn",
        (ended, Life::Unknown) if is_long_ago => ending_words(ended, Life::Gone),
        (ended, life) => ending_words(ended, life),
    };
    let (ago, moment) = (when::ago(voice.clock, stopped.end), when::moment(voice.clock, stopped.end));
    let mut words = format!("{agent} {ending}, {ago} ({moment})");
    match stopped.life {
        Life::Gone if stopped.was_cut_off() => words += "; it is gone",
        Life::Idle if !brief.agents.is_own => words += "; it is still open",
        _ => {}
    }
    if let Some(folder) = stopped.turn.path.as_ref().filter(|_| brief.agents.is_visitor) {
        words += &format!("; it ran in {}", voice.show(&crate::paths::display(folder.as_ref()), TEXT_BYTES));
    }
    if brief.commits.iter().chain(&brief.notes).any(|event| event.millis() > stopped.end) {
        words += "; work has gone on since";
    }
    for (index, id) in stopped.sessions.iter().enumerate().filter(|(_, id)| !id.is_empty()) {
        let which = if index == 0 { "the whole session" } else { "which carries on" };
        words += &format!("; {which}: show {}", voice.show(id, NAME_BYTES));
    }
    let mut line = Line::new(Rank::Essential, words, "").of(&stopped.turn);
    line.tone = (stopped.was_cut_off() && !stopped.life.is_in_turn()).then_some(Tone::Failure);
    line
}

/// All that the user said from the task on, and all before it. Each list is oldest first.
fn conversation(stopped: &Stopped, is_open: bool) -> [Vec<Line>; 2] {
    let task_time = stopped.task.as_ref().map_or(i64::MIN, |task| task.time);
    let is_plan = |request: &UserRequest| {
        stopped.plans.iter().any(|plan| plan.is_request && plan.text.turn == request.turn)
    };
    let mut said: Vec<(i64, Line)> = Vec::new();
    let mut add = |request: &UserRequest, before: Option<Line>, line: Line| {
        said.extend(before.into_iter().chain([line]).map(|line| (request.time, line)));
    };
    let reply_before =
        |request: &UserRequest, rank, label, room| Some(reply(rank, label, request.after.as_ref()?, room));
    let referent_room = if is_open { REFERENT_BYTES } else { CONTEXT_BYTES };

    if let Some(task) = &stopped.task {
        let room = match (is_open, is_plan(task)) {
            (true, true) => *TASK_BYTES.start()..=*PLAN_BYTES.end() + *TASK_BYTES.start(),
            (true, false) => TASK_BYTES,
            (false, _) => MESSAGE_BYTES,
        };
        add(task, None, message(Rank::Essential, "task", task, room));
        let label = "just before that, the agent had said";
        let before = match (is_self_contained(&task.text), is_open) {
            _ if is_plan(task) => None,
            (false, _) => reply_before(task, Rank::Essential, label, referent_room.clone()),
            (true, true) if stopped.nudge.is_none() => {
                reply_before(task, Rank::Terms, label, *CONTEXT_BYTES.start()..=*MESSAGE_BYTES.end())
            }
            (true, _) => None,
        };
        before.into_iter().for_each(|line| add(task, None, line));
    }
    // The first request says what the session is for, and a short task needs the last longer one.
    let longer = stopped.earlier.iter().position(|request| is_self_contained(&request.text));
    let needs_longer = stopped.task.as_ref().is_some_and(|task| !is_self_contained(&task.text));
    let opening = stopped.earlier.iter().rposition(|request| is_self_contained(&request.text));
    for (index, request) in stopped.earlier.iter().enumerate().rev().filter(|(_, request)| !is_plan(request))
    {
        let is_essential = Some(index) == opening || needs_longer && Some(index) == longer;
        let rank = if is_essential { Rank::Essential } else { Rank::Terms };
        let room = if is_open { MESSAGE_BYTES } else { ASIDE_BYTES };
        let question = request
            .after
            .as_ref()
            .filter(|words| is_open && words.asks() && !is_self_contained(&request.text));
        add(request, question.map(closing_question), message(rank, "user", request, room));
    }
    let first_assent = stopped.remarks.iter().rposition(|remark| {
        remark.kind == RemarkKind::Nudge && remark.request.time > task_time && remark.request.follows_reply
    });
    for (index, remark) in stopped.remarks.iter().enumerate().rev() {
        let request = &remark.request;
        let is_essential =
            request.time >= task_time && index < ESSENTIAL_REMARKS || Some(index) == first_assent;
        let rank = if is_essential { Rank::Essential } else { Rank::Terms };
        let (before, label) = match (remark.kind, &request.after) {
            (RemarkKind::Objection, _) => (None, "the user objected"),
            (RemarkKind::Answer, _) => {
                let (asked, answered) = dialog(rank, request);
                add(request, asked, answered);
                continue;
            }
            _ if Some(index) == first_assent => {
                (reply_before(request, rank, "the agent replied", referent_room.clone()), "user")
            }
            (_, Some(words)) if is_open && request.follows_reply && words.asks() => {
                (Some(closing_question(words)), "user")
            }
            _ => continue,
        };
        add(request, before, message(rank, label, request, MESSAGE_BYTES));
    }
    if let Some(nudge) = &stopped.nudge {
        let (label, room) = match nudge.follows_reply {
            true => ("the agent replied", referent_room),
            false => ("the agent had got as far as", CONTEXT_BYTES),
        };
        let line = message(
            Rank::Essential,
            if stopped.task.is_some() { "the user's last message" } else { "task" },
            nudge,
            ASIDE_BYTES,
        );
        add(nudge, reply_before(nudge, Rank::Essential, label, room), line);
    }
    said.sort_by_key(|(time, _)| *time);
    let since_task = said.split_off(said.partition_point(|(time, _)| *time < task_time));
    [since_task, said].map(|lines| lines.into_iter().map(|(_, line)| line).collect())
}

/// A question and its answer. Where a dialog had several questions, each line of the answer repeats one.
fn dialog(rank: Rank, answer: &UserRequest) -> (Option<Line>, Line) {
    let answered = message(rank, "the user answered", answer, MESSAGE_BYTES);
    let first_question = answer.after.as_ref().and_then(|asked| asked.text.lines().next());
    if !first_question.is_some_and(|question| answer.text.starts_with(question)) {
        return (
            answer.after.as_ref().map(|asked| quote(rank, "the agent asked", asked, ASIDE_BYTES)),
            answered,
        );
    }
    let pairs = answer.text.lines().map(|pair| cut_middle(pair, *MESSAGE_BYTES.start(), 35, " … "));
    let text = Vec::from_iter(pairs).join("\n");
    let is_excerpt = text.len() < answer.text.len();
    (None, Line { text, is_excerpt, ..answered.sized(2 * MESSAGE_BYTES.start()..=*MESSAGE_BYTES.end()) })
}

/// `None` if the task is that plan.
fn plan_line(stopped: &Stopped, plan: &Plan, is_open: bool) -> Option<Line> {
    let task = stopped.task.as_ref();
    if plan.is_request && task.is_some_and(|task| task.turn == plan.text.turn) {
        return None;
    }
    let mut label = match plan.approved {
        Some(true) => "approved plan",
        Some(false) => "plan that the user rejected",
        None => "plan with no verdict on record",
    }
    .to_owned();
    let later =
        task.into_iter().chain(&stopped.earlier).filter(|request| request.time > plan.text.turn.1).count();
    if later > 1 {
        label += &format!(", {} ago", count(later, "request"));
    }
    let room = match plan.approved {
        _ if !is_open => ASIDE_BYTES,
        Some(false) => CONTEXT_BYTES,
        _ if later > 1 && stopped.todos.is_empty() => MESSAGE_BYTES,
        _ => PLAN_BYTES,
    };
    Some(Line { start_percent: 80, ..quote(Rank::Essential, &label, &plan.text, room) })
}

/// The summary from where it turns to what is left, or else its end.
fn summary_line(stopped: &Stopped, summary: &Quote) -> Line {
    let is_heading = |line: &str| {
        let is_marked = line.starts_with(['#', '<', '*']) || line.ends_with([':', '*']);
        is_marked
            && line.len() <= HEADING_BYTES
            && NEXT_STEPS.iter().any(|words| line.to_lowercase().contains(words))
    };
    let lines = Vec::from_iter(summary.text.lines().map(str::trim));
    // In its first half, such a heading more likely retells a request.
    let in_second_half = (lines.len() / 2..lines.len()).find(|&place| is_heading(lines[place]));
    let start = in_second_half.or_else(|| lines.iter().rposition(|line| is_heading(line)));
    let is_stale = stopped.task.as_ref().is_some_and(|task| summary.turn.1 < task.time);
    let label = match is_stale {
        true => "from the summary at a compaction before that task",
        false => "from the summary at its last compaction",
    };
    let mut line =
        quote(Rank::Essential, label, summary, if is_stale { CONTEXT_BYTES } else { SUMMARY_BYTES });
    line.text = lines[start.unwrap_or(0)..].join("\n");
    Line { is_excerpt: true, start_percent: if start.is_some() { 55 } else { 20 }, ..line }
}

/// The latest jobs, those without a report before the others, and printed oldest first.
fn jobs(voice: &Voice, brief: &Brief, stopped: &Stopped) -> Vec<Line> {
    let mut jobs = Vec::from_iter(stopped.delegated.iter().enumerate());
    jobs.sort_by_key(|(age, job)| (*age > 0, job.report.is_some()));
    jobs.truncate(MOST_JOBS);
    let mut ranked = Vec::from_iter(jobs.into_iter().enumerate());
    ranked.sort_by_key(|(_, (age, _))| std::cmp::Reverse(*age));
    let mut lines = Vec::new();
    for (index, (_, job)) in ranked {
        let rank = if index < ESSENTIAL_JOBS { Rank::Essential } else { Rank::Terms };
        let named =
            |words: &Quote| Quote { text: format!("{}: {}", job.name, words.text), turn: words.turn.clone() };
        match job {
            Job { asked, report: Some(report), .. } => {
                lines.extend(asked.iter().map(|asked| quote(rank, "delegated", &named(asked), ASIDE_BYTES)));
                let (label, report) = match asked {
                    Some(_) => ("its report", report.clone()),
                    None => ("a subagent reported", named(report)),
                };
                lines.push(Line {
                    start_percent: 60,
                    ..quote(rank, label, &report, *ASIDE_BYTES.start()..=*JOB_BYTES.end())
                });
            }
            Job { asked, edited, last_words, .. } => {
                let label = "delegated, with no report yet";
                lines.extend(
                    asked.iter().map(|asked| Line {
                        start_percent: 70,
                        ..quote(rank, label, &named(asked), JOB_BYTES)
                    }),
                );
                lines.extend(
                    files(voice, brief, "that subagent edited", edited).map(|line| Line { rank, ..line }),
                );
                lines.extend(
                    last_words.iter().map(|words| reply(rank, "that subagent said last", words, ASIDE_BYTES)),
                );
            }
        }
    }
    lines
}

fn files(voice: &Voice, brief: &Brief, label: &str, paths: &[String]) -> Option<Line> {
    let turn = &brief.agents.stopped.as_ref()?.turn;
    let names = Vec::from_iter(paths.iter().map(|path| brief.edited_path(voice, turn, path)));
    let line = Line::new(Rank::Essential, label, name_list(&names, names.len(), EDITED_BYTES));
    (!names.is_empty()).then(|| line.sized(2 * EDITED_BYTES..=2 * EDITED_BYTES))
}

fn quote(rank: Rank, label: &str, quote: &Quote, room: RangeInclusive<usize>) -> Line {
    Line { event: Some(quote.turn.clone()), ..Line::new(rank, label, &quote.text).sized(room) }
}

/// A reply often opens with its summary, but its conclusion or question is at its end.
fn reply(rank: Rank, label: &str, words: &Quote, room: RangeInclusive<usize>) -> Line {
    Line { start_percent: 35, ..quote(rank, label, words, room) }
}

fn closing_question(words: &Quote) -> Line {
    Line { start_percent: 0, ..quote(Rank::Terms, "the agent asked", words, ASIDE_BYTES) }
}

/// Constraints and corrections stand at the end of a message, and so does what is asked after a pasted log.
fn message(rank: Rank, label: &str, request: &UserRequest, room: RangeInclusive<usize>) -> Line {
    Line {
        event: Some(request.turn.clone()),
        start_percent: 60,
        ..Line::new(rank, label, &request.text).sized(room)
    }
}
