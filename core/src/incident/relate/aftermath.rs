//! Whether an alert says that its trouble is passing, and so follows an earlier alert.

use std::sync::LazyLock;

use crate::language::{self, Phrases, Word};
use crate::transit::Alert;

/// Further on, such words are in advice or in a forecast.
const MOST_WORDS: usize = 60;

static AFTERMATH: LazyLock<Phrases> = LazyLock::new(|| {
    Phrases::of_all(&[
        "relate.aftermath",
        "resumed.again",
        "resumed.over",
        "resumed.returning",
    ])
});
static PROMISES: LazyLock<Phrases> =
    LazyLock::new(|| Phrases::of_all(&["wording.condition", "resumed.promises"]));

pub fn is_aftermath(alert: &Alert) -> bool {
    let text = alert.full_text();
    let mut words = language::read(&text);
    words.truncate(MOST_WORDS);
    let states_it = |clause: &[Word]| {
        let found = AFTERMATH.find(clause).next();
        found.is_some_and(|found| !PROMISES.is_in(&clause[..found.words.start]))
    };
    language::clauses(&text, &words).any(states_it)
}
