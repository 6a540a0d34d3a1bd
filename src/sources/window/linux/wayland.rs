//! Wayland: windows by wlroots' foreign toplevel protocol, and idle time by either idle protocol.

use std::collections::HashMap;
use std::io::ErrorKind;
use std::os::unix::net::UnixStream;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use wayland_client::backend::{ObjectId, WaylandError};
use wayland_client::globals::{GlobalList, GlobalListContents, registry_queue_init};
use wayland_client::protocol::{wl_registry::WlRegistry, wl_seat::WlSeat};
use wayland_client::{
    Connection, Dispatch, EventQueue, Proxy, QueueHandle, delegate_noop, event_created_child,
};
use wayland_protocols::ext::idle_notify::v1::client::ext_idle_notification_v1::{
    self as notification, ExtIdleNotificationV1,
};
use wayland_protocols::ext::idle_notify::v1::client::ext_idle_notifier_v1::ExtIdleNotifierV1;
use wayland_protocols_plasma::idle::client::org_kde_kwin_idle::OrgKdeKwinIdle;
use wayland_protocols_plasma::idle::client::org_kde_kwin_idle_timeout::{
    self as timeout, OrgKdeKwinIdleTimeout,
};
use wayland_protocols_wlr::foreign_toplevel::v1::client::zwlr_foreign_toplevel_handle_v1::{
    self as handle, ZwlrForeignToplevelHandleV1 as Handle,
};
use wayland_protocols_wlr::foreign_toplevel::v1::client::zwlr_foreign_toplevel_manager_v1::{
    self as manager, ZwlrForeignToplevelManagerV1 as Manager,
};

use super::super::Bell;
use super::super::desktop::{Desktop, DesktopView};
use super::program;
use crate::sources::Health;

/// Wayland has no idle counter. It says when input has paused for a time of our choosing, and when it resumes.
const PAUSE_MS: u32 = 1000;
const LOST: &str = "lost the Wayland display";

pub struct Wayland {
    queue: EventQueue<Compositor>,
    seen: Compositor,
    pub names_windows: bool,
    idle_protocol: Option<&'static str>,
}

#[derive(Default)]
struct Compositor {
    toplevels: HashMap<ObjectId, Toplevel>,
    active: Option<ObjectId>,
    /// When the compositor said that input had paused, unless it has resumed since.
    paused: Option<Instant>,
    /// Whether the last look is out of date.
    stale: bool,
}

#[derive(Default)]
struct Toplevel {
    title: String,
    app: String,
}

impl Wayland {
    pub fn connect(socket: UnixStream) -> Result<Self> {
        let (globals, mut queue) = registry_queue_init(&Connection::from_socket(socket)?).context(LOST)?;
        let names_windows = globals.bind::<Manager, _, _>(&queue.handle(), 1..=3, ()).is_ok();
        let idle_protocol = follow_input(&globals, &queue.handle());
        let mut seen = Compositor::default();
        queue.roundtrip(&mut seen).context(LOST)?;
        Ok(Self { queue, seen, names_windows, idle_protocol })
    }

    fn read_events(&mut self) -> Result<()> {
        match self.queue.prepare_read().map(|reader| reader.read()) {
            Some(Err(WaylandError::Io(error))) if error.kind() == ErrorKind::WouldBlock => {}
            read => drop(read.transpose().context(LOST)?),
        }
        self.queue.dispatch_pending(&mut self.seen).context(LOST)?;
        self.queue.flush().context(LOST)
    }
}

/// Subscribes to pauses in input, and names the protocol used.
fn follow_input(globals: &GlobalList, queue: &QueueHandle<Compositor>) -> Option<&'static str> {
    let seat: WlSeat = globals.bind(queue, 1..=1, ()).ok()?;
    let Ok(notifier) = globals.bind::<ExtIdleNotifierV1, _, _>(queue, 1..=2, ()) else {
        let idle: OrgKdeKwinIdle = globals.bind(queue, 1..=1, ()).ok()?;
        idle.get_idle_timeout(&seat, PAUSE_MS, queue, ());
        return Some("org_kde_kwin_idle");
    };
    // Only the second version tells input from a video that keeps the screen awake.
    match notifier.version() {
        1 => notifier.get_idle_notification(PAUSE_MS, &seat, queue, ()),
        _ => notifier.get_input_idle_notification(PAUSE_MS, &seat, queue, ()),
    };
    Some("ext-idle-notify")
}

impl Desktop for Wayland {
    fn look(&mut self) -> Result<DesktopView> {
        self.read_events()?;
        self.seen.stale = false;
        let active = self.seen.active.as_ref().and_then(|id| self.seen.toplevels.get(id));
        let idle = self.seen.paused.map(|paused| paused.elapsed() + Duration::from_millis(PAUSE_MS.into()));
        Ok(DesktopView {
            window: active.map(|toplevel| program::window(&toplevel.title, &toplevel.app, None)),
            idle: self.idle_protocol.map(|_| idle.unwrap_or_default()),
            ..DesktopView::default()
        })
    }

    fn wait(&mut self, bell: &Bell, timeout: Duration) -> Result<()> {
        let started = Instant::now();
        while !self.seen.stale
            && let Some(left) = timeout.checked_sub(started.elapsed())
        {
            let reader = self.queue.prepare_read();
            if reader.is_some_and(|reader| !bell.wait_for(Some(reader.connection_fd()), left)) {
                break;
            }
            self.read_events()?;
        }
        Ok(())
    }

    fn health(&self) -> [Health; 2] {
        let presence = match self.idle_protocol {
            Some(protocol) => Health::ok(format!("Wayland idle time ({protocol})")),
            None => Health::failing(
                "this compositor tells no idle time, so only a change of window counts as input",
            ),
        };
        [Health::ok("Wayland (wlroots)"), presence]
    }
}

impl Dispatch<Handle, ()> for Compositor {
    fn event(
        seen: &mut Self,
        window: &Handle,
        event: handle::Event,
        (): &(),
        _: &Connection,
        _: &QueueHandle<Self>,
    ) {
        let id = window.id();
        let was_active = seen.active.as_ref() == Some(&id);
        match event {
            handle::Event::Title { title } => seen.toplevels.entry(id).or_default().title = title,
            handle::Event::AppId { app_id } => seen.toplevels.entry(id).or_default().app = app_id,
            handle::Event::State { state } => {
                if state.as_chunks().0.contains(&(handle::State::Activated as u32).to_ne_bytes()) {
                    seen.active = Some(id);
                } else if was_active {
                    (seen.active, seen.stale) = (None, true);
                }
            }
            handle::Event::Done => seen.stale |= was_active,
            handle::Event::Closed => {
                seen.toplevels.remove(&id);
                seen.stale |= was_active;
                window.destroy();
            }
            _ => {}
        }
    }
}

impl Dispatch<ExtIdleNotificationV1, ()> for Compositor {
    fn event(
        seen: &mut Self,
        _: &ExtIdleNotificationV1,
        event: notification::Event,
        (): &(),
        _: &Connection,
        _: &QueueHandle<Self>,
    ) {
        seen.paused = matches!(event, notification::Event::Idled).then(Instant::now);
    }
}

impl Dispatch<OrgKdeKwinIdleTimeout, ()> for Compositor {
    fn event(
        seen: &mut Self,
        _: &OrgKdeKwinIdleTimeout,
        event: timeout::Event,
        (): &(),
        _: &Connection,
        _: &QueueHandle<Self>,
    ) {
        seen.paused = matches!(event, timeout::Event::Idle).then(Instant::now);
    }
}

impl Dispatch<Manager, ()> for Compositor {
    fn event(_: &mut Self, _: &Manager, _: manager::Event, (): &(), _: &Connection, _: &QueueHandle<Self>) {}

    event_created_child!(Compositor, Manager, [manager::EVT_TOPLEVEL_OPCODE => (Handle, ())]);
}

impl Dispatch<WlRegistry, GlobalListContents> for Compositor {
    fn event(
        _: &mut Self,
        _: &WlRegistry,
        _: <WlRegistry as Proxy>::Event,
        _: &GlobalListContents,
        _: &Connection,
        _: &QueueHandle<Self>,
    ) {
    }
}

delegate_noop!(Compositor: ignore WlSeat);
delegate_noop!(Compositor: ExtIdleNotifierV1);
delegate_noop!(Compositor: OrgKdeKwinIdle);
