//! The page in a browser: a server on loopback. It draws what `query` and `report` answer, and writes
//! only time entries and the marks of sessions that are done.

mod charts;
mod corrections;
mod guard;
mod health;
mod hours;
mod interval;
mod layout;
mod link;
mod markdown;
mod marking;
mod palette;
mod parts;
mod views;
mod visit;
mod wording;

use std::net::{Ipv4Addr, TcpListener};
use std::sync::{Arc, Mutex};

use anyhow::{Context, Result};
use axum::Router;
use axum::extract::{Request, State};
use axum::http::StatusCode;
use axum::http::header::{CONTENT_DISPOSITION, CONTENT_TYPE};
use axum::response::{Html, IntoResponse, Redirect, Response};

use self::corrections::Corrections;
use self::guard::{Admitted, Guard};
use self::layout::HtmlPage;
use self::views::timesheet;
use self::visit::{Fields, Visit};
use crate::config::{Config, Places, SettingsFile};
use crate::lock::hold;
use crate::report::Answers;

/// More than one, so that a view that waits for Git does not hold up the others.
const WORKERS: usize = 2;

const SCRIPT: &str = "text/javascript; charset=utf-8";
const STYLES: &str = concat!(
    include_str!("assets/styles/base.css"),
    include_str!("assets/styles/controls.css"),
    include_str!("assets/styles/lists.css"),
    include_str!("assets/styles/charts.css"),
    include_str!("assets/styles/agents.css"),
    include_str!("assets/styles/media.css"),
);

pub struct WebServer {
    listener: TcpListener,
    site: Arc<ServedSite>,
}

struct ServedSite {
    guard: Guard,
    places: Places,
    corrections: Corrections,
    /// The settings, and what answers by the last good ones.
    reading: Mutex<(SettingsFile, Arc<Answers>)>,
}

impl WebServer {
    /// Listens on `port`, or on any free one if that is 0.
    pub fn bind(places: &Places, config: Config, port: u16) -> Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port))
            .with_context(|| format!("cannot listen on port {port}; leave out --port to take a free one"))?;
        let guard = Guard::new(listener.local_addr()?.port());
        let reading = Mutex::new((SettingsFile::new(places, &config), Arc::new(Answers::new(config))));
        let site = ServedSite { guard, places: places.clone(), corrections: Corrections::default(), reading };
        Ok(Self { listener, site: Arc::new(site) })
    }

    pub fn guard(&self) -> &Guard {
        &self.site.guard
    }

    /// Serves until the process ends.
    pub fn run(self) -> Result<()> {
        let Self { listener, site } = self;
        let runtime = tokio::runtime::Builder::new_current_thread()
            .max_blocking_threads(WORKERS)
            .enable_all()
            .build()?;
        // The digests load, and the last year is counted, while the browser starts.
        let warming = site.clone();
        runtime.spawn_blocking(move || {
            warming.serve(Admitted { name: "year".to_owned(), fields: Fields::default() })
        });
        listener.set_nonblocking(true)?;
        runtime.block_on(async {
            let listener = tokio::net::TcpListener::from_std(listener)?;
            Ok(axum::serve(listener, Router::new().fallback(respond).with_state(site)).await?)
        })
    }
}

impl ServedSite {
    /// The page may stay open for days, so edits of the settings hold at once. After a bad edit the
    /// last good ones do.
    fn answers(&self) -> Arc<Answers> {
        let (settings, answers) = &mut *hold(&self.reading);
        if let Some(Ok(config)) = settings.edited() {
            *answers = Arc::new(Answers::new(config));
        }
        answers.clone()
    }

    fn serve(&self, Admitted { name, fields }: Admitted) -> Response {
        if let Some(asset) = asset(&name) {
            return asset;
        }
        let answers = self.answers();
        route(&Visit::new(&answers, &self.places, &fields), &name, &self.corrections)
    }
}

/// The only handler, so no route can lack the guard.
async fn respond(State(site): State<Arc<ServedSite>>, request: Request) -> Response {
    let response = match site.guard.admit(request).await {
        Ok(admitted) => tokio::task::spawn_blocking(move || site.serve(admitted))
            .await
            .unwrap_or_else(|_| StatusCode::INTERNAL_SERVER_ERROR.into_response()),
        Err(turned_away) => turned_away.into_response(),
    };
    (guard::HEADERS, response).into_response()
}

/// From an admitted address to its response.
fn route(visit: &Visit, name: &str, corrections: &Corrections) -> Response {
    if name == marking::ADDRESS {
        return match marking::carry_out(visit) {
            Ok(next) => Redirect::to(&next.to_string()).into_response(),
            Err(error) => page(visit, "sessions", || Ok(views::problem(&visit.explain(&error)))),
        };
    }
    if corrections::ADDRESSES.contains(&name) {
        return match corrections.make(name, visit) {
            Ok(next) => Redirect::to(&next.to_string()).into_response(),
            Err(refusal) => page(visit, "day", || views::day::refused(visit, &refusal)),
        };
    }
    match name {
        "light" => Html(layout::light(&health::concerns(visit)).into_string()).into_response(),
        timesheet::DOWNLOAD => download(visit)
            .unwrap_or_else(|error| page(visit, "timesheet", || Ok(timesheet::refused(visit, &error)))),
        // Relative links would not resolve from a deeper path.
        _ if name.contains('/') => (StatusCode::NOT_FOUND, "There is no such page.\n").into_response(),
        _ => page(visit, name, || views::named(visit, name, corrections.named_by(visit).as_deref())),
    }
}

fn asset(name: &str) -> Option<Response> {
    let (media_type, content) = match name {
        "page.css" => ("text/css; charset=utf-8", STYLES),
        "icon.svg" => ("image/svg+xml", include_str!("assets/icon.svg")),
        "page.js" => (SCRIPT, include_str!("assets/page.js")),
        "charts.js" => (SCRIPT, include_str!("assets/charts.js")),
        "copy.js" => (SCRIPT, include_str!("assets/copy.js")),
        "dom.js" => (SCRIPT, include_str!("assets/dom.js")),
        "drafts.js" => (SCRIPT, include_str!("assets/drafts.js")),
        "place.js" => (SCRIPT, include_str!("assets/place.js")),
        "navigation.js" => (SCRIPT, include_str!("assets/navigation.js")),
        "range.js" => (SCRIPT, include_str!("assets/range.js")),
        "updates.js" => (SCRIPT, include_str!("assets/updates.js")),
        _ => return None,
    };
    Some(([(CONTENT_TYPE, media_type)], content).into_response())
}

fn page(visit: &Visit, name: &str, view: impl Fn() -> Result<HtmlPage>) -> Response {
    let mut status = StatusCode::OK;
    let mut render = |page: HtmlPage| {
        status = page.status;
        layout::document(visit, name, &page)
    };
    let answer = visit.records.answer(|| view().map(&mut render));
    let document = answer.unwrap_or_else(|error| render(views::problem(&visit.explain(&error))));
    (status, Html(document)).into_response()
}

fn download(visit: &Visit) -> Result<Response> {
    let (name, csv) = timesheet::file(visit)?;
    // The plain name is for old clients. Neither can hold a quote or a line break.
    let plain = name.replace(|c: char| !c.is_ascii(), "_");
    let encoded: String = form_urlencoded::byte_serialize(name.as_bytes()).collect();
    let attachment = format!("attachment; filename=\"{plain}\"; filename*=UTF-8''{encoded}");
    let headers = [(CONTENT_TYPE, "text/csv; charset=utf-8"), (CONTENT_DISPOSITION, &attachment)];
    Ok((headers, csv).into_response())
}
