//! Programs that start another: `sudo`, `timeout 60`, `python -m`, `sh -c`, `uv run`, `ssh host`.

use crate::paths::foreign;

/// The rest of their words is a command, whose status becomes theirs. Beside them are their options that take a
/// value other than a number.
const LAUNCHERS: &[(&str, &str)] = &[
    ("sudo doas pkexec run0", "-u -g -h -p -D -R -U --user --group --host --prompt --chdir"),
    ("env cross-env", "-u -C --unset --chdir"),
    ("timeout gtimeout", "-s --signal"),
    ("time", "-f -o --format --output"),
    ("xargs", "-I -a -d -E --arg-file --delimiter"),
    ("stdbuf", "-i -o -e"),
    ("exec", "-a"),
    ("xvfb-run", "-s -e -f"),
    ("npx pnpx bunx uvx", "-p --package --with --from --python"),
    (
        "nice ionice nohup setsid caffeinate unbuffer winpty chronic busybox command builtin noglob nocorrect",
        "",
    ),
    ("if then else elif fi while until do done ! { } and or not begin", ""),
];
const SHELLS: &str = "sh bash zsh dash ash ksh fish nu pwsh powershell cmd su runuser";
/// What counts is the script or module that they are given.
const INTERPRETERS: &str = "python py sh bash zsh pwsh node php ruby perl";
/// They start a command after `run` or `exec`. The number is that of the operands before it, such as a container.
const ENVIRONMENTS: &[(&str, usize)] = &[
    ("uv pipx poetry pipenv pdm hatch rye pixi conda coverage bundle npm pnpm yarn bun", 0),
    ("mise direnv docker docker-compose podman", 1),
];
/// They start a command elsewhere, repeatedly or under watch, so their status need not be that command's.
const INDIRECT_LAUNCHERS: &[(&str, usize)] = &[
    (
        "eval watch entr hyperfine parallel strace ltrace torsocks proxychains systemd-run nix-shell wsl screen",
        0,
    ),
    ("ssh mosh sg flock chroot taskset tmux", 1),
    ("kubectl", 2),
];
/// With any program, a command may follow one of these, as in `find -exec`, `gdb --args` and `op run --`.
const COMMAND_OPTIONS: [&str; 5] = ["--", "-exec", "-execdir", "--exec", "--args"];
const MOST_GUESSES: usize = 8;
const LONGEST_CLUSTER: usize = 6;

/// A program's name in lower case, without its folder and the extension that Windows gives it.
pub fn program_name(word: &str) -> String {
    let mut name = foreign::name(word).to_lowercase();
    let bare = [".exe", ".cmd", ".bat"].iter().find_map(|extension| name.strip_suffix(extension));
    name.truncate(bare.unwrap_or(&name).len());
    name
}

/// As [`program_name`], and `python3.12` and `gcc-14` are `python` and `gcc`.
pub fn unversioned_name(word: &str) -> String {
    without_version(&program_name(word)).to_owned()
}

fn without_version(name: &str) -> &str {
    name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.' || c == '-')
}

pub fn is_interpreter(word: &str) -> bool {
    is_among(word, INTERPRETERS)
}

/// The command that follows the first launcher, or the variables that are set for it. It may be empty.
pub fn launched(words: &[String]) -> Option<&[String]> {
    let is_assignment = |word: &&String| word.split_once('=').is_some_and(|(name, _)| !name.contains('/'));
    let assignments = words.iter().take_while(is_assignment).count();
    if assignments > 0 {
        return Some(&words[assignments..]);
    }
    let (program, arguments) = words.split_first()?;
    let next = arguments.first().map_or("", String::as_str);
    if is_interpreter(program) {
        let runs_file = next == "-m" || !next.starts_with(['-', '/']) || next.contains('.');
        return (runs_file && !next.is_empty()).then(|| after_options(arguments, ""));
    }
    if program == "command" && next.eq_ignore_ascii_case("-v") {
        return None;
    }
    Some(after_options(arguments, row_of(program, LAUNCHERS)?))
}

/// The script of `bash -lc '…'` and its like.
pub fn script(words: &[String]) -> Option<String> {
    let takes_script = |word: &String| match word.strip_prefix('-') {
        Some(option) if option.trim_start_matches('-').eq_ignore_ascii_case("command") => true,
        // PowerShell's options are words, such as `-NonInteractive`, and not clusters of letters.
        Some(letters) => {
            letters.contains('c')
                && letters.len() <= LONGEST_CLUSTER
                && letters.chars().all(|c| c.is_ascii_lowercase())
        }
        None => word.eq_ignore_ascii_case("/c"),
    };
    if !is_among(words.first()?, SHELLS) {
        return None;
    }
    let option = words.iter().position(takes_script)?;
    Some(after_options(&words[option + 1..], "").join(" "))
}

/// The words after the verb of `uv run`, `bundle exec` or `docker compose exec`. A command begins at one of them.
pub fn in_environment(words: &[String]) -> Option<&[String]> {
    row_of(words.first()?, ENVIRONMENTS)?;
    let verb = words.iter().position(|word| matches!(&**word, "run" | "exec" | "x" | "dlx"))?;
    Some(&words[verb + 1..])
}

/// Where a command may begin, after a program whose options are too many to know. None is empty.
pub(super) fn guesses(words: &[String]) -> Vec<&[String]> {
    let mut guesses = Vec::from_iter(after_command_option(words));
    let Some((arguments, mut operands_left)) = arguments_with_command(words) else { return guesses };
    let mut may_be_value = false;
    for (index, word) in arguments.iter().enumerate() {
        let is_option = word.starts_with('-');
        if !is_option {
            guesses.push(&arguments[index..]);
            if guesses.len() == MOST_GUESSES || !may_be_value && operands_left == 0 {
                break;
            }
            operands_left -= usize::from(!may_be_value);
        }
        may_be_value = is_option && word != "--" && !word.contains('=');
    }
    guesses
}

/// The arguments among which a command begins, and how many operands may come before it.
fn arguments_with_command(words: &[String]) -> Option<(&[String], usize)> {
    let (program, arguments) = words.split_first()?;
    if let Some(arguments) = in_environment(words) {
        return Some((arguments, row_of(program, ENVIRONMENTS)?));
    }
    Some((arguments, row_of(program, INDIRECT_LAUNCHERS)?))
}

/// What follows one of the [`COMMAND_OPTIONS`], or the several words that `-c` takes as one, as in `script -c 'a b'`.
fn after_command_option(words: &[String]) -> Option<&[String]> {
    let leads_to_command = |pair: &[String]| {
        COMMAND_OPTIONS.contains(&&*pair[0])
            || matches!(&*pair[0], "-c" | "--command") && pair[1].contains(' ')
    };
    // Git's `--` comes before paths.
    if is_among(words.first()?, "git") {
        return None;
    }
    Some(&words[words.windows(2).position(leads_to_command)? + 1..])
}

/// What follows a launcher's own options and numbers, as in `timeout -k 5 60s`.
fn after_options<'a>(mut words: &'a [String], options_with_value: &str) -> &'a [String] {
    while let Some((first, rest)) = words.split_first() {
        let is_number = first.trim_end_matches(['s', 'm', 'h', 'd']).parse::<f64>().is_ok_and(f64::is_finite);
        // In a cluster such as `-Eu`, only the last letter can take the next word.
        let is_cluster =
            first.len() == 3 && first.starts_with('-') && first.as_bytes()[1].is_ascii_alphabetic();
        let takes_value = |name: &str| options_with_value.split_whitespace().any(|option| option == name);
        if takes_value(first)
            || is_cluster && !takes_value(&first[..2]) && takes_value(&format!("-{}", &first[2..]))
        {
            words = rest.get(1..).unwrap_or_default();
        } else if first.starts_with('-') || is_number {
            words = rest;
        } else {
            break;
        }
    }
    words
}

fn row_of<T: Copy>(program: &str, table: &[(&str, T)]) -> Option<T> {
    let name = program_name(program);
    let spellings = [&*name, without_version(&name)];
    let is_its_row = |names: &str| {
        names.contains(spellings[1])
            && names.split_ascii_whitespace().any(|listed| spellings.contains(&listed))
    };
    table.iter().find(|(names, _)| is_its_row(names)).map(|&(_, value)| value)
}

fn is_among(program: &str, names: &str) -> bool {
    row_of(program, &[(names, ())]).is_some()
}
