//! What takes a while shows that it is at work, on a terminal only.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::process::Stdio;

use crate::support::{Pty, Running, Sandbox};

#[test]
fn a_command_that_has_to_wait_shows_a_spinner() {
    let sandbox = Sandbox::new();
    sandbox.run(&["note", "First"]);
    for (command, doing) in [
        (&["note", "Lexer", "done"][..], "Recording"),
        (&["log", "10m", "--off"], "Recording"),
        (&["pause"], "Pausing"),
    ] {
        let lock = File::open(sandbox.data_dir().join("lock")).unwrap();
        lock.lock().unwrap();
        let Pty { keyboard, device } = Pty::open();
        let mut waiting = Running::spawn(
            sandbox.recorder(command).env("TERM", "xterm").stdout(Stdio::null()).stderr(device),
        );
        let mut frames = BufReader::new(keyboard).split(b'\r').map_while(Result::ok);
        assert!(frames.any(|frame| String::from_utf8_lossy(&frame).contains(doing)), "{command:?}");
        lock.unlock().unwrap();
        frames.for_each(drop);
        assert!(waiting.wait().success());
    }
    assert_eq!(sandbox.events().len(), 4);
}
