use std::io::{Read, Write};
use std::os::unix::fs::MetadataExt;

use super::session::Session;
use crate::support::{Pty, eventually};

#[test]
fn with_no_display_typing_in_a_terminal_is_presence() {
    let Pty { mut keyboard, device } = Pty::open();
    let mut type_a_line = || {
        keyboard.write_all(b"\n").unwrap();
        (&device).read_exact(&mut [0]).unwrap();
    };
    // The kernel notes a terminal's input only once in eight seconds.
    eventually("the kernel to note the input", || {
        type_a_line();
        device.metadata().ok().filter(|device| device.atime() > device.ctime())
    });

    let session = Session::new();
    let _daemon = session.daemon();
    session.await_health("windows", "off", "no display");
    session.await_health("presence", "ok", "terminals");
    session.set_away_after(2000);
    session.await_away("idle");
    session.come_back(type_a_line);
    assert!(session.events_of("window_focus").is_empty());
}

#[test]
#[ignore = "needs X11"]
fn a_display_that_cannot_see_the_users_work_is_left_alone() {
    let mut session = Session::new();
    let _server = session.x_server();
    session.variables.insert("WSL_DISTRO_NAME", "Debian".into());
    let daemon = session.daemon();
    session.await_health("windows", "off", "WSL");
    drop(daemon);

    session.variables.remove("WSL_DISTRO_NAME");
    session.variables.get_mut("DISPLAY").unwrap().insert_str(0, "localhost");
    let _daemon = session.daemon();
    session.await_health("windows", "off", "forwarded");
    session.await_health("presence", "ok", "terminals");
}
