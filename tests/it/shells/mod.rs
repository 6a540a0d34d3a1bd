//! `init`, in the real interactive shells. They are found on `PATH`.
#![cfg(unix)]

mod bash;
mod comparison;
mod guest;
mod terminal;

use self::terminal::Terminal;
use crate::support::Sandbox;

/// What the same steps look like in one shell.
struct Dialect {
    name: &'static str,
    /// Sets the prompt to `READY STATUS>`, through a hook of the user's own where the shell has those.
    prompt: &'static str,
    /// The same without such a hook, and with the usual history settings.
    plain_prompt: &'static str,
    history_file: &'static str,
    status: &'static str,
    multi_line: &'static str,
}

const BASH: Dialect = Dialect {
    name: "bash",
    prompt: "HISTCONTROL=ignoreboth; show() { PS1=\"READY $?>\"; }; PROMPT_COMMAND=show",
    plain_prompt: "HISTCONTROL=ignoreboth PS1='READY $?>' START_UP=~/.bashrc",
    history_file: ".bash_history",
    status: "$?",
    multi_line: "echo 'one\ntwo'",
};
const ZSH: Dialect = Dialect {
    name: "zsh",
    prompt: "setopt nounset hist_ignore_space hist_ignore_dups; precmd() { PS1=\"READY $?>\"; }",
    plain_prompt: "setopt hist_ignore_space hist_ignore_dups interactive_comments no_prompt_sp
        HISTFILE=~/.zsh_history HISTSIZE=99 SAVEHIST=99 PS1='READY %?>' START_UP=~/.zshrc",
    history_file: ".zsh_history",
    ..BASH
};
const FISH: Dialect = Dialect {
    name: "fish",
    prompt: "function fish_prompt; echo \"READY $status>\"; end",
    plain_prompt: "function fish_prompt; echo \"READY $status>\"; end; set START_UP (status filename)",
    history_file: ".local/share/fish/fish_history",
    status: "$status",
    ..BASH
};
const POWERSHELL: Dialect = Dialect {
    name: "powershell",
    prompt: "Set-StrictMode -Version Latest; $LASTEXITCODE = 0; function prompt { \"READY $LASTEXITCODE>\" }",
    plain_prompt: "function prompt { if ($?) { 'READY 0>' } else { \"READY $LASTEXITCODE>\" } }",
    history_file: ".local/share/powershell/PSReadLine/ConsoleHost_history.txt",
    status: "$LASTEXITCODE",
    ..BASH
};

impl Dialect {
    /// The start-up line that loads a program's hook.
    fn load(&self, program: &str) -> String {
        let init = format!("{program} init {}", self.name);
        match self.name {
            "fish" => format!("{init} | source\n"),
            "powershell" => format!("{init} | Out-String | Invoke-Expression\n"),
            _ => format!("eval \"$({init})\"\n"),
        }
    }

    fn plain_start_up(&self) -> String {
        format!("{}\n{}", self.prompt, self.load("office-recorder"))
    }

    fn records_what_is_typed(&self) {
        let sandbox = Sandbox::new();
        sandbox.repository("my parser");
        let mut terminal =
            Terminal::open(&sandbox, self.name, &(self.plain_start_up() + &self.load("office-recorder")));
        let (fail, show_status) = ("sh -c 'exit $(cat code)'", format!("echo \"was{}\"", self.status));
        sandbox.write("my parser/code", "3");
        terminal.enter("cd 'my parser'");
        assert!(terminal.enter(fail).contains("READY 3>"));
        terminal.enter("");
        assert!(terminal.enter(&show_status).contains("was3"));
        terminal.enter(" echo hidden");
        terminal.enter(fail);
        sandbox.write("my parser/code", "0");
        terminal.enter(fail);
        terminal.enter(self.multi_line);
        terminal.enter("echo 'é 100%s \\n' --token=abc123def456ghi789");
        terminal.enter("no-such-program");
        terminal.enter("sleep 1.1");
        let events = terminal.expect(&[
            (0, "cd 'my parser'"),
            (3, fail),
            (0, &show_status),
            (3, fail),
            (0, fail),
            (0, self.multi_line),
            (0, "echo 'é 100%s \\n' --token=[masked]"),
            (127, "no-such-program"),
            (0, "sleep 1.1"),
        ]);
        let first = events.iter().find(|event| event["text"] == "cd 'my parser'").unwrap();
        assert_eq!(first["path"], sandbox.home.to_str().unwrap());
        let last = &events[8];
        assert_eq!([&last["source"], &last["project"], &last["branch"]], ["shell", "my parser", "main"]);
        assert!(last["metadata"]["duration_ms"].as_u64().unwrap() >= 1000, "{last}");
    }

    fn records_a_command_that_never_ends(&self) {
        let sandbox = Sandbox::new();
        let mut terminal = Terminal::open(&sandbox, self.name, &self.plain_start_up());
        terminal.enter("sleep 2.5");
        terminal.expect(&[(0, "sleep 2.5")]);
        let endless = "sh -c 'touch begun; read line'";
        terminal.begin(endless);
        crate::support::eventually("the command to begin", || sandbox.path("begun").exists().then_some(()));
        terminal.hang_up();
        let stored = sandbox.await_event("command", |command| command["text"] == endless);
        assert!(stored["metadata"]["exit"].is_null(), "{stored}");
        assert_eq!(crate::support::texts(&sandbox.json(&["recent"])), [endless, "sleep 2.5"]);
    }

    fn judges_an_alias_by_what_it_stands_for(&self) {
        let sandbox = Sandbox::new();
        sandbox.settings(serde_json::json!({"exclude": {"commandPatterns": ["/^pass /"]}}));
        let function = match self.name {
            "fish" => "function ask; s $argv; end",
            _ => "ask() { o recall \"$@\"; }",
        };
        let aliases = "alias o=office-recorder; alias s='o search'; alias p='true; pass'; alias shop=true";
        let start_up = format!("{aliases}\n{function}\n{}", self.plain_start_up());
        let mut terminal = Terminal::open(&sandbox, self.name, &start_up);
        let hidden = ["s zebra", "o search zebra", "true && s zebra | cat", "ask zebra", "p show zebra"];
        let kept = ["shop search socks", "echo s p ask"];
        for line in hidden.into_iter().chain(kept) {
            terminal.enter(line);
        }
        terminal.expect(&kept.map(|line| (0, line)));
        // The first report of each line is judged two seconds after it was sent.
        terminal.enter("sleep 2.5");
        terminal.expect(&[(0, kept[0]), (0, kept[1]), (0, "sleep 2.5")]);
    }

    fn lives_with_starship_and_atuin(&self) {
        let orders: [&[&str]; 4] = [
            &["office-recorder", "starship"],
            &["starship", "office-recorder"],
            &["office-recorder", "starship", "atuin"],
            &["atuin", "starship", "office-recorder"],
        ];
        for order in orders {
            let sandbox = Sandbox::new();
            configure_prompt_tools(&sandbox);
            let start_up = String::from_iter(order.iter().map(|program| self.load(program)));
            let mut terminal = Terminal::open(
                &sandbox,
                self.name,
                &format!("{}{start_up}", if self.name == "bash" { "HISTCONTROL=ignoreboth\n" } else { "" }),
            );
            for line in ["echo first", "sh -c 'exit 3'", "sh -c 'exit 3'", " echo hidden", "", "echo last"] {
                assert!(terminal.enter(line).contains("READY 3>") || !line.starts_with("sh"), "{order:?}");
            }
            terminal.expect(&[
                (0, "echo first"),
                (3, "sh -c 'exit 3'"),
                (3, "sh -c 'exit 3'"),
                (0, "echo last"),
            ]);
            if order.contains(&"atuin") {
                let summary = sandbox.run(&["import", "atuin", ".", "--data-dir", "other"]);
                assert!(summary.starts_with("Imported 4 new commands"), "{order:?}: {summary}");
            }
        }
    }

    fn passes_on_its_places(&self) {
        let sandbox = Sandbox::new();
        let folder = sandbox.path("it's \"é\" $HOME \\");
        sandbox.write("settings.json", r#"{"exclude": {"commandPatterns": ["private"]}}"#);
        let script = sandbox.run(&[
            "init",
            self.name,
            "--data-dir",
            folder.to_str().unwrap(),
            "--config",
            "settings.json",
        ]);
        let file = sandbox.write("hook.ps1", script);
        let load = if self.name == "powershell" { "." } else { "source" };
        let mut terminal =
            Terminal::open(&sandbox, self.name, &format!("{}\n{load} {}\n", self.prompt, file.display()));
        for line in ["echo private", "cd /", "echo last"] {
            terminal.enter(line);
        }
        let recorded = || sandbox.run(&["recent", "--data-dir", folder.to_str().unwrap()]);
        crate::support::eventually("the last command", || recorded().contains("echo last").then_some(()));
        assert!(!recorded().contains("private") && !sandbox.data_dir().exists());
    }
}

fn configure_prompt_tools(sandbox: &Sandbox) {
    sandbox.write(
        ".config/starship.toml",
        "format = 'READY $status>'\n[status]\ndisabled = false\nformat = '$status'\nsuccess_symbol = ' '",
    );
    sandbox.write(".config/atuin/config.toml", "auto_sync = false\nupdate_check = false");
}

macro_rules! shell_tests {
    ($($module:ident: $dialect:ident, $needs:literal;)*) => {$(
        mod $module {
            #[test]
            #[ignore = $needs]
            fn records_what_is_typed() {
                super::$dialect.records_what_is_typed();
            }

            #[test]
            #[ignore = $needs]
            fn passes_on_its_places() {
                super::$dialect.passes_on_its_places();
            }

            #[test]
            #[ignore = $needs]
            fn records_a_command_that_never_ends() {
                super::$dialect.records_a_command_that_never_ends();
            }

            #[test]
            #[ignore = "needs starship and Atuin"]
            fn slow_lives_with_starship_and_atuin() {
                super::$dialect.lives_with_starship_and_atuin();
            }
        }
    )*};
}

shell_tests! {
    in_bash: BASH, "needs bash";
    in_zsh: ZSH, "needs zsh";
    in_fish: FISH, "needs fish";
    slow_in_powershell: POWERSHELL, "needs PowerShell";
}

#[test]
#[ignore = "needs bash, zsh and fish"]
fn an_alias_is_judged_by_what_it_stands_for() {
    [BASH, ZSH, FISH].iter().for_each(Dialect::judges_an_alias_by_what_it_stands_for);
}

#[test]
#[ignore = "needs zsh"]
fn a_zsh_theme_s_title_shows_no_hidden_command() {
    // Like Oh My Zsh's hook, but with a title that the test can see.
    let theme =
        "theme() { [[ ${DISABLE_AUTO_TITLE-} == true ]] || print \"title<$2>\" }; preexec_functions+=(theme)";
    let sandbox = Sandbox::new();
    let mut terminal = Terminal::open(&sandbox, "zsh", &format!("{theme}\n{}", ZSH.plain_start_up()));
    assert!(terminal.enter("true before").contains("title<true before>"));
    assert!(!terminal.enter(" true hidden").contains("title<"));
    assert!(terminal.enter("true after").contains("title<true after>"));
}

#[test]
#[ignore = "needs bash, zsh and fish"]
fn scripts_and_agents_record_nothing() {
    let sandbox = Sandbox::new();
    for dialect in [BASH, ZSH, FISH] {
        let script = dialect.load(crate::support::RECORDER) + "echo ran";
        assert_eq!(Sandbox::stdout(sandbox.command(dialect.name).args(["-c", &script])), "ran\n");
    }
    let mut terminal =
        Terminal::open(&sandbox, "bash", &format!("export CLAUDECODE=1\n{}", BASH.plain_start_up()));
    for line in [
        "echo agent",
        "export CLAUDE_CODE_SSE_PORT=1",
        " export GEMINI_CLI=1",
        "echo agent",
        "unset GEMINI_CLI",
    ] {
        terminal.enter(line);
    }
    terminal.expect(&[(0, "export CLAUDE_CODE_SSE_PORT=1"), (0, "unset GEMINI_CLI")]);
}

#[test]
#[ignore = "needs PowerShell"]
fn slow_powershell_tells_a_cmdlet_s_failure_from_an_earlier_program_s() {
    let sandbox = Sandbox::new();
    let start_up = POWERSHELL.load("office-recorder") + "function prompt { $null = Get-Date; 'READY>' }";
    let mut terminal = Terminal::open(&sandbox, "powershell", &start_up);
    terminal.enter("sh -c 'exit 3'");
    terminal.enter("Get-Item missing");
    assert!(terminal.enter("\"was $? $($Error.Count)\"").contains("was False 1"));
    terminal.expect(&[(3, "sh -c 'exit 3'"), (1, "Get-Item missing"), (0, "\"was $? $($Error.Count)\"")]);
}
