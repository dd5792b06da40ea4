//! Chooses among the translations of a text.

const DEFAULT_LANGUAGE: &str = "en";

#[derive(Debug, Default)]
pub struct Translation {
    pub text: String,
    /// A BCP 47 tag, or empty.
    pub language: String,
}

/// The first that `clean` accepts of: the wanted language, English, the untagged one, and any other.
pub fn choose(
    translations: &[Translation],
    wanted: Option<&str>,
    clean: fn(&str) -> Option<String>,
) -> Option<String> {
    let wanted = canonical(wanted.unwrap_or(DEFAULT_LANGUAGE));
    let mut candidates: Vec<&Translation> = translations.iter().collect();
    candidates
        .sort_by_cached_key(|translation| distance(&canonical(&translation.language), &wanted));
    candidates
        .into_iter()
        .find_map(|translation| clean(&translation.text))
}

/// MTA sends each text twice, as "en" and as "en-html".
fn distance(written: &str, wanted: &str) -> (u8, bool) {
    let tag = written.trim_end_matches("-html");
    let rank = match primary(tag) {
        _ if tag == wanted => 0,
        language if language == primary(wanted) => 1,
        DEFAULT_LANGUAGE => 2,
        "" => 3,
        _ => 4,
    };
    (rank, tag != written)
}

fn canonical(tag: &str) -> String {
    tag.trim().to_ascii_lowercase().replace('_', "-")
}

fn primary(tag: &str) -> &str {
    tag.split('-').next().unwrap_or(tag)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn chosen(tags: &[&str], wanted: Option<&str>) -> String {
        let translation = |tag: &&str| Translation {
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
        assert_eq!(chosen(&["blank", "nl", "fr"], Some("blank")), "[nl]");
    }
}
