//! On which branch each commit was made. Git does not keep that, so it is worked out from merges and tips.

use anyhow::Result;
use foldhash::HashMap;
use jiff::Timestamp;

use super::Git;
use super::log::{CommitRange, since_option};

/// Everybody's commits of some range, by their hashes.
pub struct Graph(HashMap<String, Node>);

struct Node {
    /// How many commits Git lists before it, the newest first.
    age: usize,
    parents: Vec<String>,
    merge: MergeSubject,
}

/// The branches that a merge's subject names.
#[derive(Debug, Default, PartialEq)]
struct MergeSubject {
    from: Option<String>,
    into: Option<String>,
}

impl Git<'_> {
    /// The commits of `range`, as far back as committer dates reach `since`.
    pub fn graph(&self, range: &CommitRange, since: Timestamp) -> Result<Graph> {
        let since = since_option(since);
        let args = ["rev-list", "--format=%H %P%x00%s", &since, "--ignore-missing", "--stdin", "--"];
        let listing = self.run(&args, &range.0)?;
        let node = |(age, line): (usize, &str)| {
            let (hashes, subject) = line.split_once('\0')?;
            let mut hashes = hashes.split_whitespace().map(String::from);
            let (hash, parents) = (hashes.next()?, Vec::from_iter(hashes));
            let merge =
                if parents.len() > 1 { MergeSubject::parse(subject) } else { MergeSubject::default() };
            Some((hash, Node { age, parents, merge }))
        };
        Ok(Graph(listing.lines().enumerate().filter_map(node).collect()))
    }
}

impl Graph {
    /// The branch of each commit that these tips lead to. A tip is a hash with its branch's name.
    ///
    /// A branch has the first parents behind its tip, down to those that an earlier branch has. The trunks come first,
    /// and then the older before the newer, since a branch may be built on another. What a merge brought in is a branch too.
    pub fn branches<'a>(
        &'a self,
        trunks: &[(&'a str, &'a str)],
        tips: &HashMap<&'a str, &'a str>,
    ) -> HashMap<String, String> {
        // The last is taken first.
        let mut waiting = Vec::from_iter(tips.iter().map(|(&hash, &name)| (hash, name)));
        waiting.sort_by_key(|(hash, _)| self.0.get(*hash).map(|node| node.age));
        waiting.extend(trunks.iter().rev());

        let mut branches = HashMap::default();
        while let Some((mut hash, name)) = waiting.pop() {
            while let Some(node) = self.0.get(hash)
                && !branches.contains_key(hash)
            {
                branches.insert(hash.to_owned(), name.to_owned());
                let (from, into) = (node.merge.from.as_deref(), node.merge.into.as_deref());
                let (next, side, side_name) = match &node.parents[..] {
                    [] => break,
                    // This branch was merged into another, and then fast-forwarded to that one.
                    [first, second] if from == Some(name) => (second, std::slice::from_ref(first), into),
                    [first, others @ ..] => (first, others, from),
                };
                for tip in side.iter().map(String::as_str) {
                    waiting.push((tip, side_name.or(tips.get(tip).copied()).unwrap_or(name)));
                }
                hash = next;
            }
        }
        branches
    }
}

impl MergeSubject {
    /// Reads what Git, GitHub, GitLab, Gitea and Bitbucket write.
    fn parse(subject: &str) -> Self {
        let after = |words: &str| {
            let name = subject.rsplit_once(words)?.1.split(' ').next()?;
            Some(name.trim_matches(['\'', '"']).trim_start_matches("refs/heads/"))
        };
        let without_owner = |name: &'_ str| name.split_once('/').map_or(name, |(_, name)| name).to_owned();
        let from = match Vec::from_iter(subject.split(' '))[..] {
            ["Merge", "branch", ..] => after("Merge branch ").map(String::from),
            ["Merge", "remote-tracking", "branch", ..] => after("tracking branch ").map(without_owner),
            ["Merge", "pull", "request", number, "from", name, ..] if number.starts_with('#') => {
                Some(without_owner(name))
            }
            ["Merge", "pull", "request", ..] => after(" from ").map(String::from),
            ["Merged", "in", name, ..] => Some(name.to_owned()),
            _ => None,
        };
        Self { from, into: after(" into ").map(String::from) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_forge_names_the_merged_branch() {
        for subject in [
            "Merge branch 'sam/retry'",
            "Merge branch 'sam/retry' into 'main'",
            "Merge branch 'sam/retry' of github.com:acme/app into main",
            "Merge remote-tracking branch 'origin/sam/retry'",
            "Merge pull request #12 from acme/sam/retry",
            "Merge pull request 'Read from disk' (#12) from sam/retry into main",
            "Merge pull request #12 in ACME/app from sam/retry to main",
            "Merged in sam/retry (pull request #12)",
        ] {
            assert_eq!(MergeSubject::parse(subject).from.as_deref(), Some("sam/retry"), "{subject}");
        }
        assert_eq!(MergeSubject::parse("Merge tag 'v1.2'"), MergeSubject::default());
    }
}
