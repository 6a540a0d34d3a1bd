//! The timesheet, its download, and that every view's hours are those of `time`.

use serde_json::json;

use super::{Ui, assert_holds, event, link, work};
use crate::hours::agents::{call, turn};
use crate::support::Sandbox;

fn with_two_customers() -> (Sandbox, Ui) {
    let sandbox = Sandbox::new();
    let customers =
        json!([{"name": "Acme", "projects": ["=1+1"]}, {"name": "Globex", "projects": ["магазин/сайт"]}]);
    sandbox.settings(json!({"customers": customers}));
    sandbox.store(work(Some("=1+1"), "2026-09-08T09:00", 50));
    sandbox.store(work(Some("магазин/сайт"), "2026-09-08T11:00", 20));
    sandbox.store([event(
        "2026-09-08T09:30",
        "cli",
        "done",
        json!({"project": "=1+1", "text": "Sent the invoice"}),
    )]);
    let ui = Ui::start(&sandbox);
    (sandbox, ui)
}

#[test]
fn the_download_is_what_the_command_line_writes() {
    let (sandbox, ui) = with_two_customers();
    let reply =
        ui.get("timesheet.csv?period=2026-09&by=day,project&project=&customer=&round=15m&describe=on");
    let flags =
        ["time", "--csv", "--period", "2026-09", "--by", "day,project", "--round", "15m", "--describe"];
    assert_eq!(reply.body, sandbox.run(&flags));
    assert_holds(&reply.body, &["2026-09-08,'=1+1,0.75,2700"]);
    assert_holds(&reply.head, &["attachment; filename=\"timesheet-2026-09-01-to-2026-09-30.csv\""]);
}

#[test]
fn a_narrowed_download_holds_and_names_only_its_customer_or_project() {
    let (_sandbox, ui) = with_two_customers();
    let customer = ui.get("timesheet.csv?period=2026-09-08&by=day&customer=acme");
    assert_eq!(customer.body, "\u{feff}customer,day,hours,seconds\r\nAcme,2026-09-08,0.83,3000\r\n");
    assert_holds(&customer.head, &["filename=\"timesheet-Acme-2026-09-08-to-2026-09-08.csv\""]);
    let name: String = form_urlencoded::byte_serialize("магазин/сайт".as_bytes()).collect();
    let project = ui.get(&format!("timesheet.csv?period=2026-09-08&by=day&project={name}"));
    assert_eq!(project.body, "\u{feff}project,day,hours,seconds\r\nмагазин/сайт,2026-09-08,0.33,1200\r\n");
    assert_holds(&project.head, &[&format!("filename*=UTF-8''timesheet-{}-2026", name.replace("%2F", "-"))]);
}

#[test]
fn a_download_knows_a_project_that_is_newer_than_the_last_page() {
    let (sandbox, ui) = with_two_customers();
    ui.get("timesheet?period=2026-09");
    sandbox.store(work(Some("late"), "2026-09-08T15:00", 30));
    let reply = ui.get("timesheet.csv?period=2026-09-08&by=day&project=late");
    assert_eq!(reply.body, "\u{feff}project,day,hours,seconds\r\nlate,2026-09-08,0.50,1800\r\n");
}

#[test]
fn the_table_is_rounded_and_described() {
    let (_sandbox, ui) = with_two_customers();
    let page = ui.text("timesheet?period=2026-09&by=customer&round=15m&describe=on");
    assert_holds(&page, &["Acme 45m 0.75 Sent the invoice Globex 15m 0.25 Total 1h 00m 1.00"]);
}

#[test]
fn a_mistake_is_told_in_the_form_and_downloads_nothing() {
    let (_sandbox, ui) = with_two_customers();
    for (field, value, complaint) in [
        ("period", "soon", "is not a period"),
        ("project", "nobody", "No project is called"),
        ("customer", "Acne", "Acme"),
    ] {
        for view in ["timesheet", "timesheet.csv"] {
            let reply = ui.get(&format!("{view}?by=app&{field}={value}"));
            assert_eq!(reply.status, 400, "{view} {field}");
            assert_holds(
                &reply.body,
                &["role=\"alert\"><p>", complaint, &format!("value=\"{value}\""), "value=\"app\" selected"],
            );
        }
    }
}

#[test]
fn a_months_column_its_page_and_the_command_line_agree() {
    let sandbox = Sandbox::new();
    // Rounded day by day these would come to 20 minutes; together they are 20½.
    for day in 1..=20 {
        let window = |time: &str| {
            crate::support::event(
                format!("2025-10-{day:02}T{time}Z"),
                "window",
                "window_focus",
                json!({"project": "parser"}),
            )
        };
        sandbox.store([window("09:00:00"), window(if day == 1 { "09:01:22.400" } else { "09:01:00.400" })]);
    }
    sandbox.store(work(Some("parser"), "2025-11-03T09:00", 7));
    let ui = Ui::start(&sandbox);
    assert_holds(&sandbox.run(&["time", "--period", "2025-10"]), &["21m"]);
    assert_holds(&ui.page("year?date=2025"), &["October 2025: 21m"]);
    let month = ui.page("month?date=2025-10");
    assert_holds(&month, &["<dt>Active time</dt><dd>21m</dd>"]);
    assert_holds(&ui.text(&link(&month, "Week 41")), &["6 October 2025 to 12 October 2025"]);
}

#[test]
fn a_past_month_follows_its_day_files() {
    let sandbox = Sandbox::new();
    sandbox.store(work(Some("parser"), "2025-10-01T09:00", 30));
    // Only a file that has been left alone for a while is kept between requests.
    let file = std::fs::File::options().append(true).open(sandbox.data_dir().join("events/2025-10-01.jsonl"));
    file.unwrap().set_modified(std::time::UNIX_EPOCH).unwrap();
    let ui = Ui::start(&sandbox);
    assert_holds(&ui.page("year?date=2025"), &["October 2025: 30m"]);
    sandbox.run(&["log", "--start", "2025-09-30T23:00", "--end", "2025-10-01T01:00", "--project", "parser"]);
    assert_holds(&ui.page("year?date=2025"), &["September 2025: 1h 00m", "October 2025: 1h 30m"]);
    sandbox.run(&["forget", "--period", "2025-10-01", "--yes"]);
    assert_holds(&ui.page("year?date=2025"), &["October 2025: 1h 00m"]);
}

#[test]
fn an_invoice_has_the_amounts_and_the_exports_of_the_command_line() {
    let sandbox = Sandbox::new();
    sandbox.store(work(Some("api"), "2026-09-08T09:00", 50));
    let ui = Ui::start(&sandbox);
    assert_holds(&ui.text("timesheet?period=2026-09"), &["To bill by customer"]);
    sandbox.settings(
        json!({"customers": [{"name": "Acme", "projects": ["api"], "rate": 95.5, "currency": "EUR"}]}),
    );
    sandbox.run(&["log", "2026-09-08 11:00-11:05", "ABC-12 call", "--project", "api"]);
    let form = "period=2026-09&customer=Acme&by=day&by=ticket&by=&round=up+15m&describe=on";
    assert_holds(
        &ui.text(&format!("timesheet?{form}")),
        &[
            "each row rounded up to 15m",
            "ABC-12 (5m entered) 15m 0.25 23.88 EUR ABC-12 call Total 1h 15m 1.25 119.38 EUR",
            "The rate is 95.50 EUR an hour.",
        ],
    );
    std::fs::remove_file(sandbox.path(".gitconfig")).ok();
    let nameless = ui.get(&format!("timesheet.csv?{form}&export=harvest"));
    assert_holds(&nameless.body, &["Git has no name for you", "value=\"ticket\" selected"]);
    sandbox.write(".gitconfig", "[user]\nname = Ada Byron\nemail = ada@example.com\n");
    for tracker in ["toggl", "clockify", "harvest"] {
        let flags = "time 2026-09 --customer Acme --by day,ticket --round-up 15m --describe --export";
        let reply = ui.get(&format!("timesheet.csv?{form}&export={tracker}"));
        assert_eq!(reply.body, sandbox.run(&Vec::from_iter(flags.split(' ').chain([tracker]))));
        assert_holds(&reply.head, &[&format!("filename=\"{tracker}-Acme-2026-09-01")]);
    }
}

#[test]
fn the_rate_is_told_exactly_also_for_one_of_the_customer_s_projects() {
    let sandbox = Sandbox::new();
    sandbox.store(work(Some("api"), "2026-09-08T09:00", 50));
    for (rate, currency, told) in [
        (json!(12000), "JPY", "12000 JPY"),
        (json!(16_777_217.1), "EUR", "16777217.10 EUR"),
        (json!(0.125), "USD", "0.125 USD"),
    ] {
        let customer = json!({"name": "Acme", "projects": ["api"], "rate": rate, "currency": currency});
        sandbox.settings(json!({"customers": [customer]}));
        let text = Ui::start(&sandbox).text("timesheet?period=2026-09&project=api");
        assert_holds(&text, &[&format!("The rate is {told} an hour.")]);
    }
}

#[test]
fn estimated_time_is_marked_and_the_agents_have_columns_of_their_own() {
    let sandbox = Sandbox::new();
    sandbox.settings(json!({"prices": {"opus": {"input": 5, "output": 25}}}));
    sandbox.store(turn("a", &[(1500, call("1", "opus", [2000, 90_000, 0, 0]))]));
    let command = |time| event(time, "shell", "command", json!({"project": "api", "text": "make"}));
    sandbox.store([command("2026-09-08T14:00"), command("2026-09-08T14:10")]);
    assert_holds(&sandbox.run(&["time", "2026-09", "--agents"]), &["25m, 92.0k tokens, cost 2.26"]);
    assert_holds(
        &Ui::start(&sandbox).text("timesheet?period=2026-09&by=project&agents=on"),
        &[
            "project time hours agents tokens cost api (10m estimated) 10m 0.17 25m 92.0k 2.26 Total",
            "10m is estimated from prompts and commands",
        ],
    );
}

#[test]
fn this_year_and_the_last_12_months_are_the_periods_of_the_command_line() {
    let sandbox = Sandbox::new();
    let today = jiff::tz::TimeZone::UTC.to_datetime(jiff::Timestamp::now()).date();
    for days in [0, 100, 340, 363, 370] {
        sandbox.store(work(
            Some("parser"),
            &format!("{}T00:00", today - jiff::Span::new().days(days)),
            1 + days / 10,
        ));
    }
    let ui = Ui::start(&sandbox);
    let last_months = ui.page("year");
    for (page, words) in
        [(&last_months, "last 12 months"), (&ui.page(&link(&last_months, "This year")), "this year")]
    {
        let report = sandbox.run(&["time", words]);
        let total = report.lines().find_map(|line| line.strip_prefix("Total: ")).unwrap();
        assert_holds(page, &[&format!("<dt>Active time</dt><dd>{total}</dd>")]);
    }
}
