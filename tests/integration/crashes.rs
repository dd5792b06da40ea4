//! Stopping the service, politely or not, and starting it again.

use std::time::Duration;
use std::{env, thread};

use crate::support::prelude::*;

#[test]
fn a_clean_restart_repeats_nothing_and_continues_the_thread() {
    let [alert] = samples();
    let revised = alert.revised();
    let feed = Feed::start(&[&alert]);
    let channels = Channels::start();
    let mut service = Service::start(&channels.following(&feed, Config::fresh()));
    channels.wait_for(New, &alert);
    service.wait_for_output(&alert.header);

    service.stop(SIGTERM);
    service.start_again();
    feed.wait_for_polls(3);
    assert_lacks(&service.output(), &[&alert.header]);

    service.stop(SIGINT);
    feed.publish(&[&revised]);
    service.start_again();

    let reply = channels.slack_channel.wait_for(Update, &revised);
    let first = &channels.slack_channel.messages()[0];
    assert_eq!(reply.payload["thread_ts"].as_str(), first.id.as_deref());
    channels.wait_for(Update, &revised);
    channels.assert_story(&alert, &[New, Update]);
}

/// Set `LINEWATCH_TEST_SEED` to try other moments.
#[test]
fn kill_9_at_any_moment_leaves_every_destination_on_the_current_state() {
    let seed = env::var("LINEWATCH_TEST_SEED")
        .map_or(1, |seed| seed.parse().expect("the seed should be a number"));
    eprintln!("seed {seed}");
    let mut random = fastrand::Rng::with_seed(seed);

    let [first, second] = samples();
    let first_revised = first.revised();
    let second_revised = second.revised();
    // What the feed lists, which poll makes that news, and the news.
    let steps = [
        (vec![&first], 1, vec![(New, &first)]),
        (
            vec![&first_revised, &second],
            1,
            vec![(Update, &first_revised), (New, &second)],
        ),
        (
            vec![&first_revised, &second_revised],
            1,
            vec![(Update, &second_revised)],
        ),
        (vec![], 3, vec![(Cleared, &first), (Cleared, &second)]),
    ];
    let feed = Feed::start(&[]);
    let channels = Channels::start();
    let mut service = Service::start(&channels.following(&feed, Config::fresh()));

    for (listed, polls, news) in &steps {
        feed.publish(listed);
        feed.wait_for_polls(*polls);
        // Storing, planning and sending follow within tens of milliseconds, more on a busy machine:
        // spread the kills over 1 to 128 ms on a logarithmic scale.
        thread::sleep(Duration::from_millis(1).mul_f64(128_f64.powf(random.f64())));
        service.kill();
        service.start_again();

        for &(kind, alert) in news {
            channels.wait_for(kind, alert);
            if kind == Update {
                channels.slack.wait_for_edit(alert);
            }
        }
    }
    feed.wait_for_polls(2);

    for alert in [&first, &second] {
        assert_eq!(
            channels.signed.inbox.story(alert),
            [New, Update, Cleared],
            "a repeat should keep its id"
        );
        for inbox in channels.chats() {
            let mut story = inbox.story(alert);
            story.dedup();
            assert_eq!(
                story,
                [New, Update, Cleared],
                "what {} was told of {:?}",
                inbox.name(),
                alert.subject
            );
        }
    }
    let news_count: usize = steps.iter().map(|(_, _, news)| news.len()).sum();
    for inbox in channels.chats() {
        let repeats = inbox.messages().len() - news_count;
        assert!(
            repeats <= steps.len(),
            "{} got {repeats} repeats from {} kills",
            inbox.name(),
            steps.len()
        );
    }
}

#[test]
fn a_message_in_flight_at_a_crash_counts_as_told_so_its_all_clear_follows() {
    let [alert] = samples();
    let feed = Feed::start(&[&alert]);
    let channels = Channels::start();
    for endpoint in channels.endpoints() {
        endpoint.accept_next_then_hang();
        // No second attempt gets through while the incident lasts, so only the first can earn the
        // all-clear.
        endpoint.fail(Reply::too_many_requests(Duration::from_secs(1)));
    }
    let mut service = Service::start(&channels.following(&feed, Config::fresh()));
    channels.wait_for(New, &alert);
    service.wait_for_output(&alert.header);

    service.kill();
    feed.publish(&[]);
    service.start_again();
    service.wait_for_output("no longer reports");
    feed.wait_for_polls(1);
    for endpoint in channels.endpoints() {
        endpoint.recover();
    }

    channels.wait_for(Cleared, &alert);
    channels.assert_story(&alert, &[New, Cleared]);

    let mut attempts = channels.signed.requests();
    attempts.retain(|attempt| attempt.json().unwrap()["type"] == "incident.new");
    assert!(
        attempts.len() > 1,
        "the webhook should have been tried again"
    );
    for retry in &attempts[1..] {
        assert_eq!(retry.header("webhook-id"), attempts[0].header("webhook-id"));
        assert_eq!(retry.body, attempts[0].body);
    }
}

#[test]
fn the_vocabulary_for_relating_alerts_survives_a_restart() {
    let [first, second, third] = samples();
    let feed = Feed::start(&[&first, &second]);
    let config = Config::fresh().operator("metro", &feed);
    let alerts_learnt = || {
        sql(
            &config,
            "SELECT vocabulary->'data'->>'alerts' FROM operators",
        )
    };
    let mut service = Service::start(&config);
    feed.wait_for_polls(2);
    assert_eq!(alerts_learnt(), ["2"]);
    service.stop(SIGTERM);

    // A lost vocabulary would be learnt again from these.
    sql(&config, "DELETE FROM incidents");
    feed.publish(&[&third]);
    service.start_again();
    eventually("the new alert is stored", || {
        !sql(&config, "SELECT id FROM incidents").is_empty()
    });
    assert_eq!(alerts_learnt(), ["3"]);
}
