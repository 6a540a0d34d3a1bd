//! Tells a request that says what to do from a nudge, which only tells an agent to go on or picks one of its offers.

use std::sync::LazyLock;

use foldhash::HashSet;

use crate::clients;

/// Up to this size a single word is a nudge in any language: `weiter`, `да`, `继续`.
const TINY_BYTES: usize = 9;
const MOST_NUDGE_WORDS: usize = 10;
/// From this length a request can be understood without the ones before it.
const SELF_CONTAINED_CHARS: usize = 60;
/// Words of assent, and those that only point at what was said before.
const EMPTY_WORDS: &str = "\
    again agree agreed ahead all alright and approved at awesome both can carry continue cool correct do does done \
    exactly finish fine first fix for from go going good got great here i implement is it just keep last left let lets \
    lgtm like looks makes me next nice no nope now of off ok okay on one option or perfect please pls proceed rest \
    resume retry right s second sense so sounds start step stopped sure thank thanks that the them then there these \
    third this those too try up us way we were where with work working works would yeah yep yes you yup \
    agent doing job other pick previous session task was what \
    ага вариант всё все да давай дальше делай конечно нет ок окей отлично пожалуйста продолжай продолжи продолжить \
    спасибо так хорошо это 好的 继续 继续吧 请继续 可以 是的 谢谢 続けて お願いします \
    ja bitte mach weiter weitermachen danke oui merci vas y sí continúa continuar sigue adelante por favor sim";

/// Words with which people lay down a rule. Those with a space at an end are whole words.
#[rustfmt::skip]
const RULE_WORDS: &[&str] = &[
    " never ", " always ", " must ", " do not ", " don t ", " dont ", " no more ", " from now on ", " under no ",
    " никогда ", " всегда ", " нельзя ", " не трога", " niemals ", " nie ", " immer ", " jamais ", " toujours ",
    " nunca ", " siempre ", "不要", "不能", "必须", "禁止", "ないで",
];

pub fn has_substance(request: &str) -> bool {
    let request = request.trim();
    let words = || request.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    let is_empty = |word: &str| {
        let word = word.to_lowercase();
        let is_choice = word.len() == 1 || word.len() == 2 && word.bytes().all(|byte| byte.is_ascii_digit());
        is_choice || is_empty_word(&word)
    };
    let is_tiny = request.len() <= TINY_BYTES && words().nth(1).is_none();
    !is_tiny && (words().nth(MOST_NUDGE_WORDS).is_some() || !words().all(is_empty))
}

/// An agent's name says nothing of the work either, as in "pick up where NAME left off".
fn is_empty_word(word: &str) -> bool {
    static WORDS: LazyLock<HashSet<&str>> = LazyLock::new(|| {
        let agents = clients::ALL.iter().filter(|client| client.hooks.is_some());
        EMPTY_WORDS.split(' ').chain(agents.flat_map(|agent| agent.name.split('-'))).collect()
    });
    WORDS.contains(word)
}

/// `fix the lint errors` has substance, but says little about what the work is.
pub fn is_self_contained(request: &str) -> bool {
    request.chars().nth(SELF_CONTAINED_CHARS - 1).is_some()
}

/// Whether a request may lay down a rule for all that follows, as far as its words tell.
pub fn sets_rule(request: &str) -> bool {
    const READ_BYTES: usize = 1000;
    // A rule stands at the end of a long message, whose start is often pasted.
    let end = &request[request.floor_char_boundary(request.len().saturating_sub(READ_BYTES))..];
    let words = format!(" {} ", end.to_lowercase().replace(|c: char| !c.is_alphanumeric(), " "));
    RULE_WORDS.iter().any(|rule| words.contains(rule))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn assent_and_choices_have_no_substance() {
        for nudge in [
            "",
            "1",
            "Go on.",
            "yes please",
            "pick up where Claude left off",
            "continue the Qwen session",
            "ok, let's do option B",
            "yeah, 2 and 3",
            "Да, продолжай",
            "请继续。",
        ] {
            assert!(!has_substance(nudge), "{nudge}");
        }
        for request in [
            "Rename Token",
            "fix tests",
            "yes, and add a test",
            "fix PAR-41",
            "fix 1234 please",
            "почини тесты",
            "修复登录页面",
        ] {
            assert!(has_substance(request), "{request}");
        }
    }
}
