//! `office-recorder-daemon`: what `office-recorder daemon` does, and nothing else.
//!
//! On Linux the daemon goes on as this program, which takes a third less memory. On Windows the Run key calls it:
//! a console opens for every console program that starts at login, before that program can object.
#![windows_subsystem = "windows"]

fn main() -> std::process::ExitCode {
    office_recorder::cli::daemon_main()
}
