//! The verbs that ask the history. Each only turns its flags into the arguments of the matching tool.
//!
//! Most flags are shared, and all end in one [`Request`], so a verb lists its flags and has no struct of its own.

use std::io::Write;

use anyhow::Result;
use clap::{Arg, ArgMatches, ValueHint, arg, value_parser};

use super::waiting::{READING, with_spinner};
use super::{load, load_or_last_good, say, warn};
use crate::config::Places;
use crate::event::Origin;
use crate::recorder::Recorder;
use crate::report::branch::past_work;
use crate::report::describe::TEXT_BYTES;
use crate::report::events::Listing;
use crate::report::files::Touched;
use crate::report::projects::Directory;
use crate::report::recall::Recollection;
use crate::report::resume::Resume;
use crate::report::sessions::Sessions;
use crate::report::show::Shown;
use crate::report::status::Status;
use crate::report::time::{self, Timesheet, Tracker};
use crate::report::why::Why;
use crate::report::{Answers, Audience, Format, Records, Request, last_turn, reply, to_json};
use crate::text::one_line;

#[derive(Clone, Copy, PartialEq, clap::Subcommand)]
pub enum AskingVerb {
    /// Where you left off: checkpoint, Git, agent turns and failing commands
    #[command(args = [
        arg!(named: [PROJECT] "A project's name or path [default: the current folder's]").conflicts_with("project"),
        arg!(--query <WORDS> "Words whose matches come first"),
        arg!(--session <ID> "Tell this agent's session; any unambiguous start of its id will do"),
    ], args = list())]
    Resume,
    /// Each day as stretches of work
    #[command(args = [branch(), period_words()], args = list())]
    Diary,
    /// The last workday, ready to paste
    #[command(args = [branch(), period_words()], args = selection(), args = [customer(), json()])]
    Standup,
    /// Ask in your own words, and get the turns, notes, commits and failures that fit best
    #[command(arg = arg!(query: <QUESTION>...), args = list())]
    Recall,
    /// Why a line is there: the request, the agent's reasons and the commit
    #[command(args = [
        arg!(<path> "A file, or some of its lines: src/lex.rs, src/lex.rs:40 or src/lex.rs:40-52")
            .value_name("FILE[:LINE[-LINE]]")
            .value_hint(ValueHint::FilePath),
        json(),
    ])]
    Why,
    /// An agent's turn or session, a commit or any other event, whole
    #[command(args = [arg!(id: <ID> "An id from any list, a session's id or a commit's hash, or the start of one"), json()])]
    Show,
    /// Which agents are at work, wait for you or left something unfinished, and how to reopen each
    #[command(args = [
        arg!(--done <ID> "Record that this session needs no more attention; any unambiguous start of its id will do")
            .conflicts_with_all(["period_words", "project", "customer", "period", "since", "until", "limit"]),
        period_words(),
    ], args = list())]
    Sessions,
    /// Find events in which every word occurs, exactly; words in double quotes are a phrase
    #[command(arg = arg!(query: <WORD>...), args = event_flags(), args = list())]
    Search,
    /// The latest events
    #[command(args = event_flags(), args = list())]
    Recent,
    /// The paths touched, the latest first
    #[command(arg = arg!(query: [WORD]... "Only paths of events in which every word occurs"), args = list())]
    Files,
    /// Where the time went, by default today
    #[command(arg = period_words(), args = time_flags(), args = selection(), args = [customer(), json()])]
    Time,
    /// Every project, with its last activity
    #[command(args = [customer(), json()])]
    Projects,
    /// Whether recording works
    #[command(arg = json())]
    Status,
}

pub fn run(verb: AskingVerb, flags: &ArgMatches, places: &Places) -> Result<()> {
    let config = if verb == AskingVerb::Status { load_or_last_good(places) } else { load(places) };
    let answers = Answers::new(config?);
    let records = answers.records();
    let request = Request { standup: verb == AskingVerb::Standup, ..request(flags) };
    let reply = match verb {
        AskingVerb::Sessions if let Some(id) = flags.get_one::<String>("done") => {
            return mark_done(&records, id, request.is_json());
        }
        AskingVerb::Time if flags.get_flag("csv") || flags.contains_id("export") => {
            let tracker = flags.get_one("export").copied();
            let (file, warnings) = with_spinner(READING, || time::file(&records, &request, tracker))?;
            warnings.iter().for_each(|warning| warn(warning));
            return Ok(std::io::stdout().write_all(file.as_bytes())?);
        }
        AskingVerb::Resume => reply::<Resume>,
        AskingVerb::Diary | AskingVerb::Standup => past_work,
        AskingVerb::Recall => reply::<Recollection>,
        AskingVerb::Why => reply::<Why>,
        AskingVerb::Show => reply::<Shown>,
        AskingVerb::Sessions => reply::<Sessions>,
        AskingVerb::Search | AskingVerb::Recent => reply::<Listing>,
        AskingVerb::Files => reply::<Touched>,
        AskingVerb::Time => reply::<Timesheet>,
        AskingVerb::Projects => reply::<Directory>,
        AskingVerb::Status => reply::<Status>,
    };
    say(with_spinner(READING, || reply(&records, &request, Audience::Person))?)
}

fn mark_done(records: &Records, id: &str, as_json: bool) -> Result<()> {
    let voice = records.voice(Audience::Person);
    let last = with_spinner(READING, || records.ask(|| last_turn(records, &voice, id)))?;
    let mark = Recorder::new(records.config()).record_session_done(Origin::Cli, &last.event)?;
    say(if as_json { to_json(&mark)? } else { format!("Recorded: {}.", one_line(mark.text(), TEXT_BYTES)) })
}

/// A flag that the verb does not have counts as not given. Several words make one text.
pub fn request(flags: &ArgMatches) -> Request {
    let text = |id| Some(Vec::from_iter(flags.try_get_many::<String>(id).ok()??.cloned()).join(" "));
    let is_set = |id| matches!(flags.try_get_one(id), Ok(Some(true)));
    Request {
        project: text("named").or(text("project")),
        query: text("query"),
        since: text("since"),
        until: text("until"),
        period: text("period_words").or(text("period")),
        kind: text("type"),
        failed: is_set("failed"),
        limit: flags.try_get_one("limit").ok().flatten().copied(),
        cursor: text("cursor"),
        id: text("id"),
        session: text("session"),
        branch: text("branch"),
        path: text("path"),
        by: text("by"),
        customer: text("customer"),
        round: text("round"),
        round_up: text("round-up"),
        describe: is_set("describe"),
        agents: is_set("agents"),
        format: is_set("json").then_some(Format::Json),
        ..Request::default()
    }
}

pub fn selection() -> [Arg; 4] {
    [
        arg!(-p --project <PROJECT> "A project's name or path, or . for the current folder's"),
        arg!(--period <PERIOD> "Whole local days: today, yesterday, friday, \"last workday\", \"this week\", \
            \"last month\", \"last 7 days\", september, 2026-09-08, 2026-09, 2026-09-01..2026-09-15"),
        arg!(--since <TIME> "From this time: 2026-09-08, 2026-09-08T14:30, 10:00, 2h, 3d, 1w, yesterday")
            .alias("start"),
        arg!(--until <TIME> "Up to this time; a date means its start").alias("end"),
    ]
}

fn list() -> impl Iterator<Item = Arg> {
    let limit = arg!(-n --limit <N> "How many entries, from 1 to 1000");
    let limit = limit.value_parser(value_parser!(i64)).allow_negative_numbers(true);
    selection().into_iter().chain([customer(), limit, json()])
}

fn event_flags() -> [Arg; 3] {
    [
        arg!(--type <TYPE> "Only events of this type, such as git_commit; or several, comma-separated"),
        arg!(--failed "Only commands that failed, yours or an agent's"),
        arg!(--cursor <CURSOR> "Continue where an earlier answer stopped").allow_hyphen_values(true),
    ]
}

fn time_flags() -> [Arg; 7] {
    [
        arg!(--by <KEYS> "project, day, branch, ticket, app, customer, agent or model; or several, as in day,project")
            .default_value("project"),
        arg!(--round <STEP> "Round each row to the nearest step, such as 15m"),
        arg!(--"round-up" <STEP> "Round each row up to a whole step, such as 15m").conflicts_with("round"),
        arg!(--agents "Add the agents' time, tokens and cost beside your hours"),
        arg!(--describe "Add each row's done items, entries and commits"),
        arg!(--csv "Print CSV, for a spreadsheet").conflicts_with("json"),
        arg!(--export <TRACKER> "Print your stretches of work as the CSV that a time tracker imports")
            .value_parser(value_parser!(Tracker))
            .ignore_case(true)
            .conflicts_with_all(["json", "csv"]),
    ]
}

fn period_words() -> Arg {
    arg!(period_words: [PERIOD]... "The same as --period, and needs no quotes: last week")
        .conflicts_with_all(["period", "since", "until"])
}

fn branch() -> Arg {
    arg!(--branch [NAME] "Tell one branch from its start: what was asked, decided, tried and committed \
        [default: the current one]")
    .default_missing_value(".")
}

fn customer() -> Arg {
    arg!(--customer <NAME> "Only this customer's projects")
}

fn json() -> Arg {
    arg!(--json "Print JSON, for scripts")
}
