//! A ride's planned work as iCalendar (RFC 5545), with one event for each period.

use jiff::Timestamp;
use linewatch_core::status::{HISTORY, Work};
use linewatch_core::transit::text;

use super::page;
use crate::web::public::Answer;

const MOST_EVENTS: usize = 500;
const SUMMARY_CHARS: usize = 200;
const DESCRIPTION_CHARS: usize = 2000;
const LINE_BYTES: usize = 75;

/// A calendar must hold at least one component.
const WHEN_EMPTY: [&str; 8] = [
    "BEGIN:VTIMEZONE",
    "TZID:UTC",
    "BEGIN:STANDARD",
    "DTSTART:19700101T000000",
    "TZOFFSETFROM:+0000",
    "TZOFFSETTO:+0000",
    "END:STANDARD",
    "END:VTIMEZONE",
];

pub fn write(answer: &Answer) -> String {
    let name = escape(&format!("Planned work: {}", page::title(answer)));
    let mut lines = vec![
        "BEGIN:VCALENDAR".to_owned(),
        "VERSION:2.0".to_owned(),
        "PRODID:-//linewatch//ride//EN".to_owned(),
        format!("NAME:{name}"),
        format!("X-WR-CALNAME:{name}"),
        "REFRESH-INTERVAL;VALUE=DURATION:PT1H".to_owned(),
        "X-PUBLISHED-TTL:PT1H".to_owned(),
    ];
    let is_recent = |work: &&Work| work.end.is_none_or(|end| end > answer.now - HISTORY);
    let mut works = Vec::from_iter(answer.status.works.iter().filter(is_recent));
    works.sort_by_key(|work| work.start);
    if works.is_empty() {
        lines.extend(WHEN_EMPTY.map(String::from));
    }
    lines.extend(
        works
            .into_iter()
            .take(MOST_EVENTS)
            .flat_map(|work| event(work, answer)),
    );
    lines.push("END:VCALENDAR".to_owned());
    lines.iter().map(|line| fold(line)).collect()
}

fn event(work: &Work, answer: &Answer) -> Vec<String> {
    let Work {
        incident, alert, ..
    } = work;
    let mut paragraphs = vec![alert.header.clone()];
    paragraphs.extend(
        alert
            .description
            .iter()
            .map(|it| text::shorten(it, DESCRIPTION_CHARS)),
    );
    paragraphs.extend(
        work.end
            .is_none()
            .then(|| "No end is announced.".to_owned()),
    );
    paragraphs.extend(alert.url.clone());
    let (state, prefix) = match work.is_cancelled {
        true => ("CANCELLED", "No longer announced: "),
        false => ("CONFIRMED", ""),
    };
    let summary = format!("{prefix}{}", text::shorten(&alert.header, SUMMARY_CHARS));
    let revised_at = incident
        .changed_at
        .max(incident.ended_at.unwrap_or(incident.opened_at));
    let mut lines = vec![
        "BEGIN:VEVENT".to_owned(),
        format!("UID:{}@linewatch", work.id),
        format!("SEQUENCE:{}", incident.revision.saturating_sub(1)),
        format!("DTSTAMP:{}", time(revised_at)),
        format!("DTSTART:{}", time(work.start)),
    ];
    lines.extend(work.end.map(|end| format!("DTEND:{}", time(end))));
    lines.push(format!("SUMMARY:{}", escape(&summary)));
    lines.push(format!("DESCRIPTION:{}", escape(&paragraphs.join("\n\n"))));
    let own_page = answer
        .config
        .server
        .public_link(&format!("/incidents/{}", incident.id));
    lines.extend(own_page.map(|url| format!("URL:{url}")));
    lines.push(format!("STATUS:{state}"));
    lines.extend(["TRANSP:TRANSPARENT", "END:VEVENT"].map(String::from));
    lines
}

fn time(at: Timestamp) -> String {
    at.strftime("%Y%m%dT%H%M%SZ").to_string()
}

fn escape(text: &str) -> String {
    let mut escaped = String::new();
    for character in text.chars() {
        match character {
            '\n' | '\u{2028}' | '\u{2029}' => escaped.push_str("\\n"),
            '\\' | ';' | ',' => escaped.extend(['\\', character]),
            _ if character.is_control() => {}
            _ => escaped.push(character),
        }
    }
    escaped
}

/// With its ending. It is never broken inside a character.
fn fold(line: &str) -> String {
    let mut folded = String::new();
    let mut used = 0;
    for character in line.chars() {
        if used + character.len_utf8() > LINE_BYTES {
            folded.push_str("\r\n ");
            used = 1;
        }
        folded.push(character);
        used += character.len_utf8();
    }
    folded + "\r\n"
}

#[cfg(test)]
mod tests {
    use linewatch_core::fixtures::seeded;
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(seeded(200))]

        #[test]
        fn any_text_is_one_property_in_short_lines(text in "(.|\r|\n|;|é|🚇){0,200}") {
            let line = format!("SUMMARY:{}", escape(&text));
            let folded = fold(&line);
            prop_assert!(folded.split("\r\n").all(|part| part.len() <= LINE_BYTES));
            prop_assert_eq!(folded.replace("\r\n ", ""), format!("{line}\r\n"));
            prop_assert!(!line.contains(char::is_control));
        }
    }
}
