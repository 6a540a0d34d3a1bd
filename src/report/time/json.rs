//! The timesheet for a script.

use serde_json::{Value, json};

use super::Timesheet;
use crate::query::time::{AgentTotals, Fees, TimeRow, seconds};

pub fn fields(sheet: &Timesheet) -> Value {
    let report = &sheet.report;
    let mut object = json!({"total_seconds": report.total.seconds});
    add_fees(&mut object, "total_", &report.fees);
    add_agents(&mut object, "total_", &report.agents, sheet);
    if report.rounded_away_seconds > 0 {
        object["rounded_away_seconds"] = report.rounded_away_seconds.into();
    }
    object["rows"] = report.rows.iter().map(|row| row_json(sheet, row)).collect();
    let title = |(title, seconds): &(String, u64)| json!({"title": title, "seconds": seconds});
    let titles = Vec::from_iter(report.unassigned_titles.iter().map(title));
    object["unassigned"] = json!({"seconds": report.unassigned_seconds, "titles": titles});
    if !sheet.warnings.is_empty() {
        object["warnings"] = sheet.warnings.clone().into();
    }
    object
}

fn row_json(sheet: &Timesheet, row: &TimeRow) -> Value {
    let mut object = json!({"key": row.keys.join(" / "), "seconds": row.length.seconds});
    for (by, key) in sheet.report.by.iter().zip(&row.keys) {
        object[by.name()] = key.as_str().into();
    }
    for (name, seconds) in [
        ("entered_seconds", row.entered_seconds),
        ("call_seconds", row.call_seconds),
        ("estimated_seconds", row.estimated_seconds),
    ] {
        if seconds > 0 {
            object[name] = seconds.into();
        }
    }
    if sheet.query.round.is_some() {
        object["unrounded_seconds"] = seconds(row.length.millis).into();
    }
    add_fees(&mut object, "", &row.fees);
    add_agents(&mut object, "", &row.agents, sheet);
    if sheet.query.describe {
        object["description"] = row.description.clone().into();
    }
    object
}

/// Several currencies have no sum, so they are listed.
fn add_fees(object: &mut Value, prefix: &str, fees: &Fees) {
    match Vec::from_iter(fees)[..] {
        [] => {}
        [(currency, money)] => {
            object[format!("{prefix}amount")] = money.json();
            if !currency.code.is_empty() {
                object["currency"] = currency.code.as_str().into();
            }
        }
        _ => {
            let listed = fees
                .iter()
                .map(|(currency, money)| json!({"amount": money.json(), "currency": currency.code}));
            object[format!("{prefix}amounts")] = listed.collect();
        }
    }
}

fn add_agents(object: &mut Value, prefix: &str, agents: &AgentTotals, sheet: &Timesheet) {
    if !sheet.query.agents {
        return;
    }
    let effort = &agents.effort;
    object[format!("{prefix}agent_seconds")] = agents.seconds.into();
    object[format!("{prefix}tokens")] = json!({
        "input": effort.input, "output": effort.output, "cache_read": effort.cache_read, "cache_write": effort.cache_write,
    });
    if sheet.has_costs && agents.has_cost() {
        object[format!("{prefix}cost")] = agents.cost.json();
    }
    if sheet.has_costs && !agents.unpriced.is_empty() {
        object["unpriced_models"] = json!(agents.unpriced);
    }
}
