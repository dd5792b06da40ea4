//! Chooses among the languages of a text.

use linewatch_core::transit::Language;

use super::draft::TaggedText;

const DEFAULT_LANGUAGE: &str = "en";
/// MTA sends each text twice, as "en" and as "en-html". That is one language.
const HTML_SUFFIX: &str = "-html";

type Clean = fn(&str) -> Option<String>;

/// The first text that `clean` accepts, in the order of [`ranked`].
pub fn choose(texts: &[TaggedText], wanted: Option<&str>, clean: Clean) -> Option<String> {
    let candidates = ranked(texts, wanted);
    candidates.iter().find_map(|written| clean(&written.text))
}

/// The text in exactly this language, unless that is the one that [`choose`] takes.
pub fn other(
    texts: &[TaggedText],
    wanted: Option<&str>,
    language: &str,
    clean: Clean,
) -> Option<String> {
    let mut candidates = ranked(texts, wanted);
    if candidates.first()?.language() == language {
        return None;
    }
    candidates.retain(|text| text.language() == language);
    candidates.iter().find_map(|written| clean(&written.text))
}

/// The language of the text that is chosen first.
pub fn first(texts: &[TaggedText], wanted: Option<&str>) -> Option<String> {
    ranked(texts, wanted).first().map(|text| text.language())
}

/// The wanted language, then English, then the untagged text, then any other.
fn ranked<'a>(texts: &'a [TaggedText], wanted: Option<&str>) -> Vec<&'a TaggedText> {
    let wanted = canonical(wanted.unwrap_or(DEFAULT_LANGUAGE));
    let mut ranked: Vec<&TaggedText> = texts.iter().collect();
    ranked.sort_by_cached_key(|text| (distance(&text.language(), &wanted), text.is_html()));
    ranked
}

impl TaggedText {
    /// In lower case and with hyphens, such as "fr-ca".
    pub(super) fn language(&self) -> String {
        let mut tag = canonical(&self.language);
        tag.truncate(tag.trim_end_matches(HTML_SUFFIX).len());
        tag
    }

    fn is_html(&self) -> bool {
        canonical(&self.language).ends_with(HTML_SUFFIX)
    }
}

fn distance(language: &str, wanted: &str) -> (u8, u8) {
    let near = |rank, wanted| Some((rank, Language::distance(language, wanted)?));
    let rank_of_others = if language.is_empty() { 2 } else { 3 };
    near(0, wanted)
        .or_else(|| near(1, DEFAULT_LANGUAGE))
        .unwrap_or((rank_of_others, 0))
}

fn canonical(tag: &str) -> String {
    tag.trim().to_ascii_lowercase().replace('_', "-")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn chosen(tags: &[&str], wanted: Option<&str>) -> String {
        let translation = |tag: &&str| TaggedText {
            text: format!("[{tag}]"),
            language: (*tag).to_owned(),
        };
        let translations: Vec<_> = tags.iter().map(translation).collect();
        choose(&translations, wanted, |text| {
            (text != "[blank]").then(|| text.to_owned())
        })
        .unwrap()
    }

    #[test]
    fn the_nearest_language_that_says_something_wins() {
        assert_eq!(chosen(&["en", "fr-FR", "fr_CA"], Some("fr-ca")), "[fr_CA]");
        assert_eq!(chosen(&["en", "FR-fr"], Some("fr")), "[FR-fr]");
        assert_eq!(chosen(&["nl", "", "en-html", "en"], Some("de")), "[en]");
        assert_eq!(chosen(&["nl", ""], None), "[]");
        assert_eq!(chosen(&["EN", "NO"], Some("nb")), "[NO]");
        assert_eq!(chosen(&["en", "nn", "nb-NO"], Some("no")), "[nb-NO]");
        assert_eq!(chosen(&["blank", "nl", "fr"], Some("blank")), "[nl]");
    }
}
