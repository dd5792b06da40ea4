//! Finding an operator of the catalog by what a person types.

use super::*;
use crate::conversation::Input;
use crate::transit::{Directory, Listing, MissingKey};

/// The metro serves Évreux, and the railway passes through. Nice has two operators, and Saint-Malo's
/// needs a key. Only the metro and the railway can be started.
fn chat() -> Chat {
    let listing = |id: &str, name: &str, cities: &[&str]| Listing {
        id: id.into(),
        name: name.into(),
        cities: cities.iter().map(|it| it.to_string()).collect(),
        has_alerts: true,
        ..Listing::default()
    };
    let key = MissingKey {
        variable: "MAT_KEY".into(),
        url: Some("https://example.org/keys".into()),
    };
    let mut chat = Chat::after(&[]);
    chat.directory = Some(Directory::new(vec![
        Listing {
            other_names: vec!["The Mole".into(), "Gold Line".into()],
            region: Some("Normandie".into()),
            country: Some("FR".into()),
            ..listing("metro", "Town metro", &["Évreux", "Ash"])
        },
        listing("rail", "Town rail", &["Nice", "Évreux", "New Kirk"]),
        Listing {
            region: Some("Provence".into()),
            ..listing("azur", "Azur buses", &["Nice"])
        },
        Listing {
            missing_key: Some(key),
            ..listing("mat", "MAT", &["Saint-Malo"])
        },
    ]));
    chat
}

#[test]
fn an_operator_is_found_by_its_name_nickname_city_or_region() {
    for typed in [
        "I take the tram in Évreux",
        "i take the tram in evreux",
        "EVREUX",
        "I live in Evreux",
        "I commute in Normandie",
        "I take the mole",
        "town metro",
        "I take the tram in Evreux, France",
        "Evreux, Normandie",
        "I take the mole in Evreux",
        "town metro in Evreux",
    ] {
        let mut chat = chat();
        assert_eq!(
            chat.say(typed).main,
            "That is Town metro. Where do you get on?",
            "{typed}"
        );
        assert_eq!(chat.started, ["metro"]);
        assert_eq!(chat.summary(), Chat::after(&[]).summary());
        for answer in ["Ash", "Cross", "weekdays 8:00"] {
            assert!(!chat.say(answer).is_refusal, "{typed}, then {answer}");
        }
        assert_eq!(chat.summary(), "Ash>Cross mon-fri 08:00", "{typed}");
    }
}

#[test]
fn a_whole_commute_or_question_may_come_with_the_place() {
    for typed in [
        "Birch to Cross in Evreux weekdays 8:00",
        "in Evreux, Birch to Cross weekdays 8:00",
        "I take the tram in Evreux from Birch to Cross weekdays at 8am",
        "subscribe metro from Birch to Cross weekdays 8:00",
    ] {
        let mut chat = chat();
        chat.say(typed);
        assert_eq!(chat.summary(), "Birch>Cross mon-fri 08:00", "{typed}");
    }
    for typed in [
        "is the Gold line running?",
        "status Silver in Evreux",
        "status Ash to Dock",
    ] {
        let mut chat = chat();
        let reply = chat.say(typed);
        assert!(reply.verdict.is_some(), "{typed}: {}", reply.text());
        assert!(chat.commutes.is_empty());
    }
}

#[test]
fn a_question_settles_a_city_with_several_and_starts_only_the_one_chosen() {
    let mut chat = chat();
    let reply = chat.say("Kirk to Lodge in Nice weekdays 8:00");
    assert_eq!(reply.main, "With which operator in Nice?");
    assert_eq!(
        Vec::from_iter(reply.choices.iter().map(|it| &it.label)),
        ["Azur buses", "Town rail"]
    );
    assert!(chat.started.is_empty());
    chat.say("town rail");
    assert_eq!(chat.started, ["rail"]);
    assert_eq!(chat.summary(), "Kirk>Lodge mon-fri 08:00");
}

#[test]
fn a_question_is_answered_once_the_timetable_has_loaded() {
    let mut chat = chat();
    chat.loading = vec!["metro".into()];
    let first = chat.say("I take the tram in Evreux");
    assert!(
        first
            .main
            .starts_with("The timetable of Town metro is loading"),
        "{}",
        first.main
    );
    let second = chat.say("Birch to Cross weekdays 8:00");
    assert!(chat.commutes.is_empty());

    chat.loading.clear();
    let [first, second] = [first, second].map(|it| Input::Pressed(it.awaited.unwrap().button));
    assert!(chat.send(&first).is_expired);
    assert!(chat.send(&second).change.is_some());
    assert_eq!(chat.summary(), "Birch>Cross mon-fri 08:00");
}

#[test]
fn an_operator_stays_in_view_for_an_hour_or_while_it_is_followed() {
    let mut chat = chat();
    chat.say("status Silver in Evreux");
    chat.now += jiff::SignedDuration::from_mins(50);
    assert!(chat.say("status Silver").verdict.is_some());
    chat.now += jiff::SignedDuration::from_mins(20);
    let reply = chat.say("status Silver");
    assert!(
        reply.is_refusal && reply.text().contains("in Lyon"),
        "{}",
        reply.text()
    );

    chat.say("Birch to Cross in Evreux weekdays 8:00");
    chat.now += jiff::SignedDuration::from_hours(48);
    assert!(chat.say("status Silver").verdict.is_some());
}

#[test]
fn a_missing_key_and_the_limit_are_refused_with_what_to_do() {
    let mut chat = chat();
    let reply = chat.say("I take the bus in St Malo");
    assert!(reply.is_refusal);
    assert!(
        reply
            .main
            .contains("MAT_KEY. It comes from https://example.org/keys"),
        "{}",
        reply.main
    );
    let reply = chat.say("subscribe azur");
    assert!(
        reply.is_refusal && reply.main.contains("10 operators in the last hour"),
        "{}",
        reply.main
    );
}

#[test]
fn words_that_only_look_like_a_place_start_nothing() {
    let mut chat = chat();
    chat.say("Birch to Cross in Evreux weekdays 8:00");
    for typed in [
        "nice",
        "Birch to New Kirk weekdays 9:00",
        "Nice Street to Old Nice tomorrow 9:00",
        "why was I not told of Nice",
        "call it new kirk",
        "operators Nice",
    ] {
        let reply = chat.say(typed);
        assert!(!reply.main.contains("which operator"), "{typed}");
        assert_eq!(chat.started, ["metro"], "{typed}");
    }
    assert_eq!(
        chat.say("operators nice").main,
        "azur — Azur buses, Nice\nrail — Town rail, Nice"
    );
}

#[test]
fn a_place_outranks_a_line_that_another_operator_is_known_for() {
    let mut chat = chat();
    assert_eq!(
        chat.say("is the Gold Line running in Nice?").main,
        "With which operator in Nice?"
    );
}

#[test]
fn an_operator_in_view_answers_for_its_city_only_about_its_own_stations() {
    let mut chat = chat();
    chat.say("status town rail");
    assert_eq!(chat.started, ["rail"]);
    let reply = chat.say("is the 1 running in Nice?");
    assert_eq!(reply.main, "With which operator in Nice?");
    assert!(chat.say("status Kirk to Lodge in Nice").verdict.is_some());
}

#[test]
fn an_operator_beside_its_city_needs_no_question() {
    let mut chat = chat();
    chat.say("town rail in Nice, Kirk to Lodge weekdays 8:00");
    assert_eq!(chat.summary(), "Kirk>Lodge mon-fri 08:00");
}

#[test]
fn a_city_of_another_region_is_not_taken_for_the_one_meant() {
    let mut chat = chat();
    let reply = chat.say("I take the tram in Evreux, Provence");
    assert!(reply.is_refusal);
    assert!(
        reply
            .main
            .starts_with("I know no operator in Evreux, Provence.")
    );
    assert!(chat.started.is_empty());
}

#[test]
fn the_place_of_a_holiday_starts_nothing() {
    for typed in [
        "pause until monday, on holiday in Nice",
        "away in Nice 3 jan to 7 jan",
    ] {
        let [mut with_catalog, mut without] = [chat(), chat()];
        for chat in [&mut with_catalog, &mut without] {
            chat.say("Birch to Cross in Evreux weekdays 8:00");
        }
        without.directory = Some(Directory::new(Vec::new()));
        let reply = with_catalog.say(typed);
        assert!(!reply.main.contains("which operator"), "{typed}");
        assert_eq!(reply.change.is_some(), without.say(typed).change.is_some());
        assert_eq!(with_catalog.started, ["metro"], "{typed}");
    }
}
