//! An operator's `credit` and `licence`.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

/// What the licence of an operator's data asks to be shown with it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, ToSchema)]
pub struct Credit {
    /// The words that the licence asks for, or else the operator's name in a sentence.
    pub text: String,
    /// The licence's name, if it has one.
    pub licence: Option<String>,
    pub licence_url: Option<String>,
}

/// What a table gives as `credit`.
#[derive(Clone, Debug, Deserialize)]
#[serde(untagged, expecting = "it must be the words in quotes, or true")]
pub enum Written {
    /// Whether the licence asks for credit, in no set words.
    Asked(bool),
    Words(String),
}

/// The licences that entries give by name, and where each is published.
const LICENCES: [(&str, &str); 7] = [
    ("CC-BY-3.0", "https://creativecommons.org/licenses/by/3.0/"),
    ("CC-BY-4.0", "https://creativecommons.org/licenses/by/4.0/"),
    (
        "CC-BY-SA-4.0",
        "https://creativecommons.org/licenses/by-sa/4.0/",
    ),
    ("NLOD", "https://data.norge.no/nlod/en/"),
    ("ODC-By-1.0", "https://opendatacommons.org/licenses/by/1-0/"),
    ("ODbL-1.0", "https://opendatacommons.org/licenses/odbl/1-0/"),
    (
        "etalab-2.0",
        "https://www.etalab.gouv.fr/licence-ouverte-open-licence/",
    ),
];

impl Written {
    /// `licence` is a name or a URL.
    pub fn credit(&self, operator: &str, licence: Option<&str>) -> Option<Credit> {
        let text = match self {
            Self::Asked(false) => return None,
            Self::Asked(true) => format!("Data from {operator}"),
            Self::Words(words) if words.trim().is_empty() => return None,
            Self::Words(words) => words.clone(),
        };
        let is_url = |it: &&str| it.starts_with("https://") || it.starts_with("http://");
        let known = LICENCES.iter().find(|(name, _)| Some(*name) == licence);
        let url = licence.filter(is_url).or(known.map(|(_, url)| *url));
        Some(Credit {
            text,
            licence: licence.filter(|it| !is_url(it)).map(String::from),
            licence_url: url.map(String::from),
        })
    }
}
