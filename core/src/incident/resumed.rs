//! Whether an operator's own words are an all-clear. The rules are strict, because a false
//! all-clear is the worst thing we can say.

use crate::transit::Alert;
use crate::transit::text::{self, WordList};

/// Phrases with ", " between them, in the present or perfect tense only: "will resume" and "service
/// resumes at 5" are no all-clear.
const RESUMED: &str = "\
    has resumed, have resumed, has now resumed, have now resumed, service resumed, \
    services resumed, has been restored, have been restored, service restored, \
    service is restored, back in service, back to normal, back on schedule, \
    has returned to normal, have returned to normal, has returned to regular, \
    have returned to regular, delays have cleared, delay has cleared, störung ist behoben, \
    störung behoben, störung beendet, verkehrt wieder planmäßig, verkehren wieder planmäßig, \
    service rétabli, service est rétabli, trafic est rétabli, trafic rétabli, \
    servicio restablecido, circulación normalizada";

/// Any of these in the rest of the text means that something is still wrong.
const CAVEATS: WordList = WordList(
    "but however although though except only not no until once when will if before while still
     yet some may should with rest other single closed slow slower extra late out unavailable isn
     aren hasn won almost nearly mostly gradually soon shortly holding held stopped blocked aber
     noch jedoch nicht bis sobald weiterhin kann können mais sauf pas reste avec pero salvo con",
);
const CAVEAT_STEMS: WordList = WordList(
    "delay residual expect remain continu partial limit reduc shuttle suspend detour divert
     diversi disrupt closure terminat bypass skip cancel anticipat estimat replace verspät folge
     ausf einschränk teilweise retard perturb progressi ralenti retras",
);

/// Phrases that contain a caveat word, but are about the past.
const PAST_TROUBLE: &[&str] = &[
    "earlier delays",
    "earlier delay",
    "earlier disruption",
    "no longer delayed",
];

/// Power or an elevator can be back while the trains are not.
const OTHER_SUBJECTS: WordList =
    WordList("power electricity signal signals signalling wifi lighting");

/// Before the phrase in its clause, these make it a hope or a condition, or say that it is the
/// disruption that has resumed: "track work has resumed".
const MISLEADING_LEAD_INS: WordList = WordList(
    "be get getting working after work works construction maintenance repairs closure closures
     strike testing fare fares",
);
/// "Back in service" has no tense, so with one of these it may be a promise.
const DATES: WordList = WordList(
    "tomorrow tonight next later by am pm monday tuesday wednesday thursday friday saturday
     sunday mon tue wed thu fri sat sun january february march april june july august september
     october november december jan feb mar apr jun jul aug sep sept oct nov dec morning afternoon
     evening weekend demain mañana",
);

/// Whether a header speaks of service being back, with or without a caveat.
pub fn speaks_of_resuming(header: &str) -> bool {
    resuming_phrase(header).is_some()
}

/// Whether an alert says that service is back, with no caveat anywhere in its text.
pub fn says_resumed(alert: &Alert) -> bool {
    let Some(phrase) = resuming_phrase(&alert.header) else {
        return false;
    };
    let header = text::fold(&alert.header);
    let before_phrase = header.split(phrase).next().unwrap_or_default();
    let subject = before_phrase.split_whitespace().next_back();
    if subject.is_some_and(|word| OTHER_SUBJECTS.contains(word)) {
        return false;
    }
    let mut rest = text::fold(&alert.full_text());
    for known in PAST_TROUBLE.iter().chain([&phrase]) {
        rest = rest.replace(known, " ");
    }
    let is_caveat = |word| CAVEATS.contains(word) || CAVEAT_STEMS.has_stem_of(word);
    !rest.split_whitespace().any(is_caveat)
}

/// The first phrase of `RESUMED` that the header has, if it is stated as a fact.
fn resuming_phrase(header: &str) -> Option<&'static str> {
    let folded = text::fold(header);
    let phrase = RESUMED
        .split(", ")
        .find(|phrase| text::has_phrase(&folded, phrase))?;
    let mut clauses = header.split(['.', ':', ';', ',']).map(text::fold);
    let lead_in = clauses
        .find_map(|clause| Some(clause.split_once(phrase)?.0.to_owned()))
        .unwrap_or_default();
    let is_misleading = lead_in
        .split(' ')
        .any(|word| MISLEADING_LEAD_INS.contains(word));

    let has_tense = phrase.starts_with("ha")
        || text::has_phrase(&lead_in, "is")
        || text::has_phrase(&lead_in, "are");
    let is_future = text::has_phrase(&folded, "tomorrow") || text::has_phrase(&folded, "next");
    let is_promise = is_future || (!has_tense && names_a_time(&folded));
    (!is_misleading && !is_promise).then_some(phrase)
}

fn names_a_time(folded: &str) -> bool {
    // As in "5pm".
    let is_clock =
        |word: &str| word.starts_with(|c: char| c.is_ascii_digit()) && word.ends_with('m');
    folded
        .split(' ')
        .any(|word| DATES.contains(word) || is_clock(word))
        || folded.contains(" p m")
        || folded.contains(" a m ")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn resumed(header: &str) -> bool {
        says_resumed(&Alert {
            header: header.into(),
            ..Alert::default()
        })
    }

    #[test]
    fn plain_statements_are_all_clears() {
        assert!(resumed(
            "Harbour Line: Regular service has resumed between Mill and Quay."
        ));
        assert!(resumed(
            "Quay: Elevator back in service between street and concourse."
        ));
        assert!(resumed("Normal service has resumed after earlier delays."));
        assert!(resumed(
            "Normal service has resumed after earlier disruption."
        ));
    }

    #[test]
    fn caveats_promises_and_other_subjects_are_not() {
        for header in [
            "No service between Mill and Quay. Good service on the rest of the line.",
            "Service has resumed with residual delays.",
            "Service has resumed northbound only.",
            "Service will resume at 17:00.",
            "Buses replace trains until service is restored.",
            "Power has been restored at Quay.",
            "Elevator 4 will be back in service on Monday.",
            "Elevator 4 back in service Monday, March 9.",
            "Harbour Line back to normal from 5pm.",
            "Track work on the Harbour Line has resumed.",
            "Crews are working to get service restored.",
            "Service isn't back to normal.",
            "Service is almost back to normal.",
            "Harbour Line service has resumed. Hill Line trains are holding at Mill.",
            "Buses have resumed service on diversion via Main St.",
            "Service has resumed. Severe disruption between Mill and Quay.",
            "Service has resumed. Station closure at Mill.",
            "Service has resumed. Trains terminate at Mill.",
            "Service has resumed. Trains are being held at Mill.",
        ] {
            assert!(!resumed(header), "{header}");
        }
    }
}
