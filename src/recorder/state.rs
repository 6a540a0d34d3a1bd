//! Which state files are damaged or unreadable, as each file's owner tells. `status` and `doctor` show it.

use std::iter::repeat;

use super::prepare::PreparedChange;
use super::retention;
use crate::store::forgotten::Forgotten;
use crate::store::pauses::Pauses;
use crate::store::{StateError, Store};
use crate::{project, sources};

/// Each error, with what follows from it while it lasts.
pub fn errors(store: &Store) -> Vec<(StateError, &'static str)> {
    let holds_back_the_past = "what it may have barred is not imported or caught up";
    let owners = [
        (Forgotten::errors(store), holds_back_the_past),
        (Pauses::errors(store), holds_back_the_past),
        (project::state_errors(store), "projects are named afresh after their folders"),
        (store.waiting_errors::<PreparedChange>(), "the events in it are not stored"),
        (sources::git::state_errors(store), "its repository is read afresh"),
        (retention::state_errors(store), "it is not known when old events were last deleted"),
    ];
    owners.into_iter().flat_map(|(errors, effect)| errors.into_iter().zip(repeat(effect))).collect()
}

/// The damaged files of the owners that keep names or texts. `forget` can judge them only by their bytes.
pub(super) fn damaged_with_text(store: &Store) -> Vec<StateError> {
    let mut errors = project::state_errors(store);
    errors.extend(store.waiting_errors::<PreparedChange>());
    errors.retain(StateError::is_damage);
    errors
}
