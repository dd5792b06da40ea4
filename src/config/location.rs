//! A URL or a path, as the file gives it.

use std::fmt;
use std::path::{Path, PathBuf};

use super::secret::SecretUrl;

/// Where a timetable or a trip feed is.
#[derive(Clone, Debug, PartialEq)]
pub enum Location {
    Url(SecretUrl),
    /// A file, or a timetable's folder.
    Path(PathBuf),
}

impl Location {
    pub fn url(&self) -> Option<&SecretUrl> {
        match self {
            Self::Url(url) => Some(url),
            Self::Path(_) => None,
        }
    }

    /// A URL, or else a path that starts from `folder`.
    pub fn parse(written: &str, folder: &Path) -> Result<Self, String> {
        if written.contains("://") {
            SecretUrl::try_from(written.to_owned()).map(Self::Url)
        } else {
            Ok(Self::Path(folder.join(written)))
        }
    }
}

/// Of a URL, only the host.
impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Url(url) => url.fmt(f),
            Self::Path(path) => path.display().fmt(f),
        }
    }
}
