//! The page in a browser: a server on loopback. It draws what `query` and `report` answer, and writes
//! only time entries.

mod charts;
mod corrections;
mod fields;
mod guard;
mod health;
mod hours;
mod interval;
mod layout;
mod link;
mod palette;
mod parts;
mod routes;
mod views;
mod visit;
mod wording;

use std::net::{Ipv4Addr, TcpListener};
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::{Context, Result};
use axum::Router;
use axum::extract::{Request, State};
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};

use self::corrections::Corrections;
use self::fields::Fields;
use self::guard::{Admitted, Guard};
use self::visit::Visit;
use crate::config::{Config, Places, SettingsFile};
use crate::report::Answers;

/// More than one, so that a view that waits for Git does not hold up the others.
const WORKERS: usize = 2;

pub struct Server {
    listener: TcpListener,
    site: Arc<Site>,
}

struct Site {
    guard: Guard,
    places: Places,
    corrections: Corrections,
    reading: Mutex<CurrentSettings>,
}

struct CurrentSettings {
    settings: SettingsFile,
    answers: Arc<Answers>,
}

impl Server {
    /// Listens on `port`, or on any free one if that is 0.
    pub fn bind(places: &Places, config: Config, port: u16) -> Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port))
            .with_context(|| format!("cannot listen on port {port}; leave out --port to take a free one"))?;
        let guard = Guard::new(listener.local_addr()?.port());
        let settings = SettingsFile::new(places, &config);
        let reading = Mutex::new(CurrentSettings { settings, answers: Arc::new(Answers::new(config)) });
        let site = Site { guard, places: places.clone(), corrections: Corrections::default(), reading };
        Ok(Self { listener, site: Arc::new(site) })
    }

    pub fn address(&self) -> String {
        self.site.guard.address()
    }

    /// The address to hand to a browser, whose command line every user of the machine can read.
    pub fn one_time_address(&self) -> String {
        self.site.guard.one_time_address()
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

impl Site {
    /// The page may stay open for days, so edits of the settings hold at once. After a bad edit the
    /// last good ones do.
    fn answers(&self) -> Arc<Answers> {
        let mut reading = self.reading.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(Ok(config)) = reading.settings.edited() {
            reading.answers = Arc::new(Answers::new(config));
        }
        reading.answers.clone()
    }

    fn serve(&self, Admitted { name, fields }: Admitted) -> Response {
        if let Some(asset) = routes::asset(&name) {
            return asset;
        }
        let answers = self.answers();
        routes::serve(&Visit::new(&answers, &self.places, &fields), &name, &self.corrections)
    }
}

/// The only handler, so no route can lack the guard.
async fn respond(State(site): State<Arc<Site>>, request: Request) -> Response {
    let response = match site.guard.admit(request).await {
        Ok(admitted) => tokio::task::spawn_blocking(move || site.serve(admitted))
            .await
            .unwrap_or_else(|_| StatusCode::INTERNAL_SERVER_ERROR.into_response()),
        Err(turned_away) => turned_away.into_response(),
    };
    (guard::HEADERS, response).into_response()
}
