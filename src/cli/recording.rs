//! A folder of polls: the bodies, and `index.tsv` with a heading and then a line for each poll.

use std::fs::{self, OpenOptions};
use std::io::Write;
use std::num::NonZeroU8;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use jiff::Timestamp;

use super::source::Body;

const INDEX: &str = "index.tsv";
/// Opens a further cell of a poll's line, which names the files of its pages.
const PAGES: &str = "pages:";
/// Starts the cell that says which of the operator's URLs was polled.
const URL: &str = "url:";

/// What a body holds.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Content {
    Alerts,
    Trips,
}

impl Content {
    /// As the third column has it.
    fn name(self) -> &'static str {
        match self {
            Self::Alerts => "alerts",
            Self::Trips => "trips",
        }
    }
}

/// A line of the index.
pub struct Poll {
    pub file: PathBuf,
    pub at: Timestamp,
    pub content: Content,
    /// The `Content-Type` header, which may state the body's encoding.
    pub content_type: Option<String>,
    /// The files of the further pages, if the feed answered in parts.
    pub pages: Vec<PathBuf>,
    /// For alerts, the feed's index in the operator's `url`.
    pub feed: usize,
}

/// The polls, oldest first. At one time, alerts come before trips.
pub fn read(folder: &Path) -> Result<Vec<Poll>> {
    let path = folder.join(INDEX);
    let bytes = fs::read(&path).with_context(|| format!("cannot read {}", path.display()))?;
    let index = encoding_rs::UTF_8.decode(&bytes).0;
    let mut polls = Vec::new();
    for (number, line) in (1..).zip(index.lines()) {
        let mut cells = line.split('\t').map(str::trim);
        let name = cells.next().unwrap_or_default().trim_matches('"');
        let time = cells.next().unwrap_or_default().trim_matches('"');
        let place = format!("{}:{number}", path.display());
        let Ok(at) = time.parse::<Timestamp>() else {
            let is_heading = number == 1;
            if is_heading || line.trim().is_empty() {
                continue;
            }
            bail!("{place}: expected a file name, a tab and a time such as 2027-01-04T12:00:00Z");
        };
        let existing = |name: &str| {
            let file = folder.join(name);
            ensure!(file.is_file(), "{place}: there is no file \"{name}\"");
            Ok(file)
        };
        let file = existing(name)?;
        // Any other word is allowed, since an index may have a third column of its maker's own.
        let third = cells.next().unwrap_or_default().trim_matches('"');
        let content = match third.eq_ignore_ascii_case(Content::Trips.name()) {
            true => Content::Trips,
            false => Content::Alerts,
        };
        let content_type = cells.next().map(str::to_owned);
        let labelled = |label| cells.clone().find_map(|cell| cell.strip_prefix(label));
        let pages = labelled(PAGES).unwrap_or_default();
        let number = labelled(URL).map_or(Ok(NonZeroU8::MIN), str::parse);
        let number = number.with_context(|| format!("{place}: expected a number after {URL}"))?;
        polls.push(Poll {
            pages: pages
                .split_whitespace()
                .map(existing)
                .collect::<Result<_>>()?,
            feed: usize::from(number.get() - 1),
            file,
            at,
            content,
            content_type,
        });
    }
    ensure!(!polls.is_empty(), "{} lists no polls", path.display());
    polls.sort_by_key(|poll| (poll.at, poll.content));
    Ok(polls)
}

/// Adds a poll. The body is named by its digest, so one that repeats is kept once. `number` is
/// its feed's place in the operator's `url`, if that has several.
pub fn append(
    folder: &Path,
    (content, number): (Content, Option<usize>),
    body: &Body,
    at: Timestamp,
) -> Result<String> {
    let name_of = |bytes: &[u8]| format!("{:016x}.body", xxhash_rust::xxh3::xxh3_64(bytes));
    let name = name_of(&body.bytes);
    let content_type = body.content_type.as_deref().unwrap_or_default();
    let content_type = content_type.replace('\t', " ");
    let write = || {
        fs::create_dir_all(folder)?;
        fs::write(folder.join(&name), &body.bytes)?;
        let mut pages = String::new();
        for page in &body.pages {
            let name = name_of(page);
            fs::write(folder.join(&name), page)?;
            pages += &format!(" {name}");
        }
        if !pages.is_empty() {
            pages = format!("\t{PAGES}{pages}");
        }
        let mut index = OpenOptions::new()
            .create(true)
            .append(true)
            .open(folder.join(INDEX))?;
        let heading = if index.metadata()?.len() == 0 {
            "file\tutc_time\tfeed\tcontent_type\n"
        } else {
            ""
        };
        let number = number.map_or(String::new(), |it| format!("\t{URL}{it}"));
        let content = content.name();
        let line = format!("{heading}{name}\t{at:.0}\t{content}\t{content_type}{pages}{number}\n");
        index.write_all(line.as_bytes())
    };
    write().with_context(|| format!("cannot write to {}", folder.display()))?;
    Ok(name)
}
