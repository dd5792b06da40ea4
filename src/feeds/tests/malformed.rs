//! A malformed entry costs only itself, and a body that is cut off costs the whole poll.

use linewatch_core::transit::Entry;

use super::support::read_with;
use crate::config::Reading;
use crate::feeds::{Feed, FeedError};

/// A feed, with `@` for its entries, an entry with `%` for its id and `$` for its text, and what
/// stands between entries.
type Shape = (&'static str, &'static str, &'static str);

const JSON: [Shape; 6] = [
    (
        r#"{"header": {"timestamp": 1}, "entity": [@]}"#,
        r#"{"alert": {"header_text": "$"}, "id": "%"}"#,
        ",",
    ),
    (
        r#"{"CTAAlerts": {"Alert": [@]}}"#,
        r#"{"AlertId": "%", "Headline": "$"}"#,
        ",",
    ),
    (
        r#"{"Incidents": [@]}"#,
        r#"{"IncidentID": "%", "Description": "$"}"#,
        ",",
    ),
    (
        r#"{"root": {"bsa": [@]}}"#,
        r#"{"@id": "%", "description": "$"}"#,
        ",",
    ),
    (r#"{"notices": [@]}"#, r#"{"key": "%", "title": "$"}"#, ","),
    (
        r#"{"lines": [{"notices": [@]}]}"#,
        r#"{"key": "%", "title": "$"}"#,
        ",",
    ),
];
const XML: [Shape; 4] = [
    (
        "<rss xmlns:dc='urn:dc'><channel>@</channel></rss>",
        "<item><title>$</title><dc:a/><guid>%</guid></item>",
        "\n",
    ),
    (
        "<feed xmlns='urn:atom'>@</feed>",
        "<entry><id>%</id><title>$</title></entry>",
        "",
    ),
    (
        "<root>@</root>",
        "<bsa id='%'><description>$</description></bsa>",
        "",
    ),
    (
        "<s:Siri xmlns:s='urn:siri'>@</s:Siri>",
        "<s:PtSituationElement><s:SituationNumber>%</s:SituationNumber>\
         <s:Summary>$</s:Summary></s:PtSituationElement>",
        "",
    ),
];

fn body((feed, entry, separator): Shape, texts: &[&str]) -> String {
    let written = |(text, id): (&&str, u32)| entry.replace('%', &id.to_string()).replace('$', text);
    let entries: Vec<String> = texts.iter().zip(1..).map(written).collect();
    feed.replace('@', &entries.join(separator))
}

fn read(body: &str) -> Result<Feed, FeedError> {
    let mapping = "list = ['notices', 'lines.notices']\nid = 'key'\nheader = 'title'";
    let reading = Reading {
        mapping: body
            .contains("notices")
            .then(|| toml::from_str(mapping).unwrap()),
        ..Reading::default()
    };
    read_with(reading, body.as_bytes())
}

/// Each entry's header, or "?" and the id of one that is unreadable.
fn entries(body: &str) -> Vec<String> {
    let feed = read(body).unwrap_or_else(|error| panic!("{error}: {body}"));
    let shown = |entry: &Entry| match entry {
        Entry::Alert(alert) => alert.header.clone(),
        other => format!("?{}", other.id().unwrap_or_default()),
    };
    feed.snapshot.entries.iter().map(shown).collect()
}

#[test]
fn a_malformed_entry_keeps_its_id_and_leaves_the_others_whole() {
    let in_json = [
        r"half \ud83d",
        "a\ttab",
        "a \u{1} byte",
        "two\nlines",
        r"C:\qa",
    ];
    let in_xml = [
        "a < b",
        "<5 min, isn't it",
        "a<br>b",
        "the <S> train",
        "a</b>",
        "<![CDATA[a",
    ];
    for (shapes, faults) in [(&JSON[..], &in_json[..]), (&XML, &in_xml)] {
        for shape in shapes {
            for fault in faults {
                let body = body(*shape, &["Late", fault, "Shut"]);
                assert_eq!(entries(&body), ["Late", "?2", "Shut"], "{body}");
            }
        }
    }
}

#[test]
fn a_body_that_is_cut_off_anywhere_fails_whole() {
    for shape in JSON.into_iter().chain(XML) {
        let body = body(shape, &["Late", "Shut"]);
        for length in 0..body.len() {
            assert!(read(&body[..length]).is_err(), "{}", &body[..length]);
        }
    }
}

#[test]
fn an_entry_that_may_have_taken_in_others_has_no_id() {
    for shape in JSON {
        let body = body(shape, &["Late", "a 5\" gap", "Slow", "a 6\" gap"]);
        assert_eq!(entries(&body), ["Late", "?"], "{body}");
    }
}

#[test]
fn a_malformed_line_of_tfl_leaves_the_other_lines() {
    let line = r#"{"id": "line%", "lineStatuses": [{"statusSeverity": 9, "reason": "$"}]}"#;
    let body = body(("[@]", line, ","), &["Late", r"\udc00"]);
    assert_eq!(entries(&body), ["?", "Late"]);
}

#[test]
fn entries_are_told_from_their_namesakes_inside_them() {
    let texts = [
        "<![CDATA[a </item> b]]>",
        "<!-- <item> -->c",
        "<item>d</item>",
        "e & f",
    ];
    assert_eq!(
        entries(&body(XML[0], &texts)),
        ["a </item> b", "c", "d", "e & f"]
    );

    let unclosed = body(XML[0], &["Late", "Shut"]).replacen("</item>", "", 1);
    assert_eq!(entries(&unclosed), ["?1", "Shut"]);
}

#[test]
fn a_protobuf_entity_whose_alert_has_lost_its_tag_is_unreadable() {
    let header = "\x0a\x05\x0a\x032.0";
    let sound = "\x12\x05\x0a\x011\x2a\x00";
    let damaged = "\x12\x05\x0a\x012\x6a\x00";
    assert_eq!(
        entries(&[header, sound, damaged].concat()),
        ["Service alert", "?2"]
    );
}
