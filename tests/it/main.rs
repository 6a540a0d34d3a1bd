//! Tests of the built programs, each in a scratch home with a cleared environment.

mod agents;
mod answers;
mod brief;
mod desktops;
mod hours;
mod identity;
mod imports;
mod layout;
mod masking;
mod platforms;
#[cfg(unix)]
mod progress;
mod recall;
mod recording;
mod reference;
mod sessions;
mod setup;
mod shells;
mod support;
mod trust;
mod web;
mod why;
mod worklog;
