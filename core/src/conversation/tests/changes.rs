//! Changes to the commutes that there are.

use super::*;

const WORK: &str = "ash to cross weekdays 8:00 and back 17:30";

/// Each row gives only what follows the ride and its days.
fn assert_work(rows: &[(&str, &str)]) {
    let whole = |end: &str| match end {
        ASKS | STAYS => end.to_owned(),
        _ => format!("Ash>Cross mon-fri 08:00, back 17:30 {end}"),
    };
    let rows = Vec::from_iter(rows.iter().map(|(turns, end)| (*turns, whole(end))));
    assert_rows(
        &[WORK],
        &Vec::from_iter(rows.iter().map(|(turns, end)| (*turns, end.as_str()))),
    );
}

#[test]
fn times_and_days_change() {
    assert_rows(
        &[WORK],
        &[
            ("make it 7:45", "Ash>Cross mon-fri 07:45, back 17:30"),
            ("change 8:00 to 7:45", "Ash>Cross mon-fri 07:45, back 17:30"),
            ("7:45 instead of 8", "Ash>Cross mon-fri 07:45, back 17:30"),
            (
                "I come home at 6 now",
                "Ash>Cross mon-fri 08:00, back 18:00",
            ),
            ("make it 6", ASKS),
            ("7:45", ASKS),
            (
                "back at 6 except mon-thu",
                "Ash>Cross mon-fri 08:00, back mon,tue,wed,thu 17:30 and fri 18:00",
            ),
            (
                "back at 7 tonight | back at 8 tonight",
                "Ash>Cross mon-fri 08:00, back 17:30 -2027-01-04; Ash>Cross Mon 4 Jan 08:00, back 20:00",
            ),
            (
                "move the morning back to 7:30",
                "Ash>Cross mon-fri 07:30, back 17:30",
            ),
            (
                "both ways 15 minutes earlier",
                "Ash>Cross mon-fri 07:45, back 17:15",
            ),
            (
                "drop fridays and add saturdays",
                "Ash>Cross mon,tue,wed,thu,sat 08:00, back 17:30",
            ),
            ("on tuesday I leave at 7", ASKS),
            (
                "leave 15 minutes earlier",
                "Ash>Cross mon-fri 07:45, back 17:30",
            ),
            ("half an hour later", ASKS),
            ("drop the way back", "Ash>Cross mon-fri 08:00"),
            ("drop the morning", "Cross>Ash mon-fri 17:30"),
            (
                "I wfh fridays",
                "Ash>Cross mon,tue,wed,thu 08:00, back 17:30",
            ),
            ("only mon and wed", "Ash>Cross mon,wed 08:00, back 17:30"),
            (
                "add Saturday",
                "Ash>Cross mon,tue,wed,thu,fri,sat 08:00, back 17:30",
            ),
            (
                "include Saturday",
                "Ash>Cross mon,tue,wed,thu,fri,sat 08:00, back 17:30",
            ),
            ("add weekends", "Ash>Cross daily 08:00, back 17:30"),
            (
                "on fridays I come home at 3pm",
                "Ash>Cross mon-fri 08:00, back mon,tue,wed,thu 17:30 and fri 15:00",
            ),
            (
                "tomorrow I leave at 7 instead",
                "Ash>Cross mon-fri 08:00, back 17:30 -2027-01-05; Ash>Cross Tue 5 Jan 07:00, back 17:30",
            ),
        ],
    );
}

#[test]
fn stops_change() {
    let times = "mon-fri 08:00, back 17:30";
    assert_rows(
        &[WORK],
        &[
            ("I moved to Birch", &format!("Birch>Cross {times}")),
            (
                "my office is at Fort now",
                &format!("Ash>Cross Cross>Fort {times}"),
            ),
            ("dock instead of cross", &format!("Ash>Dock {times}")),
            ("make it ash to dock", &format!("Ash>Dock {times}")),
            ("change it to dock", ASKS),
            ("ash to cross weekdays 7:30", ASKS),
        ],
    );
}

#[test]
fn days_off_and_pauses() {
    assert_work(&[
        ("pause tomorrow", "-2027-01-05"),
        ("off tuesday next week", "-2027-01-12"),
        ("off next week, mon to wed", "-2027-01-11..2027-01-13"),
        ("off the 8th and 9th of february", "-2027-02-08 -2027-02-09"),
        ("off tomorrow | and the 8th", "-2027-01-05 -2027-01-08"),
        ("off tomorrow | thursday instead", "-2027-01-05"),
        (
            "pause until 9 tonight | make it 6pm",
            "until 2027-01-04T21:00",
        ),
        ("off tomorrow, just for the day", "-2027-01-05"),
        ("a day off in 3 days", "-2027-01-07"),
        ("not going in tomorrow, wfh", "-2027-01-05"),
        ("pause next week", "-2027-01-11..2027-01-17"),
        ("away 6-8 jan", "-2027-01-06..2027-01-08"),
        ("off from wednesday until friday", "-2027-01-06..2027-01-07"),
        ("pause until Monday", "until 2027-01-11"),
        ("pause until next week", "until 2027-01-11"),
        ("pause till 9 Jan", "until 2027-01-09"),
        ("pause for two weeks", "until 2027-01-18"),
        ("snooze for 3 hours", "until 2027-01-04T09:00"),
        ("pause | thursday", "until 2027-01-07"),
        ("pause until 2026-01-01", STAYS),
        (
            "off tue-thu | going in on wednesday after all",
            "-2027-01-05 -2027-01-07",
        ),
        ("not today | I'm back", STAYS),
    ]);
}

#[test]
fn arriving_pauses_the_ride_that_is_under_way_and_not_the_way_back() {
    let mut chat = Chat::after(&[WORK]);
    assert_eq!(chat.say("I've arrived").change, None);
    chat.now += jiff::SignedDuration::from_mins(130);
    assert_says(
        &chat.say("I've arrived"),
        &["Next: today 17:30, the way back."],
    );
}

#[test]
fn settings_change() {
    assert_work(&[
        ("quieter", "major"),
        ("no minor stuff", "major"),
        ("only tell me if it's serious", "major"),
        ("tell me everything | quieter", "normal"),
        ("in French please", "fr"),
        ("language pt-BR", "pt-br"),
        ("warn me an hour before", "lead 1h"),
        ("tell me every morning at 7:15", "report 07:15:00"),
        (
            "tell me every morning at 7:15 | stop the morning message",
            STAYS,
        ),
        ("I use a wheelchair", "lifts"),
        ("call it work", "work"),
        ("off tomorrow and quieter", "-2027-01-05 major"),
    ]);
}

#[test]
fn what_is_no_request_changes_nothing() {
    let sentences = [
        "don't pause tomorrow",
        "I'm not going away tomorrow",
        "not taking friday off",
        "off tomorrow, not friday",
        "maybe off tomorrow",
        "pause tomorrow?",
        "how do I unsubscribe",
        "never unsubscribe me",
        "don't make it quieter",
        "my boss moved to Birch",
        "I haven't moved to Birch",
        "major delays on the gold line",
        "no trains tomorrow",
        "the train is 10 minutes early",
        "I was off yesterday",
        "call it a day",
        "stop",
        "all clear",
        "just going home",
        "I'm going to fort now",
        "the gold line stopped",
        "remove the 5:30pm train",
        "remove all but #1",
        "I work 9 to 5 now",
        "I leave at 6pm now",
        "back on thursday",
        "just change fridays to 9am",
        "new job at fort from monday",
        "pause the way back for a week",
        "I got the 8:12 this morning",
        "I wfh mondays, sorry, wednesdays",
        "swap fridays for sundays",
        "change fridays to sundays",
        "off a week from tomorrow",
        "off next week but friday",
        "on the way home I get on at dock now",
        "I go home from dock",
        "it's quiet today",
        "that's back to normal",
        "too bad",
        "delete that",
        "I hear the gold line is late on weekdays",
        "off tomorrow and bake a cake",
    ];
    for typed in sentences {
        let mut chat = Chat::after(&[WORK]);
        let before = chat.summary();
        chat.say(typed);
        assert_eq!(chat.summary(), before, "{typed}");
    }
}

#[test]
fn a_number_is_a_place_on_the_list_or_a_route_and_never_a_time() {
    let given = [
        "follow gold 7:30-9:30",
        "follow bus 9",
        "follow silver and bus 9 on sundays",
    ];
    let [first, second, third] = ["Gold mon-fri 07:30-09:30", "9 at any time", "9,Silver sun"];
    assert_rows(
        &given,
        &[
            ("unsubscribe #1", &format!("{second}; {third}")),
            ("unsubscribe 07:30", &format!("{second}; {third}")),
            (
                "unsubscribe from the gold line",
                &format!("{second}; {third}"),
            ),
            ("remove the second one", &format!("{first}; {third}")),
            ("unsubscribe 9", ASKS),
            ("unsubscribe 30", STAYS),
            (
                "unsubscribe silver | only that route",
                &format!("{first}; {second}; 9 sun"),
            ),
            ("unsubscribe | level major | undo", STAYS),
            ("unsubscribe all", ""),
        ],
    );
}

#[test]
fn undo_leaves_alone_what_somebody_else_has_changed_since() {
    let mut chat = Chat::after(&[WORK, "quieter"]);
    chat.commutes[0].spec.name = Some("theirs".into());
    assert!(chat.say("undo").is_refusal);
}

#[test]
fn forget_me_in_a_channel_leaves_the_channels_commutes() {
    let mut chat = Chat::after(&[WORK]);
    chat.speaker.is_personal = false;
    chat.say("forget me");
    assert_eq!((chat.commutes.len(), chat.session.expires_at()), (1, None));
    chat.speaker.is_personal = true;
    chat.say("forget me");
    assert_eq!(
        (chat.commutes.len(), chat.errand),
        (0, Some(crate::conversation::Errand::Forget))
    );
}
