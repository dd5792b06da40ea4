//! Bytes become text in the stated encoding, and stored ids and digests do not move with it.

use encoding_rs::{ISO_8859_2, UTF_8};
use linewatch_core::transit::Alert;

use super::support::{first_alert, gzip, interpreter};
use crate::config::Reading;

const HEADER: &str = "Objazd w Łodzi";
const LATIN_2: &str = "text/xml; charset=ISO-8859-2";

const RSS: &str =
    r#"<rss><channel><item><title>Objazd w Łodzi &#8594; Żabia</title></item></channel></rss>"#;
const SIRI: &str = r#"<PtSituationElement><SituationNumber>Łódź-1</SituationNumber>
    <Summary>Objazd w Łodzi</Summary></PtSituationElement>"#;
const BART: &str = r#"<root><bsa id="3"><description>Objazd w Łodzi</description></bsa></root>"#;
const GTFS_RT: &str = r#"{"header": {"timestamp": 1}, "entity": [{"alert": {
    "header_text": "Objazd w Łodzi", "informed_entity": [{"stop_id": "Żabia"}]}}]}"#;
const TFL: &str = r#"[{"id": "7", "lineStatuses": [{"reason": "Objazd w Łodzi"}]}]"#;
const HTML: &str = r#"{"Incidents": [{"Description": "<p><svg/>Objazd w Łodzi</p>",
    "IncidentID": ""}]}"#;

/// Each body, with the id and the source that version 0.1.0 stored for it.
type Stored = [(&'static str, &'static str, u64); 6];

const STORED_FOR_LATIN_2: Stored = [
    (RSS, "05634e513ad09af4", 0x18a293138154e5b4),
    (SIRI, "£ód¼-1", 0x1e71f0c7666c982d),
    (BART, "3", 0x692e6d271774c8c6),
    (GTFS_RT, "57eb74a7ccf39f6b", 0xee62dc76d8276d7c),
    (TFL, "7:cbeb62047d8f1380", 0x3219d9dec9e7f7a6),
    (HTML, "be74c55dab4ca166", 0x5063dc4c9db4942a),
];
const STORED_FOR_UTF_8: Stored = [
    (RSS, "ed61539efb61f2ba", 0x496cdba7a62041f6),
    (SIRI, "Łódź-1", 0x6f9b34011648f07b),
    (BART, "3", 0xe485ca725613fe3a),
    (GTFS_RT, "203cd8afac4b8cfb", 0x8ff744298a1c2bed),
    (TFL, "7:3b47f62687778e87", 0x3aedcf564f473dfb),
    (HTML, "5dea0866c007972e", 0x6729f655c0b8e9ba),
];

fn read(body: &[u8], content_type: Option<&str>) -> Alert {
    let feed = interpreter(Reading::default()).read(body, content_type, &Default::default());
    first_alert(&feed.unwrap())
}

#[test]
fn a_byte_order_mark_decides_then_the_header_then_the_declaration() {
    let declaring = |label| format!("<?xml version='1.0' encoding='{label}'?>{SIRI}");
    let latin_2 = |text: &str| ISO_8859_2.encode(text).0.into_owned();
    let utf_16 = |text: &str| Vec::from_iter(text.encode_utf16().flat_map(u16::to_le_bytes));
    let marked = format!("\u{feff}{SIRI}");
    let cases = [
        (SIRI.into(), None),
        (SIRI.into(), Some("text/xml")),
        (SIRI.into(), Some("text/xml; charset=binary")),
        (declaring("utf-16").into(), None),
        (marked.clone().into(), Some(LATIN_2)),
        (utf_16(&marked), None),
        (utf_16(SIRI), Some("text/xml;charset=utf-16")),
        (latin_2(SIRI), Some(LATIN_2)),
        (latin_2(SIRI), Some("text/xml; Charset=\"latin2\"")),
        (gzip(&latin_2(SIRI)), Some(LATIN_2)),
        (latin_2(&declaring("ISO-8859-2")), Some("text/xml")),
        (latin_2(&declaring("UTF-8")), Some(LATIN_2)),
    ];
    for (number, (body, content_type)) in cases.iter().enumerate() {
        assert_eq!(read(body, *content_type).header, HEADER, "case {number}");
    }
}

#[test]
fn text_that_is_now_read_better_keeps_its_stored_id_and_source() {
    for (encoding, stored) in [(ISO_8859_2, STORED_FOR_LATIN_2), (UTF_8, STORED_FOR_UTF_8)] {
        let content_type = format!("text/plain; charset={}", encoding.name());
        for (body, id, source) in stored {
            let alert = read(&encoding.encode(body).0, Some(&content_type));
            assert!(alert.header.starts_with(HEADER), "{}", alert.header);
            assert_eq!((alert.id.as_str(), alert.source), (id, source), "{body}");
        }
    }
}

#[test]
fn a_header_that_states_the_wrong_encoding_moves_no_id_or_source() {
    for (body, id, source) in STORED_FOR_UTF_8 {
        let alert = read(body.as_bytes(), Some("text/plain; charset=ISO-8859-1"));
        assert_eq!((alert.id.as_str(), alert.source), (id, source), "{body}");
    }
}

#[test]
fn bytes_that_are_taken_for_utf_8_and_are_not_keep_their_stored_id_and_source() {
    for content_type in [None, Some("text/plain; charset=utf-8")] {
        for (body, id, source) in STORED_FOR_LATIN_2 {
            let body = ISO_8859_2.encode(body).0;
            let mut interpreter = interpreter(Reading::default());
            // The second time, the entry is one that is known.
            for _ in 0..2 {
                let feed = interpreter.read(&body, content_type, &Default::default());
                let alert = first_alert(&feed.unwrap());
                assert!(
                    alert.header.starts_with("Objazd w \u{fffd}odzi"),
                    "{}",
                    alert.header
                );
                assert_eq!((alert.id.as_str(), alert.source), (id, source));
            }
        }
    }
}

#[test]
fn an_id_in_protobuf_that_is_not_utf_8_stays_as_it_was_stored() {
    let body = b"\x0a\x05\x0a\x032.0\x12\x08\x0a\x04caf\xe9\x2a\x00";
    assert_eq!(read(body, None).id, "café");
}
