//! The state machine on a simulated machine, whose clocks and user the tests control.

use proptest::prelude::*;

use super::super::desktop::FrontWindow;
use super::*;

const SECOND: Duration = Duration::from_secs(1);

struct Machine {
    presence: PresenceTracker,
    away_after: Duration,
    now: Clocks,
    view: DesktopView,
    typed: Duration,
    holds_microphone: bool,
    /// As on Windows. On Linux the steady clock and the idle counter both stop.
    counts_sleep: bool,
    next_look: Duration,
    looks: u32,
    events: Vec<Event>,
}

impl Machine {
    /// At 10:00, with an editor in front and a key just pressed.
    fn new() -> Self {
        let mut machine = Self::unwatched();
        machine.focus("code", "lex.rs");
        machine
    }

    fn unwatched() -> Self {
        Self {
            presence: PresenceTracker::default(),
            away_after: 180 * SECOND,
            now: Clocks { wall: "2026-09-08T10:00:00Z".parse().unwrap(), steady: 1000 * SECOND },
            view: DesktopView::default(),
            typed: 1000 * SECOND,
            holds_microphone: false,
            counts_sleep: false,
            next_look: Duration::ZERO,
            looks: 0,
            events: Vec::new(),
        }
    }

    fn look(&mut self) {
        self.view.idle = Some(self.now.steady - self.typed);
        self.events.extend(self.presence.step(self.now, &self.view, self.holds_microphone, self.away_after));
        self.view.suspending = false;
        self.next_look = self.now.steady + self.presence.next_look(5 * SECOND / 2, self.away_after);
        self.looks += 1;
    }

    fn pass(&mut self, seconds: u32) {
        for _ in 0..seconds {
            self.now = Clocks { wall: self.now.wall + SECOND, steady: self.now.steady + SECOND };
            if self.now.steady >= self.next_look {
                self.look();
            }
        }
    }

    /// Presses a key at the end of each second.
    fn work(&mut self, seconds: u32) {
        for _ in 0..seconds {
            self.pass(1);
            self.typed = self.now.steady;
        }
    }

    fn focus(&mut self, process: &str, title: &str) {
        self.view.window = Some(FrontWindow { process: Some(process.into()), ..FrontWindow::titled(title) });
        self.look();
    }

    fn call(&mut self, holds_microphone: bool) {
        self.holds_microphone = holds_microphone;
        self.look();
    }

    fn lock(&mut self, locked: bool) {
        self.view.locked = locked;
        self.look();
    }

    fn sleep(&mut self, seconds: u32, announced: bool) {
        if announced {
            self.view.suspending = true;
            self.look();
        }
        self.now.wall += seconds * SECOND;
        if self.counts_sleep {
            self.now.steady += seconds * SECOND;
        }
    }

    fn story(&self) -> Vec<String> {
        let line = |event: &Event| {
            let detail = event.text.as_deref().or(event.metadata["reason"].as_str()).or(event.process());
            format!(
                "{} {} {}",
                (event.time() + TICK).strftime("%T"),
                event.type_name,
                detail.unwrap_or_default()
            )
        };
        self.events.iter().map(line).collect()
    }

    fn titles(&self) -> Vec<&str> {
        self.events.iter().filter_map(|event| event.text.as_deref()).collect()
    }
}

fn noticed(away: &Event) -> Timestamp {
    away.metadata["noticed"].as_str().unwrap().parse().unwrap()
}

#[test]
fn away_is_dated_at_the_last_input_and_a_window_opened_meanwhile_follows_back() {
    let mut machine = Machine::new();
    machine.work(130);
    machine.pass(600);
    machine.focus("slack", "A call came in");
    machine.pass(60);
    machine.work(1);
    machine.pass(5);
    let expected = [
        "10:00:00 window_focus lex.rs",
        "10:02:00 heartbeat code",
        "10:04:00 heartbeat code",
        "10:02:10 away idle",
        "10:13:11 back slack",
        "10:13:15 window_focus A call came in",
    ];
    assert_eq!(machine.story(), expected);
    assert_eq!(machine.events[3].metadata["noticed"].as_str(), Some("2026-09-08T10:05:10.000Z"));
}

#[test]
fn a_night_with_the_lid_shut_is_away_whether_or_not_the_system_says_so() {
    for (announced, counts_sleep) in [(false, false), (false, true), (true, false), (true, true)] {
        let mut machine = Machine { counts_sleep, ..Machine::new() };
        machine.work(20);
        machine.pass(10);
        machine.sleep(14 * 3600, announced);
        machine.pass(60);
        assert_eq!(machine.story()[1..], ["10:00:20 away sleep"], "waking is not coming back");
        machine.work(1);
        machine.pass(5);
        assert_eq!(machine.story()[2..], ["00:01:31 back code"]);
    }
}

#[test]
fn an_hour_of_the_lock_screen_is_away_even_with_input() {
    let by_signal: fn(&mut Machine, bool) = Machine::lock;
    let by_window = |machine: &mut Machine, locked| match locked {
        true => machine.focus("LockApp.exe", "Windows Default Lock Screen"),
        false => machine.focus("code", "lex.rs"),
    };
    for lock in [by_signal, by_window] {
        let mut machine = Machine::new();
        machine.work(10);
        lock(&mut machine, true);
        machine.work(3600);
        lock(&mut machine, false);
        assert_eq!(machine.story()[1..], ["10:00:10 away locked", "11:00:10 back code"]);
    }
}

#[test]
fn a_clock_that_steps_back_delays_nothing() {
    let mut machine = Machine::new();
    machine.work(60);
    machine.now.wall -= 3600 * SECOND;
    machine.work(60);
    machine.pass(180);
    assert_eq!(machine.story()[1..], ["09:02:00 heartbeat code", "09:02:00 away idle"]);
}

#[test]
fn nothing_is_written_for_someone_who_left_before_the_start() {
    let mut machine = Machine { typed: Duration::ZERO, ..Machine::unwatched() };
    machine.focus("code", "lex.rs");
    machine.pass(600);
    machine.work(6);
    assert_eq!(machine.story(), ["10:10:05 window_focus lex.rs"]);
}

#[test]
fn a_long_away_setting_keeps_a_reader_present() {
    let mut machine = Machine::new();
    machine.away_after = 600 * SECOND;
    machine.pass(500);
    assert_eq!(machine.story()[1..], ["10:04:00 heartbeat code", "10:08:00 heartbeat code"]);
}

#[test]
fn counters_make_no_events_but_numbered_names_do() {
    let mut machine = Machine::new();
    for step in 1..20 {
        machine.focus("foot", &format!("step {step}"));
        if step < 5 { machine.pass(5) } else { machine.work(1) }
    }
    for title in ["issue 41", "issue 42"] {
        machine.focus("firefox", title);
        machine.work(3);
    }
    assert_eq!(machine.titles(), ["lex.rs", "step 1", "issue 41", "issue 42"]);
}

#[test]
fn a_moment_with_no_window_does_not_repeat_the_last_one() {
    let mut machine = Machine::new();
    machine.view.window = None;
    machine.look();
    machine.focus("code", "● lex.rs");
    assert_eq!(machine.titles(), ["lex.rs"]);
}

#[test]
fn a_desktop_that_stays_empty_is_a_window_with_no_title_or_program() {
    let mut machine = Machine::new();
    machine.view.window = None;
    machine.look();
    machine.work(10);
    machine.focus("code", "lex.rs");
    assert_eq!(machine.story()[1..], ["10:00:02 window_focus ", "10:00:10 window_focus lex.rs"]);
}

#[test]
fn a_call_is_presence_until_it_ends_or_the_screen_is_locked_or_three_hours_pass_in_silence() {
    let hang_up: fn(&mut Machine) = |machine| machine.call(false);
    let lock = |machine: &mut Machine| machine.lock(true);
    for (end, expected) in
        [(hang_up, "11:00:10 away idle"), (lock, "11:00:10 away locked"), (|_| {}, "13:00:10 away idle")]
    {
        let mut machine = Machine::new();
        machine.work(10);
        machine.call(true);
        machine.pass(3600);
        let in_call = machine.events.len();
        assert!(machine.events[1..].iter().all(|event| event.metadata["call"] == true));
        end(&mut machine);
        machine.pass(5 * 3600);
        assert_eq!((in_call, machine.story().last().unwrap().as_str()), (32, expected));
    }
}

#[test]
fn without_idle_time_a_change_of_window_is_input() {
    let mut presence = PresenceTracker::default();
    let mut now = Clocks::default();
    let mut kinds = Vec::new();
    for title in ["a"; 8].into_iter().chain(["b"]) {
        let view = DesktopView { window: Some(FrontWindow::titled(title)), ..DesktopView::default() };
        kinds.extend(presence.step(now, &view, false, 180 * SECOND).into_iter().map(|event| event.type_name));
        now = Clocks { wall: now.wall + LONGEST_WAIT, steady: now.steady + LONGEST_WAIT };
    }
    assert_eq!(kinds, ["window_focus", "away", "back", "window_focus"]);
}

#[test]
fn an_hour_in_one_window_takes_two_looks_a_minute() {
    let mut machine = Machine::new();
    machine.work(3600);
    assert_eq!((machine.looks, machine.events.len()), (121, 31));
}

#[derive(Clone, Debug)]
enum UserMove {
    Work(u32),
    Rest(u32),
    Focus(u8),
    Lock(u32),
    Sleep(u32, bool),
}

fn action() -> impl Strategy<Value = UserMove> {
    prop_oneof![
        (1..400u32).prop_map(UserMove::Work),
        (1..400u32).prop_map(UserMove::Rest),
        (b'a'..b'd').prop_map(UserMove::Focus),
        (1..400u32).prop_map(UserMove::Lock),
        (61..50_000u32, any::<bool>()).prop_map(|(seconds, announced)| UserMove::Sleep(seconds, announced)),
    ]
}

proptest! {
    #![proptest_config(crate::sources::window::seeded())]

    #[test]
    fn time_present_covers_the_work_and_no_absence(
        actions in prop::collection::vec(action(), 1..25),
        counts_sleep: bool,
    ) {
        let mut machine = Machine { counts_sleep, ..Machine::new() };
        let mut absences = Vec::new();
        let mut work = Vec::new();
        for action in actions.into_iter().chain([UserMove::Rest(300)]) {
            let start = machine.now.wall;
            match action {
                UserMove::Work(seconds) => machine.work(seconds),
                UserMove::Rest(seconds) => machine.pass(seconds),
                UserMove::Focus(letter) => machine.focus("app", &char::from(letter).to_string()),
                UserMove::Lock(seconds) => {
                    machine.lock(true);
                    machine.pass(seconds);
                    machine.lock(false);
                }
                UserMove::Sleep(seconds, announced) => machine.sleep(seconds, announced),
            }
            let end = machine.now.wall;
            match action {
                // An unannounced sleep may cost one wait on either side of it.
                UserMove::Work(70..) => work.push((start + LONGEST_WAIT + 2 * SECOND, end - LONGEST_WAIT)),
                UserMove::Rest(180..) | UserMove::Lock(_) | UserMove::Sleep(..) => absences.push((start, end)),
                _ => {}
            }
        }

        let mut stays = Vec::new();
        let mut arrived = Some(machine.events[0].time());
        let mut latest = machine.events[0].time();
        for event in &machine.events {
            match event.type_name.as_str() {
                "away" => {
                    let arrived = arrived.take().expect("one away for each stay");
                    prop_assert!(arrived <= event.time() && event.time() <= noticed(event));
                    prop_assert!(event.time() < latest + 300 * SECOND, "the last sign still counts");
                    stays.push((arrived, event.time()));
                    latest = noticed(event);
                    continue;
                }
                "back" => prop_assert!(arrived.replace(event.time()).is_none() && event.time() > latest),
                _ => prop_assert!(arrived.is_some() && (latest..latest + 300 * SECOND).contains(&event.time())),
            }
            latest = event.time();
        }
        prop_assert!(arrived.is_none());
        for (start, end) in absences {
            prop_assert!(stays.iter().all(|&(came, left)| left <= start || came + TICK >= end), "{start} {stays:?}");
        }
        for (start, end) in work {
            prop_assert!(stays.iter().any(|&(came, left)| came <= start + 5 * SECOND && left >= end), "{start} {stays:?}");
        }
    }
}
