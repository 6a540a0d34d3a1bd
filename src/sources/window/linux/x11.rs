//! X11: the window manager's `_NET_ACTIVE_WINDOW`, by events, and the screen saver's idle time.

use std::os::fd::AsFd;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use x11rb::connection::{Connection, RequestConnection};
use x11rb::errors::ReplyError;
use x11rb::protocol::Event;
use x11rb::protocol::res::{self, ClientIdMask, ClientIdSpec, ConnectionExt as _};
use x11rb::protocol::screensaver::{self, ConnectionExt as _};
use x11rb::protocol::xproto::{
    AtomEnum, ChangeWindowAttributesAux, ConnectionExt as _, EventMask, GetPropertyReply,
};
use x11rb::rust_connection::RustConnection;

use super::super::Bell;
use super::super::desktop::{Desktop, DesktopView, FrontWindow};
use super::{compound_text, program};
use crate::sources::Health;

/// In units of four bytes.
const LONGEST_PROPERTY: u32 = 1 << 18;
const LOST: &str = "lost the X display";

x11rb::atom_manager! {
    Atoms: AtomsCookie { _NET_ACTIVE_WINDOW, _NET_SUPPORTING_WM_CHECK, _NET_WM_NAME, _NET_WM_PID, COMPOUND_TEXT, WM_CLASS, WM_NAME, }
}

pub struct X11 {
    connection: RustConnection,
    root: u32,
    atoms: Atoms,
    knows_idle: bool,
    has_manager: bool,
    /// The window whose title changes we are subscribed to.
    followed: Option<u32>,
    window: Option<FrontWindow>,
    /// Whether an event has put `window` out of date.
    is_stale: bool,
}

impl X11 {
    /// `display` is a local one, such as `:0`.
    pub fn connect(display: &str) -> Result<Self> {
        // Left to itself, x11rb tries TCP when the socket does not answer.
        let (connection, screen) = x11rb::connect(Some(&format!("unix/{display}")))?;
        let atoms = Atoms::new(&connection)?.reply()?;
        let x11 = Self {
            root: connection.setup().roots[screen].root,
            atoms,
            knows_idle: connection.extension_information(screensaver::X11_EXTENSION_NAME)?.is_some(),
            connection,
            has_manager: false,
            followed: None,
            window: None,
            is_stale: true,
        };
        x11.subscribe(x11.root, EventMask::PROPERTY_CHANGE)?;
        Ok(x11)
    }

    pub fn is_xwayland(&self) -> Result<bool> {
        Ok(self.connection.extension_information("XWAYLAND")?.is_some())
    }

    fn subscribe(&self, window: u32, events: EventMask) -> Result<(), ReplyError> {
        let attributes = ChangeWindowAttributesAux::new().event_mask(events);
        self.connection.change_window_attributes(window, &attributes)?.ignore_error();
        Ok(())
    }

    fn property(&self, window: u32, name: u32) -> Result<GetPropertyReply, ReplyError> {
        self.connection.get_property(false, window, name, AtomEnum::ANY, 0, LONGEST_PROPERTY)?.reply()
    }

    fn number(&self, window: u32, name: u32) -> Result<Option<u32>, ReplyError> {
        Ok(self.property(window, name)?.value32().and_then(|mut values| values.next()))
    }

    fn read_events(&mut self) -> Result<()> {
        let Atoms { _NET_ACTIVE_WINDOW, _NET_SUPPORTING_WM_CHECK, _NET_WM_NAME, WM_NAME, .. } = self.atoms;
        while let Some(event) = self.connection.poll_for_event().context(LOST)? {
            let Event::PropertyNotify(change) = event else { continue };
            self.is_stale |= [_NET_ACTIVE_WINDOW, _NET_SUPPORTING_WM_CHECK].contains(&change.atom)
                || change.window != self.root && [_NET_WM_NAME, WM_NAME].contains(&change.atom);
        }
        Ok(())
    }

    fn active_window(&mut self) -> Result<Option<FrontWindow>, ReplyError> {
        let active = self.number(self.root, self.atoms._NET_ACTIVE_WINDOW)?;
        self.has_manager =
            active.or_else(|| self.number(self.root, self.atoms._NET_SUPPORTING_WM_CHECK).ok()?).is_some();
        let active = active.filter(|&window| window != x11rb::NONE && window != self.root);
        if let Some(previous) = std::mem::replace(&mut self.followed, active) {
            self.subscribe(previous, EventMask::NO_EVENT)?;
        }
        let Some(active) = active else { return Ok(None) };
        // Even if the id is the same: a new window often gets that of one just closed.
        self.subscribe(active, EventMask::PROPERTY_CHANGE)?;
        let names = self.property(active, self.atoms.WM_CLASS)?.value;
        let class = String::from_utf8_lossy(names.split(|&byte| byte == 0).nth(1).unwrap_or_default());
        Ok(Some(program::window(&self.title(active)?, &class, self.pid(active)?)))
    }

    fn title(&self, window: u32) -> Result<String, ReplyError> {
        let mut title = self.property(window, self.atoms._NET_WM_NAME)?;
        if title.value.is_empty() {
            title = self.property(window, self.atoms.WM_NAME)?;
        }
        Ok(if title.type_ == u32::from(AtomEnum::STRING) {
            encoding_rs::mem::decode_latin1(&title.value).into_owned()
        } else if title.type_ == self.atoms.COMPOUND_TEXT {
            compound_text::decode(&title.value)
        } else {
            String::from_utf8_lossy(&title.value).into_owned()
        })
    }

    /// The server's word comes first: `_NET_WM_PID` is the wrong number for an app in a Flatpak or container.
    fn pid(&self, window: u32) -> Result<Option<u32>, ReplyError> {
        if self.connection.extension_information(res::X11_EXTENSION_NAME)?.is_none() {
            return self.number(window, self.atoms._NET_WM_PID);
        }
        let owner = ClientIdSpec { client: window, mask: ClientIdMask::LOCAL_CLIENT_PID };
        let ids = self.connection.res_query_client_ids(&[owner])?.reply()?.ids;
        Ok(ids.first().and_then(|id| id.value.first().copied()))
    }
}

impl Desktop for X11 {
    fn look(&mut self) -> Result<DesktopView> {
        self.read_events()?;
        if std::mem::take(&mut self.is_stale) {
            self.window = match self.active_window() {
                // It closed while we were reading it.
                Err(ReplyError::X11Error(_)) => None,
                read => read.context(LOST)?,
            };
        }
        let mut view = DesktopView { window: self.window.clone(), ..DesktopView::default() };
        if self.knows_idle {
            let saver =
                self.connection.screensaver_query_info(self.root).context(LOST)?.reply().context(LOST)?;
            view.idle = Some(Duration::from_millis(saver.ms_since_user_input.into()));
        }
        Ok(view)
    }

    fn wait(&mut self, bell: &Bell, timeout: Duration) -> Result<()> {
        let started = Instant::now();
        loop {
            self.read_events()?;
            let socket = self.connection.stream().as_fd();
            let Some(left) = timeout.checked_sub(started.elapsed()) else { return Ok(()) };
            if self.is_stale || !bell.wait_for(Some(socket), left) {
                return Ok(());
            }
        }
    }

    fn health(&self) -> [Health; 2] {
        let windows = match self.has_manager {
            true => Health::ok("X11"),
            false => Health::failing("X11, but no window manager says which window is in front"),
        };
        let presence = match self.knows_idle {
            true => Health::ok("X11 idle time"),
            false => Health::failing(
                "this X server lacks MIT-SCREEN-SAVER, so only a change of window counts as input",
            ),
        };
        [windows, presence]
    }
}
