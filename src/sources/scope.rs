//! Which files and folders below a root are ours to look at.

use std::fs;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use foldhash::HashMap;
use ignore::gitignore::{Gitignore, GitignoreBuilder};

use super::SkipList;
use crate::config::Config;
use crate::fs::version::FileVersion;
use crate::git::Checkout;
use crate::paths;

const MAX_CACHED: usize = 4096;
/// Where programs keep their own data in a home, besides the hidden folders.
const APPLICATION_FOLDERS: [&str; 5] = ["AppData", "Application Data", "Applications", "Library", "snap"];

pub struct Scope {
    ignored_names: Vec<String>,
    use_gitignore: bool,
    data_dirs: Vec<PathBuf>,
    home: Option<PathBuf>,
    /// The roots below the home, as opposed to those that hold it.
    named_roots: Vec<PathBuf>,
    skip: SkipList,
    cached: HashMap<PathBuf, Ignores>,
}

/// The ignore files that apply inside one folder, innermost first. Outside a repository there are none.
#[derive(Clone, Default)]
pub struct Ignores(Option<Rc<(Gitignore, Ignores)>>);

impl Ignores {
    /// A repository of repositories ignores them, but each is a project all the same.
    fn leave_out(&self, path: &Path, is_folder: bool) -> bool {
        self.ignore(path, is_folder) && !(is_folder && path.join(".git").exists())
    }

    fn ignore(&self, path: &Path, is_folder: bool) -> bool {
        let chain = std::iter::successors(self.0.as_deref(), |(_, outer)| outer.0.as_deref());
        chain
            .map(|(rules, _)| rules.matched(path, is_folder))
            .find(|found| !found.is_none())
            .is_some_and(|found| found.is_ignore())
    }

    fn with(self, rules: Gitignore) -> Self {
        Self(Some(Rc::new((rules, self))))
    }

    fn with_file(self, folder: &Path, file: &Path) -> Self {
        let is_plain =
            fs::symlink_metadata(file).is_ok_and(|metadata| metadata.is_file() && metadata.len() < 1 << 20);
        let Some(bytes) = is_plain.then(|| fs::read(file).ok()).flatten() else { return self };
        let mut builder = GitignoreBuilder::new(folder);
        let _ = builder.case_insensitive(!cfg!(target_os = "linux"));
        // Like Git, pass over a line that is not a pattern.
        encoding_rs::UTF_8.decode(&bytes).0.lines().for_each(|line| drop(builder.add_line(None, line)));
        match builder.build() {
            Ok(rules) if !rules.is_empty() => self.with(rules),
            _ => self,
        }
    }
}

/// A folder's entries that are in scope, and the ignore files that apply to them.
pub struct FolderListing {
    pub files: Vec<(std::ffi::OsString, FileVersion)>,
    pub folders: Vec<PathBuf>,
    /// The folders that are left out only because an ignore file matches them.
    pub ignored_folders: Vec<PathBuf>,
    pub has_git: bool,
    pub ignores: Ignores,
}

impl Scope {
    pub fn new(config: &Config, skip: SkipList) -> Self {
        let settings = &config.settings;
        let home = paths::home().map(|home| paths::resolve(&home));
        let is_named = |root: &&PathBuf| home.as_ref().is_none_or(|home| !paths::is_within(home, root));
        let data_dirs = settings.other_data_dirs.iter().chain([&config.data_dir]);
        Self {
            named_roots: settings.watch_roots.iter().filter(is_named).cloned().collect(),
            home,
            ignored_names: settings.ignore_path_parts.clone(),
            use_gitignore: settings.use_gitignore,
            data_dirs: data_dirs.map(|folder| paths::resolve(folder)).collect(),
            skip,
            cached: HashMap::default(),
        }
    }

    pub fn hides(&self, path: &Path) -> bool {
        self.skip.entry(path) || self.data_dirs.iter().any(|folder| paths::is_within(path, folder))
    }

    /// Whether a checkout is a linked worktree of a hidden repository.
    pub fn hides_repository_of(&self, checkout: &Checkout) -> bool {
        checkout.is_linked() && self.hides(&checkout.project_root())
    }

    /// Whether a path is a program's own, as a browser's profile or a password store is, and is met only because
    /// the whole home is a root. Its names can tell what was visited or which accounts there are.
    fn is_application_data(&self, path: &Path) -> bool {
        let Some(home) = self.home.as_ref().filter(|home| paths::is_within(path, home)) else { return false };
        if self.named_roots.iter().any(|root| paths::is_within(path, root) || paths::is_within(root, path)) {
            return false;
        }
        let Some(top) = path.components().nth(home.components().count()) else { return false };
        let top = top.as_os_str().to_string_lossy();
        // In a repository, a hidden folder such as `.github` is work.
        let is_in_repository =
            || path.parent().and_then(Checkout::containing).is_some_and(|checkout| checkout.root != *home);
        top.starts_with('.')
            || APPLICATION_FOLDERS.contains(&&*top)
            || paths::name(path).starts_with('.') && !is_in_repository()
    }

    /// Whether an entry of a folder that is in scope is in scope too.
    pub fn keeps(&mut self, path: &Path, is_folder: bool) -> bool {
        let ignores = path.parent().map(|parent| self.ignores_in(parent)).unwrap_or_default();
        self.allows(path, is_folder) && !ignores.leave_out(path, is_folder)
    }

    /// The same, whatever the ignore files say.
    pub fn allows(&self, path: &Path, is_folder: bool) -> bool {
        let name = paths::name(path);
        let is_named = |ignored: &String| {
            if cfg!(windows) { ignored.eq_ignore_ascii_case(&name) } else { *ignored == name }
        };
        // Git's own folder is never work, whatever `ignorePathParts` has become.
        name != ".git"
            && !self.ignored_names.iter().any(is_named)
            && !self.hides(path)
            && !self.is_application_data(path)
            && (is_folder || !is_editor_scratch(&name))
    }

    /// Lists a folder, given the ignore files around it. Symlinks count as files, and are never followed.
    /// Files are not checked against the ignore files: that costs more than the few that they rule out.
    pub fn list(&self, folder: &Path, around: &Ignores) -> FolderListing {
        let (mut folders, mut files) = (Vec::new(), Vec::new());
        for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
            let list =
                if entry.file_type().is_ok_and(|kind| kind.is_dir()) { &mut folders } else { &mut files };
            list.push((entry.file_name(), FileVersion::of(|| entry.metadata())));
        }
        let has = |wanted: &str| folders.iter().chain(&files).any(|(name, _)| name == wanted);
        let has_git = has(".git");
        let ignores = self.enter(folder, around.clone(), has_git, has(".gitignore"));
        let allowed =
            folders.iter().map(|(name, _)| folder.join(name)).filter(|path| self.allows(path, true));
        let (ignored_folders, folders) = allowed.partition(|path| ignores.leave_out(path, true));
        FolderListing { files, folders, ignored_folders, has_git, ignores }
    }

    /// The ignore files that apply inside `folder`.
    fn ignores_in(&mut self, folder: &Path) -> Ignores {
        if let Some(known) = self.cached.get(folder) {
            return known.clone();
        }
        let has_git = folder.join(".git").exists();
        let around = if has_git { Ignores::default() } else { self.ignores_around(folder) };
        let ignores = self.enter(folder, around, has_git, true);
        if self.cached.len() >= MAX_CACHED {
            self.forget_ignores();
        }
        self.cached.insert(folder.to_owned(), ignores.clone());
        ignores
    }

    /// The ignore files that apply to `folder` itself.
    pub fn ignores_around(&mut self, folder: &Path) -> Ignores {
        let ignores = folder.parent().map(|parent| self.ignores_in(parent)).unwrap_or_default();
        // A root that its surroundings ignore, as a home kept in Git does, was still asked for by name.
        if ignores.ignore(folder, true) { Ignores::default() } else { ignores }
    }

    /// Compiled ignore files are large, and are stale once one changes.
    pub fn forget_ignores(&mut self) {
        self.cached = HashMap::default();
    }

    fn enter(&self, folder: &Path, mut ignores: Ignores, has_git: bool, has_gitignore: bool) -> Ignores {
        if let Some(checkout) = (self.use_gitignore && has_git).then(|| Checkout::at(folder)).flatten() {
            let global = Ignores::default().with(GitignoreBuilder::new(folder).build_global().0);
            ignores = global.with_file(folder, &checkout.common_dir.join("info/exclude"));
        }
        if has_gitignore && ignores.0.is_some() {
            ignores.with_file(folder, &folder.join(".gitignore"))
        } else {
            ignores
        }
    }
}

/// Swap, backup and lock files that editors keep beside the real one.
fn is_editor_scratch(name: &str) -> bool {
    const ENDINGS: [&str; 6] = ["~", "___jb_tmp___", "___jb_old___", ".crswap", ".kate-swp", ".DS_Store"];
    const BEGINNINGS: [&str; 4] = [".#", "~$", ".~lock.", ".goutputstream-"];
    let is_vim_swap = name.starts_with('.')
        && name.rsplit('.').next().is_some_and(|end| end.len() == 3 && end.starts_with("sw"));
    is_vim_swap
        || name.starts_with('#') && name.ends_with('#')
        || ENDINGS.iter().any(|ending| name.ends_with(ending))
        || BEGINNINGS.iter().any(|beginning| name.starts_with(beginning))
}
