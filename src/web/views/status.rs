//! The recorder's health.

use anyhow::Result;
use maud::{Markup, html};

use crate::report::status::Status;
use crate::report::{Request, when};
use crate::store::liveness::SourceState;
use crate::web::health::{self, Concern};
use crate::web::layout::HtmlPage;
use crate::web::parts;
use crate::web::visit::Visit;

const DETAIL_BYTES: usize = 500;

pub fn show(visit: &Visit) -> Result<HtmlPage> {
    let status = visit.gather::<Status>(&Request::default())?;
    let concerns = health::concerns(visit);
    let (_, state) = health::summary(&concerns);
    let latest = status.latest_event.as_ref().map(|event| when::ago(visit.clock(), event.millis()));
    let more = html! { span.quiet { code { "office-recorder doctor" } " checks more" } };
    let body = html! {
        (parts::heading("Recorder", &format!("{state} · version {}", status.version), html! {}))
        (parts::figures(&[
            ("Latest event", latest.unwrap_or_else(|| "None yet".to_owned())),
            ("Events", status.events.to_string()),
            ("Day files", status.event_files.to_string()),
            ("Damaged lines", status.damaged_lines.to_string()),
        ]))
        // The script draws this view again when the light changes.
        div data-follows-light { (parts::card("Health", more, checks(visit, &status, &concerns))) }
        (parts::card("Places", html! {}, places(visit, &status)))
    };
    Ok(HtmlPage::new("Recorder", body))
}

fn checks(visit: &Visit, status: &Status, concerns: &[Concern]) -> Markup {
    let row = |tone: &str, name: &str, text: Markup| {
        html! { div { dt.light.(tone) { span { (name) } } dd { (text) } } }
    };
    html! {
        dl.facts {
            @for concern in concerns { (row(concern.tone, concern.label, concern.advice.clone())) }
            @if let Some((pid, started)) = status.pid.zip(status.started) {
                @let since = when::moment(visit.clock(), started.as_millisecond());
                (row("good", "Daemon", html! { "Running since " (since) " (process " (pid) ")." }))
            }
            @for (name, source) in &status.sources {
                @let (tone, prefix) = match source.state {
                    SourceState::Ok => ("good", ""),
                    SourceState::Off => ("off", "Off: "),
                    SourceState::Failing => ("bad", "Failing: "),
                };
                @let detail = visit.show(&source.detail, DETAIL_BYTES);
                (row(tone, &visit.show(name, DETAIL_BYTES), html! { (prefix) (detail) }))
            }
            @for warning in &status.warnings {
                (row("warn", "Warning", html! { (visit.show(warning, DETAIL_BYTES)) }))
            }
        }
    }
}

fn places(visit: &Visit, status: &Status) -> Markup {
    let settings = &visit.config().settings;
    let mut places = vec![("Data folder", &status.data_dir), ("Settings", &status.config_file)];
    places.extend(settings.watch_roots.iter().map(|root| ("Root", root)));
    places.extend(settings.other_data_dirs.iter().map(|folder| ("Other machine", folder)));
    html! {
        dl.facts {
            @for (name, path) in places {
                div { dt { (name) } dd.file { (visit.voice().show_path(path, DETAIL_BYTES)) } }
            }
        }
    }
}
