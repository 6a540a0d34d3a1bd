//! macOS: the windows on the screen from the window server, and the focus and its title through Accessibility.
//!
//! `NSWorkspace` is not used: its frontmost app only changes while the main thread runs a run loop.

mod accessibility;
mod focus;

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result};
use objc2_core_foundation::{
    CFArray, CFBoolean, CFDictionary, CFNumber, CFRetained, CFString, CFType, ConcreteType,
};
use objc2_core_graphics::{
    CGEventSource, CGEventSourceStateID, CGEventType, CGSessionCopyCurrentDictionary,
    CGWindowListCopyWindowInfo, CGWindowListOption,
};

use super::Bell;
use super::desktop::{Desktop, DesktopSearch, DesktopView, FrontWindow};
use crate::sources::Health;

/// `kCGAnyInputEventType`, a macro that the bindings lack.
const ANY_INPUT: CGEventType = CGEventType(!0);

type Dictionary = CFDictionary<CFString, CFType>;

pub fn connect(_: &Path, _: &Bell) -> Result<DesktopSearch> {
    if session().is_none() {
        return Ok(DesktopSearch::Nothing("no display: the daemon was started outside a graphical login"));
    }
    accessibility::limit_waits();
    accessibility::ask_for_permission();
    Ok(DesktopSearch::Desktop(Box::new(MacOs { permitted: false })))
}

struct MacOs {
    /// Whether the user has granted the Accessibility permission.
    permitted: bool,
}

impl Desktop for MacOs {
    fn look(&mut self) -> Result<DesktopView> {
        let session = session().context("the graphical login has ended")?;
        self.permitted = accessibility::is_permitted();
        let idle = CGEventSource::seconds_since_last_event_type(
            CGEventSourceStateID::CombinedSessionState,
            ANY_INPUT,
        );
        let flag = |key| entry::<CFBoolean>(&session, key).map(|flag| flag.as_bool());
        // After a switch to another user, this session is unlocked but no longer on the screen.
        let switched_out = flag("kCGSSessionOnConsoleKey") == Some(false);
        Ok(DesktopView {
            window: self.focused_window(),
            idle: Duration::try_from_secs_f64(idle).ok(),
            locked: flag("CGSSessionScreenIsLocked") == Some(true) || switched_out,
            ..DesktopView::default()
        })
    }

    fn needs_polling(&self) -> bool {
        true
    }

    fn health(&self) -> [Health; 2] {
        let windows = if self.permitted {
            Health::ok("macOS")
        } else {
            Health::failing(
                "macOS, app names only: for titles, allow office-recorder (or the terminal that starts it) in \
             System Settings > Privacy & Security > Accessibility",
            )
        };
        [windows, Health::ok("macOS last input and lock")]
    }
}

impl MacOs {
    fn focused_window(&self) -> Option<FrontWindow> {
        let candidates = focus::candidates(windows_on_screen());
        let pid = if self.permitted {
            focus::focused(&candidates, accessibility::is_frontmost, accessibility::focused_application)?
        } else {
            *candidates.first()?
        };
        let exe = executable(pid);
        let process = exe.as_deref().and_then(focus::app_name).map(str::to_owned);
        // Without the program's name, nothing could tell that its title is private.
        let title = if self.permitted && process.is_some() { accessibility::title(pid) } else { None };
        Some(FrontWindow {
            process,
            pid: pid.try_into().ok(),
            exe,
            ..FrontWindow::titled(&title.unwrap_or_default())
        })
    }
}

fn session() -> Option<CFRetained<Dictionary>> {
    // SAFETY: its keys are strings, and its values Core Foundation objects.
    CGSessionCopyCurrentDictionary().map(|session| unsafe { CFRetained::cast_unchecked(session) })
}

fn entry<T: ConcreteType>(dictionary: &Dictionary, key: &'static str) -> Option<CFRetained<T>> {
    dictionary.get(&CFString::from_static_str(key))?.downcast().ok()
}

/// Front to back.
fn windows_on_screen() -> Vec<focus::ListedWindow> {
    let shown = CGWindowListOption::OptionOnScreenOnly | CGWindowListOption::ExcludeDesktopElements;
    let Some(list) = CGWindowListCopyWindowInfo(shown, 0) else { return Vec::new() };
    // SAFETY: the list holds a dictionary with string keys for each window.
    let list: CFRetained<CFArray<Dictionary>> = unsafe { CFRetained::cast_unchecked(list) };
    list.iter().filter_map(|window| listed(&window)).collect()
}

fn listed(window: &Dictionary) -> Option<focus::ListedWindow> {
    let bounds = entry::<CFDictionary>(window, "kCGWindowBounds")?;
    // SAFETY: a rectangle's dictionary has strings for keys, and numbers for values.
    let bounds: CFRetained<Dictionary> = unsafe { CFRetained::cast_unchecked(bounds) };
    let side = |key| entry::<CFNumber>(&bounds, key)?.as_f64();
    Some(focus::ListedWindow {
        pid: entry::<CFNumber>(window, "kCGWindowOwnerPID")?.as_i32()?,
        layer: entry::<CFNumber>(window, "kCGWindowLayer")?.as_i32()?,
        alpha: entry::<CFNumber>(window, "kCGWindowAlpha")?.as_f64()?,
        shorter_side: side("Width")?.min(side("Height")?),
    })
}

fn executable(pid: i32) -> Option<PathBuf> {
    let mut path = [0u8; libc::PROC_PIDPATHINFO_MAXSIZE as usize];
    // SAFETY: the buffer has the stated size.
    let length = unsafe { libc::proc_pidpath(pid, path.as_mut_ptr().cast(), path.len() as u32) };
    (length > 0).then(|| OsStr::from_bytes(&path[..length as usize]).into())
}
