//! A colour for each project, which is the same in every view.

use std::collections::HashMap;

use crate::query::NO_PROJECT;
use crate::text::{fold, hash};

const HUES: usize = 10;
/// The same hues, bright and deep.
const SHADES: [[&str; HUES]; 2] = [
    ["c0", "c1", "c2", "c3", "c4", "c5", "c6", "c7", "c8", "c9"],
    ["d0", "d1", "d2", "d3", "d4", "d5", "d6", "d7", "d8", "d9"],
];

/// Each project's class, by its folded name.
pub struct Palette(HashMap<String, &'static str>);

impl Palette {
    /// The projects come in order of their last activity. Those that are near in that order tend to share a view, so
    /// each ten get the ten hues, and the next ten get them in the other shade.
    pub fn of(names: &[String]) -> Self {
        let mut classes = HashMap::new();
        for (group, shade) in names.chunks(HUES).zip(SHADES.iter().cycle()) {
            let mut group = Vec::from_iter(group.iter().map(|name| fold(name).to_string()));
            // Projects choose in the order of their names. By recency, colours would swap whenever the work moves.
            group.sort();
            let mut is_taken = [false; HUES];
            for name in group {
                let preferred = (hash(&name) % HUES as u64) as usize;
                let hue =
                    (preferred..HUES).chain(0..preferred).find(|&hue| !is_taken[hue]).unwrap_or(preferred);
                is_taken[hue] = true;
                classes.insert(name, shade[hue]);
            }
        }
        Self(classes)
    }

    /// The class that sets `--c`.
    pub fn class(&self, project: &str) -> &'static str {
        if project == NO_PROJECT { "c-none" } else { self.0.get(&*fold(project)).unwrap_or(&"c-other") }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn twenty_projects_have_twenty_colours_which_stay_as_the_work_moves_among_the_latest() {
        let mut names: Vec<_> = (0..20).map(|number| format!("project-{number}")).collect();
        let palette = Palette::of(&names);
        assert_eq!(HashSet::<_>::from_iter(names.iter().map(|name| palette.class(name))).len(), 20);
        names[..HUES].reverse();
        assert_eq!(Palette::of(&names).0, palette.0);
    }
}
