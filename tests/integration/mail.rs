//! What only mail has: threads, ids, headers, and a server that all destinations share.

use serde_json::json;

use crate::support::mail::TO;
use crate::support::prelude::*;

fn following(feed: &Feed, server: &MailServer) -> Config {
    let config = Config::fresh().operator("metro", feed);
    config.mail("inbox", server).subscribe("inbox", "metro")
}

#[test]
fn an_incident_is_one_thread_with_one_subject_and_a_quiet_edit_sends_nothing() {
    let [on_one_line] = samples();
    let alert = on_one_line.clone().on("Blue");
    let feed = Feed::start(&[&alert]);
    let server = MailServer::start();
    let mut service = Service::start(&following(&feed, &server));
    let first = server.inbox.wait_for(New, &alert);

    // A line less is no news, and in chat it would be a quiet edit.
    feed.publish(&[&on_one_line]);
    feed.wait_for_polls(3);
    service.stop(SIGTERM);
    feed.publish(&[&on_one_line.with_no_service()]);
    service.start_again();
    let update = server.inbox.wait_for(Update, &alert);
    feed.publish(&[]);
    let end = server.inbox.wait_for(Cleared, &alert);
    feed.wait_for_polls(2);

    assert_eq!(server.inbox.messages().len(), 3);
    assert_says(
        first.payload["subject"].as_str().unwrap(),
        &["Red", "Blue", ": Delays"],
    );
    assert!(first.payload["in_reply_to"].is_null());
    for reply in [&update, &end] {
        assert_eq!(reply.payload["subject"], first.payload["subject"]);
        assert_eq!(reply.payload["in_reply_to"], json!(first.id));
        assert_eq!(reply.payload["references"], json!(first.id));
        assert_says(reply.payload["html"].as_str().unwrap(), &[&alert.header]);
    }
    assert!(first.id != update.id && update.id != end.id && end.id != first.id);
    let why = service.command(&["why", &alert.header, "inbox"]).success();
    assert_says(&why, &["inbox:"]);
}

#[test]
fn an_incident_that_comes_back_is_not_told_under_the_subject_of_its_all_clear() {
    let alerts: [Alert; 4] = samples();
    let [first, second, third, fourth] = &alerts;
    let feed = Feed::start(&alerts.each_ref());
    let server = MailServer::start();
    let _service = Service::start(&following(&feed, &server));
    server.inbox.wait_for(New, first);
    feed.publish(&[second, third, fourth]);
    let end = server.inbox.wait_for(Cleared, first);

    feed.publish(&[&first.clone().with_no_service(), second, third, fourth]);
    let again = server.inbox.wait_for(Update, first);
    assert_ne!(again.payload["subject"], end.payload["subject"]);
}

#[test]
fn a_mail_in_flight_at_a_crash_is_repeated_with_its_id_and_subject() {
    let [alert] = samples();
    let feed = Feed::start(&[&alert]);
    let server = MailServer::start();
    server.accept_next_then_hang();
    let mut service = Service::start(&following(&feed, &server));
    let first = server.inbox.wait_for(New, &alert);

    service.kill();
    service.start_again();
    eventually("it is repeated", || server.inbox.messages().len() == 2);
    feed.publish(&[]);
    let end = server.inbox.wait_for(Cleared, &alert);

    let repeat = &server.inbox.messages()[1];
    assert_eq!(repeat.id, first.id);
    assert_eq!(repeat.payload["subject"], first.payload["subject"]);
    assert!(repeat.payload["in_reply_to"].is_null());
    assert_eq!(end.payload["in_reply_to"], json!(first.id));
}

/// A mailbox drops a second mail with an id that it has.
#[test]
fn other_news_after_a_crash_has_another_id_in_the_same_thread() {
    let [alert] = samples();
    let feed = Feed::start(&[&alert]);
    let server = MailServer::start();
    server.accept_next_then_hang();
    let mut service = Service::start(&following(&feed, &server));
    let first = server.inbox.wait_for(New, &alert);

    server.refuse("MAIL", "451 4.3.0 Not now");
    service.kill();
    let worse = alert.revised().with_no_service();
    feed.publish(&[&worse]);
    service.start_again();
    feed.wait_for_polls(3);
    server.accept_all();

    let update = server.inbox.wait_for(New, &worse);
    assert_ne!(update.id, first.id);
    assert_eq!(update.payload["subject"], first.payload["subject"]);
    assert_eq!(update.payload["in_reply_to"], json!(first.id));
}

#[test]
fn a_refused_login_or_sender_suspends_nobody_and_mends_by_itself() {
    for (command, answer, named) in [
        (
            "AUTH",
            "535 5.7.8 s3cr3t/pass is wrong",
            "the login with 535",
        ),
        ("MAIL", "550 5.7.1 Not yours", "the sender with 550"),
        (
            "RCPT",
            "554 5.7.1 Relay access denied",
            "the recipient with 554",
        ),
    ] {
        let [alert] = samples();
        let feed = Feed::start(&[&alert]);
        let server = MailServer::start();
        server.refuse(command, answer);
        let mut service = Service::start(&following(&feed, &server));

        service.wait_for_log(&["could not be sent", named]);
        let test = service.command(&["send-test", "inbox"]);
        test.assert_failure(1, &[named, "[mail]"]);
        server.accept_all();

        server.inbox.wait_for(New, &alert);
    }
}

#[test]
fn feed_text_stays_text_in_the_subject_and_the_html() {
    let [plain] = samples();
    let route = "=?utf-8?q?=0ABcc?= é\r\nBcc: x@y.z";
    let alert = Alert::new("1", &plain.header)
        .on(route)
        .described("Take the <S> shuttle");
    let feed = Feed::start(&[&alert]);
    let channels = Channels::start();
    let _service = Service::start(&channels.following(&feed, Config::fresh()));

    channels.wait_for(New, &alert);
    let mail = channels.mail.inbox.wait_for(New, &alert).payload;
    let subject = mail["subject"].as_str().unwrap();
    assert_says(subject, &["=?utf-8?q?=0ABcc?= é", "Bcc: x@y.z"]);
    assert_lacks(subject, &["\n"]);
    assert_says(mail["html"].as_str().unwrap(), &["the &lt;S&gt; shuttle"]);
}

#[test]
fn a_password_is_never_sent_where_tls_is_required_and_not_offered() {
    let feed = Feed::start(&[]);
    let mut server = MailServer::start();
    server.url += "?tls=required";
    let test = following(&feed, &server).command(&["send-test", "inbox"]);
    test.assert_failure(1, &["does not offer STARTTLS"]);
}

#[test]
fn validate_explains_missing_settings_and_warns_of_a_password_in_the_clear() {
    let feed = Feed::start(&[]);
    let validate = |url: Option<&str>, to: &str| {
        let config = Config::fresh().operator("metro", &feed);
        let config = config.destination("inbox", "mail", &format!("to = {to:?}"));
        let config = url.into_iter().fold(config, Config::mail_server);
        config.command(&["validate"])
    };
    validate(None, TO).assert_failure(2, &["needs a [mail] table"]);
    let bad_url = validate(Some("smtp://me:s3cr3t/x@127.0.0.1"), TO);
    bad_url.assert_failure(2, &["mail.url", "%2F"]);
    for to in [
        "me",
        "",
        "a@b.example, c@d.example",
        "a@b.example\nBcc: c@d.example",
    ] {
        validate(Some("smtp://127.0.0.1"), to).assert_failure(2, &["one address"]);
    }
    for (url, warns) in [
        ("smtp://me:s3cr3t@127.0.0.1", true),
        ("smtp://me:s3cr3t@127.0.0.1?tls=opportunistic", true),
        ("smtp://me:s3cr3t@127.0.0.1?tls=required", false),
        ("smtps://me:s3cr3t@127.0.0.1", false),
        ("smtp://127.0.0.1", false),
    ] {
        let said = validate(Some(url), TO).success();
        assert_eq!(said.contains("sent unencrypted"), warns, "{said}");
    }
}

#[test]
fn the_api_adds_an_address_with_no_encryption_key() {
    let [alert] = samples();
    let feed = Feed::start(&[&alert]);
    let server = MailServer::start();
    let config = Config::fresh().with_admin_token().operator("metro", &feed);
    let mut service = Service::start(&config);
    service.wait_for_status("/readyz", 200);
    let inbox = json!({"id": "inbox", "kind": "mail", "to": TO});
    let refusal = service.admin("POST /destinations", &inbox, 422);
    assert_says(&refusal.to_string(), &["[mail]"]);

    service.rewrite_config(&config.mail_server(&server.url));
    service.wait_for_log(&["configuration reloaded"]);
    let shown = service.admin("POST /destinations", &inbox, 201);
    assert_eq!(shown["to"], TO);
    service.admin("PUT /destinations/inbox", shown, 200);
    let subscription = json!({"destination": "inbox", "operator": "metro"});
    service.admin("POST /subscriptions", subscription, 201);

    server.inbox.wait_for(New, &alert);
    assert_says(
        &service.command(&["send-test", "inbox"]).success(),
        &["accepted"],
    );
}

#[test]
fn preview_shows_what_a_phone_and_an_inbox_would_get_and_sends_nothing() {
    let [alert] = samples();
    let feed = Feed::start(&[&alert]);
    let channels = Channels::start();
    let config = channels.following(&feed, Config::fresh());

    let shown = config.command(&["preview"]).success();

    let expected = [
        "phone (ntfy) would get 1 message",
        "inbox (mail) would get 1 message",
    ];
    assert_says(&shown, &expected);
    assert_eq!(channels.endpoints().map(|it| it.request_count()), [0; 6]);
}
