//! Machines that gave one repository different names, or one name to different repositories.

use serde_json::json;

use super::{checkpoint, clone, delete, next_step, project_names, run_in, steps_of};
use crate::support::Sandbox;

/// Two machines that read each other's events, and a server with Acme's and Globex's repositories.
struct Office {
    desk: Sandbox,
    laptop: Sandbox,
    server: Sandbox,
}

impl Office {
    /// Both repositories began from one template, so they share their first commit.
    fn new() -> Self {
        let [desk, laptop, server] = [(); 3].map(|()| Sandbox::new());
        server.repository("template");
        desk.settings(json!({"otherDataDirs": [laptop.data_dir()]}));
        laptop.settings(json!({"otherDataDirs": [desk.data_dir()]}));
        Self { desk, laptop, server }
    }

    fn clone(&self, machine: &Sandbox, origin: &str, folder: &str) {
        clone(machine, self.server.path("template").to_str().unwrap(), folder, Some(origin));
    }
}

#[test]
fn machines_that_see_namesakes_in_another_order_agree() {
    let office = Office::new();
    let Office { desk, laptop, .. } = &office;
    for (machine, host, order) in
        [(desk, "example.com", ["acme", "globex"]), (laptop, "alias", ["globex", "acme"])]
    {
        for customer in order {
            let folder = format!("{customer}/api");
            office.clone(machine, &format!("{host}:{folder}"), &folder);
            checkpoint(machine, &folder, &format!("Bill {customer} through {host}"));
        }
    }
    run_in(desk, "acme/api", &["log", "2026-09-07 9:00-10:00"]);
    run_in(laptop, "globex/api", &["log", "2026-09-07 10:00-12:00"]);

    for (machine, acme, globex) in [(desk, "api", "globex/api"), (laptop, "acme/api", "api")] {
        assert_eq!(project_names(machine).len(), 2);
        assert_eq!(steps_of(machine, acme), ["Bill acme through example.com", "Bill acme through alias"]);
        let hours = machine.json(&["time", "--period", "2026-09-07"]);
        let rows = hours["rows"].as_array().unwrap().iter().map(|row| json!([row["key"], row["seconds"]]));
        assert_eq!(json!(Vec::from_iter(rows)), json!([[globex, 7200], [acme, 3600]]));

        let recalled = machine.run(&["recall", "bill through", "--project", globex]);
        assert!(recalled.contains("globex through") && !recalled.contains("acme through"), "{recalled}");
    }
    let preview = desk.run(&["forget", "--project", "globex/api"]);
    assert!(preview.contains("Could not reach 2 events"), "{preview}");
}

#[test]
fn a_namesake_that_is_only_on_the_other_machine_stays_apart_until_it_is_cloned() {
    let office = Office::new();
    let Office { desk, laptop, .. } = &office;
    office.clone(desk, "example.com:acme/api", "code/api");
    checkpoint(desk, "code/api", "Bill Acme");
    office.clone(laptop, "example.com:globex/api", "code/api");
    checkpoint(laptop, "code/api", "Bill Globex");
    // Both homes are on one disk here, and a real laptop's checkout is not on the desk's.
    delete(laptop, "code/api");

    let theirs = format!("api@{}", laptop.events()[0]["machine"].as_str().unwrap());
    assert_eq!(project_names(desk), ["api", &theirs]);
    assert_eq!(next_step(desk, "code/api").as_deref(), Some("Bill Acme"));
    assert_eq!(steps_of(desk, &theirs), ["Bill Globex"]);

    let mut server = desk.mcp();
    let mut listed = || server.call("list_projects", json!({})).to_string();
    assert!(listed().contains(&theirs));
    office.clone(desk, "https://example.com/globex/api.git", "code/backend");
    assert_eq!(next_step(desk, "code/backend").as_deref(), Some("Bill Globex"));
    checkpoint(desk, "code/backend", "Thank Globex");
    assert!(!listed().contains(&theirs));
}

#[test]
fn a_repository_is_one_project_under_any_folder_name_and_after_a_new_origin() {
    let office = Office::new();
    let Office { desk, laptop, .. } = &office;
    let app = desk.repository("app");
    checkpoint(desk, "app", "First");
    clone(laptop, app.to_str().unwrap(), "application", None);
    checkpoint(laptop, "application", "Second");
    assert_eq!(steps_of(desk, "app"), ["First", "Second"]);
    assert_eq!(steps_of(laptop, "application"), ["First", "Second"]);

    for machine in [desk, laptop] {
        office.clone(machine, "example.com:acme/shop", "shop");
        checkpoint(machine, "shop", "Before");
        machine.git(&machine.path("shop"), &["remote", "set-url", "origin", "example.com:acme/store"]);
        checkpoint(machine, "shop", "After");
    }
    assert_eq!(steps_of(desk, "shop"), ["Before", "After", "Before", "After"]);
}

#[test]
fn namesakes_in_namesake_folders_are_apart_if_their_groups_or_first_commits_differ() {
    for (origins, share_a_template) in [
        (Some(["example.com:acme/web/api", "example.com:globex/web/api"]), true),
        (Some(["acme.example:backend/api", "globex.example:backend/api"]), false),
        (None, false),
    ] {
        let office = Office::new();
        for (number, machine) in [&office.desk, &office.laptop].into_iter().enumerate() {
            let origin = origins.map(|origins| origins[number]);
            if share_a_template {
                office.clone(machine, origin.unwrap(), "code/api");
            } else {
                let root = machine.path("code/api");
                machine.git(&machine.home, &["init", "-q", "code/api"]);
                machine.git(&root, &["commit", "--allow-empty", "-m", &format!("Begin {number}")]);
                if let Some(origin) = origin {
                    machine.git(&root, &["remote", "add", "origin", origin]);
                }
            }
            checkpoint(machine, "code/api", &format!("Bill {number}"));
        }
        assert_eq!(steps_of(&office.desk, "api"), ["Bill 0"], "{origins:?}");
    }
}

#[test]
fn plain_namesakes_go_by_their_parent_folders() {
    let Office { desk, laptop, .. } = Office::new();
    for (machine, other, order) in
        [(&desk, &laptop, ["acme", "globex"]), (&laptop, &desk, ["globex", "acme"])]
    {
        machine.settings(json!({"watchRoots": ["~/acme", "~/globex"], "otherDataDirs": [other.data_dir()]}));
        for customer in order {
            machine.write(&format!("{customer}/offers/first.txt"), "");
            checkpoint(machine, &format!("{customer}/offers"), customer);
        }
    }
    assert_eq!(steps_of(&desk, "offers"), ["acme", "acme"]);
    assert_eq!(steps_of(&laptop, "offers"), ["globex", "globex"]);
}
