//! The operator's advice and links reach the rider on every channel, and icon names do not.

use crate::support::prelude::*;

const ADVICE: &str = "Replacement buses leave from stand F.";

/// Sentences that give no advice.
fn apologies(count: usize) -> String {
    let sentence = |number| format!("Crew {number} is sorry about the trouble today. ");
    (0..count).map(sentence).collect()
}

#[test]
fn a_description_and_its_links_come_whole_and_without_icon_names() {
    let [plain] = samples();
    let alert = plain.described(&format!(
        "<p>{}</p><p>[shuttle bus icon] {ADVICE} \
         <a href=\"https://example.org/map?a=1&amp;b=2\">See the map</a>.</p>",
        apologies(40)
    ));
    let feed = Feed::start(&[&alert]);
    let channels = Channels::start();
    let service = Service::start(&channels.following(&feed, Config::fresh()));

    for inbox in channels.inboxes() {
        let sent = inbox.wait_for(New, &alert).payload.to_string();
        let link = "https://example.org/map?a=1&b=2";
        assert_says(&sent, &["Crew 20 is sorry", ADVICE, link]);
        assert_lacks(&sent, &["icon", "…", "<p>"]);
    }
    service.wait_for_output("See the map: https://example.org/map?a=1&b=2");
}

#[test]
fn a_text_too_long_for_a_channel_keeps_its_advice_or_links_to_our_page() {
    let [plain] = samples();
    let alert = plain.described(&format!("{0}{ADVICE} {0}", apologies(220)));
    let feed = Feed::start(&[&alert]);

    let channels = Channels::start();
    let _unpublished = Service::start(&channels.following(&feed, Config::fresh()));
    for inbox in channels.inboxes() {
        let sent = inbox.wait_for(New, &alert).payload.to_string();
        assert_says(&sent, &[ADVICE, "today. […]"]);
    }

    let channels = Channels::start();
    let config = Config::fresh().adding_to("[server]", "public_url = 'https://linewatch.example'");
    let service = Service::start(&channels.following(&feed, config));
    channels.wait_for(New, &alert);
    let page = format!("/incidents/{}", service.incident_id(&alert));
    for inbox in channels.chats() {
        let sent = inbox.wait_for(New, &alert).payload.to_string();
        assert_says(
            &sent,
            &["today. […]", &format!("https://linewatch.example{page}")],
        );
    }
}

#[test]
fn a_briefing_loses_no_advice() {
    let described = |(stand, alert): (usize, Alert)| {
        alert.described(&format!("{}Use stand {stand}.", apologies(40)))
    };
    let alerts: Vec<Alert> = samples::<8>()
        .into_iter()
        .enumerate()
        .map(described)
        .collect();
    let feed = Feed::start(&Vec::from_iter(&alerts));
    let channels = Channels::start();
    let _service = Service::start(&channels.following(&feed, Config::fresh()));

    for (stand, alert) in alerts.iter().enumerate() {
        for inbox in channels.chats() {
            let briefing = inbox.wait_for(New, alert).text;
            assert_says(&briefing, &["Briefing", &format!("Use stand {stand}.")]);
            assert_lacks(&briefing, &["…"]);
        }
    }
}

/// What `preview` shows of a body, for a rider who follows everything.
fn preview(body: &str) -> String {
    let feed = Feed::start(&[]);
    let url = feed.serve(
        "/body",
        Reply::status(200).body("text/xml", body.to_owned()),
    );
    let config = Config::fresh()
        .operator_at("metro", &url, "")
        .destination("terminal", "console", "")
        .subscribe("terminal", "metro");
    config.command(&["preview"]).success()
}

#[test]
fn a_title_that_is_a_route_and_a_date_gives_way_to_the_description() {
    let shown = preview(
        "<rss><channel><item><title>BUS 12 - Jan 04, 2027 07:05:00 AM</title>
         <description>Buses are diverted along Mill Road.</description></item></channel></rss>",
    );
    assert_says(&shown, &["BUS 12: Buses are diverted along Mill Road."]);
    assert_lacks(&shown, &["Jan 04"]);
}

#[test]
fn siri_names_its_lines_and_stops_where_there_is_no_timetable() {
    let shown = preview(
        "<Siri><Situations><PtSituationElement><SituationNumber>1</SituationNumber>
         <Affects><AffectedLine><LineRef>X:Line:9</LineRef>
         <PublishedLineName>Coast</PublishedLineName><AffectedStopPoint>
         <StopPointRef>X:Quay:4</StopPointRef><StopPointName>Mill</StopPointName>
         </AffectedStopPoint></AffectedLine></Affects>
         <Consequence><Condition>noService</Condition></Consequence>
         </PtSituationElement></Situations></Siri>",
    );
    assert_says(&shown, &["Coast: ", "on route Coast at stop Mill"]);
    assert_lacks(&shown, &["X:"]);
}
