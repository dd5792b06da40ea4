use proptest::prelude::*;

use super::*;

#[test]
fn windows_are_read_as_people_type_them() {
    for (typed, meant) in [
        ("weekdays 7:30-9:30", "mon-fri 07:30-09:30"),
        ("Mon–Fri 7am-9am", "mon-fri 07:00-09:00"),
        ("daily", "daily"),
        ("weekdays 7:42", "mon-fri 07:42"),
        ("Sat at 5.30 PM", "sat 17:30"),
        ("5-7 PM on Tuesdays and Thursdays", "tue,thu 17:00-19:00"),
        ("fri 23:00-01:00", "fri 23:00-01:00"),
        ("fri 11pm to 1am", "fri 23:00-01:00"),
        ("sat-mon 9.15am-noon", "mon,sat,sun 09:15-12:00"),
        ("2027-01-09 10:00-14:00", "2027-01-09 10:00-14:00"),
        ("2027-01-09", "2027-01-09"),
        ("weekends 00:00-24:00", "sat,sun"),
        ("16-19", "daily 16:00-19:00"),
        ("weekdays except wed 7-9am", "mon,tue,thu,fri 07:00-09:00"),
        ("7-9am except weekends", "mon-fri 07:00-09:00"),
    ] {
        assert_eq!(
            typed.parse::<Window>().map(String::from).as_deref(),
            Ok(meant),
            "{typed}"
        );
    }
}

#[test]
fn an_ambiguous_window_is_refused_with_the_reason() {
    for (typed, reason) in [
        ("weekdays 7-9", "morning or evening"),
        ("weekdays 9:00-5:00", "morning or evening"),
        ("daily 11-1pm", "morning or evening"),
        ("t 07:00-09:00", "tuesday or thursday"),
        ("01/02/2027 10:00-14:00", "day-first or month-first"),
        ("mon 08:00-08:00", "same time"),
        ("mon 25:00-26:00", "not a time of day"),
        ("wekdays 07:00-09:00", "did you mean \"weekdays\""),
        ("mon 7", "needs minutes"),
        ("mon 07:00 09:00", "one start and end"),
        ("weekdays except sat", "saturday is not one of the days"),
        ("mon except mon", "leaves no day"),
        ("weekdays except 2027-01-08", "not dates"),
    ] {
        let error = typed.parse::<Window>().unwrap_err();
        assert!(error.contains(reason), "{typed}: {error}");
    }
}

fn occurrence(window: &str) -> String {
    let zone: Zone = "America/New_York".parse().unwrap();
    let window: Window = window.parse().unwrap();
    let (start, end) = window.times.on(window.date().unwrap(), &zone).unwrap();
    format!("{start} {end}")
}

#[test]
fn a_skipped_time_moves_forward() {
    assert_eq!(
        occurrence("2027-03-14 02:30-04:00"),
        "2027-03-14T07:30:00Z 2027-03-14T08:00:00Z"
    );
}

#[test]
fn a_repeated_time_gives_the_earlier_start_and_the_later_end() {
    assert_eq!(
        occurrence("2027-11-07 01:15-01:45"),
        "2027-11-07T05:15:00Z 2027-11-07T06:45:00Z"
    );
}

#[test]
fn a_window_that_would_be_ambiguous_if_typed_is_read_back_as_stored() {
    let window: Window = "mon 11am-10am".parse().unwrap();
    assert!(window.to_string().parse::<Window>().is_err());
    assert_eq!(Window::try_from(window.to_string()), Ok(window));
}

const TYPED_WINDOW: &str = "(mon|fri|sun-tue|daily|é|)[ ,]?\
    [0-2]?[0-9](:[0-6][05])?(am|pm)?-[0-2]?[0-9](:[0-6][05])?(am|pm)?";

proptest! {
    #![proptest_config(crate::fixtures::seeded(512))]

    #[test]
    fn whatever_is_accepted_reads_back_the_same(typed in TYPED_WINDOW) {
        if let Ok(window) = typed.parse::<Window>() {
            prop_assert_eq!(Window::try_from(window.to_string()), Ok(window));
        }
    }
}
