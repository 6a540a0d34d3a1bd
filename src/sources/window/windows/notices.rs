//! A hidden window and a hook, through which Windows announces lock, sleep and a change of foreground.

use std::cell::Cell;
use std::io;
use std::ptr::{null, null_mut};

use anyhow::{Context, Result};
use windows_sys::Win32::Foundation::{HWND, LPARAM, LRESULT, WPARAM};
use windows_sys::Win32::System::Power::{
    HPOWERNOTIFY, RegisterSuspendResumeNotification, UnregisterSuspendResumeNotification,
};
use windows_sys::Win32::System::RemoteDesktop::{
    NOTIFY_FOR_THIS_SESSION, WTSRegisterSessionNotification, WTSUnRegisterSessionNotification,
};
use windows_sys::Win32::UI::Accessibility::{HWINEVENTHOOK, SetWinEventHook, UnhookWinEvent};
use windows_sys::Win32::UI::WindowsAndMessaging::{
    CreateWindowExW, DEVICE_NOTIFY_WINDOW_HANDLE, DefWindowProcW, DestroyWindow, DispatchMessageW,
    EVENT_SYSTEM_FOREGROUND, MSG, PBT_APMSUSPEND, PM_REMOVE, PeekMessageW, RegisterClassW,
    WINEVENT_OUTOFCONTEXT, WM_CLOSE, WM_POWERBROADCAST, WM_WTSSESSION_CHANGE, WNDCLASSW, WTS_SESSION_LOCK,
    WTS_SESSION_UNLOCK,
};
use windows_sys::w;

#[derive(Clone, Copy, Default)]
pub struct Heard {
    pub locked: bool,
    pub suspending: bool,
}

thread_local! {
    /// Windows calls `on_message` on the thread that made the window, from inside `take`.
    static HEARD: Cell<Heard> = Cell::default();
}

pub struct Announcements {
    window: HWND,
    hook: HWINEVENTHOOK,
    power: HPOWERNOTIFY,
    /// Registering fails early in a login, while the service behind it is still starting.
    hears_locks: bool,
}

impl Announcements {
    pub fn subscribe() -> Result<Self> {
        HEARD.take();
        let name = w!("OfficeRecorderNotices");
        let class = WNDCLASSW { lpfnWndProc: Some(on_message), lpszClassName: name, ..Default::default() };
        // SAFETY: the name is static and ends in a zero. Registering again after a retry fails harmlessly.
        let window = unsafe {
            RegisterClassW(&class);
            CreateWindowExW(0, name, name, 0, 0, 0, 0, 0, null_mut(), null_mut(), null_mut(), null())
        };
        if window.is_null() {
            return Err(io::Error::last_os_error()).context("cannot reach the Windows desktop");
        }
        let event = EVENT_SYSTEM_FOREGROUND;
        // SAFETY: the callback is a plain function. Should the hook fail, the poll still sees every window.
        let hook = unsafe {
            SetWinEventHook(event, event, null_mut(), Some(on_foreground), 0, 0, WINEVENT_OUTOFCONTEXT)
        };
        // SAFETY: the window is ours. Without this call, machines with Modern Standby announce no sleep.
        let power = unsafe { RegisterSuspendResumeNotification(window, DEVICE_NOTIFY_WINDOW_HANDLE) };
        Ok(Self { window, hook, power, hears_locks: false })
    }

    /// Handles the waiting messages, and returns what they said.
    pub fn take(&mut self) -> Heard {
        let mut message = MSG::default();
        // SAFETY: the window is ours, and `message` outlives the calls.
        unsafe {
            self.hears_locks =
                self.hears_locks || WTSRegisterSessionNotification(self.window, NOTIFY_FOR_THIS_SESSION) != 0;
            while PeekMessageW(&mut message, null_mut(), 0, 0, PM_REMOVE) != 0 {
                DispatchMessageW(&message);
            }
        }
        HEARD.replace(Heard { suspending: false, ..HEARD.get() })
    }
}

impl Drop for Announcements {
    fn drop(&mut self) {
        // SAFETY: this thread made each of them, and each call only fails for one that was never made.
        unsafe {
            UnhookWinEvent(self.hook);
            UnregisterSuspendResumeNotification(self.power);
            WTSUnRegisterSessionNotification(self.window);
            DestroyWindow(self.window);
        }
    }
}

/// The event's arrival has ended the thread's wait, which is all that the hook is for.
extern "system" fn on_foreground(_: HWINEVENTHOOK, _: u32, _: HWND, _: i32, _: i32, _: u32, _: u32) {}

unsafe extern "system" fn on_message(window: HWND, message: u32, what: WPARAM, detail: LPARAM) -> LRESULT {
    match (message, what as u32) {
        (WM_WTSSESSION_CHANGE, WTS_SESSION_LOCK) => HEARD.set(Heard { locked: true, ..HEARD.get() }),
        (WM_WTSSESSION_CHANGE, WTS_SESSION_UNLOCK) => HEARD.set(Heard { locked: false, ..HEARD.get() }),
        (WM_POWERBROADCAST, PBT_APMSUSPEND) => HEARD.set(Heard { suspending: true, ..HEARD.get() }),
        // The default would destroy the window, and the notices would stop.
        (WM_CLOSE, _) => return 0,
        _ => {}
    }
    // SAFETY: the arguments are the ones that Windows gave us.
    unsafe { DefWindowProcW(window, message, what, detail) }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use windows_sys::Win32::UI::Accessibility::NotifyWinEvent;

    use super::super::Bell;
    use super::*;

    #[test]
    fn a_change_of_foreground_ends_the_wait() {
        let mut notices = Announcements::subscribe().unwrap();
        notices.take();
        // SAFETY: the window is ours.
        unsafe { NotifyWinEvent(EVENT_SYSTEM_FOREGROUND, notices.window, 0, 0) };
        assert!(Bell::new().unwrap().wait_for_messages(Duration::from_secs(60)));
    }
}
