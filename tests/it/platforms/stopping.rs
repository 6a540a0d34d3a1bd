//! `stop` silences the hooks too, until `start` or `daemon`.

use serde_json::json;

use super::{Background, log_in, type_command};
use crate::support::Sandbox;

#[test]
fn commands_of_a_stopped_time_are_never_recorded() {
    let sandbox = Sandbox::new();
    let _daemon = Background(&sandbox);
    sandbox.write("code/README.md", "");
    let run = |line| type_command(&sandbox, sandbox.home.to_str().unwrap(), line);

    run("echo before");
    sandbox.run(&["stop"]);
    run("echo stopped");
    let doctor = sandbox.doctor();
    assert!(doctor.contains("not even by the hooks"), "{doctor}");
    let _logged_in = log_in(&sandbox);
    run("echo after the login");

    sandbox.run(&["stop"]);
    run("echo stopped again");
    sandbox.run(&["start"]);
    run("echo after start");

    let recorded: Vec<_> =
        sandbox.events_of("command").iter().map(|command| command["text"].clone()).collect();
    assert_eq!(json!(recorded), json!(["echo before", "echo after the login", "echo after start"]));
    assert_eq!(sandbox.files_holding("echo stopped"), [] as [std::path::PathBuf; 0]);
}
