//! An alert's text in the operator's other languages, and which of them a reader is shown.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// An alert's text in another language. For a part that is `None`, the main text stands.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Translation {
    /// A BCP 47 tag in lower case, or empty for a text that the feed left untagged.
    pub language: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub header: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub url: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub links: Vec<Link>,
}

/// A link within an alert's text.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Link {
    /// The words that were linked. It may be empty.
    pub label: String,
    /// Always http or https.
    pub url: String,
}

/// A BCP 47 tag in lower case, such as "fr" or "pt-br".
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct Language(String);

impl Language {
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// How far a text's tag is from the wanted one: 0 for the same, 1 for the language with no
    /// region, 2 for another region, and `None` for another language. Both must be in lower case.
    pub fn distance(tag: &str, wanted: &str) -> Option<u8> {
        let distance = match tag {
            _ if tag == wanted => 0,
            _ if !tag.contains('-') => 1,
            _ => 2,
        };
        // Nynorsk is Norwegian too, but a reader of one written form prefers any tag for their own.
        match [tag, wanted].map(primary) {
            [own, other] if own == other => Some(distance),
            ["no", "nb" | "nn"] | ["nb", "no"] => Some(3),
            ["nn", "no" | "nb"] | ["nb", "nn"] => Some(4),
            _ => None,
        }
    }
}

fn primary(tag: &str) -> &str {
    tag.split('-').next().unwrap_or(tag)
}

impl FromStr for Language {
    type Err = &'static str;

    fn from_str(written: &str) -> Result<Self, Self::Err> {
        let tag = written.trim().to_ascii_lowercase().replace('_', "-");
        let is_subtag = |part: &str| {
            (1..=8).contains(&part.len()) && part.bytes().all(|byte| byte.is_ascii_alphanumeric())
        };
        let language = primary(&tag);
        let is_tag = (2..=3).contains(&language.len())
            && language.bytes().all(|byte| byte.is_ascii_alphabetic())
            && tag.len() <= 35
            && tag.split('-').all(is_subtag);
        if is_tag {
            Ok(Self(tag))
        } else {
            Err("it must be a language tag, such as \"fr\" or \"pt-BR\"")
        }
    }
}

impl TryFrom<String> for Language {
    type Error = &'static str;

    fn try_from(written: String) -> Result<Self, Self::Error> {
        written.parse()
    }
}

impl fmt::Display for Language {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}
