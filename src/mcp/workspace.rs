//! The folder in which the client works. Editors start a server in the home, and name their folders as MCP's roots.

// The newest revision of the protocol drops roots, but editors speak the earlier ones.
#![expect(deprecated)]

use std::path::{Path, PathBuf};
use std::time::Duration;

use percent_encoding::percent_decode_str;
use rmcp::RoleServer;
use rmcp::service::RequestContext;
use tokio::sync::watch;
use tokio::time::{Instant, timeout_at};

use crate::{clients, paths};

/// How long replies wait for the roots. An answer that comes later serves the calls after it.
const PATIENCE: Duration = Duration::from_secs(1);

#[derive(Default)]
pub struct Workspace(watch::Sender<ClientRoots>);

#[derive(Default)]
struct ClientRoots {
    folders: Vec<PathBuf>,
    /// When the client was asked. `None` until then, and again once it says that its roots have changed.
    asked: Option<Instant>,
    is_awaited: bool,
}

impl Workspace {
    pub fn note_change(&self) {
        self.0.send_modify(|roots| roots.asked = None);
    }

    /// The folders that the client has open. `None` while it has yet to say.
    pub async fn roots(&self, context: &RequestContext<RoleServer>) -> Option<Vec<PathBuf>> {
        if context.client_capabilities().is_some_and(|offered| offered.roots.is_some()) {
            let asked = self.0.borrow().asked;
            let deadline = asked.unwrap_or_else(|| self.ask(context)) + PATIENCE;
            let _ = timeout_at(deadline, self.0.subscribe().wait_for(|roots| !roots.is_awaited)).await;
        }
        let roots = self.0.borrow();
        let named = match &roots.folders[..] {
            _ if roots.is_awaited => return None,
            [] => clients::workspace_in_environment(),
            folders => folders.to_vec(),
        };
        let present = named.iter().filter(|folder| folder.is_absolute() && folder.is_dir());
        Some(present.map(|folder| paths::resolve(folder)).collect())
    }

    fn ask(&self, context: &RequestContext<RoleServer>) -> Instant {
        let now = Instant::now();
        self.0.send_modify(|roots| (roots.asked, roots.is_awaited) = (Some(now), true));
        let (client, state) = (context.peer.clone(), self.0.clone());
        tokio::spawn(async move {
            let listed = client.list_roots().await.map(|answer| answer.roots).unwrap_or_default();
            state.send_modify(|roots| {
                // The answer to an earlier question may come last.
                if roots.asked == Some(now) {
                    roots.folders = listed.iter().filter_map(|root| path_of(&root.uri)).collect();
                    roots.is_awaited = false;
                }
            });
        });
        now
    }
}

/// The folder in which we were started, unless the client names roots and none of them holds it.
pub fn folder_among(roots: &[PathBuf]) -> PathBuf {
    let started_in = std::env::current_dir().unwrap_or_default();
    let is_held = roots.iter().any(|root| paths::is_within(&started_in, root));
    match roots.first() {
        Some(first) if !is_held => first.clone(),
        _ => started_in,
    }
}

/// Some clients give a plain path where the protocol wants a URI.
fn path_of(uri: &str) -> Option<PathBuf> {
    let Some(path) = uri.strip_prefix("file://") else { return Some(Path::new(uri).to_owned()) };
    let path = percent_decode_str(path.strip_prefix("localhost").unwrap_or(path)).decode_utf8().ok()?;
    Some(paths::foreign::without_slash_before_drive(&path).into())
}
