//! Whether an operator's own words are an all-clear. The rules are strict, because a false
//! all-clear is the worst thing we can say.

use std::sync::LazyLock;

use super::outline::time_of_day;
use crate::language::{self, Found, Phrases, Word};
use crate::transit::{Alert, text};

/// A header this short may only name the line, and leave the news to the description.
const LABEL_WORDS: usize = 5;

/// How a text says that service is back. `lists/en.toml` describes the list of each.
#[derive(Clone, Copy, PartialEq)]
enum Claim {
    Over,
    Again,
    Normal,
}

static CLAIMS: LazyLock<Phrases<Claim>> = LazyLock::new(|| {
    Phrases::with_meanings(&[
        ("resumed.over", Claim::Over),
        ("resumed.again", Claim::Again),
        ("resumed.normal", Claim::Normal),
    ])
});
static SERVICES: LazyLock<Phrases> =
    LazyLock::new(|| Phrases::of_all(&["resumed.services", "wording.lift"]));
static PROMISES: LazyLock<Phrases> =
    LazyLock::new(|| Phrases::of_all(&["wording.condition", "resumed.promises"]));
static CAVEATS: LazyLock<Phrases<bool>> = LazyLock::new(|| {
    let caveats = ["resumed.caveats", "resumed.promises", "wording.condition"];
    Phrases::with_exceptions(&caveats, &["resumed.harmless"])
});
static TROUBLE: LazyLock<Phrases<bool>> = LazyLock::new(|| {
    let trouble = [
        "resumed.trouble",
        "reach.suspended",
        "reach.delayed",
        "reach.skipped",
        "reach.shuttle",
        "reach.cancelled",
        "reach.diverted",
        "reach.thinned",
        "reach.closed",
        "level.stopped",
        "level.delays",
    ];
    let no_trouble = ["resumed.harmless", "resumed.past_trouble", "resumed.over"];
    Phrases::with_exceptions(&trouble, &no_trouble)
});
static FAULTS: LazyLock<Phrases> =
    LazyLock::new(|| Phrases::of_all(&["topics.faults", "topics.hazards"]));
static DAYS: LazyLock<Phrases<bool>> =
    LazyLock::new(|| Phrases::with_exceptions(&["wording.date"], &["resumed.present"]));
static OTHER_SUBJECTS: LazyLock<Phrases> = LazyLock::new(|| Phrases::of("resumed.other_subjects"));
static AFTER: LazyLock<Phrases> = LazyLock::new(|| Phrases::of("resumed.after"));
static MENDED: LazyLock<Phrases> = LazyLock::new(|| Phrases::of("resumed.mended"));
static PAST: LazyLock<Phrases> = LazyLock::new(|| Phrases::of("resumed.past"));
static UPDATED: LazyLock<Phrases> = LazyLock::new(|| Phrases::of("relate.updated"));

/// Whether a header speaks of service being back, with or without a caveat.
pub fn speaks_of_resuming(header: &str) -> bool {
    claim_in(header).is_some()
}

/// The same for an alert, whose description may say it.
pub fn mentions_resuming(alert: &Alert) -> bool {
    claim_of(alert).is_some()
}

/// Whether an alert says that service is back, with no caveat anywhere in its text.
pub fn says_resumed(alert: &Alert) -> bool {
    let Some(claim) = claim_of(alert) else {
        return false;
    };
    let text = without_links(&alert.full_text());
    let words = language::read(&text);
    let holds_it_back = |clause: &[Word]| {
        CAVEATS.counts_in(clause)
            || TROUBLE.counts_in(clause)
            || (claim == Claim::Normal && names_a_present_fault(clause))
    };
    !language::clauses(&text, &words).any(holds_it_back)
}

fn claim_of(alert: &Alert) -> Option<Claim> {
    claim_in(&alert.header).or_else(|| {
        let is_label = text::words(&alert.header).nth(LABEL_WORDS).is_none();
        let description = alert.description.as_deref().filter(|_| is_label)?;
        let opening = text::sentences(description).next()?;
        claim_in(&format!("{}\n{opening}", alert.header))
    })
}

/// The first claim that a text states as a fact about service.
fn claim_in(text: &str) -> Option<Claim> {
    let words = language::read(text);
    if !CLAIMS.is_in(&words) || text.contains('?') {
        return None;
    }
    let names_service = SERVICES.is_in(&words);
    let mut clauses = language::clauses(text, &words).enumerate();
    let names_a_time =
        clauses.any(|(at, clause)| names_a_time(text, clause) && !is_timestamp(clause, at));
    language::clauses(text, &words).find_map(|clause| {
        let found = CLAIMS.find(clause).next()?;
        let has_subject = found.meaning == Claim::Over || names_service;
        // "Back in service" has no tense, so with a time it may be a promise.
        let may_be_ahead = names_a_time && !PAST.is_in(clause);
        let is_fact = has_subject && !may_be_ahead && !is_misleading(clause, &found);
        is_fact.then_some(found.meaning)
    })
}

/// Whether the clause only hopes for it, or says that something else has resumed.
fn is_misleading(clause: &[Word], claim: &Found<Claim>) -> bool {
    let lead_in = &clause[..claim.words.start];
    // As in "the signal has been fixed and trains are running again".
    let mended = MENDED.find(lead_in).last();
    let before = &lead_in[mended.map_or(0, |mended| mended.words.end)..];
    let after = before_the_cause(&clause[claim.words.end..]);
    // One word more tells the noun in "ripresa della circolazione" from the verb.
    let through_claim = &clause[..clause.len().min(claim.words.end + 1)];
    PROMISES.is_in(through_claim) || OTHER_SUBJECTS.is_in(before) || OTHER_SUBJECTS.is_in(after)
}

fn before_the_cause(words: &[Word]) -> &[Word] {
    let cause = AFTER.find(words).next();
    &words[..cause.map_or(words.len(), |cause| cause.words.start)]
}

fn names_a_present_fault(clause: &[Word]) -> bool {
    FAULTS.is_in(before_the_cause(clause)) && !MENDED.is_in(clause)
}

fn names_a_time(text: &str, clause: &[Word]) -> bool {
    let Some((first, last)) = clause.first().zip(clause.last()) else {
        return false;
    };
    let is_digit = |c: char| c.is_ascii_digit();
    let is_date = |piece: &str| piece.starts_with(is_digit) && piece.contains('/');
    // As in "5pm" and "18h".
    let is_hour = |word: &Word| {
        let unit = word.plain.trim_start_matches(is_digit);
        unit.len() < word.plain.len() && matches!(unit, "am" | "pm" | "h" | "u")
    };
    let is_morning = |pair: &[Word]| pair[0].is_number() && pair[1].plain == "am";
    let mut pieces = text[first.span.start..last.span.end].split_whitespace();
    pieces.any(|piece| time_of_day(piece).is_some() || is_date(piece))
        || clause.iter().any(is_hour)
        || clause.windows(2).any(is_morning)
        || DAYS.counts_in(clause)
}

/// As in "07:15 - Trains are running again" and "(updated 07:15)".
fn is_timestamp(clause: &[Word], position: usize) -> bool {
    let is_all_digits = clause.len() == 2 && clause.iter().all(Word::is_number);
    (position == 0 && is_all_digits) || UPDATED.at(clause, 0).is_some()
}

/// The "com" of an address is no Portuguese "with".
fn without_links(text: &str) -> String {
    let is_link = |piece: &&str| piece.contains("://") || piece.contains(".com");
    let pieces = text.split_inclusive(char::is_whitespace);
    pieces.filter(|piece| !is_link(piece)).collect()
}
