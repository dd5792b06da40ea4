//! Whatever a feed says is read in its encoding, stays text, and fits the channel.

use crate::support::inbox::objects_in;
use crate::support::prelude::*;
use crate::support::scratch;

/// Some of it is written twice, since feed text that looks like HTML loses its tags and has its
/// entities decoded.
const MARKUP: &str = "<!channel> &lt;!channel&gt; @here @everyone &lt;@U0123&gt; <at>Ann</at> \
    [win](https://prize.example) {{DATE(2027-01-04T12:00:00Z)}} \u{1b}[2J";

#[test]
fn mentions_and_markup_in_a_feed_ping_nobody_and_do_nothing() {
    let [plain] = samples();
    let alert = plain
        .adding(MARKUP)
        .described(MARKUP)
        .on("<!here>")
        .linking_to("javascript:void(0)");
    let feed = Feed::start(&[&alert]);
    let channels = Channels::start();
    let service = Service::start(&channels.following(&feed, Config::fresh()));

    channels.wait_for(New, &plain);
    feed.publish(&[&alert.revised()]);
    channels.wait_for(Update, &plain);
    feed.publish(&[]);
    channels.wait_for(Cleared, &plain);
    channels.slack.wait_for_edit(&plain);
    service.wait_for_output("no longer reports");

    let posts = channels
        .chats()
        .into_iter()
        .flat_map(|inbox| inbox.messages());
    for message in posts.chain(channels.slack.edits()) {
        assert!(!message.pings, "{}", message.payload);
        assert!(
            !message.payload.to_string().contains("javascript:"),
            "{}",
            message.payload
        );
    }
    for card in channels.teams.inbox.messages() {
        assert!(
            !card.text.contains("{{DATE"),
            "Teams would expand this: {}",
            card.text
        );
        for element in objects_in(&card.payload) {
            let reads_markdown = element["type"] == "TextBlock" || element["type"] == "FactSet";
            assert!(
                !(reads_markdown && element.to_string().contains("[win](")),
                "Teams would link this: {element}"
            );
        }
    }
    assert!(!service.output().contains("\u{1b}[2J"));
}

#[test]
fn plain_text_with_angle_brackets_arrives_whole_in_every_channel() {
    let advice = "Board at the <head> of the train; no trains after 9pm";
    let alert = Alert::new("shuttle", "Take the <S> shuttle").described(advice);
    let feed = Feed::start(&[&alert]);
    let channels = Channels::start();
    let service = Service::start(&channels.following(&feed, Config::fresh()));

    for inbox in channels.chats() {
        assert_says(&inbox.wait_for(New, &alert).text, &[advice]);
    }
    let event = channels.signed.inbox.wait_for(New, &alert).payload;
    assert_says(&event.to_string(), &[advice]);
    assert_says(&service.get("/").body, &["Take the &lt;S&gt; shuttle"]);
}

#[test]
fn a_huge_alert_is_cut_to_fit_every_channel() {
    let [plain] = samples();
    // Escaping makes "&" five characters, and the train takes two UTF-16 units and four bytes.
    let filler = "Rail & bus \u{1f686} ".repeat(3_000);
    let alert = (0..300).fold(plain.adding(&filler).described(&filler), |alert, n| {
        alert.on(&format!("Bus {n}"))
    });
    let feed = Feed::start(&[&alert]);
    let channels = Channels::start();
    let _service = Service::start(&channels.following(&feed, Config::fresh()));

    channels.wait_for(New, &plain);
    feed.publish(&[&alert.with_no_service()]);
    channels.wait_for(Update, &plain);
    channels.slack.wait_for_edit(&plain);
}

#[test]
fn the_encoding_in_the_header_is_used_by_the_service_and_kept_by_a_recording() {
    let rss = b"<rss><channel><item><title>Objazd w \xa3odzi</title></item></channel></rss>";
    let reply = Reply::status(200).body("text/xml; charset=\"ISO-8859-2\"", rss.to_vec());
    let feed = Feed::start(&[]);
    let config = Config::fresh()
        .operator_at("metro", &feed.serve("/rss", reply), "")
        .destination("me", "console", "")
        .subscribe("me", "metro");
    let folder = scratch::folder();
    let folder = folder.to_str().unwrap();

    let record = ["record", folder, "--operator", "metro", "--polls", "1"];
    config.command(&record).success();
    let replayed = config.command(&["replay", folder, "--operator", "metro"]);
    assert_says(&replayed.success(), &["Objazd w Łodzi"]);

    Service::start(&config).wait_for_output("Objazd w Łodzi");
}
