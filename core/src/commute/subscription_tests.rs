//! The keys of a subscription.

use super::{Audience, Spec};
use crate::transit::Zone;

fn spec(keys: &str) -> Spec {
    toml::from_str(&format!("destination = 'me'\noperator = 'metro'\n{keys}")).unwrap()
}

fn key(keys: &str) -> String {
    spec(keys).content_key()
}

#[test]
fn a_default_that_is_written_out_keeps_the_content_key() {
    for keys in [
        "lead = '30m'",
        "lead = '1800s'",
        "operator_wide = true",
        "briefing_at = '16:00'",
    ] {
        assert_eq!(key(keys), key(""), "{keys}");
    }
    for keys in [
        "lead = '0s'",
        "operator_wide = false",
        "briefing_at = '17:00'",
        "language = 'fr'",
        "level = 'major'",
    ] {
        assert_ne!(key(keys), key(""), "{keys}");
    }
}

#[test]
fn every_key_counts_towards_the_content_key_which_stays_the_same_between_releases() {
    let every_key = "
            name = 'work'
            back = ['weekdays 17:30']
            skip = ['holidays']
            report_at = '07:15'
            routes = ['Red']
            stops = ['Cedar']
            from = 'Ash'
            to = 'Elm'
            direction = 1
            when = ['weekdays 07:30-09:30', '2027-01-09']
            lead = '90m'
            timezone = 'America/New_York'
            briefing_at = '17:15'
            accessibility = true
            include = ['parking']
            operator_wide = false
            min_effect = 'delays'
            min_severity = 'warning'
            exclude = ['ball game']
            paused_until = '2027-01-11'
            mute = ['7k2m9qd41xfe']";
    for line in every_key.lines().skip(1) {
        assert_ne!(key(line), key(""), "{line}");
    }
    assert_eq!(key(every_key), "73510c0afbbeb55e");

    let other_keys = "
            legs = [{ from = 'Ash', to = 'Elm' }, { operator = 'ferry', routes = ['F1'], stops = ['Quay'], direction = 0 }]
            taking = ['2027-01-04 07:57']
            level = 'major'
            late = '5m'
            language = 'fr'";
    for line in other_keys.lines().skip(1) {
        assert_ne!(key(line), key(""), "{line}");
    }
    assert_eq!(key(other_keys), "a8d95057d5ec5fe7");
}

#[test]
fn it_is_over_once_its_last_dated_window_has_closed_in_its_own_zone() {
    let is_over = |keys: &str| spec(keys).is_over(Some(&Zone::UTC), crate::fixtures::minute(0));
    assert!(is_over("when = ['2025-03-02', '2026-03-02 07:00-08:00']"));
    assert!(!is_over(
        "when = ['2026-03-02 07:00-08:00']\ntimezone = 'America/New_York'"
    ));
    for keys in ["", "when = ['2026-03-02']", "when = ['2025-03-02', 'sun']"] {
        assert!(!is_over(keys), "{keys}");
    }
}

#[test]
fn values_that_choose_nothing_are_refused() {
    for (key, value) in [
        ("include", "['parking', 'service']"),
        ("min_effect", "'unknown'"),
        ("min_effect", "'other-effect'"),
        ("min_severity", "'unknown'"),
    ] {
        assert_eq!(
            spec(&format!("{key} = {value}"))
                .check()
                .map_err(|(key, _)| key),
            Err(key.to_owned())
        );
    }
    assert_eq!(
        spec("include = ['bikes']\nmin_effect = 'no-effect'\nmin_severity = 'info'").check(),
        Ok(())
    );
}

#[test]
fn one_leg_in_a_list_is_the_same_as_the_short_keys() {
    assert_eq!(
        spec("legs = [{ routes = ['Red'] }]"),
        spec("routes = ['Red']")
    );
    let both =
        "destination = 'me'\noperator = 'metro'\nroutes = ['Red']\nlegs = [{ stops = ['Ash'] }]";
    assert!(toml::from_str::<Spec>(both).is_err());
}

#[test]
fn a_commute_is_the_same_whatever_its_order_case_pause_and_level() {
    let own = spec("routes = ['Red', 'Blue']\nwhen = ['mon', 'fri']");
    let same = "routes = ['blue', 'RED']\nwhen = ['fri', 'mon']\nlevel = 'major'\npaused_until = '2027-01-11'";
    assert!(own.is_same_commute(&spec(same)));
    assert!(!own.is_same_commute(&spec("routes = ['Red', 'Blue']\nwhen = ['mon']")));
    assert!(!own.is_same_commute(&spec("routes = ['Red']\nwhen = ['mon', 'fri']")));
}

#[test]
fn two_names_settle_whether_commutes_are_the_same() {
    let work = spec("name = 'Work'\nroutes = ['Red']");
    assert!(work.is_same_commute(&spec("name = 'work'\nroutes = ['Blue']")));
    assert!(!work.is_same_commute(&spec("name = 'gym'\nroutes = ['Red']")));
}

#[test]
fn a_fault_in_a_leg_names_the_leg() {
    let key_at_fault = |keys| spec(keys).check().unwrap_err().0;
    assert_eq!(
        key_at_fault("legs = [{ routes = ['Red'] }, { from = 'Ash' }]"),
        "legs[1].from"
    );
    assert_eq!(key_at_fault("back = ['17:30']"), "back");
    assert_eq!(key_at_fault("name = ' '"), "name");
}

#[test]
fn late_is_the_key_or_else_goes_by_the_reader_and_the_level() {
    let minutes = |keys: &str, audience| spec(keys).late_for(audience).map(|it| it.as_mins());
    assert_eq!(minutes("", Audience::Flat), Some(10));
    assert_eq!(minutes("level = 'major'", Audience::Threaded), Some(20));
    assert_eq!(minutes("level = 'major'", Audience::Machine), None);
    assert_eq!(minutes("late = '1M'", Audience::Machine), Some(1));
    assert_eq!(
        minutes("late = '3h'\nlevel = 'major'", Audience::Flat),
        Some(180)
    );
    assert_eq!(minutes("late = 'Off'", Audience::Threaded), None);
}

#[test]
fn late_changes_a_commute_and_makes_no_other() {
    assert_ne!(key("late = '5m'"), key(""));
    assert_eq!(key("late = '300s'"), key("late = '5m'"));
    assert!(spec("late = '5m'").is_same_commute(&spec("late = 'off'")));
}

#[test]
fn a_late_that_makes_no_sense_is_refused_with_its_cause() {
    for (value, cause) in [
        ("'59s'", "from 1m to 3h"),
        ("'181m'", "from 1m to 3h"),
        ("'soon'", "neither a length of time"),
        ("10", "write \"10m\""),
        ("false", "or \"off\""),
    ] {
        let keys = format!("destination = 'me'\noperator = 'metro'\nlate = {value}");
        let error = toml::from_str::<Spec>(&keys).unwrap_err().to_string();
        assert!(error.contains(cause), "{value}: {error}");
    }
}
