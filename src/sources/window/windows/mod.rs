//! Windows: the foreground window by a hook with a poll beside it, and the session's last input.

mod notices;

use std::ffi::OsString;
use std::os::windows::ffi::OsStringExt;
use std::os::windows::io::AsRawHandle;
use std::path::{Path, PathBuf};
use std::ptr::{null, null_mut};
use std::time::Duration;

use anyhow::Result;
use notices::Announcements;
use windows_sys::Win32::Foundation::HWND;
use windows_sys::Win32::System::SystemInformation::GetTickCount;
use windows_sys::Win32::System::Threading::QueryFullProcessImageNameW;
use windows_sys::Win32::UI::Input::KeyboardAndMouse::{GetLastInputInfo, LASTINPUTINFO};
use windows_sys::Win32::UI::WindowsAndMessaging::{
    FindWindowExW, GetForegroundWindow, GetWindowTextLengthW, GetWindowTextW, GetWindowThreadProcessId,
};
use windows_sys::w;

use super::Bell;
use super::desktop::{Desktop, DesktopSearch, DesktopView, FrontWindow};
use crate::sources::Health;

const LONGEST_PATH: usize = 32_768;

pub fn connect(_: &Path, _: &Bell) -> Result<DesktopSearch> {
    Ok(DesktopSearch::Desktop(Box::new(Windows { notices: Announcements::subscribe()? })))
}

struct Windows {
    notices: Announcements,
}

impl Desktop for Windows {
    fn look(&mut self) -> Result<DesktopView> {
        let heard = self.notices.take();
        Ok(DesktopView {
            window: foreground(),
            idle: idle(),
            locked: heard.locked,
            suspending: heard.suspending,
        })
    }

    fn wait(&mut self, bell: &Bell, timeout: Duration) -> Result<()> {
        bell.wait_for_messages(timeout);
        Ok(())
    }

    /// The hook says nothing when a title changes, and Windows drops some of its events.
    fn needs_polling(&self) -> bool {
        true
    }

    fn health(&self) -> [Health; 2] {
        [Health::ok("Windows"), Health::ok("Windows last input, lock and sleep")]
    }
}

fn idle() -> Option<Duration> {
    let mut input = LASTINPUTINFO { cbSize: size_of::<LASTINPUTINFO>() as u32, dwTime: 0 };
    // SAFETY: `input` states its own size.
    let now = unsafe { (GetLastInputInfo(&mut input) != 0).then(|| GetTickCount()) }?;
    // Both counts wrap after 49 days, and input may be stamped a little ahead of the clock.
    let millis = now.wrapping_sub(input.dwTime).cast_signed().max(0);
    Some(Duration::from_millis(millis.cast_unsigned().into()))
}

fn foreground() -> Option<FrontWindow> {
    // SAFETY: the call takes nothing.
    let window = Some(unsafe { GetForegroundWindow() }).filter(|window| !window.is_null())?;
    // SAFETY: the buffer has the stated size, and a window that has closed only makes the calls fail.
    let title = unsafe {
        let mut title = vec![0; GetWindowTextLengthW(window).max(0) as usize + 1];
        let length = GetWindowTextW(window, title.as_mut_ptr(), title.len() as i32);
        String::from_utf16_lossy(&title[..length.max(0) as usize])
    };
    // A Store app draws inside a frame that belongs to ApplicationFrameHost.exe.
    // SAFETY: the class name ends in a zero.
    let content = unsafe { FindWindowExW(window, null_mut(), w!("Windows.UI.Core.CoreWindow"), null()) };
    let pid = owner(content).or_else(|| owner(window))?;
    let exe = executable(pid);
    let process = exe.as_ref().and_then(|exe| Some(exe.file_name()?.to_string_lossy().into_owned()));
    Some(FrontWindow {
        process: process.or_else(|| listed_name(pid)),
        pid: Some(pid),
        exe,
        ..FrontWindow::titled(&title)
    })
}

fn owner(window: HWND) -> Option<u32> {
    let mut pid = 0;
    // SAFETY: `pid` outlives the call, which fails for a null or closed window.
    unsafe { GetWindowThreadProcessId(window, &mut pid) };
    (pid != 0).then_some(pid)
}

fn executable(pid: u32) -> Option<PathBuf> {
    let process = crate::process::open(pid)?;
    let mut path = vec![0; LONGEST_PATH];
    let mut length = LONGEST_PATH as u32;
    // SAFETY: the handle is open and the buffer has the stated size.
    let found =
        unsafe { QueryFullProcessImageNameW(process.as_raw_handle(), 0, path.as_mut_ptr(), &mut length) };
    (found != 0).then(|| OsString::from_wide(&path[..length as usize]).into())
}

/// The name of a process that we may not open, such as one run as another user. Exclusions depend on it.
pub(super) fn listed_name(pid: u32) -> Option<String> {
    crate::process::listed(pid).map(|(program, _)| program)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_process_has_the_same_name_without_being_opened() {
        let exe = executable(std::process::id()).unwrap();
        assert_eq!(listed_name(std::process::id()).as_deref(), exe.file_name().unwrap().to_str());
    }
}
