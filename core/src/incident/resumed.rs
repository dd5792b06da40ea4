//! Whether an operator's own words are an all-clear. Strict, because a wrong yes is the worst thing we can say.

use crate::transit::{Alert, text};

/// Statements in the present or perfect tense only: "will resume" and "service resumes at 5" are not here.
const RESUMED: &[&str] = &[
    "has resumed",
    "have resumed",
    "has now resumed",
    "have now resumed",
    "service resumed",
    "services resumed",
    "has been restored",
    "have been restored",
    "service restored",
    "service is restored",
    "back in service",
    "back to normal",
    "back on schedule",
    "has returned to normal",
    "have returned to normal",
    "has returned to regular",
    "have returned to regular",
    "delays have cleared",
    "delay has cleared",
    "störung ist behoben",
    "störung behoben",
    "störung beendet",
    "verkehrt wieder planmäßig",
    "verkehren wieder planmäßig",
    "service rétabli",
    "service est rétabli",
    "trafic est rétabli",
    "trafic rétabli",
    "servicio restablecido",
    "circulación normalizada",
];

/// Any of these, anywhere in the rest of the text, means that something is still wrong or not yet right.
const CAVEATS: &[&str] = &[
    "but",
    "however",
    "although",
    "though",
    "except",
    "only",
    "not",
    "no",
    "until",
    "once",
    "when",
    "will",
    "if",
    "before",
    "while",
    "still",
    "yet",
    "some",
    "may",
    "should",
    "with",
    "rest",
    "other",
    "single",
    "closed",
    "slow",
    "slower",
    "extra",
    "late",
    "out",
    "unavailable",
    "isn",
    "aren",
    "hasn",
    "won",
    "almost",
    "nearly",
    "mostly",
    "gradually",
    "soon",
    "shortly",
    "holding",
    "held",
    "stopped",
    "blocked",
    "aber",
    "noch",
    "jedoch",
    "nicht",
    "bis",
    "sobald",
    "weiterhin",
    "kann",
    "können",
    "mais",
    "sauf",
    "pas",
    "reste",
    "avec",
    "pero",
    "salvo",
    "con",
];
const CAVEAT_STEMS: &[&str] = &[
    "delay",
    "residual",
    "expect",
    "remain",
    "continu",
    "partial",
    "limit",
    "reduc",
    "shuttle",
    "suspend",
    "detour",
    "divert",
    "diversi",
    "disrupt",
    "closure",
    "terminat",
    "bypass",
    "skip",
    "cancel",
    "anticipat",
    "estimat",
    "replace",
    "verspät",
    "folge",
    "ausf",
    "einschränk",
    "teilweise",
    "retard",
    "perturb",
    "progressi",
    "ralenti",
    "retras",
];

/// Phrases that hold a caveat word and are none.
const HARMLESS: &[&str] = &[
    "earlier delays",
    "earlier delay",
    "earlier disruption",
    "no longer delayed",
];

/// Power or an elevator can be back while the trains are not.
const OTHER_SUBJECTS: &[&str] = &[
    "power",
    "electricity",
    "signal",
    "signals",
    "signalling",
    "wifi",
    "lighting",
];

/// Ahead of the phrase in its clause, these make it a hope, a condition, or the trouble that has resumed.
const SPOILERS: &str = "be get getting working after work works construction maintenance repairs closure closures \
    strike testing fare fares";
/// "Back in service" has no tense, so with one of these it may be a promise.
const DATES: &str = "tomorrow tonight next later by am pm monday tuesday wednesday thursday friday saturday sunday mon \
    tue wed thu fri sat sun january february march april june july august september october november december jan feb \
    mar apr jun jul aug sep sept oct nov dec morning afternoon evening weekend demain mañana";

fn phrase_in(folded: &str) -> Option<&'static &'static str> {
    RESUMED
        .iter()
        .find(|phrase| text::has_phrase(folded, phrase))
}

/// Whether a header speaks of service being back, with or without a caveat.
pub fn speaks_of_resuming(header: &str) -> bool {
    phrase_in(&text::fold(header)).is_some_and(|phrase| is_stated_as_fact(header, phrase))
}

fn is_stated_as_fact(header: &str, phrase: &str) -> bool {
    let has_any = |text: &str, list: &str| {
        text.split(' ')
            .any(|word| list.split(' ').any(|known| known == word))
    };
    let mut clauses = header.split(['.', ':', ';', ',']).map(text::fold);
    let lead_in = clauses
        .find_map(|clause| Some(clause.split_once(phrase)?.0.to_owned()))
        .unwrap_or_default();
    let has_tense = phrase.starts_with("ha")
        || ["is", "are"]
            .iter()
            .any(|verb| text::has_phrase(&lead_in, verb));
    let folded = text::fold(header);
    let is_clock =
        |word: &str| word.starts_with(|c: char| c.is_ascii_digit()) && word.ends_with('m');
    let is_dated = has_any(&folded, DATES)
        || folded.split(' ').any(is_clock)
        || folded.contains(" p m")
        || folded.contains(" a m ");
    let is_ahead = has_any(&folded, "tomorrow next") || (is_dated && !has_tense);
    !has_any(&lead_in, SPOILERS) && !is_ahead
}

pub fn says_resumed(alert: &Alert) -> bool {
    let header = text::fold(&alert.header);
    let Some(phrase) = phrase_in(&header).filter(|phrase| is_stated_as_fact(&alert.header, phrase))
    else {
        return false;
    };
    let subject = header
        .split(phrase)
        .next()
        .and_then(|before| before.split_whitespace().next_back());
    let whole = text::fold(&alert.full_text());
    let rest = HARMLESS
        .iter()
        .chain([phrase])
        .fold(whole, |rest, known| rest.replace(known, " "));
    let is_caveat = |word: &str| {
        CAVEATS.contains(&word) || CAVEAT_STEMS.iter().any(|stem| word.starts_with(stem))
    };
    !subject.is_some_and(|word| OTHER_SUBJECTS.contains(&word))
        && !rest.split_whitespace().any(is_caveat)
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
