//! The names by which programs and tasks are known.

/// What a check finds out.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Check {
    Test,
    Build,
    Lint,
    Format,
    /// A task such as `ci` or `verify`, which may do any of them.
    All,
}

impl Check {
    fn of_word(word: &str) -> Option<Self> {
        Some(match word {
            "test" | "tests" | "spec" | "specs" | "e2e" | "nextest" | "bench" | "coverage" | "runtests" => {
                Self::Test
            }
            "build" | "compile" | "assemble" | "typecheck" => Self::Build,
            "lint" | "clippy" | "vet" | "analyze" | "check" | "checks" => Self::Lint,
            "fmt" | "format" => Self::Format,
            "ci" | "verify" | "validate" | "precommit" => Self::All,
            _ => return None,
        })
    }

    /// By the words of its name: `test:unit`, `type-check`, `:app:testDebugUnitTest`.
    pub fn of_task(task: &str) -> Option<Self> {
        let mut spaced = String::new();
        for c in task.chars() {
            if c.is_uppercase() {
                spaced.push(':');
            }
            spaced.push(c.to_ascii_lowercase());
        }
        spaced.split([':', '-', '_']).find_map(Self::of_word)
    }

    /// A project's own script, by the last word of its name: `run-tests.sh`, `lint`, `test.ps1`. Or a test file.
    pub fn of_script(program: &str) -> Option<Self> {
        // Without an extension, `shop-test` is more likely a program that was just built.
        let Some((name, _extension)) = program.rsplit_once('.') else { return Self::of_word(program) };
        let last_word = name.rsplit(['-', '_', '.']).next()?;
        Self::of_word(last_word).or(name.starts_with("test_").then_some(Self::Test))
    }
}

#[rustfmt::skip]
const TESTERS: &[&str] = &[
    "ava", "bats", "behave", "ctest", "cypress", "gotestsum", "ginkgo", "jasmine", "jest", "karma", "mocha",
    "invoke-pester", "nose", "nox", "pest", "phpunit", "prove", "py.test", "pytest", "rspec", "tox", "unittest", "vitest",
];
#[rustfmt::skip]
const COMPILERS: &[&str] = &[
    "c++", "cc", "clang", "clang++", "csc", "esbuild", "g++", "gcc", "gfortran", "ghc", "javac", "kotlinc",
    "nvcc", "py_compile", "rustc", "scalac", "swiftc", "tsc", "vue-tsc", "webpack",
];
const LINTERS: &[&str] =
    &["biome", "clang-tidy", "flake", "mypy", "phpstan", "pre-commit", "pyright", "rubocop", "ruff"];
const FORMATTERS: &[&str] = &["black", "gofmt", "isort", "prettier", "rustfmt"];

/// The check that a well-known program is, whatever its arguments.
pub fn check_of_program(program: &str) -> Option<Check> {
    // `eslint`, `shellcheck`; but `lint` and `type-check` are tasks.
    let start = program.strip_suffix("lint").or(program.strip_suffix("check")).unwrap_or_default();
    let is_linter_by_name = start.ends_with(|c: char| c.is_ascii_lowercase()) && start != "type";
    if TESTERS.contains(&program) {
        Some(Check::Test)
    } else if COMPILERS.contains(&program) || program.ends_with("-gcc") {
        Some(Check::Build)
    } else if FORMATTERS.contains(&program) {
        Some(Check::Format)
    } else {
        (LINTERS.contains(&program) || program == "golangci-lint" || is_linter_by_name).then_some(Check::Lint)
    }
}

/// They build when they are given no task.
pub const BUILD_TOOLS: &[&str] = &["make", "gmake", "ninja", "cmake", "msbuild", "xcodebuild", "scons"];
/// Their tasks may run a tool of any language.
pub const TASK_RUNNERS: &[&str] = &["make", "gmake", "just", "mise", "task", "mage"];
pub const NODE_RUNNERS: &[&str] = &["npm", "pnpm", "yarn", "bun", "turbo", "nx", "lerna"];
/// Their `run` starts the user's program, not a task.
pub const RUN_STARTS_PROGRAM: &[&str] =
    &["cargo", "go", "dotnet", "swift", "deno", "zig", "dart", "flutter", "bazel"];
#[rustfmt::skip]
const OTHER_RUNNERS: &[&str] = &[
    "ant", "artisan", "astro", "cabal", "composer", "cross", "dune", "gradle", "gradlew", "hatch", "lein",
    "manage.py", "meson", "mix", "mvn", "mvnw", "next", "ng", "nuxt", "pdm", "pixi", "playwright", "poe",
    "rails", "rake", "react-scripts", "sbt", "stack", "terraform", "vite",
];

/// Whether it takes a task, as in `cargo test`.
pub fn is_runner(program: &str) -> bool {
    [BUILD_TOOLS, TASK_RUNNERS, NODE_RUNNERS, RUN_STARTS_PROGRAM, OTHER_RUNNERS]
        .iter()
        .any(|list| list.contains(&program))
}

/// Whether its tasks are the project's own scripts, which may run any tool.
pub fn runs_scripts(program: &str) -> bool {
    TASK_RUNNERS.contains(&program) || NODE_RUNNERS.contains(&program)
}

/// The extensions of the files that a program checks, if it is one of several for its language.
pub fn language_of(program: &str) -> &'static [&'static str] {
    const SCRIPTS: &[&str] = &["js", "jsx", "mjs", "ts", "tsx", "vue"];
    match program {
        "jest" | "vitest" | "mocha" | "ava" | "node" | "tsc" | "vue-tsc" | "eslint" | "biome"
        | "prettier" => SCRIPTS,
        _ if NODE_RUNNERS.contains(&program) => SCRIPTS,
        "pytest" | "py.test" | "unittest" | "tox" | "nox" | "manage.py" => &["py"],
        "go" | "gotestsum" => &["go"],
        "cargo" | "cross" => &["rs"],
        "rspec" | "rake" | "rails" => &["rb"],
        "phpunit" | "pest" | "composer" | "artisan" => &["php"],
        _ => &[],
    }
}

/// Their value is a folder, a file or a package, which would otherwise be taken for the task.
pub const OPTIONS_OF_PLACE: &[&str] = &[
    "-C",
    "-c",
    "-f",
    "-p",
    "-pl",
    "--package",
    "--project",
    "--test-dir",
    "--filter",
    "--prefix",
    "--cwd",
    "--dir",
    "--workspace",
    "--manifest-path",
];

#[rustfmt::skip]
const LOOKUPS: &[&str] = &[
    "[", "[[", "ack", "ag", "awk", "basename", "bat", "cat", "cd", "cmp", "column", "command", "cut", "date",
    "df", "diff", "dir", "dirname", "du", "echo", "egrep", "exit", "export", "false", "fd", "fg", "fgrep",
    "file", "find", "findstr", "for", "fzf", "get-childitem", "get-content", "grep", "head", "jq", "less",
    "ll", "locate", "ls", "lsof", "man", "more", "nl", "pgrep", "popd", "printenv", "printf", "ps", "pushd",
    "pwd", "read", "readlink", "realpath", "rg", "sed", "select-object", "select-string", "set", "sleep",
    "sls", "sort", "stat", "tail", "tee", "test", "test-path", "tr", "tree", "true", "type", "uniq", "wc",
    "where", "whereis", "which", "xxd", "yq", "z",
];
/// Subcommands that only read, whichever program has them: `git show`, `gh pr view`, `pip list`.
#[rustfmt::skip]
const READING_VERBS: &[&str] = &[
    "blame", "cat-file", "check-ignore", "config", "describe", "diff", "doc", "grep", "info", "inspect",
    "list", "log", "logs", "ls", "ls-files", "ls-remote", "ls-tree", "merge-base", "reflog", "rev-list",
    "rev-parse", "search", "show", "show-ref", "status", "version", "view",
];

/// `operands` are the first two.
pub fn is_lookup(program: &str, operands: &[&str]) -> bool {
    // The second operand of a check is a filter, and that of Git a name: `cargo test list`, `git checkout docs`.
    let verbs =
        if is_runner(program) || program == "git" { operands.get(..1).unwrap_or_default() } else { operands };
    let is_task = TASK_RUNNERS.contains(&program) || check_of_program(program).is_some();
    LOOKUPS.contains(&program)
        || !is_task && verbs.iter().any(|verb| READING_VERBS.contains(verb))
        || operands == ["version"]
}
