//! A working day as a person lives it, with the project that each second was meant for.

use std::ops::Range;

use proptest::prelude::RngExt;
use proptest::test_runner::{RngAlgorithm, TestRng};

use super::machine::{Machine, Setting};

pub const EXCLUDED: &str = "private";
pub const PROJECTS: [&str; 4] = ["portal", "billing", "shop", EXCLUDED];
const MINUTE: i64 = 60;
const WORKING_DAY: i64 = 9 * 60 * MINUTE;

pub struct Person {
    pub machine: Machine,
    /// For each second. Mail, calls and breaks are no project's.
    pub truth: Vec<Option<&'static str>>,
    random: TestRng,
    /// Where tmux was started, which its terminal's title shows all day.
    tmux_folder: &'static str,
}

impl Person {
    pub fn live_a_day(seed: u8, machine: Machine) -> Self {
        let random = TestRng::from_seed(RngAlgorithm::ChaCha, &[seed; 32]);
        let mut person = Self { machine, truth: Vec::new(), random, tmux_folder: "" };
        person.tmux_folder = PROJECTS[person.between(0..3) as usize];
        person.schedule_scripts();
        let has_desktop = person.machine.setting == Setting::Desktop;
        while person.machine.now < WORKING_DAY {
            let project = person.project();
            let until = person.machine.now + person.between(15..70) * MINUTE;
            match person.between(0..10) {
                0..3 if has_desktop => person.use_editor(project, until),
                3 if has_desktop => person.use_terminal(project, until, false),
                0..6 => person.use_terminal(project, until, true),
                _ => person.steer_agents(project, until),
            }
            person.interlude();
        }
        person.machine.idle(60 * MINUTE);
        person
    }

    fn between(&mut self, range: Range<i64>) -> i64 {
        self.random.random_range(range)
    }

    fn chance(&mut self, percent: i64) -> bool {
        self.between(0..100) < percent
    }

    fn project(&mut self) -> &'static str {
        if self.chance(10) { EXCLUDED } else { PROJECTS[self.between(0..3) as usize] }
    }

    fn work(&mut self, project: &'static str, seconds: Range<i64>) {
        let seconds = self.between(seconds);
        self.machine.attend(seconds, false);
        self.truth.resize(self.machine.now as usize, Some(project));
    }

    fn run(&mut self, project: &'static str, line: &str, seconds: Range<i64>) {
        self.work(project, 2..10);
        let seconds = self.between(seconds);
        self.machine.command(self.machine.now, project, line, seconds, false);
        self.work(project, seconds..seconds + 1);
    }

    /// Cron's prompts, a program that types into a pane, and a job that writes files. They go on after hours.
    fn schedule_scripts(&mut self) {
        for _ in 0..12 {
            let (second, project) = (self.between(0..WORKING_DAY + 120 * MINUTE), self.project());
            match self.between(0..3) {
                0 => self.machine.prompt(second, project, 4 * MINUTE, true),
                1 => (0..10).for_each(|it| self.machine.command(second + it * 40, project, "make", 5, true)),
                _ => (0..3).for_each(|it| self.machine.save(second + it * MINUTE, project)),
            }
        }
    }

    fn use_editor(&mut self, project: &'static str, until: i64) {
        while self.machine.now < until {
            let file = self.between(0..3);
            self.machine.focus("code", format!("f{file}.rs - {project} - Visual Studio Code"));
            self.work(project, 30..400);
            if self.chance(70) {
                self.machine.save(self.machine.now, project);
            }
            if self.chance(25) {
                self.run(project, "make test", 3..90);
            }
            self.distraction();
        }
    }

    fn show_terminal(&mut self, project: &str) {
        self.machine.focus("xterm", format!("dev@desk: {}", self.machine.folder(project)));
    }

    fn use_terminal(&mut self, project: &'static str, until: i64, is_in_tmux: bool) {
        self.show_terminal(if is_in_tmux { self.tmux_folder } else { project });
        // The pane may have vim open from earlier, and then no command tells of the change.
        let mut is_in_vim = is_in_tmux && self.chance(30);
        while self.machine.now < until {
            if is_in_vim || self.chance(50) {
                let saves = self.between(1..6);
                if !std::mem::take(&mut is_in_vim) {
                    self.machine.command(self.machine.now, project, "vim f.rs", saves * 2 * MINUTE, false);
                }
                for _ in 0..saves {
                    self.work(project, 20..240);
                    self.machine.save(self.machine.now, project);
                    self.distraction();
                }
            }
            for _ in 0..self.between(1..5) {
                self.run(project, "make test", 1..70);
                self.work(project, 3..60);
            }
        }
    }

    /// Goes round one to three agents, each time to the one that is done first: reads its reply and writes the next prompt.
    fn steer_agents(&mut self, first: &'static str, until: i64) {
        let mut agents = vec![(0, first)];
        for _ in 0..self.between(0..3) {
            agents.push((0, self.project()));
        }
        let place = self.between(0..4);
        while self.machine.now < until {
            agents.sort_unstable();
            let (done, project) = agents[0];
            match place {
                0 => self.machine.focus("orchestra", "Orchestra".to_owned()),
                1 => self.machine.focus("kitty", format!("Task {}", "I".repeat(project.len()))),
                _ => self.show_terminal(self.tmux_folder),
            }
            let wait = (done - self.machine.now).max(0);
            if wait > 5 * MINUTE {
                self.leave(wait);
            } else {
                self.work(project, wait..wait + 1);
            }
            let is_nudge = self.chance(30);
            self.work(project, if is_nudge { 10..60 } else { 45..270 });
            let seconds = if self.chance(80) { self.between(30..300) } else { self.between(300..900) };
            self.machine.prompt(self.machine.now, project, seconds, false);
            agents[0].0 = self.machine.now + seconds;
            self.work(project, 3..30);
            self.distraction();
        }
    }

    /// Now and then, a look at the mail or a quick command in another project.
    fn distraction(&mut self) {
        let (process, title) = self.machine.front();
        if self.chance(4) {
            let other = self.project();
            if process != "code" && title != format!("dev@desk: {}", self.machine.folder(self.tmux_folder)) {
                self.show_terminal(other);
            }
            self.run(other, "git pull", 1..4);
            self.machine.save(self.machine.now, other);
            self.work(other, 3..20);
        } else if self.chance(6) {
            self.machine.focus("firefox", "Inbox — Mozilla Firefox".to_owned());
            let seconds = self.between(20..180);
            self.machine.attend(seconds, false);
            self.truth.resize(self.machine.now as usize, None);
        }
        self.machine.focus(process, title);
    }

    fn interlude(&mut self) {
        let seconds = self.between(6..50) * MINUTE;
        match self.between(0..10) {
            0 | 1 if self.machine.setting == Setting::Desktop => {
                self.machine.focus("zoom", "Zoom Meeting".to_owned());
                self.machine.attend(seconds, true);
                self.truth.resize(self.machine.now as usize, None);
            }
            0..5 => self.leave(seconds),
            _ => {}
        }
    }

    fn leave(&mut self, seconds: i64) {
        self.machine.idle(seconds);
        self.machine.come_back();
        self.truth.resize(self.machine.now as usize, None);
    }
}
