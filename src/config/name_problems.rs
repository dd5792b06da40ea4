//! The names in a file's subscriptions that a timetable does not bear out, each with its line.

use linewatch_core::transit::Network;
use xxhash_rust::xxh3::xxh3_64;

use super::error::{Fault, parse_with_offsets};
use super::load::read_text;
use super::model::{Config, SourceFile};
use super::pieces;

const LIST: &str = "subscriptions";

struct Problem {
    /// Of its subscription in the file.
    index: usize,
    key: String,
    text: String,
}

impl Problem {
    /// In a document that leaves out the first `entries_before` subscriptions.
    fn fault(&self, entries_before: usize) -> Fault {
        Fault::in_subscription(&self.key, &self.text).in_entry(LIST, self.index - entries_before)
    }
}

impl Config {
    /// Every name in an operator's subscriptions that its timetable lacks or has twice, with the
    /// nearest matches.
    pub fn name_problems(&self, operator: &str, network: &Network) -> Vec<String> {
        let mut problems = Vec::new();
        for (index, spec) in self.subscriptions.iter().enumerate() {
            let index = *self.file.subscription_indexes.get(index).unwrap_or(&index);
            for (key, problem) in spec.name_problems(operator, network) {
                let text = problem.to_string();
                problems.push(Problem { index, key, text });
            }
        }
        if problems.is_empty() {
            return Vec::new();
        }
        let lines = match read_again(&self.file) {
            Some(source) => find_lines(&problems, &source),
            None => vec![None; problems.len()],
        };
        let file = self.file.path.display().to_string();
        let placed = problems.iter().zip(lines);
        placed
            .map(|(problem, line)| problem.fault(0).on_line(&file, line).0)
            .collect()
    }
}

/// The text is not kept, since it can be large. `None` if it has changed, or came from a pipe.
fn read_again(file: &SourceFile) -> Option<String> {
    if !file.path.is_file() {
        return None;
    }
    let source = read_text(&file.path).ok()?;
    (xxh3_64(source.as_bytes()) == file.digest).then_some(source)
}

/// Parses only the pieces that have a problem, and each of them once.
fn find_lines(problems: &[Problem], source: &str) -> Vec<Option<usize>> {
    let pieces = pieces::split(source);
    let piece_of = |problem: &Problem| {
        let mut all = pieces.iter();
        let later = all.rposition(|it| it.list == Some(LIST) && it.entries_before <= problem.index);
        later.unwrap_or(0)
    };
    let line_ends = Vec::from_iter(source.match_indices('\n').map(|(offset, _)| offset));
    let line_at = |offset| 1 + line_ends.partition_point(|end| *end < offset);
    let mut lines = Vec::new();
    for group in problems.chunk_by(|one, next| piece_of(one) == piece_of(next)) {
        let piece = &pieces[piece_of(&group[0])];
        let text = piece.text(source);
        let root = parse_with_offsets(&text);
        for problem in group {
            let fault = problem.fault(piece.entries_before);
            let offset = root.as_ref().and_then(|root| fault.offset_in(root));
            lines.push(offset.map(|offset| line_at(piece.offset_in_file(offset))));
        }
    }
    lines
}
