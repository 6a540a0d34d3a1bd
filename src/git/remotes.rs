//! A repository's remotes, and their addresses in a form in which they compare.

use std::path::{Path, PathBuf};

use super::{Checkout, Git};
use crate::paths;

const ORIGIN: &str = "origin";

/// Where a remote is, without the scheme, login and `.git` in which two spellings of one address differ.
#[derive(Clone, Debug, PartialEq)]
pub enum Address {
    /// Both parts are in lower case.
    Network {
        host: String,
        path: String,
    },
    Local(PathBuf),
}

impl Address {
    /// A relative path starts at `folder`.
    pub fn parse(url: &str, folder: &Path) -> Self {
        let network = |authority: &str, path: &str| {
            let host = authority.rsplit('@').next().unwrap_or(authority);
            Self::Network {
                host: host.split(':').next().unwrap_or(host).to_lowercase(),
                path: path.trim_matches('/').trim_end_matches(".git").to_lowercase(),
            }
        };
        let local = |path: &str| {
            let path = paths::expand(Path::new(path), folder);
            match path.parent() {
                Some(checkout) if path.ends_with(".git") => Self::Local(checkout.to_owned()),
                _ => Self::Local(path),
            }
        };
        match url.split_once("://") {
            Some(("file", path)) => local(path),
            Some((_, rest)) => {
                let (authority, path) = rest.split_once('/').unwrap_or((rest, ""));
                network(authority, path)
            }
            // In `host:path`, a host of one letter is a Windows drive.
            None => match url.split_once(':') {
                Some((host, path)) if host.len() > 1 && !host.contains('/') => network(host, path),
                _ => local(url),
            },
        }
    }

    /// The last two parts of the path in lower case, which on a code host are `owner/name`.
    pub fn owner_and_name(&self) -> String {
        let parts = self.parts();
        parts[parts.len().saturating_sub(2)..].join("/")
    }

    /// The part before `owner/name` on a host that nests them, as GitLab and Azure DevOps do.
    pub fn group(&self) -> Option<String> {
        match self {
            Self::Network { .. } => self.parts().into_iter().nth_back(2),
            Self::Local(_) => None,
        }
    }

    fn parts(&self) -> Vec<String> {
        let path = match self {
            Self::Network { path, .. } => path.clone(),
            Self::Local(path) => paths::key(path).trim_end_matches(".git").to_lowercase(),
        };
        // Azure DevOps puts `_git` before the name in its HTTPS addresses, and not in those for SSH.
        path.split('/').filter(|&part| part != "_git").map(str::to_owned).collect()
    }
}

impl Checkout {
    /// Each remote's name and its address as the settings file has it, with `origin` first. Git is not run.
    pub fn remotes(&self) -> Vec<(String, Address)> {
        let settings = self.settings();
        let mut urls = Vec::from_iter(settings.section("remote").filter(|&(_, key, _)| key == "url"));
        urls.sort_by_key(|&(name, ..)| name != ORIGIN);
        urls.into_iter().map(|(name, _, url)| (name.to_owned(), Address::parse(url, &self.root))).collect()
    }

    pub fn has_remote(&self) -> bool {
        self.settings().section("remote").next().is_some()
    }
}

impl Git<'_> {
    /// Where the main remote really is. Only Git knows that, since `url.insteadOf` may stand in any of its settings.
    pub fn origin(&self) -> Option<Address> {
        let written = self.checkout.remotes().into_iter().next();
        let name = written.as_ref().map_or(ORIGIN, |(name, _)| name);
        match self.line(&["remote", "get-url", "--", name]) {
            Ok(url) => Some(Address::parse(&url, &self.checkout.root)),
            Err(_) => written.map(|(_, address)| address),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_of_one_address_are_equal() {
        let expected = Address::Network { host: "example.com".to_owned(), path: "acme/api".to_owned() };
        for url in [
            "git@example.com:acme/api.git",
            "https://Example.com/Acme/API/",
            "https://me:word@example.com/acme/api.git",
            "ssh://git@example.com:2222/acme/api.git",
        ] {
            assert_eq!(Address::parse(url, Path::new("/")), expected, "{url}");
        }
    }

    #[test]
    fn origin_comes_first_however_the_file_was_saved() {
        let settings = "\u{feff}[remote \"fork\"]\r\n\turl = ../me/api/.git\r\n\r\n\
            [submodule \"lib\"]\r\n\turl = host:acme/lib\r\n\
            [Remote \"origin\"]\r\n\tURL = \"host:group/acme/api.git\"\r\n";
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("config"), settings).unwrap();
        let git_dir = folder.path().to_owned();
        let checkout = Checkout { root: "/code/api".into(), common_dir: git_dir.clone(), git_dir };
        let names: Vec<_> = checkout.remotes().iter().map(|(_, address)| address.owner_and_name()).collect();
        assert_eq!(names, ["acme/api", "me/api"]);
    }
}
