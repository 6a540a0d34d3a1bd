//! Customers, rates, rounding, descriptions, the CSV and the files for trackers.

use serde_json::{Value, json};

use super::agents::{call, turn};
use super::{DAY, minutes, story, work};
use crate::support::{Sandbox, event};

const INVOICE: [&str; 9] =
    ["time", "2026-09", "--customer", "acme", "--by", "day,ticket", "--round", "15m", "--describe"];

/// A day for two customers, on which a call was added and an hour moved.
fn month() -> Sandbox {
    let home = Sandbox::new();
    let customers =
        json!([{"name": "Acme", "projects": ["API", "web"]}, {"name": "Globex", "projects": ["shop"]}]);
    home.settings(json!({"customers": customers}));
    home.store([work("api", "feat/ABC-12-login", 9..11), work("shop", "main", 12..15)].concat());
    home.store(story("09T10:00 window code web\n09T10:04 beat code web\n09T10:08 away"));
    let told = |source, kind, project, text| {
        let fields = json!({"project": project, "branch": "feat/ABC-12-login", "text": text});
        event(format!("{DAY}T10:30:00Z"), source, kind, fields)
    };
    home.store([
        told("git", "git_commit", "api", "=Add the login; \"at last\""),
        told("git", "git_commit", "api", "WIP 2"),
        told("git", "git_commit", "api", "wip: the form"),
        told("git", "git_commit", "api", "fixup! Add the login"),
        told("git", "git_commit", "shop", "Theirs"),
    ]);
    home.run(&["log", "2026-09-08 11:00-11:40", "ABC-12 planning call", "-p", "api"]);
    home.run(&["log", "2026-09-08 14:00-15:00", "Review of the design", "-p", "web"]);
    home
}

#[test]
fn one_command_gives_a_customer_s_month() {
    let home = month();
    assert_eq!(minutes(&home, &["--by", "customer"]), "Acme 228, Globex 120");
    let csv = home.run(&[&INVOICE[..], &["--csv"]].concat()).replace(['\r', '\u{feff}'], "");
    insta::assert_snapshot!(home.run(&INVOICE) + &csv, @r#"
    Active time by day and ticket for Acme, 2026-09-01 to 2026-09-30 (UTC).
    Total: 4h 00m (each row rounded to 15m)
    2026-09-08 / ABC-12    2h 45m  ██████████████████████████████  (40m entered)
        ABC-12 planning call
        =Add the login; "at last"
    2026-09-08 / (none)    1h 00m  ███████████                     (1h 00m entered)
        Review of the design
    2026-09-09 / (none)       15m  ███
    day,ticket,hours,seconds,entered_seconds,description
    2026-09-08,ABC-12,2.75,9900,2400,"ABC-12 planning call | =Add the login; ""at last"""
    2026-09-08,(none),1.00,3600,3600,Review of the design
    2026-09-09,(none),0.25,900,0,
    "#);
    let error = home.fail(&["time", "--customer", "Initech"]);
    assert!(error.contains("the settings have Acme, Globex"), "{error}");
}

fn with_rates(home: &Sandbox) {
    home.settings(json!({
        "customers": [
            {"name": "Acme", "projects": ["API", "web"], "rate": 95.5, "currency": "eur"},
            {"name": "Globex", "projects": ["shop"], "rate": 12_345.3, "currency": "JPY"},
        ],
        "prices": {"opus": {"input": 5, "output": 25, "cacheRead": 0.5, "cacheWrite": 6.25}},
    }));
}

#[test]
fn a_bill_is_rounded_up_and_priced_with_the_agents_beside_it() {
    let home = month();
    with_rates(&home);
    home.store(turn("a", &[(1500, call("1", "opus", [2000, 90_000, 4_000_000, 100_000]))]));
    let bill =
        ["time", "2026-09", "--customer", "acme", "--by", "day,ticket", "--round-up", "15m", "--agents"];
    let csv = Sandbox::stdout(home.recorder(&bill).args(["--csv", "--describe"]).env("LANG", "de_DE.UTF-8"));
    insta::assert_snapshot!(home.run(&bill) + &csv.replace(['\r', '\u{feff}'], ""), @r#"
    Active time by day and ticket for Acme, 2026-09-01 to 2026-09-30 (UTC).
    Total: 4h 00m, 382.00 EUR (each row rounded up to 15m)
    Agents: 25m, 4.2M tokens, cost 4.89
                              you      amount  agents  tokens  cost
    2026-09-08 / ABC-12    2h 45m  262.63 EUR     25m    4.2M  4.89  (40m entered)
    2026-09-08 / (none)    1h 00m   95.50 EUR                        (1h 00m entered)
    2026-09-09 / (none)       15m   23.87 EUR
    day;ticket;hours;seconds;entered_seconds;amount;currency;agent_seconds;input_tokens;output_tokens;cache_read_tokens;cache_write_tokens;cost;description
    2026-09-08;ABC-12;2,75;9900;2400;262,63;EUR;1500;2000;90000;4000000;100000;4,885000;"ABC-12 planning call | =Add the login; ""at last"""
    2026-09-08;(none);1,00;3600;3600;95,50;EUR;0;0;0;0;0;0,000000;Review of the design
    2026-09-09;(none);0,25;900;0;23,87;EUR;0;0;0;0;0;0,000000;
    "#);
}

#[test]
fn currencies_are_never_summed_and_one_without_cents_has_none() {
    let home = month();
    with_rates(&home);
    let report = home.json(&["time", "2026-09", "--by", "day"]);
    let both =
        |euros: f64| json!([{"amount": euros, "currency": "EUR"}, {"amount": 24_691, "currency": "JPY"}]);
    assert_eq!((&report["total_amounts"], &report["total_amount"]), (&both(362.9), &Value::Null));
    assert_eq!((&report["rows"][0]["amounts"], &report["rows"][1]["amount"]), (&both(350.17), &json!(12.73)));
    assert!(home.run(&["time", "2026-09", "--csv"]).contains("amount_EUR,amount_JPY"));
}

#[test]
fn a_row_that_rounds_to_nothing_is_left_out_and_told_of() {
    let home = month();
    let rounded = |flag| home.json(&["time", "2026-09-09", flag, "1h"]);
    assert_eq!(
        (&rounded("--round")["rows"], &rounded("--round")["rounded_away_seconds"]),
        (&json!([]), &json!(480))
    );
    assert_eq!(rounded("--round-up")["total_seconds"], 3600);
}

#[test]
fn a_bad_rate_price_or_currency_is_an_error_with_its_line() {
    let home = Sandbox::new();
    let customer = |entry: &str| format!("{{\"customers\": [{{\"name\": \"Acme\",\n{entry}}}]}}");
    let price = |entry: &str| format!("{{\"prices\": {{\"a\": {{}},\n{entry}}}}}");
    let rates = ["-1", "\"95\"", "95,50", "1e99", "0.0000000001", "[]"]
        .map(|rate| customer(&format!("\"rate\": {rate}")));
    let currencies =
        ["\"€\"", "\"Euro\"", "\"EUT\"", "978"].map(|code| customer(&format!("\"currency\": {code}")));
    let prices = [r#""b": 3"#, r#""b": {"input": -3}"#, r#""b": {"cache_read": 1}"#, r#""A": {}"#].map(price);
    for settings in rates.iter().chain(&currencies).chain(&prices) {
        home.write(".office-recorder/office-recorder.config.json", settings);
        let error = home.fail(&["time"]);
        assert!(error.contains("line 2"), "{settings}: {error}");
    }
}

#[test]
fn a_project_that_matches_nothing_or_is_listed_twice_is_warned_of_everywhere() {
    let home = month();
    home.repository("web");
    let customers = json!([{"name": "Globex", "projects": ["shop", "api"]}, {"name": "Acme", "projects": ["api", "web", "wbe"]}]);
    home.settings(json!({"customers": customers}));
    home.write(".gitconfig", "[user]\nemail = me@example.com");
    let told = |args: &[&str]| {
        let output = home.recorder(args).output().unwrap();
        [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap())
    };
    let has_both =
        |text: &str| text.contains("its time goes to Globex") && text.contains("which matches no project");
    for (options, stream) in [(&[][..], 0), (&["--json"], 0), (&["--csv"], 1), (&["--export", "toggl"], 1)] {
        let streams = told(&[&INVOICE[..], options].concat());
        assert!(has_both(&streams[stream]) && !streams[1 - stream].contains("lists"), "{streams:?}");
    }
    assert!(has_both(&told(&["doctor"])[0]));
    assert!(!has_both(&home.run(&["time", "2026-09", "--customer", "Globex"])));

    let mut agent = crate::support::Client::connect(home.recorder(&["mcp"]).current_dir(home.path("web")));
    let reply = agent.text("time_report", json!({"period": "2026-09", "by": "customer"}));
    assert!(reply.contains("goes to (another customer)") && !reply.contains("Globex"), "{reply}");
}

#[test]
fn a_damaged_line_is_warned_of_in_the_reports_of_its_day() {
    let home = month();
    let file = home.data_dir().join(format!("events/{DAY}.jsonl"));
    assert_eq!(home.json(&INVOICE)["warnings"], json!(null));
    std::fs::write(
        &file,
        std::fs::read_to_string(&file).unwrap().replace("planning call\"", "planning call"),
    )
    .unwrap();
    assert!(home.run(&INVOICE).contains(&format!(
        "Warning: Damaged lines are not counted, and may hold time. They are in: {DAY}.jsonl."
    )));
    assert_eq!(home.json(&["time", "2026-09-11"])["warnings"], json!(null));
}

#[test]
fn the_warning_of_damage_takes_in_the_night_before_and_other_machines_and_stays_short() {
    let home = Sandbox::new();
    home.settings(json!({"otherDataDirs": ["~/laptop"]}));
    home.write("laptop/events/2026-08-31.jsonl", "{\"id\":\n");
    let warning = || home.json(&["time", "2026-09"])["warnings"][0].as_str().unwrap().replace('\\', "/");
    assert!(warning().ends_with("They are in: ~/laptop/events/2026-08-31.jsonl."), "{}", warning());
    for day in 1..=30 {
        home.write(&format!(".office-recorder/events/2026-09-{day:02}.jsonl"), "{\"id\":\n");
    }
    assert!(warning().ends_with("2026-09-27.jsonl and 27 more."), "{}", warning());
}

#[test]
fn every_list_can_be_narrowed_to_a_customer() {
    let home = month();
    let fields =
        json!({"project": "shop", "path": "/shop/theirs.rs", "text": "Basket", "metadata": {"session": "s"}});
    home.store(
        [("files", "file_change"), ("agent", "agent_turn")]
            .map(|(source, kind)| event(format!("{DAY}T13:00:00Z"), source, kind, fields.clone())),
    );
    for verb in [
        "diary",
        "standup 2026-09-08",
        "recent",
        "search basket",
        "recall basket",
        "files",
        "sessions",
        "resume",
        "projects",
    ] {
        let [ours, theirs] = ["Acme", "Globex"].map(|name| {
            home.run(&Vec::from_iter(verb.split(' ').chain(["--customer", name]))).contains("shop")
        });
        assert_eq!((ours, theirs), (false, true), "{verb}");
    }
    home.run(&["note", "Errands", "--next", "Buy milk"]);
    assert!(home.run(&["resume"]).contains("Buy milk"));
    assert!(!home.run(&["resume", "--customer", "Acme"]).contains("Buy milk"));
}

#[test]
fn a_tracker_s_file_has_stretches_that_add_up_to_the_bill() {
    let home = month();
    home.write(".gitconfig", "[user]\nname = Ada King Lovelace\nemail = ada@example.com");
    let export = |tracker| home.run(&[&INVOICE[..], &["--export", tracker]].concat()).replace('\r', "");
    insta::assert_snapshot!(["toggl", "clockify", "harvest"].map(export).concat(), @r#"
    User,Email,Client,Project,Task,Description,Billable,Start date,Start time,End date,End time,Duration,Tags
    Ada King Lovelace,ada@example.com,Acme,api,,"ABC-12 planning call | =Add the login; ""at last""",Yes,2026-09-08,09:00:00,2026-09-08,11:45:00,02:45:00,
    Ada King Lovelace,ada@example.com,Acme,web,,Review of the design,Yes,2026-09-08,14:00:00,2026-09-08,15:00:00,01:00:00,
    Ada King Lovelace,ada@example.com,Acme,web,,,Yes,2026-09-09,10:00:00,2026-09-09,10:15:00,00:15:00,
    Project,Client,Description,Task,User,Group,Email,Tags,Billable,Start Date,Start Time,End Date,End Time,Duration (h),Duration (decimal)
    api,Acme,"ABC-12 planning call | =Add the login; ""at last""",Development,Ada King Lovelace,,ada@example.com,,Yes,09/08/2026,09:00:00,09/08/2026,11:45:00,02:45:00,2.75
    web,Acme,Review of the design,Development,Ada King Lovelace,,ada@example.com,,Yes,09/08/2026,14:00:00,09/08/2026,15:00:00,01:00:00,1.00
    web,Acme,,Development,Ada King Lovelace,,ada@example.com,,Yes,09/09/2026,10:00:00,09/09/2026,10:15:00,00:15:00,0.25
    Date,Client,Project,Task,Notes,Hours,First name,Last name
    2026-09-08,Acme,api,Development,"ABC-12 planning call | =Add the login; ""at last""",2.75,Ada King,Lovelace
    2026-09-08,Acme,web,Development,Review of the design,1.00,Ada King,Lovelace
    2026-09-09,Acme,web,Development,,0.25,Ada King,Lovelace
    "#);

    for options in
        [&["--by", "day"][..], &["--round", "1h"], &["--round-up", "7m"], &["--by", "app", "--round", "50m"]]
    {
        let args = [&["time", "2026-09"], options].concat();
        let file = home.run(&[&args[..], &["--export", "toggl"]].concat());
        let seconds = |row: csv::StringRecord| {
            row[11].split(':').fold(0, |sum, part| sum * 60 + part.parse::<u64>().unwrap())
        };
        let sum: u64 = csv::Reader::from_reader(file.as_bytes()).records().flatten().map(seconds).sum();
        assert_eq!(home.json(&args)["total_seconds"], sum, "{options:?}");
    }
    home.write(".gitconfig", "");
    assert!(home.fail(&["time", "2026-09", "--export", "toggl"]).contains("user.email"));
    let without_rows = ["time", "2020-01", "--export", "harvest"];
    assert!(home.fail(&without_rows).contains("user.name"), "it is told before any hours are summed");
}

#[test]
fn a_tracker_s_lines_do_not_overlap_keep_their_day_and_bill_each_customer_as_the_report_does() {
    let home = Sandbox::new();
    with_rates(&home);
    home.write(".gitconfig", "[user]\nname = Ada Lovelace\nemail = ada@example.com");
    home.store(story(
        "10:00 window code api\n10:04 window code shop\n10:06 window code api\n10:10 away
         10T23:50 command web\n10T23:57 command web",
    ));
    let export = |tracker, by, columns: &[usize]| {
        let file = home.run(&["time", "2026-09", "--round-up", "15m", "--by", by, "--export", tracker]);
        let line = |row: csv::StringRecord| Vec::from_iter(columns.iter().map(|&it| &row[it])).join(" ");
        Vec::from_iter(csv::Reader::from_reader(file.as_bytes()).records().flatten().map(line))
    };
    assert_eq!(
        export("toggl", "project", &[3, 7, 8, 10, 12]),
        [
            "api 2026-09-08 10:00:00 10:15:00 ",
            "shop 2026-09-08 10:15:00 10:30:00 ",
            "web 2026-09-10 23:45:00 00:00:00 estimated"
        ]
    );
    assert_eq!(export("clockify", "project", &[7]), ["", "", "estimated"]);
    assert_eq!(export("harvest", "day", &[1, 5, 4]), ["Acme 0.20 ", "Globex 0.05 ", "Acme 0.25 (estimated)"]);
    let report = home.json(&["time", DAY, "--round-up", "15m", "--by", "day"]);
    assert_eq!(report["total_amounts"][0], json!({"amount": 19.1, "currency": "EUR"}));
}

#[test]
fn a_row_that_is_all_estimated_says_so_in_its_own_minutes() {
    let home = Sandbox::new();
    home.store(story("10:00 prompt api \"One\"\n12:00 prompt web \"Two\""));
    let text = home.run(&["time", DAY]);
    assert!(text.contains("(3m estimated)") && text.contains("(2m estimated)"), "{text}");
}

#[test]
#[ignore = "needs LibreOffice"]
fn slow_the_csv_adds_up_in_libreoffice_with_either_decimal_mark() {
    let home = month();
    let formula =
        regex::Regex::new(r#"table:formula="[^"]*" office:value-type="float" office:value="([^"]*)""#)
            .unwrap();
    for (locale, language_id, separator) in [("en_US.UTF-8", 1033, ','), ("de_DE.UTF-8", 1031, ';')] {
        let csv = Sandbox::stdout(home.recorder(&INVOICE).arg("--csv").env("LANG", locale));
        let file = home.write(
            "invoice.csv",
            csv + &"total,,=SUM(C2:C4),=SUM(D2:D4)\r\n".replace(',', &separator.to_string()),
        );
        // The separator, double quotes, UTF-8, from the first line, in this language.
        let filter = format!("--infilter=CSV:{},34,76,1,,{language_id}", u32::from(separator));
        Sandbox::stdout(
            home.command("soffice").args(["--headless", &filter, "--convert-to", "fods"]).arg(file),
        );
        let sheet = std::fs::read_to_string(home.path("invoice.fods")).unwrap();
        let sums: Vec<_> = formula.captures_iter(&sheet).map(|sum| sum[1].to_owned()).collect();
        assert_eq!(sums, ["4", "14400"], "{locale}");
    }
}
