//! Which later runs make a failure history. What fails is the tests and files that its cause names, and the command
//! line only where the cause names none.

use itertools::Itertools;

use super::command::{Check, CommandLine, ProgramRun, Purpose, vocabulary};
use super::output::{Culprits, passes};

/// One run of a command line, as it is stored.
pub struct Attempt {
    line: CommandLine,
    /// `None` if it passed.
    culprits: Option<Culprits>,
    /// Hashes of what its output showed passing.
    passed: Vec<u32>,
}

impl Attempt {
    pub fn new(line: CommandLine, has_failed: bool, cause: Option<&str>, passed: Vec<u32>) -> Self {
        Self { line, culprits: has_failed.then(|| Culprits::named_by(cause.unwrap_or_default())), passed }
    }

    /// What still fails of it after the `later` attempts, the newest first: a check, only another command, or nothing.
    pub fn still_failing(&self, later: &[Self]) -> Option<Purpose> {
        let culprits = self.culprits.as_ref()?;
        let suspects = self.suspects();
        let is_settled = |(test, place)| {
            let mut things: Vec<_> =
                suspects.iter().map(|failed| FailedThing { failed, culprits, test, place }).collect();
            if things.iter().any(FailedThing::is_in_its_run) {
                things.retain(FailedThing::is_in_its_run);
            }
            things.iter().all(|thing| later.iter().rev().any(|later| later.settles(thing)))
        };
        if !culprits.each().all(is_settled) {
            return Some(Purpose::Check);
        }
        // What comes before a check only prepares it. What `&&` runs after it may be what failed.
        let last = self.line.actions().last().filter(|last| !last.is_check())?;
        let is_suspect =
            self.line.purpose() != Purpose::Check || culprits.check.is_none() && !self.line.hides_status();
        let is_redone =
            later.iter().flat_map(|later| later.line.actions()).any(|later| later.makes_up_for(last));
        (is_suspect && !is_redone).then_some(Purpose::Other)
    }

    /// The checks that its failure may have come from.
    fn suspects(&self) -> Vec<&ProgramRun> {
        let checks = || self.line.checks();
        let fits = |run: &&ProgramRun| match (self.culprits.as_ref().and_then(|it| it.check), run.check) {
            (Some(Check::Build), Some(own)) => own == Check::Build || own == Check::Lint,
            (found, own) => found == own,
        };
        let others = checks().filter(|run| run.check != Some(Check::Format));
        [checks().filter(fits).collect(), others.collect(), checks().collect()]
            .into_iter()
            .find(|suspects: &Vec<_>| !suspects.is_empty())
            .unwrap_or_default()
    }

    /// The checks that it got to. Whether they passed or failed, they say how things stand since.
    fn checks_run(&self) -> Vec<&ProgramRun> {
        let mut checks: Vec<_> = self.line.checks().collect();
        if self.culprits.is_some()
            && let Some(last) = self.suspects().last()
        {
            checks.truncate(checks.iter().position(|run| std::ptr::eq(*run, *last)).map_or(0, |at| at + 1));
        }
        checks
    }

    fn settles(&self, thing: &FailedThing) -> bool {
        let FailedThing { culprits, test, place, .. } = *thing;
        if let Some(own) = &self.culprits
            && !culprits.tests.is_empty()
        {
            // A failure that names no tests may not have got to them.
            if own.tests.is_empty() {
                return false;
            }
            if own.tests.iter().any(|name| Some(&**name) == test) {
                return true;
            }
        }
        let shows = |name: Option<&str>| name.is_some_and(|name| passes::has(&self.passed, name));
        shows(test) || self.checks_run().iter().any(|later| thing.is_checked_by(later, shows(place)))
    }
}

/// One thing that failed, and the run in which it may have.
struct FailedThing<'a> {
    failed: &'a ProgramRun,
    culprits: &'a Culprits,
    test: Option<&'a str>,
    /// Its file or package.
    place: Option<&'a str>,
}

impl FailedThing<'_> {
    /// Of `go test ./cart && go test ./tax`, only one run can have run a given test.
    fn is_in_its_run(&self) -> bool {
        let reach = &self.failed.reach;
        self.test.is_some_and(|test| reach.picks(test))
            || self.place.is_some_and(|place| reach.holds(place, reach))
    }

    /// `shows_place` says that the later output has its file or package as passing.
    fn is_checked_by(&self, later: &ProgramRun, shows_place: bool) -> bool {
        let (reach, failed) = (&later.reach, &self.failed.reach);
        // Tests are compiled whichever of them are picked.
        let is_compiler_error = self.culprits.check == Some(Check::Build) && later.check == Some(Check::Test);
        let name = self.place.into_iter().chain(self.test).join(" ");
        if !is_compiler_error && !reach.spares_nothing(failed, &name) {
            return false;
        }
        // A task sets tags and features by itself.
        let is_task = vocabulary::runs_scripts(&later.program);
        let takes_it_in = reach.takes_in_as_much(failed) || later.is_everything() || is_task && shows_place;
        let is_picked = self.test.is_some_and(|test| reach.picks(test));
        let mut places = self.place.into_iter().chain(self.test.filter(|test| test.contains('.')));
        let is_held = reach.holds_all_of(failed)
            || places.any(|it| reach.holds(it, failed))
            || is_picked && self.place.is_none();
        takes_it_in && (shows_place || is_held && self.is_job_of(later, is_picked))
    }

    /// Whether the later check would find this kind of failure. `is_picked` says that it asks for the test by name.
    fn is_job_of(&self, later: &ProgramRun, is_picked: bool) -> bool {
        let failed = self.failed;
        let runs_anything = |run: &ProgramRun| vocabulary::TASK_RUNNERS.contains(&&*run.program);
        let [later_is_script, failed_is_script] =
            [later, failed].map(|run| vocabulary::runs_scripts(&run.program));
        let language = vocabulary::language_of(&later.program);
        let is_same_tool = later.program.trim_end_matches('w') == failed.program.trim_end_matches('w');
        let is_same_language = if runs_anything(failed) {
            self.culprits.extension().is_some_and(|extension| language.contains(&extension))
        } else {
            !language.is_empty() && language == vocabulary::language_of(&failed.program)
        };
        if !(is_same_tool || is_same_language || runs_anything(later)) {
            return false;
        }
        if later.task == failed.task && (is_same_tool || later_is_script && failed_is_script) {
            return true;
        }
        // `test:e2e` is a suite of its own, which neither settles `test` nor is settled by it.
        let is_same_suite =
            is_picked || later.is_whole_task() && (failed.is_whole_task() || later.is_everything());
        let is_compiled =
            vocabulary::RUN_STARTS_PROGRAM.contains(&&*failed.program) || is_same_tool && !failed_is_script;
        let job = if self.culprits.check == Some(Check::Test) { Some(Check::Test) } else { failed.check };
        match (job, later.check) {
            // What was tested or linted was compiled, where one tool does both.
            (Some(Check::Build), Some(Check::Test | Check::Lint | Check::Build)) if is_compiled => true,
            (_, Some(Check::All)) | (Some(Check::Test), Some(Check::Test)) => is_same_suite,
            // Two linters find different things, but a script of the project may run either.
            (job, done) => {
                let may_be_same = later.is_everything()
                    || later_is_script && later.task == "check"
                    || later_is_script != failed_is_script && !runs_anything(failed);
                job == done && is_same_suite && may_be_same
            }
        }
    }
}
