//! Puts a header of several lines on one.

use std::sync::LazyLock;

use crate::language::{self, Phrases};

/// No sentence ends with one of these.
static JOINING: LazyLock<Phrases> = LazyLock::new(|| {
    let lists = [
        "between", "from", "to", "at", "via", "and", "fillers", "towards",
    ];
    let lists = lists.map(|list| format!("reach.{list}"));
    Phrases::with_meanings(&lists.each_ref().map(|list| (list.as_str(), ())))
});

/// A line that is a sentence with no full stop gets one, so that it does not run into the next.
pub fn join_lines(header: &str) -> String {
    let mut joined = String::new();
    let mut previous = "";
    for line in header
        .lines()
        .map(str::trim)
        .filter(|line| !line.is_empty())
    {
        let starts_afresh = !line.starts_with(|first: char| first.is_lowercase() || first == '(');
        if starts_afresh && lacks_full_stop(previous) {
            joined.push('.');
        }
        joined.extend([if previous.is_empty() { "" } else { " " }, line]);
        previous = line;
    }
    joined
}

fn lacks_full_stop(line: &str) -> bool {
    let words = language::read(line);
    let goes_on = JOINING.find(&words).any(|it| it.words.end == words.len());
    line.ends_with(char::is_alphanumeric) && !goes_on
}
