//! An operator's `url` and `agencies`: its feeds of alerts, and its share of them.

use serde::Deserialize;

use super::error::Fault;
use super::secret::{Secret, SecretUrl};

const MAX_URLS: usize = 32;

/// What the file gives as `url`, without blanks and repeats.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(try_from = "Written")]
pub(super) struct Urls(pub Vec<SecretUrl>);

#[derive(Deserialize)]
#[serde(untagged, expecting = "it must be a URL in quotes, or a list of them")]
enum Written {
    One(Secret),
    Several(Vec<Secret>),
}

impl TryFrom<Written> for Urls {
    type Error = String;

    fn try_from(written: Written) -> Result<Self, String> {
        let all = match written {
            Written::One(only) => vec![only],
            Written::Several(all) => all,
        };
        if all.len() > MAX_URLS {
            return Err(format!("it may list at most {MAX_URLS} URLs"));
        }
        let mut urls = Vec::new();
        for written in all.iter().map(Secret::expose).filter(|it| !it.is_empty()) {
            let url = SecretUrl::try_from(written.to_owned())?;
            if !urls.contains(&url) {
                urls.push(url);
            }
        }
        Ok(Self(urls))
    }
}

/// The ids in `agencies`, trimmed, in order and without repeats.
pub(super) fn agencies(written: &[String]) -> Result<Vec<String>, Fault> {
    let mut ids = Vec::from_iter(written.iter().map(|id| id.trim().to_owned()));
    let problem = "it holds a blank; give each agency's `agency_id`";
    Fault::unless(ids.iter().all(|id| !id.is_empty()), "agencies", problem)?;
    ids.sort();
    ids.dedup();
    Ok(ids)
}
