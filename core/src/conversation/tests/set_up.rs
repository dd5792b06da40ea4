//! New commutes.

use super::*;
use crate::conversation::{Fetched, Form, Input, standings};

#[test]
fn a_commute_is_understood_in_one_sentence() {
    let both_ways = "Ash>Cross mon-fri 08:00-09:00, back 17:00-18:00";
    assert_rows(
        &[],
        &[
            ("ash to cross weekdays 8-9am and back 5-6pm", both_ways),
            ("from Ash to Cross weekdays 8-9am and 5-6pm", both_ways),
            ("ash - cross 8-9, back 5-6, mon-fri", both_ways),
            ("ash to cross and back, 8-9am and 5-6pm", both_ways),
            ("ash to cross 8-9am, then cross to ash 5-6pm", both_ways),
            (
                "I live at Ash and work at Cross. 8-9am, home 5-6pm",
                both_ways,
            ),
            (
                "ash to back lane at 7:42, back at 5",
                "Ash>Back lane mon-fri 07:42, back 17:00",
            ),
            (
                "ash to cross 8am out, 5pm back",
                "Ash>Cross mon-fri 08:00, back 17:00",
            ),
            (
                "ash to cross fridays 10pm and back 6am",
                "Ash>Cross fri 22:00, back 06:00",
            ),
            (
                "ash to cross mon-thu 8am, fri 9am, back 5pm",
                "Ash>Cross mon,tue,wed,thu 08:00 and fri 09:00, back mon-fri 17:00",
            ),
            (
                "ash to cross tomorrow 2-3pm",
                "Ash>Cross Tue 5 Jan 14:00-15:00",
            ),
            (
                "ash to cross every day but sunday 8am",
                "Ash>Cross mon,tue,wed,thu,fri,sat 08:00",
            ),
            (
                "follow gold on weekdays and silver at weekends",
                "Gold mon-fri; Silver sat,sun",
            ),
            ("follow gold and silver at weekends", "Gold,Silver sat,sun"),
            (
                "ash to cross 8am, major only, call it work",
                "Ash>Cross mon-fri 08:00 major work",
            ),
        ],
    );
}

#[test]
fn released_commands_keep_their_meaning() {
    assert_rows(
        &[],
        &[
            (
                "subscribe metro gold weekdays 7:30-9:30",
                "Gold mon-fri 07:30-09:30",
            ),
            (
                "  SUBSCRIBE  to Town rail from Kirk to “Dock  halt” ",
                "Kirk>Dock halt at any time",
            ),
            (
                "subscribe metro 9 and gold on Mon–Fri from 7am to 9am",
                "9,Gold mon-fri 07:00-09:00",
            ),
            ("subscribe metro 9 7 to 9 am", "9 daily 07:00-09:00"),
            (
                "subscribe metro gold M-F at 7:30 - 9:30",
                "Gold mon-fri 07:30-09:30",
            ),
            (
                "subscribe metro ash to cross mon, wed 08:00-09:00, sat",
                "Ash>Cross mon,wed 08:00-09:00 and sat",
            ),
            ("subscribe metro gold except on weekends", "Gold mon-fri"),
            (
                "subscribe metro gold weekdays 7-9am except wed and fri",
                "Gold mon,tue,thu 07:00-09:00",
            ),
            (
                "subscribe metro gold mon-wed 7-9am and 5-7pm except tue",
                "Gold mon,wed 07:00-09:00 and mon,wed 17:00-19:00",
            ),
            (
                "subscribe metro gold mon-wed 7-9am except tue, tue 8-10am",
                "Gold mon,wed 07:00-09:00 and tue 08:00-10:00",
            ),
            (
                "subscribe metro gold at Ash and Back Lane with elevators in Europe/Oslo",
                "Gold,Ash,Back lane at any time Europe/Oslo lifts",
            ),
            ("subscribe rail", "rail at any time"),
            (
                "subscribe metro gold 2027-01-09 8am-9am",
                "Gold Sat 9 Jan 08:00-09:00",
            ),
            ("subscribe metro gold 2026-01-09 8am-9am", STAYS),
            ("subscribe metro gold northbound", STAYS),
            ("subscribe metro gold in Europe/Pariss", STAYS),
        ],
    );
}

#[test]
fn changes_and_namesakes_are_found_or_asked_about() {
    assert_rows(
        &[],
        &[
            ("ash to fort 8am", "Ash>Cross Cross>Fort mon-fri 08:00"),
            ("kirk to ash 8am", "Kirk>Dock halt Dock>Ash mon-fri 08:00"),
            (
                "kirk to dock halt, walk to dock, gold to ash 8am",
                "Kirk>Dock halt Dock>Ash mon-fri 08:00",
            ),
            ("ash to dock via cross 8am", "Ash>Dock mon-fri 08:00"),
            (
                "gold from ash to cross then silver to elm 8am",
                "Ash>Cross Cross>Elm mon-fri 08:00",
            ),
            ("high st to ash 8am", "high-street1>Ash mon-fri 08:00"),
            (
                "times green to west 4th 8am",
                "Times green north>W 4 road mon-fri 08:00",
            ),
            ("high st to cross 8am", ASKS),
            ("high st to cross 8am | high street", ASKS),
            ("hi | ash to narnia | cross | fort | 8am", STAYS),
            (
                "high st to cross 8am | the silver one",
                "high-street2>Cross mon-fri 08:00",
            ),
            (
                "high st to cross 8am | list | 1",
                "high-street1>Cross mon-fri 08:00",
            ),
            ("high st to cross 8am | never mind | 1", STAYS),
            ("ash to cross on the silver line 8am", STAYS),
        ],
    );
}

#[test]
fn what_has_two_readings_is_asked_about() {
    assert_rows(
        &[],
        &[
            ("ash to cross weekdays 7-9", ASKS),
            (
                "ash to cross weekdays 7-9 | pm",
                "Ash>Cross mon-fri 19:00-21:00",
            ),
            ("subscribe metro gold weekdays 4:30-6:30", ASKS),
            (
                "subscribe metro gold weekdays 8:00-9:00 and 6:00-7:00",
                ASKS,
            ),
            ("ash to cross friday 8am", ASKS),
            ("ash to cross next friday 8am", ASKS),
            ("ash to cross 7:40 or 8:10", ASKS),
            ("ash to cross at ten to eight", "Ash>Cross mon-fri 07:50"),
            ("ash to cross 10 to 8 in the morning", STAYS),
            ("back in 2019 I did ash to cross 8am", ASKS),
            (
                "ash to fort tonight at 8:30",
                "Ash>Cross Cross>Fort Mon 4 Jan 20:30",
            ),
            ("home: ash, work: cross, 8am", "Ash>Cross mon-fri 08:00"),
            (
                "watch ash to cross | 6-7am, tue to wed",
                "Ash>Cross tue,wed 06:00-07:00",
            ),
            ("ash to birch and elm to fort 8am", STAYS),
            ("follow gold and moor", STAYS),
            (
                "I trudge from ash to cross 8am | yes",
                "Ash>Cross mon-fri 08:00",
            ),
            (
                "hi | I live at ash | to cross | 8am",
                "Ash>Cross mon-fri 08:00",
            ),
            ("ash to cross weekday mornings", ASKS),
            (
                "ash to cross and back 8am | 5pm",
                "Ash>Cross mon-fri 08:00, back 17:00",
            ),
            ("ash to crosss wekdays 8am", ASKS),
            ("ash to crosss wekdays 8am | yes", "Ash>Cross mon-fri 08:00"),
            ("hi | ash | cross | weekdays 8am", "Ash>Cross mon-fri 08:00"),
            ("hi | ash to cross at 8am", "Ash>Cross mon-fri 08:00"),
            (
                "ash to cross 8am | yes",
                "Ash>Cross mon-fri 08:00 -holidays",
            ),
        ],
    );
}

#[test]
fn a_question_expires_and_so_do_its_buttons() {
    let mut chat = Chat::after(&[]);
    let button = chat.say("high st to cross 8am").choices[0].clone();
    chat.now += jiff::SignedDuration::from_mins(30);
    assert_says(&chat.send(&Input::Pressed(button.value)), &["expired"]);
    chat.say(&button.label);
    assert_eq!(chat.summary(), "");

    let old = chat.say("high st to cross 8am").choices[0].value.clone();
    let new = chat.say("high st to cross 9am").choices[0].value.clone();
    assert!(chat.send(&Input::Pressed(old)).is_refusal);
    assert_says(
        &chat.send(&Input::Pressed(new)),
        &["subscribed", "Next: today 09:00."],
    );
}

#[test]
fn times_are_the_operators_wherever_the_speaker_is() {
    let mut chat = Chat::after(&[]);
    chat.speaker.zone = "Asia/Tokyo".parse().ok();
    assert_says(&chat.say("ash to cross 8am"), &["say in Asia/Tokyo"]);
    assert_eq!(chat.commutes[0].spec.timezone, None);
}

#[test]
fn a_refusal_offers_the_form_as_far_as_it_was_understood() {
    let form = Chat::after(&[])
        .say("ash to narnia weekdays 8-9am")
        .form
        .unwrap();
    let fields = [form.operator, form.from, form.to, form.when];
    assert_eq!(fields, ["metro", "ash", "", "mon-fri 08:00-09:00"]);
}

#[test]
fn a_form_adds_a_commute_and_edits_it() {
    let mut chat = Chat::after(&[]);
    let mut form = Form {
        operator: "metro".into(),
        from: "High street".into(),
        to: "Cross".into(),
        when: "weekdays 8-9am".into(),
        back: "5-6pm".into(),
        skip: "holidays, 1 Feb to 7 Feb".into(),
        ..Form::default()
    };
    let refusal = chat.send(&Input::Submitted(form.clone().into()));
    assert_eq!(refusal.key_at_fault, Some("from"));
    assert_says(&refusal, &["High street (Gold)", "High street (Silver)"]);

    form.from = "High street (Silver)".into();
    chat.send(&Input::Submitted(form.into()));
    let times = "mon-fri 08:00-09:00, back 17:00-18:00 -2027-02-01..2027-02-07 -holidays";
    assert_eq!(chat.summary(), format!("high-street2>Cross {times}"));

    let mut form = chat
        .with_context(&Fetched::default(), standings)
        .remove(0)
        .form;
    assert_eq!(
        chat.send(&Input::Submitted(form.clone().into())).change,
        None
    );
    form.to = "Fort".into();
    chat.send(&Input::Submitted(form.into()));
    assert_eq!(chat.summary(), format!("high-street2>Fort {times}"));
}

#[test]
fn someone_who_is_guided_sees_no_greeting_no_opening_and_no_advice_on_commands() {
    let mut chat = Chat::after(&[]);
    chat.speaker.is_guided = true;
    assert!(!chat.say("blorp").text().contains("help"));
    assert_eq!(chat.say("hello").main, "Where do you get on?");

    chat.say("Ash");
    let question = chat.say("Crosss weekdays 8-9am");
    let label = &question.choices[0].label;
    assert!(label.starts_with("from Ash, to Cross"), "{label}");
    assert!(!question.text().contains("hello"), "{}", question.text());

    let reply = chat.say(label);
    assert_eq!(chat.commutes.len(), 1);
    assert!(!reply.text().contains("undo"), "{}", reply.text());
}
