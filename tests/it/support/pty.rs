//! A pseudo-terminal.

use std::fs::File;

use rustix::fs::{Mode, OFlags};
use rustix::pty::{grantpt, ptsname, unlockpt};
use rustix::termios::{Winsize, tcsetwinsize};

pub struct Pty {
    /// The person's end: what is written is typed, and what is read was shown.
    pub keyboard: File,
    /// The program's end.
    pub device: File,
}

impl Pty {
    pub fn open() -> Self {
        // `openpt` takes no CLOEXEC on macOS. Until it was set, another test's new process would inherit the terminal.
        let flags = OFlags::RDWR | OFlags::NOCTTY | OFlags::CLOEXEC;
        let keyboard = File::from(rustix::fs::open("/dev/ptmx", flags, Mode::empty()).unwrap());
        grantpt(&keyboard).and_then(|()| unlockpt(&keyboard)).unwrap();
        let name = ptsname(&keyboard, Vec::new()).unwrap();
        let device = File::from(rustix::fs::open(name, flags, Mode::empty()).unwrap());
        tcsetwinsize(&device, Winsize { ws_row: 50, ws_col: 200, ws_xpixel: 0, ws_ypixel: 0 }).unwrap();
        Self { keyboard, device }
    }
}
