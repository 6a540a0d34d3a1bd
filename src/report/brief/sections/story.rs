//! One session's story as lines: where it stopped, and what was said before that.

use super::conversation::UserWords;
use super::stopped::{agent_name, ending_words};
use super::{ASIDE_BYTES, BriefLine, CONTEXT_BYTES, MESSAGE_BYTES, Rank, Room, Section, Topic, quote, reply};
use crate::paths;
use crate::query::event::shortened_id;
use crate::query::turns::{Job, Life, Plan, Quote, Stopped};
use crate::report::brief::Brief;
use crate::report::describe::{NAME_BYTES, TEXT_BYTES, Tone};
use crate::report::{Voice, when};
use crate::store::DAY_MS;
use crate::text::{count, name_list};

const PLAN_BYTES: Room = 400..=3600;
const LAST_WORDS_BYTES: Room = 300..=2000;
const SUMMARY_BYTES: Room = 400..=1500;
const JOB_BYTES: Room = 240..=1400;
const REPORT_BYTES: Room = 120..=1400;
const PROGRESS_BYTES: Room = 120..=500;
const TODO_BYTES: Room = 80..=240;
const EDITED_BYTES: usize = 400;
const ESSENTIAL_TODOS: usize = 8;
const ESSENTIAL_JOBS: usize = 3;
const MOST_JOBS: usize = 6;
const MOST_PROGRESS: usize = 4;
/// Words in the heading under which a summary says what is left to do.
const NEXT_STEPS: [&str; 8] =
    ["next step", "next_step", "pending", "remain", "left to", "still to", "in progress", "task_state"];
const HEADING_BYTES: usize = 60;

/// Where the work stopped, in the order in which a successor needs it; and then what the user said earlier.
pub fn sections(voice: &Voice, brief: &Brief, stopped: &Stopped, failures: Vec<BriefLine>) -> [Section; 2] {
    let is_open = brief.has_work_to_finish();
    let [since_task, earlier] = UserWords { stopped, is_open }.lines();
    let mut lines = vec![ending(voice, brief, stopped)];
    lines.extend(since_task);
    lines.extend(stopped.plans.iter().filter_map(|plan| plan_line(stopped, plan, is_open)));
    // An agent that is told its own story has just been given the summary by its client.
    let is_due = |summary: &&Quote| !brief.agents.is_own && (is_open || summary.turn.0 == stopped.turn.id);
    lines.extend(stopped.summary.iter().filter(is_due).map(|summary| summary_line(stopped, summary)));
    lines.extend(failures);
    lines.extend(todos(stopped));
    if is_open {
        lines.extend(jobs(voice, brief, stopped));
    }
    lines.extend(edited(voice, brief, stopped));
    if stopped.was_cut_off() {
        let told = |said: &&Quote| lines.iter().all(|line| line.text != said.text);
        let latest = Vec::from_iter(stopped.progress.iter().filter(told).take(MOST_PROGRESS));
        let on_the_way = |said| reply(Rank::Terms, "it said on the way", said, PROGRESS_BYTES);
        lines.extend(latest.into_iter().rev().map(on_the_way));
    }
    let label = if stopped.was_cut_off() { "its last words" } else { "its reply" };
    let room = if is_open { LAST_WORDS_BYTES } else { CONTEXT_BYTES };
    lines.extend(stopped.last_words.iter().map(|words| reply(Rank::Essential, label, words, room.clone())));
    if let Some(asked) = &stopped.question {
        lines.push(quote(Rank::Essential, "its open question", asked, CONTEXT_BYTES));
    }
    let heading = if brief.agents.is_own { "Your own session so far" } else { "Where the work stopped" };
    [
        Section::new(Topic::Stopped, heading, lines),
        Section::new(Topic::Earlier, "What the user said before that task, oldest first", earlier),
    ]
}

fn ending(voice: &Voice, brief: &Brief, stopped: &Stopped) -> BriefLine {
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
    if brief.agents.is_visitor
        && let Some(folder) = &stopped.turn.path
    {
        words += &format!("; it ran in {}", voice.show(&paths::display(folder.as_ref()), TEXT_BYTES));
    }
    let branch_now = brief.git.as_ref().and_then(|git| git.status.branch.as_ref());
    if let Some(branch) = &stopped.turn.branch
        && Some(branch) != branch_now
    {
        words += &format!("; it was on the branch {}", voice.show(branch, NAME_BYTES));
    }
    if brief.commits.iter().chain(&brief.notes).any(|event| event.millis() > stopped.end) {
        words += "; work has gone on since";
    }
    if stopped.was_cut_off() && !stopped.earlier.is_empty() {
        words += &format!("; its last turn: show {}", voice.show(shortened_id(&stopped.turn.id), NAME_BYTES));
    }
    for (index, id) in stopped.sessions.iter().enumerate().filter(|(_, id)| !id.is_empty()) {
        let which = if index == 0 { "the whole session" } else { "which carries on" };
        words += &format!("; {which}: show {}", voice.show(id, NAME_BYTES));
    }
    let mut line = BriefLine::new(Rank::Essential, words, "").of(&stopped.turn);
    let is_in_turn = matches!(stopped.life, Life::Working | Life::Asking);
    line.tone = (stopped.was_cut_off() && !is_in_turn).then_some(Tone::Failure);
    line
}

fn todos(stopped: &Stopped) -> impl Iterator<Item = BriefLine> {
    let is_older = stopped.todos_time.is_some_and(|time| time < stopped.task_time());
    let age = if is_older { ", from before that task" } else { "" };
    stopped.todos.iter().enumerate().map(move |(index, todo)| {
        let (rank, label) = match &*todo.status {
            "in_progress" => (Rank::Essential, "to-do, in progress"),
            _ => (Rank::of_first(ESSENTIAL_TODOS, index), "to-do"),
        };
        BriefLine::new(rank, format!("{label}{age}"), &todo.text).of(&stopped.turn).sized(TODO_BYTES)
    })
}

/// `None` if the task is that plan.
fn plan_line(stopped: &Stopped, plan: &Plan, is_open: bool) -> Option<BriefLine> {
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
        None if later > 1 => CONTEXT_BYTES,
        Some(true) if later > 1 && stopped.todos.is_empty() => MESSAGE_BYTES,
        _ => PLAN_BYTES,
    };
    Some(BriefLine { start_percent: 80, ..quote(Rank::Essential, &label, &plan.text, room) })
}

/// The summary from where it turns to what is left, or else its end.
fn summary_line(stopped: &Stopped, summary: &Quote) -> BriefLine {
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
    let is_stale = summary.turn.1 < stopped.task_time();
    let label = match is_stale {
        true => "from the summary at a compaction before that task",
        false => "from the summary at its last compaction",
    };
    let mut line =
        quote(Rank::Essential, label, summary, if is_stale { CONTEXT_BYTES } else { SUMMARY_BYTES });
    line.text = lines[start.unwrap_or(0)..].join("\n");
    BriefLine { is_excerpt: true, start_percent: if start.is_some() { 55 } else { 20 }, ..line }
}

/// The latest jobs, those without a report before the others, and printed oldest first.
fn jobs(voice: &Voice, brief: &Brief, stopped: &Stopped) -> Vec<BriefLine> {
    let mut jobs = Vec::from_iter(stopped.delegated.iter().enumerate());
    jobs.sort_by_key(|(age, job)| (*age > 0, job.report.is_some()));
    jobs.truncate(MOST_JOBS);
    let mut ranked = Vec::from_iter(jobs.into_iter().enumerate());
    ranked.sort_by_key(|(_, (age, _))| std::cmp::Reverse(*age));
    let mut lines = Vec::new();
    for (index, (_, job)) in ranked {
        let rank = if index < ESSENTIAL_JOBS { Rank::Essential } else { Rank::Terms };
        lines.extend(match &job.report {
            // The agent has had such a report for a while, and has likely acted on it.
            Some(report) if report.turn.1 < stopped.task_time() => {
                reported(job, report, Rank::Useful, ASIDE_BYTES)
            }
            Some(report) => reported(job, report, rank, REPORT_BYTES),
            None => unreported(voice, brief, job, rank),
        });
    }
    lines
}

fn reported(job: &Job, report: &Quote, rank: Rank, room: Room) -> Vec<BriefLine> {
    let told = |label, report: &Quote| BriefLine { start_percent: 60, ..quote(rank, label, report, room) };
    match &job.asked {
        Some(asked) => {
            vec![quote(rank, "delegated", &named(job, asked), ASIDE_BYTES), told("its report", report)]
        }
        None => vec![told("a subagent reported", &named(job, report))],
    }
}

fn unreported(voice: &Voice, brief: &Brief, job: &Job, rank: Rank) -> Vec<BriefLine> {
    let asked = job.asked.as_ref().map(|asked| BriefLine {
        start_percent: 70,
        ..quote(rank, "delegated, with no report yet", &named(job, asked), JOB_BYTES)
    });
    let edited = files(voice, brief, rank, "that subagent edited", &job.edited);
    let said =
        job.last_words.as_ref().map(|words| reply(rank, "that subagent said last", words, ASIDE_BYTES));
    [asked, edited, said].into_iter().flatten().collect()
}

fn named(job: &Job, words: &Quote) -> Quote {
    Quote { text: format!("{}: {}", job.name, words.text), turn: words.turn.clone() }
}

/// Files in other places have long paths, and get a line of their own so that they push out none of this checkout.
fn edited(voice: &Voice, brief: &Brief, stopped: &Stopped) -> Vec<BriefLine> {
    let is_here = |path: &String| {
        brief.worktree.as_ref().is_some_and(|root| paths::below(path.as_ref(), root).is_some())
    };
    let is_last_here = stopped.edited.first().is_some_and(is_here);
    let (last, earlier): (Vec<_>, Vec<_>) =
        stopped.edited.iter().cloned().partition(|path| is_here(path) == is_last_here);
    let last_label =
        if is_last_here && brief.agents.is_visitor { "edited last, here" } else { "edited last" };
    let earlier_label = if is_last_here { "also edited, elsewhere" } else { "also edited, here" };
    let lines = [(last_label, last), (earlier_label, earlier)];
    lines.iter().filter_map(|(label, paths)| files(voice, brief, Rank::Essential, label, paths)).collect()
}

fn files(voice: &Voice, brief: &Brief, rank: Rank, label: &str, paths: &[String]) -> Option<BriefLine> {
    let turn = &brief.agents.stopped.as_ref()?.turn;
    let names = Vec::from_iter(paths.iter().map(|path| brief.edited_path(voice, turn, path)));
    let line = BriefLine::new(rank, label, name_list(&names, names.len(), EDITED_BYTES));
    (!names.is_empty()).then(|| line.sized(2 * EDITED_BYTES..=2 * EDITED_BYTES))
}
