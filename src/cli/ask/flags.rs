//! The groups of flags that the asking verbs share, and the request that each makes.

use crate::report::{Format, Request};

#[derive(clap::Args)]
pub struct Select {
    /// A project's name or path, or . for the current folder's
    #[arg(long, short)]
    project: Option<String>,
    /// Whole local days: today, yesterday, friday, "last workday", "this week", "last month", "last 7 days",
    /// september, 2026-09-08, 2026-09, 2026-09-01..2026-09-15
    #[arg(long)]
    period: Option<String>,
    /// From this time: 2026-09-08, 2026-09-08T14:30, 10:00, 2h, 3d, 1w, yesterday
    #[arg(long, alias = "start", value_name = "TIME")]
    since: Option<String>,
    /// Up to this time; a date means its start
    #[arg(long, alias = "end", value_name = "TIME")]
    until: Option<String>,
}

#[derive(clap::Args)]
pub struct PlainPeriod {
    /// The same as --period, and needs no quotes: last week
    #[arg(value_name = "PERIOD", conflicts_with_all = ["period", "since", "until"])]
    period_words: Vec<String>,
}

#[derive(clap::Args)]
pub struct JsonFlag {
    /// Print JSON, for scripts
    #[arg(long)]
    json: bool,
}

#[derive(clap::Args)]
pub struct List {
    #[command(flatten)]
    select: Select,
    /// How many entries, from 1 to 1000
    #[arg(long, short = 'n', value_name = "N", allow_negative_numbers = true)]
    limit: Option<i64>,
    #[command(flatten)]
    output: JsonFlag,
}

#[derive(clap::Args)]
pub struct EventFlags {
    /// Only events of this type, such as git_commit; or several, comma-separated
    #[arg(long = "type", value_name = "TYPE")]
    kind: Option<String>,
    /// Only commands that failed, yours or an agent's
    #[arg(long)]
    failed: bool,
    /// Continue where an earlier answer stopped
    #[arg(long, allow_hyphen_values = true)]
    cursor: Option<String>,
    #[command(flatten)]
    list: List,
}

impl Select {
    pub fn request(self) -> Request {
        Request {
            project: self.project,
            period: self.period,
            since: self.since,
            until: self.until,
            ..Request::default()
        }
    }
}

impl PlainPeriod {
    pub fn of(self, mut request: Request) -> Request {
        if !self.period_words.is_empty() {
            request.period = Some(self.period_words.join(" "));
        }
        request
    }
}

impl JsonFlag {
    pub fn of(self, request: Request) -> Request {
        Request { format: self.json.then_some(Format::Json), ..request }
    }
}

impl List {
    pub fn request(self) -> Request {
        Request { limit: self.limit, ..self.output.of(self.select.request()) }
    }
}

impl EventFlags {
    pub fn request(self) -> Request {
        Request { kind: self.kind, failed: self.failed, cursor: self.cursor, ..self.list.request() }
    }
}
