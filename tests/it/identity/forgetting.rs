//! A forgotten project leaves no name behind, and still cannot come back.

use super::{checkpoint, clone, delete, import_turn, import_turn_with_origin, rename, state_files};
use crate::support::Sandbox;

#[test]
fn a_forgotten_project_is_in_no_state_file_and_no_import_restores_it() {
    for is_deleted in [true, false] {
        let home = Sandbox::new();
        home.repository("code/bluebird");
        checkpoint(&home, "code/bluebird", "Begin");
        // The label can then no longer be guessed from the folder.
        rename(&home, "code/bluebird", "code/kestrel");
        assert_eq!(import_turn(&home, "code/kestrel/src", "Plan the launch").as_deref(), Some("bluebird"));
        if is_deleted {
            delete(&home, "code/kestrel");
        }

        home.run(&["forget", "--project", "bluebird", "--yes"]);
        let state = state_files(&home);
        assert!(!state.contains("bluebird") && !state.contains("kestrel"), "{state}");
        assert_eq!(import_turn(&home, "code/kestrel/src", "Plan the launch"), None);
    }
}

#[test]
fn a_new_repository_with_a_forgotten_one_s_name_is_not_barred() {
    let home = Sandbox::new();
    home.repository("acme/api");
    checkpoint(&home, "acme/api", "Begin");
    home.repository("globex/api");
    home.run(&["forget", "--project", "api", "--yes"]);
    assert_eq!(import_turn(&home, "globex/api", "Plan the launch").as_deref(), Some("globex/api"));
}

#[test]
fn forgetting_a_period_drops_the_name_only_when_nothing_else_is_left() {
    let home = Sandbox::new();
    home.repository("code/bluebird");
    home.repository("code/kestrel");
    checkpoint(&home, "code/kestrel", "Begin");
    for name in ["bluebird", "kestrel"] {
        let folder = format!("code/{name}");
        let request = format!("Plan {name}");
        assert_eq!(import_turn(&home, &folder, &request).as_deref(), Some(name));
        delete(&home, &folder);
        home.run(&["forget", "--project", name, "--period", "2026-03", "--yes"]);
        assert_eq!(import_turn(&home, &folder, &request), None);
    }
    let state = state_files(&home);
    assert!(!state.contains("bluebird"), "{state}");
    assert!(state.contains("kestrel"), "{state}");
}

#[test]
fn it_stays_barred_and_unnamed_where_it_comes_back_under_another_name() {
    let home = Sandbox::new();
    home.repository("server/shop");
    home.repository("other");
    clone(&home, "server/shop", "bluebird", Some("example.com:acme/shop"));
    checkpoint(&home, "bluebird", "Begin");
    home.run(&["forget", "--project", "bluebird", "--yes"]);
    rename(&home, "bluebird", "kestrel");

    assert_eq!(import_turn(&home, "kestrel", "Plan the launch"), None);
    assert_eq!(
        import_turn_with_origin(&home, "workspaces/app", "https://example.com/acme/shop", "Plan more"),
        None
    );
    // The barred commit is not stored, but the other repository's is, and so the list is saved.
    delete(&home, "server");
    assert_eq!(home.run(&["import", "git", "."]), "Imported 1 new commit; 0 unreadable.\n");
    let state = state_files(&home);
    assert!(state.contains("other") && !state.contains("bluebird") && !state.contains("kestrel"), "{state}");

    assert_eq!(checkpoint(&home, "kestrel", "Begin again"), "kestrel");
    assert_eq!(import_turn(&home, "kestrel", "Plan the launch"), None);
}
