//! How late is worth a message, and another train for today.

use super::*;
use crate::commute::upcoming;

const WORK: &str = "ash to cross weekdays 8:00 and back 17:30";
const USUAL: &str = "Ash>Cross mon-fri 08:00, back 17:30";

fn chat_at(given: &str, local: &str) -> Chat {
    let mut chat = Chat::after(&[given]);
    chat.now = format!("2027-01-{local}+01").parse().unwrap();
    chat
}

/// The next four travels of the first commute, as "Mon 07:57".
fn travels(chat: &Chat) -> String {
    let midnight = "2027-01-04T00:00+01".parse().unwrap();
    let all = upcoming(
        &chat.commutes[0],
        chat.simulation.store.world(),
        midnight,
        7,
    );
    let written = |it: &crate::commute::Travel| {
        let day = it
            .zone
            .local(it.occurrence.start)
            .strftime("%a")
            .to_string();
        format!("{day} {}", it.occurrence.times)
    };
    Vec::from_iter(all.iter().take(4).map(written)).join(", ")
}

#[test]
fn late_is_set_in_ordinary_words() {
    let [five, quarter, off] = ["5m", "15m", "off"].map(|late| format!("{USUAL} late {late}"));
    assert_rows(
        &[WORK],
        &[
            ("tell me if I'll be more than 5 minutes late", &five),
            ("let me know when my train is 5 min late", &five),
            (
                "warn me if my train is running over five minutes late",
                &five,
            ),
            ("only tell me about delays of 15 minutes or more", &quarter),
            (
                "alert me if I'm going to be at least 15 mins late",
                &quarter,
            ),
            ("tell me if I'll lose 15 minutes", &quarter),
            ("ignore delays under 15 minutes", &quarter),
            (
                "don't tell me about delays of less than 15 minutes",
                &quarter,
            ),
            ("don't tell me unless it's 15 minutes late", &quarter),
            ("late 5m", &five),
            ("set late to 15 minutes", &quarter),
            ("don't tell me about my train", &off),
            ("stop telling me when my train is late", &off),
            ("no more late train alerts", &off),
            ("turn off late alerts", &off),
            ("late off", &off),
            ("late off | tell me about my train again", USUAL),
            ("late 5m | late default", USUAL),
            ("late 5m | undo", USUAL),
            ("I'm running 10 minutes late", STAYS),
            ("my train is 10 minutes late", STAYS),
            ("late by 10 minutes", STAYS),
            ("tell me if my train is late", STAYS),
            ("tell me about my train", STAYS),
            ("don't tell me about delays over 15 minutes", STAYS),
            ("tell me about delays under 15 minutes", STAYS),
            ("tell me if I'll be 5 hours late", STAYS),
            ("tell me if I'll be 5 minutes late tomorrow", STAYS),
            ("warn me 15 minutes before", &format!("{USUAL} lead 15m")),
            (
                "late 5m | elm to fort weekends 9:00",
                &format!("{five}; Elm>Fort sat,sun 09:00 late 5m"),
            ),
        ],
    );
}

#[test]
fn late_is_read_back_with_what_it_needs() {
    let reply = Chat::after(&[WORK]).say("late 5m");
    assert_says(&reply, &["lose 5 minutes or more", "told if 5m late"]);
    let reply = Chat::after(&["follow the gold line"]).say("late 5m");
    assert_says(&reply, &["needs a commute with two stops and times"]);
}

#[test]
fn another_train_changes_one_way_of_today() {
    let out = |time: &str| format!("Mon {time}, Mon 17:30, Tue 08:00, Tue 17:30");
    let back = |time: &str| format!("Mon 08:00, Mon {time}, Tue 08:00, Tue 17:30");
    for (now, turns, expected) in [
        ("07:40", "I took the 7:31", out("07:31")),
        ("07:40", "caught the 7:31 this morning", out("07:31")),
        ("07:40", "got the 7:31", out("07:31")),
        ("07:40", "I took an earlier train, the 7:31", out("07:31")),
        ("08:00", "I'm on the 7:57", out("07:57")),
        ("08:00", "on the 7:57 from ash", out("07:57")),
        ("08:05", "getting the 8:30 now", out("08:30")),
        ("08:05", "I'll take the 8:30 instead", out("08:30")),
        ("08:05", "missed the 8:00, catching the 8:30", out("08:30")),
        (
            "08:05",
            "I missed my train so I'm taking the 8:30",
            out("08:30"),
        ),
        ("07:00", "taking the 8:30 instead of the 8:00", out("08:30")),
        ("07:00", "I take the 8:30 today", out("08:30")),
        ("07:00", "getting the 8:30 | getting the 8:45", out("08:45")),
        ("07:00", "getting the 8:30 | getting the 8:00", out("08:00")),
        ("07:00", "getting the 8:30 | undo", out("08:00")),
        ("06:25", "I'm on the 6:20", out("06:20")),
        ("18:25", "I'm on the 6:20", back("18:20")),
        ("07:00", "I'm getting the 6:10 home", back("18:10")),
        ("16:00", "heading home on the 4:15", back("16:15")),
        ("12:50", "I'm on the 12:45 | back", back("12:45")),
    ] {
        let mut chat = chat_at(WORK, &format!("04T{now}"));
        let replies = Vec::from_iter(turns.split(" | ").map(|it| chat.say(it).text()));
        assert_eq!(travels(&chat), expected, "{turns}: {replies:?}");
        assert!(chat.summary().starts_with(USUAL), "{turns}");
        assert_eq!(chat.commutes.len(), 1, "{turns}");
    }
}

#[test]
fn a_habit_still_changes_the_commute_and_a_doubt_changes_nothing() {
    let for_good = "Ash>Cross mon-fri 08:30, back 17:30";
    assert_rows(
        &[WORK],
        &[
            ("I get the 8:30 now", for_good),
            ("I'm getting the 8:30 from now on", for_good),
            ("I'm taking the 8:30 these days", for_good),
            ("getting the 8:30 | make it 08:30 from now on", for_good),
            ("I took the 8:30", STAYS),
            ("I missed the 5:30", STAYS),
            ("I'm not on the 7:57", STAYS),
            ("I'm not taking the 8:00", STAYS),
            ("am I on the 7:57?", STAYS),
            ("I might take the 8:30", ASKS),
            ("I'm on the 7:57 from fort", STAYS),
            ("I'm on the 12:45", ASKS),
            (
                "getting the 8:30 | drop the morning",
                "Cross>Ash mon-fri 17:30",
            ),
            (
                "getting the 6:10 home | drop the way back",
                "Ash>Cross mon-fri 08:00",
            ),
        ],
    );
}

#[test]
fn on_a_day_with_no_ride_it_asks_or_says_so() {
    let mut chat = chat_at(WORK, "09T08:05");
    assert!(chat.say("I'm on the 7:57").is_refusal);
    assert_says(&chat.say("getting the 8:30 now"), &["from now on?"]);
    assert_eq!(chat.summary(), USUAL);
}

#[test]
fn it_replaces_a_range_and_a_train_on_the_other_side_of_midnight() {
    let mut chat = chat_at("ash to cross weekdays 8-9am and back 11:50pm", "04T08:15");
    assert_says(&chat.say("I'm on the 8:12"), &["Today I watch the 08:12"]);
    chat.now = "2027-01-05T00:12+01".parse().unwrap();
    chat.say("I'm on the 12:10");
    assert_eq!(
        travels(&chat),
        "Mon 08:12, Tue 00:10, Tue 08:00-09:00, Tue 23:50"
    );
}

#[test]
fn it_leaves_the_list_the_next_day_and_does_not_pile_up() {
    let mut chat = chat_at(WORK, "04T08:00");
    chat.say("I'm on the 7:57");
    assert_says(&chat.say("list"), &["the 07:57 on Mon 4 Jan"]);
    chat.now = "2027-01-07T08:00+01".parse().unwrap();
    assert!(!chat.say("list").text().contains("07:57"));
    chat.say("I'm on the 7:45");
    assert_eq!(chat.summary(), format!("{USUAL} taking 2027-01-07 07:45"));
}

#[test]
fn a_form_keeps_late_and_todays_train() {
    let mut chat = Chat::after(&[WORK, "late off", "getting the 8:30"]);
    let standings = chat.with_context(&Default::default(), crate::conversation::standings);
    let mut form = standings[0].form.clone();
    form.name = "office".into();
    chat.send(&crate::conversation::Input::Submitted(Box::new(form)));
    let expected = format!("{USUAL} late off taking 2027-01-04 08:30 office");
    assert_eq!(chat.summary(), expected);
}
