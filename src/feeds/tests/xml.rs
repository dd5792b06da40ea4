use linewatch_core::transit::{Alert, Effect, Entry, Selector};
use proptest::prelude::*;
use proptest::sample::{Index, select};

use super::support::{first_alert, read_with};
use crate::config::{Format, Reading};
use crate::feeds::{Feed, FeedError, local_time};

const SIRI: &str = r#"<s:Siri xmlns:s="http://www.siri.org.uk/siri"><s:SituationExchangeDelivery>
<PtSituationElement>
  <CreationTime>2027-01-04T09:00:00</CreationTime><SituationNumber> 7 </SituationNumber>
  <Progress>closed</Progress>
  <ValidityPeriod><StartTime>2027-01-04T13:00:00</StartTime></ValidityPeriod>
  <Summary xml:lang="NO">Stengt</Summary><Summary xml:lang="EN">Quay shut</Summary>
  <Description>Dredging.</Description><Advice>Walk.</Advice>
  <Affects>
    <AffectedLine><LineRef>F1</LineRef>
      <AffectedStopPoint><StopPointRef>Q</StopPointRef></AffectedStopPoint></AffectedLine>
    <AffectedLine><LineRef>F2</LineRef></AffectedLine>
  </Affects>
  <Consequences><Consequence><Condition>diverted</Condition></Consequence></Consequences>
</PtSituationElement></s:SituationExchangeDelivery></s:Siri>"#;
const ATOM: &str = r#"<feed><entry><id>a</id><title>Tram 4 late</title>
  <updated>2027-01-04T09:00:00Z</updated><link rel="self" href="https://metro.example/self"/>
  <link href="https://metro.example/?a=1&b=2"/></entry></feed>"#;
const BART: &str = r#"<root><bsa id="3"><type>DELAY</type><description>A short delay.</description>
  <posted>Mon Jan 04 2027 04:00 AM PST</posted><expires>Thu Dec 31 2037 11:59 PM PST</expires>
  </bsa></root>"#;
const BART_JSON: &str = r##"{"root": {"bsa": {"@id": "3", "type": "DELAY",
  "description": {"#cdata-section": "A short delay."},
  "posted": "Mon Jan 04 2027 04:00 AM PST", "expires": "Thu Dec 31 2037 11:59 PM PST"}}}"##;
/// 2027-01-04T12:00:00Z
const NOON: i64 = 1_799_064_000;

fn read(body: impl AsRef<[u8]>) -> Result<Feed, FeedError> {
    let reading = Reading {
        timezone: "Europe/Oslo".parse().ok(),
        ..Reading::default()
    };
    read_with(reading, body.as_ref())
}

fn alert(body: impl AsRef<[u8]>) -> Alert {
    first_alert(&read(body).unwrap())
}

fn rss(title: &str) -> String {
    format!("<rss><channel><item><title>{title}</title></item></channel></rss>")
}

#[test]
fn a_situation_keeps_its_scope_its_advice_and_its_local_time() {
    let read = alert(SIRI);
    assert_eq!(
        (read.id.as_str(), read.header.as_str(), read.effect),
        ("7", "Quay shut", Effect::Detour)
    );
    assert_eq!(read.description.as_deref(), Some("Dredging.\n\nWalk."));
    assert_eq!(
        read.selectors,
        [
            Selector {
                stop: Some("Q".into()),
                ..Selector::route("F1")
            },
            Selector::route("F2")
        ]
    );
    assert_eq!(read.periods[0].start.unwrap().as_second(), NOON);
    assert!(read.closed && !read.scope_in_text);
}

#[test]
fn of_a_situation_for_staff_only_the_id_is_listed() {
    let body = |audience| {
        SIRI.replace(
            "<Progress>closed</Progress>",
            &format!("<Audience>{audience}</Audience>"),
        )
    };
    assert!(!alert(body("public")).closed);
    for audience in ["staff", "stationStaff"] {
        let feed = read(body(audience)).unwrap();
        assert!(matches!(&feed.snapshot.entries[..], [Entry::StaffOnly { id }] if id == "7"));
        assert!(feed.warnings.concat().contains("not meant for the public"));
    }
}

#[test]
fn of_a_notice_in_several_sizes_the_longest_is_read() {
    let sizes = ["Lift shut.", "The lift is shut all day.", "Shut."].map(|text| {
        format!("<TextualContent><DescriptionText>{text}</DescriptionText></TextualContent>")
    });
    let read = alert(format!(
        "<PtSituationElement><Summary>Lift</Summary>{}</PtSituationElement>",
        sizes.concat()
    ));
    assert_eq!(
        read.description.as_deref(),
        Some("The lift is shut all day.")
    );
}

#[test]
fn a_news_entry_has_no_period_and_its_scope_is_in_its_text() {
    let read = alert(ATOM);
    assert_eq!(read.url.as_deref(), Some("https://metro.example/?a=1&b=2"));
    assert!(read.periods.is_empty() && read.scope_in_text);
}

#[test]
fn bart_reads_the_same_in_xml_and_json() {
    let read = alert(BART);
    assert_eq!(read, alert(BART_JSON));
    assert_eq!(
        (
            read.periods[0].start.unwrap().as_second(),
            read.periods[0].end
        ),
        (NOON, None)
    );
}

#[test]
fn times_of_export_leave_the_digest_alone_but_words_do_not() {
    for (body, word) in [(SIRI, "shut"), (ATOM, "late")] {
        let digest = |from, to| read(body.replace(from, to)).unwrap().digest;
        assert_eq!(digest("T09:00", "T09:01"), read(body).unwrap().digest);
        assert_ne!(digest(word, "fine"), read(body).unwrap().digest);
    }
}

#[test]
fn all_is_well_is_an_empty_feed() {
    for body in [
        "<Siri><SituationExchangeDelivery/></Siri>",
        "<rss><channel/></rss>",
        "<root><bsa><description>No delays reported.</description></bsa></root>",
    ] {
        assert!(read(body).unwrap().snapshot.entries.is_empty(), "{body}");
    }
}

#[test]
fn sloppy_markup_gives_the_same_text() {
    let clean = rss("Café € &amp; bar");
    for body in [
        format!("\u{feff}\n<?xml version='1.0'?><!DOCTYPE rss SYSTEM 'rss.dtd'>{clean}"),
        rss("Ca\0f&eacute;&#0;&#x1b; € & bar"),
    ] {
        assert_eq!(alert(&body).header, "Café € & bar", "{body}");
    }
}

#[test]
fn a_wrong_or_outsized_body_is_refused_by_name() {
    let attributes: String = (0..200).map(|number| format!(" a{number}=''")).collect();
    let cases = [
        (
            "<!-- x --><HTML><TITLE>Access\nDenied</TITLE>".to_owned(),
            "an HTML page titled Access Denied",
        ),
        ("PK\x03\x04".to_owned(), "a zip"),
        (SIRI[..200].to_owned(), "cut off"),
        ("<timetable/>".to_owned(), "<timetable>"),
        (
            "<Siri><VehicleMonitoringDelivery/></Siri>".to_owned(),
            "not SIRI-SX",
        ),
        (
            "<Siri><ErrorCondition><Text>Bad key=abc</Text></ErrorCondition></Siri>".to_owned(),
            "error: Bad …",
        ),
        (
            r#"{"root": {"message": {"error": "No such day"}}}"#.to_owned(),
            "No such day",
        ),
        (r#"{"notices": []}"#.to_owned(), "mapping"),
        (
            format!("<!DOCTYPE rss [<!ENTITY a 'b'>]>{}", rss("&a;")),
            "entities",
        ),
        ("<a b='/>'>".repeat(50_000), "levels of nesting"),
        ("[".repeat(50_000), "levels of nesting"),
        (format!("<rss{attributes}/>"), "attributes on one"),
        (rss(&"<a/>".repeat(2_000_000)), "2000000 tags"),
    ];
    for (body, cause) in cases {
        let error = read(body).unwrap_err().to_string();
        assert!(error.contains(cause), "{error} should say {cause}");
    }
}

#[test]
fn the_deepest_xml_that_is_allowed_fits_the_stack() {
    assert_eq!(
        alert(rss(&format!(
            "{}Deep{}",
            "<b>".repeat(60),
            "</b>".repeat(60)
        )))
        .header,
        "Deep"
    );
}

#[test]
fn a_feed_in_another_format_than_the_configured_one_names_both() {
    for (format, body) in [
        (Format::GtfsRt, BART_JSON),
        (Format::GtfsRt, BART),
        (Format::Tfl, BART_JSON),
    ] {
        let reading = Reading {
            format,
            ..Reading::default()
        };
        let error = read_with(reading, body.as_bytes()).unwrap_err();
        assert!(
            error
                .to_string()
                .contains("looks like \"bart\", but the format is set to"),
            "{error}"
        );
    }
}

#[test]
fn times_are_read_in_every_common_spelling() {
    let parse = |text| local_time::parse(text, "Europe/Oslo".parse().ok().as_ref());
    for text in [
        "2027-01-04T13:00:00.1234567",
        "2027-01-04 12:00Z",
        "2027-01-04T07:00:00-0500",
        "Fri, 4 Jan 2027 12:00:00 GMT",
        "/Date(1799064000000-0700)/",
    ] {
        assert_eq!(parse(text), Some(NOON as u64), "{text}");
    }
    assert_eq!(
        [parse("2027-01-04"), parse("2027-01-03T24:00:00")],
        [Some(NOON as u64 - 13 * 3_600); 2]
    );
    assert_eq!(parse("0001-01-01T00:00:00"), None);
}

proptest! {
    #![proptest_config(linewatch_core::fixtures::seeded(500))]

    #[test]
    fn no_damage_to_these_formats_causes_a_panic(
        body in select(&[SIRI, ATOM, BART, BART_JSON, "<html><title>é</title>"][..]),
        edits in prop::collection::vec(
            (any::<Index>(), prop_oneof![select(&b"<>&;\"'/!?#\0"[..]), any::<u8>()]),
            1..4,
        ),
    ) {
        let mut body = body.as_bytes().to_vec();
        for (at, byte) in edits {
            *at.get_mut(&mut body) = byte;
        }
        read(&body).ok();
    }
}
