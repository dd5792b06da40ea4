//! Joins the pages of a feed that answers in parts into one snapshot, and says when to stop asking.

use std::collections::{HashMap, HashSet};
use std::fmt;
use std::time::Duration;

use crate::transit::{Entry, Snapshot};

const MOST_PAGES: usize = 100;
/// For all the pages of one poll, with the waits for the budget. Entur forgets a requestor after
/// about five minutes.
pub const PAGING_TIME: Duration = Duration::from_secs(4 * 60);

/// The pages of one poll. They start over from the beginning of the feed's list, so the answer
/// that first said that there is more is not one of them.
pub struct Pages {
    joined: Snapshot,
    digest: u64,
    /// Where each id is in `joined`.
    places: HashMap<String, usize>,
    on_pages: HashSet<String>,
    count: usize,
    bytes_left: usize,
}

/// Why the last page is not asked for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum CutShort {
    NothingNew,
    TooMany,
    TooLarge,
    TooSlow,
}

impl fmt::Display for CutShort {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let minutes = PAGING_TIME.as_secs() / 60;
        match self {
            Self::NothingNew => write!(f, "a page added nothing"),
            Self::TooMany => write!(f, "there are more than {MOST_PAGES} pages"),
            Self::TooLarge => write!(f, "the pages together are larger than `max_size`"),
            Self::TooSlow => write!(f, "the pages would take more than {minutes} minutes"),
        }
    }
}

impl Pages {
    /// `first` is a partial snapshot, and `digest` that of its entries.
    pub fn after(first: Snapshot, digest: u64, most_bytes: usize) -> Self {
        let numbered = first.entries.iter().enumerate();
        let places = numbered.filter_map(|(place, entry)| Some((entry.id()?.to_owned(), place)));
        Self {
            places: places.collect(),
            joined: first,
            digest,
            on_pages: HashSet::new(),
            count: 0,
            bytes_left: most_bytes,
        }
    }

    pub fn is_whole(&self) -> bool {
        !self.joined.is_partial
    }

    /// Adds a page that was sent as so many `bytes`. After an error, no more are to be asked for.
    pub fn add(&mut self, page: Snapshot, digest: u64, bytes: usize) -> Result<(), CutShort> {
        self.count += 1;
        self.digest = self.digest.wrapping_add(digest);
        self.bytes_left = self.bytes_left.saturating_sub(bytes);
        let known_before = self.on_pages.len();
        page.entries
            .into_iter()
            .for_each(|entry| self.insert(entry));

        // Pages that list nothing at all, after an answer that did, are changes and not the list.
        let is_a_list = !self.on_pages.is_empty() || self.places.is_empty();
        if !page.is_partial && is_a_list {
            self.joined.is_partial = false;
            Ok(())
        } else if self.on_pages.len() == known_before {
            Err(CutShort::NothingNew)
        } else if self.count >= MOST_PAGES {
            Err(CutShort::TooMany)
        } else if self.bytes_left == 0 {
            Err(CutShort::TooLarge)
        } else {
            Ok(())
        }
    }

    /// An alert that was edited meanwhile comes twice, and the later one stands.
    fn insert(&mut self, entry: Entry) {
        let entries = &mut self.joined.entries;
        let Some(id) = entry.id() else {
            return entries.push(entry);
        };
        self.on_pages.insert(id.to_owned());
        let place = *self.places.entry(id.to_owned()).or_insert(entries.len());
        match entries.get_mut(place) {
            Some(earlier) => *earlier = entry,
            None => entries.push(entry),
        }
    }

    /// All that was listed, with its digest. It is partial unless the last page came.
    pub fn finish(self) -> (Snapshot, u64) {
        let digest = self.digest.wrapping_add(self.is_whole().into());
        (self.joined, digest)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixtures::{alert, snapshot};

    /// Each id is one letter, and its header is the whole word. `+` says that there is more.
    fn page(written: &str) -> Snapshot {
        let words = written.trim_end_matches('+').split_whitespace();
        Snapshot {
            is_partial: written.ends_with('+'),
            ..snapshot(&Vec::from_iter(words.map(|word| alert(&word[..1], word))))
        }
    }

    fn joined(written: &[&str]) -> (String, Result<(), CutShort>) {
        let mut pages = Pages::after(page(written[0]), 0, 30);
        let mut further = written[1..].iter();
        let outcome = further.try_for_each(|it| pages.add(page(it), 0, 10));
        let (snapshot, _) = pages.finish();
        let headers = Vec::from_iter(snapshot.alerts().map(|it| it.header.as_str()));
        let more = if snapshot.is_partial { "+" } else { "" };
        (headers.join(" ") + more, outcome)
    }

    #[test]
    fn the_pages_together_are_one_snapshot() {
        assert_eq!(
            joined(&["a+", "a+", "b+", "a2 c"]),
            ("a2 b c".into(), Ok(()))
        );
        assert_eq!(joined(&["a+", "a+", ""]), ("a".into(), Ok(())));
    }

    #[test]
    fn without_the_last_page_it_stays_a_part() {
        use CutShort::*;
        assert_eq!(joined(&["a+", "a+", "a+"]), ("a+".into(), Err(NothingNew)));
        assert_eq!(joined(&["a+", ""]), ("a+".into(), Err(NothingNew)));
        assert_eq!(
            joined(&["a+", "a+", "b+", "c+"]),
            ("a b c+".into(), Err(TooLarge))
        );
    }

    #[test]
    fn a_feed_with_no_end_is_given_up() {
        let mut pages = Pages::after(page("a+"), 0, usize::MAX);
        let refused = (1..).find_map(|number: usize| {
            let page = Snapshot {
                is_partial: true,
                ..snapshot(&[alert(&number.to_string(), "Delays")])
            };
            Some((number, pages.add(page, 0, 1).err()?))
        });
        assert_eq!(refused, Some((MOST_PAGES, CutShort::TooMany)));
    }
}
