//! The brief, the diary and the stand-up.

mod causes;
mod evaluation;
mod failures;
mod handoff;
mod left_in_git;
mod reports;
mod scenarios;
mod snapshots;
mod story;
mod whose;
