//! `office-recorder-daemon`: starts `office-recorder daemon` on Windows with no console, and ends.
//!
//! The Run key calls it, because a console opens for every console program that starts at login, before that
//! program can object. It is built only with the feature `windows-launcher`.
#![windows_subsystem = "windows"]

use std::env;
use std::process::{Command, Stdio};

fn main() -> std::io::Result<()> {
    // A package manager may have put a link to us in another folder.
    let launcher = dunce::canonicalize(env::current_exe()?).or_else(|_| env::current_exe())?;
    let mut daemon =
        Command::new(launcher.with_file_name(format!("office-recorder{}", env::consts::EXE_SUFFIX)));
    daemon.arg("daemon").args(env::args_os().skip(1));
    daemon.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    #[cfg(windows)]
    std::os::windows::process::CommandExt::creation_flags(
        &mut daemon,
        windows_sys::Win32::System::Threading::DETACHED_PROCESS,
    );
    daemon.spawn().map(drop)
}
