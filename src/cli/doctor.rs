//! `doctor`: one line for each check, and the fix under each that fails.

use anyhow::{Result, ensure};

use super::say;
use super::waiting::with_spinner;
use crate::config::Places;
use crate::report::page::{BAD, GOOD, NOTABLE, QUIET};
use crate::report::to_json;
use crate::setup::doctor::{self, Finding, Level};
use crate::text::{count, one_line};

const CHECK_BYTES: usize = 40;
const DETAIL_BYTES: usize = 1000;

#[derive(clap::Args)]
pub struct Args {
    /// Print the findings as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args, places: &Places) -> Result<()> {
    let findings = with_spinner("Checking", || doctor::examine(places));
    say(if args.json {
        to_json(&serde_json::json!({ "findings": findings }))?
    } else {
        findings.iter().map(describe).collect::<Vec<_>>().join("\n")
    })?;
    let failures = findings.iter().filter(|finding| finding.level == Level::Fail).count();
    ensure!(failures == 0, "{} failed", count(failures, "check"));
    Ok(())
}

fn describe(finding: &Finding) -> String {
    let (style, level) = match finding.level {
        Level::Ok => (GOOD, "ok"),
        Level::Note => (NOTABLE, "note"),
        Level::Fail => (BAD, "FAIL"),
    };
    let check = one_line(&finding.check, CHECK_BYTES);
    let detail = one_line(&finding.detail, DETAIL_BYTES);
    let fix = finding
        .fix
        .as_ref()
        .map(|fix| format!("\n{:22}{QUIET}fix:{QUIET:#} {}", "", one_line(fix, DETAIL_BYTES)));
    format!("{style}{level:<6}{style:#}{check:<16}{detail}{}", fix.unwrap_or_default())
}
