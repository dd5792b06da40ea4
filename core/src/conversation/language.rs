//! The language that a person asks for, by its tag or its name.

use crate::language::read;
use crate::transit::Language;

/// Each tag, with its name in English and in the language itself, without accents.
const NAMES: [(&str, &[&str]); 14] = [
    ("ca", &["catalan", "catala"]),
    ("cy", &["welsh", "cymraeg"]),
    ("da", &["danish", "dansk"]),
    ("de", &["german", "deutsch"]),
    ("en", &["english"]),
    ("es", &["spanish", "espanol", "castellano"]),
    ("fi", &["finnish", "suomi"]),
    ("fr", &["french", "francais"]),
    ("it", &["italian", "italiano"]),
    ("nl", &["dutch", "nederlands"]),
    ("no", &["norwegian", "norsk"]),
    ("pl", &["polish", "polski"]),
    ("pt", &["portuguese", "portugues"]),
    ("sv", &["swedish", "svenska"]),
];
const OPERATORS_OWN: [&str; 4] = ["default", "off", "none", "reset"];

/// `word` is in lower case, with no accents.
pub fn named(word: &str) -> Option<Language> {
    let (tag, _) = NAMES.iter().find(|(_, names)| names.contains(&word))?;
    tag.parse().ok()
}

/// `None` is the operator's main text. An error is worded for the person.
pub fn read_language(typed: &str) -> Result<Option<Language>, String> {
    let words = read(typed);
    let name = match words.as_slice() {
        [only] => only.plain.as_str(),
        _ => "",
    };
    if OPERATORS_OWN.contains(&name) {
        return Ok(None);
    }
    let named = NAMES.iter().find(|(_, names)| names.contains(&name));
    let tag = named.map_or(typed, |(tag, _)| tag);
    // Any short word would pass for a tag of three letters.
    let is_common = tag.split(['-', '_']).next().is_some_and(|it| it.len() == 2);
    match tag.parse() {
        Ok(language) if is_common => Ok(Some(language)),
        _ => Err(
            "Give a language's name or its code, as in \"language French\" or \
            \"language pt-BR\". \"language default\" goes back to the operator's own."
                .to_owned(),
        ),
    }
}
