//! Finds the page's own title within the title of a browser's window.

use super::super::steady_title;
use super::profiles::ChromiumBrowser;

const DASHES: [&str; 3] = [" - ", " – ", " — "];
/// `and 3 more pages`, in any language, is no longer than this.
const TAB_COUNT_WORDS: usize = 4;

/// One way to read a window's title.
#[derive(Debug, PartialEq)]
pub struct PageTitle {
    /// What the history must have, as [`steady_title`] gives it.
    pub page: String,
    /// What is then recorded: the page's title and the browser's name, and nothing that the history did not confirm.
    pub kept: String,
}

/// The longest first. A mere beginning of the title is no reading: a private `Shop - Order 7` is not confirmed
/// by an ordinary `Shop`.
pub fn readings(title: &str, browsers: &[&ChromiumBrowser]) -> Vec<PageTitle> {
    // An installed web app's window has no more than the page's title.
    let mut readings = vec![PageTitle { page: steady_title(title), kept: title.to_owned() }];
    if let Some((page, brand)) = split_at_brand(title, browsers) {
        let mut pages = vec![page];
        if browsers.iter().any(|browser| browser.word == "edge") {
            // `Page and 3 more pages - Profile - Microsoft Edge`.
            pages.extend(last_dash(page).map(|dash| &page[..dash]));
            pages.extend(pages.clone().into_iter().flat_map(without_tab_count));
        }
        let reading = |page: &str| PageTitle { page: steady_title(page), kept: format!("{page}{brand}") };
        readings.extend(pages.into_iter().map(reading));
    }
    // Some pages have their address for a title.
    readings.retain(|reading| !reading.page.is_empty() && !reading.kept.contains("://"));
    readings
}

/// The page, and the part that names the browser with its dash. A profile's name may follow that, and is left out.
fn split_at_brand<'a>(title: &'a str, browsers: &[&ChromiumBrowser]) -> Option<(&'a str, &'a str)> {
    let split = |text: &'a str| {
        let (page, brand) = text.split_at(last_dash(text)?);
        let mut words = brand.split(|c: char| !c.is_alphanumeric());
        let is_brand = |word: &str| browsers.iter().any(|browser| word.eq_ignore_ascii_case(browser.word));
        words.any(is_brand).then_some((page, brand))
    };
    split(title).or_else(|| split(&title[..last_dash(title)?]))
}

fn last_dash(text: &str) -> Option<usize> {
    DASHES.iter().filter_map(|dash| text.rfind(dash)).max()
}

/// The text without each ending of a few words that holds a number.
fn without_tab_count(text: &str) -> Vec<&str> {
    let gaps = text.rmatch_indices(' ').take(TAB_COUNT_WORDS).map(|(gap, _)| text.split_at(gap));
    gaps.filter(|(_, ending)| ending.contains(|c: char| c.is_ascii_digit())).map(|(page, _)| page).collect()
}

#[cfg(test)]
mod tests {
    use super::super::profiles::browsers_called;
    use super::*;

    fn kept(process: &str, title: &str, in_history: &str) -> Option<String> {
        let mut all = readings(title, &browsers_called(process)).into_iter();
        all.find(|reading| reading.page == steady_title(in_history)).map(|reading| reading.kept)
    }

    #[test]
    fn only_what_the_history_has_is_kept() {
        for (process, title, in_history, expected) in [
            ("chromium", "std::fs - Rust - Chromium", "std::fs - Rust", Some("std::fs - Rust - Chromium")),
            ("chrome", "(3) Inbox – Google Chrome", "Inbox", Some("(3) Inbox – Google Chrome")),
            ("Google Chrome", "Docs - Google Chrome – Work", "Docs", Some("Docs - Google Chrome")),
            (
                "msedge",
                "Docs and 3 more pages - Work - Microsoft Edge",
                "Docs",
                Some("Docs - Microsoft Edge"),
            ),
            ("brave", "Calendar", "Calendar", Some("Calendar")),
            ("chromium", "Shop - Order 7 - Chromium", "Shop", None),
            ("chromium", "Shop - Order 7", "Shop", None),
            ("chromium", "https://a.test/b - Chromium", "https://a.test/b", None),
        ] {
            assert_eq!(kept(process, title, in_history).as_deref(), expected, "{title}");
        }
    }
}
