//! Repositories that are moved, renamed, cloned and replaced.

use office_recorder::event::{Event, Kind};
use office_recorder::recorder::Recorder;
use serde_json::json;

use super::{checkpoint, clone, delete, import_turn, next_step, project_names, rename, run_in, steps_of};
use crate::support::Sandbox;

#[test]
fn an_unrelated_repository_of_the_same_name_gets_nothing_even_at_the_same_path() {
    for newcomer in ["globex/api", "acme/api"] {
        let home = Sandbox::new();
        home.repository("acme/api");
        checkpoint(&home, "acme/api", "Bill Acme");
        rename(&home, "acme/api", "archive/api");
        // At the same path, and within the same second, even its first commit is the same.
        home.repository(newcomer);

        let brief = run_in(&home, newcomer, &["resume"]);
        assert!(!brief.contains("Bill Acme"), "{brief}");
        assert_eq!(checkpoint(&home, newcomer, "Bill Globex"), newcomer);
        assert_eq!(next_step(&home, "archive/api").as_deref(), Some("Bill Acme"));
        assert_eq!(steps_of(&home, "api"), ["Bill Acme"]);

        // Whoever works there calls it `api`.
        run_in(&home, newcomer, &["note", "Named", "--next", "Thank Globex", "--project", "api"]);
        assert_eq!(steps_of(&home, newcomer), ["Bill Globex", "Thank Globex"]);
    }
}

#[test]
fn a_renamed_repository_keeps_its_brief_and_answers_to_both_names() {
    let home = Sandbox::new();
    home.repository("code/app");
    checkpoint(&home, "code/app", "Style the button");
    rename(&home, "code/app", "code/site");

    assert_eq!(steps_of(&home, "site"), ["Style the button"]);
    assert_eq!(next_step(&home, "code/site").as_deref(), Some("Style the button"));
    checkpoint(&home, "code/site", "Deploy");
    for name in ["app", "Site"] {
        assert_eq!(steps_of(&home, name), ["Style the button", "Deploy"], "{name}");
    }
    assert_eq!(project_names(&home), ["app"]);
}

#[test]
fn a_new_clone_is_the_same_project() {
    let home = Sandbox::new();
    home.repository("server/shop");
    clone(&home, "server/shop", "first", Some("git@example.com:acme/shop.git"));
    checkpoint(&home, "first", "Add the basket");
    delete(&home, "first");

    clone(&home, "server/shop", "second", Some("https://example.com/acme/shop"));
    assert_eq!(next_step(&home, "second").as_deref(), Some("Add the basket"));
    clone(&home, "server/shop", "mirrored", Some("work-alias:acme/shop"));
    assert_eq!(checkpoint(&home, "mirrored", "Pay"), "first");
}

#[test]
fn a_repository_without_a_remote_is_known_in_its_clone_by_its_commits() {
    let home = Sandbox::new();
    home.repository("app");
    checkpoint(&home, "app", "Write the parser");
    home.git(&home.home, &["clone", "-q", "--bare", "app", "backup.git"]);
    delete(&home, "app");
    home.repository("other");
    clone(&home, "other", "unrelated", None);
    clone(&home, "backup.git", "again", None);

    assert_eq!(next_step(&home, "again").as_deref(), Some("Write the parser"));
    assert_eq!(checkpoint(&home, "unrelated", "Start"), "unrelated");
}

#[test]
fn projects_begun_from_one_template_are_apart() {
    let home = Sandbox::new();
    home.repository("template");
    clone(&home, "template", "acme", Some("example.com:acme/api"));
    assert_eq!(checkpoint(&home, "acme", "Bill Acme"), "acme");
    delete(&home, "acme");
    clone(&home, "template", "globex", Some("example.com:globex/api"));
    assert_eq!(checkpoint(&home, "globex", "Bill Globex"), "globex");

    // This one is seen before it is pointed at its own remote.
    checkpoint(&home, "template", "Update the template");
    clone(&home, "template", "initech", None);
    assert_eq!(checkpoint(&home, "initech", "Look around"), "template");
    home.git(&home.path("initech"), &["remote", "set-url", "origin", "example.com:initech/api"]);
    assert_eq!(checkpoint(&home, "initech", "Bill Initech"), "initech");
}

#[test]
fn a_starter_that_is_cloned_again_and_pointed_elsewhere_is_a_new_project() {
    for (folder, label) in [("globex", "globex"), ("code/acme", "code/acme")] {
        let home = Sandbox::new();
        home.repository("server/starter");
        clone(&home, "server/starter", "code/acme", None);
        assert_eq!(checkpoint(&home, "code/acme", "Bill Acme"), "acme");
        delete(&home, "code/acme");

        clone(&home, "server/starter", folder, None);
        checkpoint(&home, folder, "Look around");
        home.git(&home.path(folder), &["remote", "set-url", "origin", "example.com:globex/api"]);
        assert_eq!(checkpoint(&home, folder, "Bill Globex"), label);
        assert_eq!(steps_of(&home, label), ["Bill Globex"]);
    }
}

#[test]
fn a_starter_s_next_clone_is_not_that_of_a_customer_whose_clone_was_pointed_elsewhere_unseen() {
    let home = Sandbox::new();
    home.repository("server/starter");
    let point_at = |folder: &str| {
        home.git(&home.path(folder), &["remote", "set-url", "origin", &format!("example.com:{folder}/site")]);
    };
    for customer in ["acme", "globex"] {
        clone(&home, "server/starter", customer, Some("example.com:us/starter"));
        assert_eq!(checkpoint(&home, customer, "Look around"), "acme");
    }
    point_at("acme");
    point_at("globex");
    clone(&home, "server/starter", "initech", Some("example.com:us/starter"));
    for customer in ["initech", "globex", "acme"] {
        assert_eq!(checkpoint(&home, customer, "Bill"), customer);
    }
}

#[cfg(unix)]
#[test]
fn a_copy_that_keeps_the_files_times_and_is_pointed_elsewhere_is_a_new_project() {
    let home = Sandbox::new();
    home.repository("server/starter");
    clone(&home, "server/starter", "starter", Some("example.com:us/starter"));
    checkpoint(&home, "starter", "Keep it up to date");
    let mut copy = std::process::Command::new("cp");
    assert!(copy.args(["-Rp", "starter", "acme"]).current_dir(&home.home).status().unwrap().success());
    assert_eq!(checkpoint(&home, "acme", "Look around"), "starter");
    home.git(&home.path("acme"), &["remote", "set-url", "origin", "example.com:acme/site"]);
    assert_eq!(checkpoint(&home, "acme", "Bill Acme"), "acme");
}

#[test]
fn two_clones_that_follow_a_rename_on_the_host_stay_one_project() {
    let home = Sandbox::new();
    home.repository("server/shop");
    for folder in ["shop", "review"] {
        clone(&home, "server/shop", folder, Some("example.com:acme/shop"));
        checkpoint(&home, folder, "Begin");
    }
    for folder in ["shop", "review"] {
        home.git(&home.path(folder), &["remote", "set-url", "origin", "example.com:acme/store"]);
    }
    assert_eq!(checkpoint(&home, "review", "Go on"), "shop");
}

#[test]
fn a_host_s_nested_groups_tell_customers_apart() {
    let home = Sandbox::new();
    home.repository("server/starter");
    for (folder, origin, project) in [
        ("acme", "git@gitlab.example:acme/web/site.git", "acme"),
        ("globex", "git@gitlab.example:globex/web/site.git", "globex"),
        ("alias", "work:globex/web/site.git", "globex"),
        ("mirror", "https://mirror.example/acme/web/site", "acme"),
        ("initech", "https://initech@azure.example/initech/shop/_git/api", "initech"),
        ("hooli", "https://azure.example/hooli/crm/_git/api", "hooli"),
        ("ssh", "git@ssh.azure.example:v3/initech/shop/api", "initech"),
    ] {
        clone(&home, "server/starter", folder, Some(origin));
        assert_eq!(checkpoint(&home, folder, "Bill"), project, "{origin}");
    }
}

/// A home with `other`, which has the owner and name of `server/api` on another host, and a shallow clone of that one.
fn with_namesake(shallow_origin: &str) -> Sandbox {
    let home = Sandbox::new();
    let source = home.repository("server/api");
    home.commit(&source, "more", "More");
    home.repository("server/other");
    clone(&home, "server/other", "other", Some("https://elsewhere.example/acme/api"));
    home.git(&home.home, &["clone", "-q", "--depth=1", "--no-local", "server/api", "shallow"]);
    home.git(&home.path("shallow"), &["remote", "set-url", "origin", shallow_origin]);
    home
}

#[test]
fn a_shallow_clone_lets_no_unrelated_namesake_into_its_project() {
    let origin = "https://host.example/acme/api";
    for shallow_origin in [origin, "git@alias:acme/api.git"] {
        let home = with_namesake(shallow_origin);
        clone(&home, "server/api", "api", Some(origin));
        clone(&home, "server/api", "mirror", Some("https://mirror.example/acme/api"));
        let projects = ["api", "shallow", "other", "mirror"].map(|folder| checkpoint(&home, folder, "Bill"));
        assert_eq!(projects, ["api", "api", "other", "api"]);
    }
}

#[test]
fn a_clone_that_is_no_longer_shallow_is_known_by_its_first_commit() {
    let home = with_namesake("https://host.example/acme/api");
    checkpoint(&home, "shallow", "Bill");
    home.git(&home.path("shallow"), &["fetch", "-q", "--unshallow", "../server/api"]);
    assert_eq!(checkpoint(&home, "other", "Bill"), "other");
}

#[cfg(unix)]
#[test]
fn a_walk_that_runs_out_of_time_is_not_repeated_by_a_question_and_joins_no_namesake() {
    use std::os::unix::fs::PermissionsExt;

    let home = with_namesake("https://host.example/acme/api");
    clone(&home, "server/api", "api", Some("https://host.example/acme/api"));
    let script = "#!/bin/sh\nPATH=${PATH#*:}\ncase $* in *--max-parents=0*) echo >>~/walks; exec sleep 9; esac\nexec git \"$@\"\n";
    std::fs::set_permissions(home.write("bin/git", script), std::fs::Permissions::from_mode(0o755)).unwrap();
    let path = format!("{}:{}", home.path("bin").display(), std::env::var("PATH").unwrap());
    let slowly =
        |args: &[&str]| Sandbox::stdout(home.recorder(args).env("PATH", &path).current_dir(home.path("api")));
    home.run(&["note", "Sorted the inbox", "--project", "mail"]);
    slowly(&["resume", "mail"]);
    assert_eq!(std::fs::read_to_string(home.path("walks")).unwrap(), "\n");
    slowly(&["note", "Bill"]);
    assert_eq!(checkpoint(&home, "other", "Bill"), "other");
}

#[test]
fn a_commit_whose_worktree_goes_between_its_reading_and_its_storing_keeps_its_project() {
    let home = Sandbox::new();
    let main_checkout = home.repository("code/app").to_str().map(String::from);
    let commit = Event::new(Kind::GitCommit).with_text("Brief").with_path(home.path("code/brief"));
    Recorder::new(&home.config()).record(vec![Event { main_checkout, ..commit }]).unwrap();
    assert_eq!(home.json(&["search", "brief"])["events"][0]["project"], "app");
}

#[test]
fn a_worktree_keeps_its_project_while_its_repository_is_moved() {
    let home = Sandbox::new();
    home.settings(json!({"watchRoots": ["~/code"]}));
    let app = home.repository("code/app");
    home.git(&app, &["worktree", "add", "-q", "../fix"]);
    checkpoint(&home, "code/fix", "Begin");
    rename(&home, "code/app", "code/site");
    assert_eq!(checkpoint(&home, "code/fix", "Go on"), "app");
}

#[test]
fn a_project_keeps_its_name_when_its_only_clone_is_pointed_elsewhere_or_loses_its_source() {
    let home = Sandbox::new();
    home.repository("server/shop");
    clone(&home, "server/shop", "shop", Some("example.com:acme/shop"));
    checkpoint(&home, "shop", "Begin");
    home.git(&home.path("shop"), &["remote", "set-url", "origin", "example.com:acme/store"]);
    assert_eq!(checkpoint(&home, "shop", "Go on"), "shop");

    clone(&home, "shop", "copy", None);
    assert_eq!(checkpoint(&home, "copy", "Try it"), "shop");
    delete(&home, "shop");
    assert_eq!(checkpoint(&home, "copy", "Keep it"), "shop");
}

#[test]
fn an_address_that_git_rewrites_is_the_same_origin_wherever_the_rule_stands() {
    for place in ["own", "global", "included"] {
        let home = Sandbox::new();
        home.repository("seed");
        home.git(&home.home, &["clone", "-q", "--bare", "seed", "server/acme/shop.git"]);
        clone(&home, "server/acme/shop.git", "first", None);
        checkpoint(&home, "first", "Add the basket");

        let key = format!("url.{}/.insteadOf", home.path("server/acme").display());
        let own = format!("{key}=work:");
        let mut cloning = vec!["clone", "-q", "work:shop.git", "second"];
        match place {
            "own" => cloning.extend(["--config", &own]),
            "global" => drop(home.git(&home.home, &["config", "--global", &key, "work:"])),
            _ => {
                home.git(&home.home, &["config", "--file", "aliases", &key, "work:"]);
                home.git(&home.home, &["config", "--global", "include.path", "aliases"]);
            }
        }
        home.git(&home.home, &cloning);
        assert_eq!(checkpoint(&home, "second", "Pay"), "first", "{place}");
    }
}

#[cfg(unix)]
#[test]
fn git_is_not_run_for_a_known_repository() {
    use std::os::unix::fs::PermissionsExt;

    let home = Sandbox::new();
    home.repository("app");
    clone(&home, "app", "clone", Some("example.com:acme/app"));
    home.git(&home.home, &["init", "-q", "empty"]);
    let spy = home.write("bin/git", "#!/bin/sh\necho \"$@\" >> \"$HOME/runs\"\nexit 1\n");
    std::fs::set_permissions(spy, std::fs::Permissions::from_mode(0o755)).unwrap();
    let note_in = |folder| {
        Sandbox::stdout(
            home.recorder(&["note", "Again"]).env("PATH", home.path("bin")).current_dir(home.path(folder)),
        )
    };
    for folder in ["app", "clone", "empty"] {
        checkpoint(&home, folder, "Begin");
        note_in(folder);
    }
    assert!(!home.path("runs").exists());
    home.repository("new");
    note_in("new");
    assert!(home.path("runs").exists());
}

#[test]
fn an_empty_repository_that_pulls_a_known_one_joins_it_with_its_notes() {
    let home = Sandbox::new();
    home.repository("server/shop");
    clone(&home, "server/shop", "shop", None);
    checkpoint(&home, "shop", "Add the basket");
    home.git(&home.home, &["init", "-q", "fresh"]);
    assert_eq!(checkpoint(&home, "fresh", "Pull"), "fresh");

    home.git(&home.path("fresh"), &["remote", "add", "origin", "../server/shop"]);
    home.git(&home.path("fresh"), &["pull", "-q", "origin", "main"]);
    assert_eq!(checkpoint(&home, "fresh", "Pay"), "shop");
    assert_eq!(steps_of(&home, "shop"), ["Add the basket", "Pull", "Pay"]);
}

#[test]
fn a_known_repository_is_recognised_without_git() {
    let home = Sandbox::new();
    home.repository("app");
    checkpoint(&home, "app", "First");
    rename(&home, "app", "site");
    let mut note = home.recorder(&["note", "Second", "--json"]);
    let stored = Sandbox::stdout(note.env("PATH", "").current_dir(home.path("site")));
    assert_eq!(serde_json::from_str::<serde_json::Value>(&stored).unwrap()["project"], json!("app"));
}

#[test]
fn an_old_turn_belongs_to_the_repository_that_had_its_folder_then() {
    let home = Sandbox::new();
    home.repository("code/api");
    checkpoint(&home, "code/api", "Bill Acme");
    delete(&home, "code/api");
    home.repository("code/api");
    assert_eq!(import_turn(&home, "code/api", "Export the invoices").as_deref(), Some("api"));
    assert_eq!(checkpoint(&home, "code/api", "Bill Globex"), "code/api");
}

#[test]
fn a_question_in_a_repository_that_is_not_recorded_walks_its_history_once() {
    let home = Sandbox::new();
    let (unknown, trace) = (home.repository("unknown"), home.path("trace"));
    home.run(&["note", "Sorted the inbox", "--project", "mail"]);
    let mut resume = home.recorder(&["resume", "mail"]);
    assert!(
        Sandbox::stdout(resume.current_dir(unknown).env("GIT_TRACE", &trace)).contains("Sorted the inbox")
    );
    assert_eq!(std::fs::read_to_string(trace).unwrap().matches("--max-parents=0").count(), 1);
}
