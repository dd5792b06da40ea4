//! SIRI in both encodings, and General Message.

use linewatch_core::transit::{Alert, Effect, Entry, Selector};
use proptest::prelude::*;
use proptest::sample::{Index, select};

use super::support::{first_alert, read_with};
use crate::config::{Format, Reading};
use crate::feeds::{Feed, FeedError};

const SITUATION_XML: &str = r#"<Siri><ServiceDelivery><SituationExchangeDelivery><Situations>
<PtSituationElement><SituationNumber>7</SituationNumber>
  <ValidityPeriod><StartTime>2027-01-04T12:00:00Z</StartTime></ValidityPeriod>
  <Summary xml:lang="NO">Stengt</Summary><Summary xml:lang="EN">Quay shut</Summary>
  <Description>Dredging.</Description>
  <Affects><Networks><AffectedNetwork><AffectedLine><LineRef>F1</LineRef>
    <PublishedLineName>Fjord</PublishedLineName><Direction><DirectionRef>1</DirectionRef></Direction>
  </AffectedLine></AffectedNetwork></Networks></Affects>
  <Consequences><Consequence><Condition>noService</Condition></Consequence></Consequences>
</PtSituationElement></Situations></SituationExchangeDelivery></ServiceDelivery></Siri>"#;
const SITUATION_JSON: &str = r#"{"Siri": {"ServiceDelivery": {"MoreData": "false",
"SituationExchangeDelivery": [{"Situations": {"PtSituationElement": [{
  "CreationTime": "2027-01-04T09:00:00Z", "SituationNumber": 7, "Audience": null,
  "ValidityPeriod": {"StartTime": 1799064000000},
  "Summary": [{"value": "Stengt", "lang": "NO"}, {"value": "Quay shut", "lang": "EN"}],
  "description": "Dredging.",
  "Affects": {"Networks": {"AffectedNetwork": [{"AllLines": false, "AffectedLine": {
    "LineRef": {"value": "F1"}, "PublishedLineName": [{"value": "Fjord"}],
    "Direction": [{"DirectionRef": {"value": "1"}}]}}]}},
  "Consequences": {"Consequence": [{"Condition": ["NO_SERVICE"]}]}}]}}]}}}"#;
const MESSAGE_XML: &str = r#"<Siri><ServiceDelivery><GeneralMessageDelivery><GeneralMessage>
  <InfoMessageIdentifier>m</InfoMessageIdentifier><ValidUntilTime>2027-01-05T03:00:00Z</ValidUntilTime>
  <Content><LineRef>A</LineRef><StopPointRef>Q</StopPointRef>
    <Message><MessageType>textOnly</MessageType><MessageText>Travaux. Prenez le bus.</MessageText></Message>
    <Message><MessageType>shortMessage</MessageType><MessageText>Trafic interrompu</MessageText></Message>
  </Content></GeneralMessage></GeneralMessageDelivery></ServiceDelivery></Siri>"#;
const MESSAGE_JSON: &str = r#"{"Siri": {"ServiceDelivery": {"GeneralMessageDelivery": [{"InfoMessage": [
  {"InfoMessageIdentifier": {"value": "ad"}, "InfoChannelRef": {"value": "Commercial"}},
  {"InfoMessageIdentifier": {"value": "m"}, "ItemIdentifier": "m.1", "ValidUntilTime": "2027-01-05T03:00:00Z",
   "Content": {"LineRef": [{"value": "A"}], "StopPointRef": "Q", "Message": [
     {"MessageType": "SHORT_MESSAGE", "MessageText": {"value": "Trafic interrompu"}},
     {"MessageType": "HTML", "MessageText": {"value": "<p>Travaux. <b>Prenez le bus !</b></p>"}},
     {"MessageType": "TEXT_ONLY", "MessageText": {"value": "Travaux. Prenez le bus."}}]}}]}]}}}"#;

fn read(body: impl AsRef<[u8]>) -> Result<Feed, FeedError> {
    read_with(Reading::default(), body.as_ref())
}

fn alert(body: &str) -> Alert {
    Alert {
        source: 0,
        ..first_alert(&read(body).unwrap())
    }
}

fn messages(delivery: &str) -> String {
    format!(r#"{{"ServiceDelivery": {{"GeneralMessageDelivery": {{{delivery}}}}}}}"#)
}

#[test]
fn a_situation_reads_the_same_in_xml_and_json() {
    let read = alert(SITUATION_JSON);
    assert_eq!(read, alert(SITUATION_XML));
    assert_eq!(
        (read.header.as_str(), read.effect),
        ("Quay shut", Effect::NoService)
    );
    assert_eq!(read.selectors, [Selector::route("F1").in_direction(1)]);
}

#[test]
fn a_message_reads_the_same_in_xml_and_json_and_has_no_end_to_show() {
    let read = alert(MESSAGE_JSON);
    assert_eq!(read, alert(MESSAGE_XML));
    assert_eq!(
        (read.id.as_str(), read.header.as_str()),
        ("m", "Trafic interrompu")
    );
    assert_eq!(read.description.as_deref(), Some("Travaux. Prenez le bus."));
    assert_eq!(read.selectors, [Selector::stop("Q"), Selector::route("A")]);
    assert_eq!(read.valid_until, "2027-01-05T03:00:00Z".parse().ok());
    assert_eq!(read.end(), None);
}

#[test]
fn a_message_may_come_in_zones_with_the_times_of_its_impact() {
    let zone = |name, text| {
        format!(
            r#"{{"MessageZoneRef": "{name}", "MessageText": [{{"Value": "{text}", "Lang": "FR"}}]}}"#
        )
    };
    let zones = [
        zone("title", "Ligne déviée"),
        zone("period", "Ce soir"),
        zone("details", "Par le quai."),
    ];
    let read = alert(&messages(&format!(
        r#""InfoMessage": [{{"InfoMessageIdentifier": "z", "Content": {{"ImpactedLineRef": ["C"],
           "ImpactStartDateTime": "2027-01-04T20:00:00Z", "Message": [{}]}}}}]"#,
        zones.join(",")
    )));
    assert_eq!(read.full_text(), "Ligne déviée\nCe soir\n\nPar le quai.");
    assert_eq!(read.selectors, [Selector::route("C")]);
    assert_eq!(read.periods[0].start, "2027-01-04T20:00:00Z".parse().ok());
}

#[test]
fn a_cancellation_withdraws_its_message_also_where_that_is_still_listed() {
    let end = "</GeneralMessageDelivery>";
    let cancellation = "<GeneralMessageCancellation>\
        <InfoMessageIdentifier>m</InfoMessageIdentifier></GeneralMessageCancellation>";
    let feed = read(MESSAGE_XML.replace(end, &format!("{cancellation}{end}"))).unwrap();
    assert!(matches!(&feed.snapshot.entries[..], [Entry::Cancelled { id }] if id == "m"));
    assert_ne!(feed.digest, read(MESSAGE_XML).unwrap().digest);
}

#[test]
fn details_of_the_export_are_no_edit_but_words_and_more_data_are() {
    let digest = |body: &str, from, to| read(body.replace(from, to)).unwrap().digest;
    let situation = read(SITUATION_JSON).unwrap();
    assert_eq!(digest(SITUATION_JSON, "T09:00", "T09:01"), situation.digest);
    assert_ne!(digest(SITUATION_JSON, "shut", "open"), situation.digest);
    assert_eq!(
        digest(MESSAGE_JSON, "m.1", "m.2"),
        read(MESSAGE_JSON).unwrap().digest
    );

    let part = read(SITUATION_JSON.replace(r#""false""#, "true")).unwrap();
    assert!(part.snapshot.is_partial && !situation.snapshot.is_partial);
    assert_ne!(part.digest, situation.digest);
}

#[test]
fn a_malformed_entry_costs_only_itself() {
    let broken = r#"[{"SituationNumber": "8", "Summary": "\ud83d"}, {"CreationTime""#;
    let in_json = SITUATION_JSON.replace("[{\n  \"CreationTime\"", broken);
    let broken =
        "<GeneralMessage><InfoMessageIdentifier>8</InfoMessageIdentifier><b></GeneralMessage>";
    let in_xml = MESSAGE_XML.replace("<GeneralMessage>", &format!("{broken}<GeneralMessage>"));
    for body in [in_json, in_xml] {
        let entries = read(&body).unwrap().snapshot.entries;
        assert!(
            matches!(&entries[..], [Entry::Unreadable { id: Some(id) }, Entry::Alert(_)] if id == "8"),
            "{entries:?}"
        );
    }
}

#[test]
fn all_is_well_only_if_the_delivery_says_so() {
    let empty = read(messages(r#""Status": "true", "InfoMessage": []"#)).unwrap();
    assert_eq!((empty.format, empty.snapshot.entries.len()), ("siri-gm", 0));
    let publicity = read(messages(
        r#""InfoMessage": {"InfoChannelRef": "COMMERCIAL"}"#,
    ))
    .unwrap();
    assert!(publicity.snapshot.entries.is_empty() && publicity.warnings.is_empty());

    for (body, cause) in [
        (messages(r#""Status": false"#), "Status is false"),
        (
            messages(r#""ErrorCondition": {"OtherError": {"ErrorText": "No quota"}}"#),
            "No quota",
        ),
        (
            r#"{"Siri": {"ServiceDelivery": {"StopMonitoringDelivery": [{}]}}}"#.into(),
            "another service",
        ),
        (MESSAGE_JSON[..300].into(), "cut off"),
    ] {
        let error = read(&body).unwrap_err().to_string();
        assert!(error.contains(cause), "{error} should say {cause}");
    }
}

#[test]
fn the_configured_service_must_be_the_one_that_answers() {
    for (format, body, found) in [
        (Format::SiriSx, MESSAGE_XML, "siri-gm"),
        (Format::SiriGm, SITUATION_JSON, "siri-sx"),
        (Format::GtfsRt, MESSAGE_JSON, "siri-gm"),
    ] {
        let reading = Reading {
            format,
            ..Reading::default()
        };
        let error = read_with(reading, body.as_bytes()).unwrap_err().to_string();
        assert!(
            error.contains(&format!("looks like \"{found}\"")),
            "{error}"
        );
    }
}

proptest! {
    #![proptest_config(linewatch_core::fixtures::seeded(500))]

    #[test]
    fn no_damage_causes_a_panic(
        body in select(&[SITUATION_XML, SITUATION_JSON, MESSAGE_XML, MESSAGE_JSON][..]),
        edits in prop::collection::vec((any::<Index>(), select(&b"<>{}[]\",:09x"[..])), 1..4),
    ) {
        let mut body = body.as_bytes().to_vec();
        for (at, byte) in edits {
            *at.get_mut(&mut body) = byte;
        }
        read(&body).ok();
    }
}
