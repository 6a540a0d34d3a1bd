//! The rules that hold after any history. The player itself checks that forgetting a text changes no hours.

use proptest::prelude::*;
use serde_json::{Value, json};

use super::player::{Move, World, histories};
use super::walls::all_told;
use crate::support::seeded;

fn check(moves: &[Move]) {
    let world = World::after(moves);
    let home = &world.home;
    // This builds both indexes, which must hold no more than the day files do.
    home.run(&["recall", "look"]);
    let events = home.events();
    let stored = Value::from(events.clone()).to_string();
    for marker in &world.markers {
        match world.must_hold(marker) {
            Some(true) => assert!(stored.contains(&marker.word), "{marker:?} is lost"),
            Some(false) => {
                let holding = events.iter().find(|event| event.to_string().contains(&marker.word));
                assert!(home.files_holding(&marker.word).is_empty(), "{marker:?} is kept, as in {holding:?}");
            }
            None => {}
        }
        let is_asked = |turn: &&Value| turn["text"].as_str().is_some_and(|text| text.contains(&marker.word));
        let turns = events.iter().filter(|event| event["type"] == "agent_turn").filter(is_asked);
        let ids = std::collections::HashSet::<_>::from_iter(turns.map(|turn| &turn["id"]));
        assert!(ids.len() <= 1, "{marker:?} is doubled");
    }
    world.import_sessions();
    assert_eq!(home.events(), events, "a second import adds something");
    check_wall(&world);
    let (day, seconds) = world.site_s_hours();
    let rows = home.json(&["time", &day])["rows"].take();
    let site = rows.as_array().unwrap().iter().find(|row| row["key"] == "site");
    assert_eq!(site.map_or(0, |row| row["seconds"].as_u64().unwrap()), seconds);
}

/// No tool's reply or brief holds another customer's marker.
fn check_wall(world: &World) {
    let home = &world.home;
    let customers = ["app", "site"].map(|project| json!({"name": project, "projects": [project]}));
    home.settings(json!({"customers": customers}));
    let theirs = home.events().into_iter().filter(|event| event["project"] == "site");
    let names = theirs.flat_map(|event| [event["id"].clone(), event["metadata"]["session"].clone()]);
    let names = names.filter_map(|name| name.as_str().map(String::from)).take(4);
    let told = all_told(home, "code/app", &Vec::from_iter(names.chain(["look", "site"].map(String::from))));
    for marker in world.markers.iter().filter(|marker| marker.place.project() == "site") {
        assert_eq!(told.lines().find(|line| line.contains(&marker.word)), None, "{marker:?} is told");
    }
}

// Shrinking would run hundreds of histories, and the printed moves say enough.
proptest! {
    #![proptest_config(ProptestConfig { max_shrink_iters: 0, ..seeded(6) })]

    #[test]
    fn what_must_stay_out_is_nowhere_and_the_rest_is_stored_with_its_hours(moves in histories(45)) {
        check(&moves);
    }
}

proptest! {
    #![proptest_config(ProptestConfig { max_shrink_iters: 0, ..seeded(100) })]

    #[test]
    #[ignore = "takes ten minutes"]
    fn slow_the_same_holds_for_many_more_histories(moves in histories(30)) {
        check(&moves);
    }
}
