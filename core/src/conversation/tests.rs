use jiff::civil::date;
use proptest::prelude::*;

use super::*;

const OPERATORS: [(&str, &str); 2] = [("mbta", "MBTA"), ("bay-rail", "Bay Rail")];

fn understood(typed: &str) -> String {
    match Command::parse(typed, &OPERATORS) {
        Ok(Command::Subscribe(request)) => {
            let when: Vec<String> = request.when.iter().map(ToString::to_string).collect();
            let ride = request
                .from
                .zip(request.to)
                .map(|(from, to)| format!("{from}>{to}"));
            let zone = request.timezone.map(String::from);
            let parts = [
                request.operator,
                request.routes.join("+"),
                request.stops.join("+"),
                ride.unwrap_or_default(),
                when.join("+"),
            ];
            format!(
                "{}{}{}",
                parts.join("|"),
                zone.unwrap_or_default(),
                if request.accessibility { "♿" } else { "" }
            )
        }
        Ok(other) => format!("{other:?}"),
        Err(why) => why,
    }
}

#[test]
fn commands_are_read_as_people_type_them() {
    for (typed, meant) in [
        (
            "subscribe mbta red weekdays 7:30-9:30",
            "mbta|red|||mon-fri 07:30-09:30",
        ),
        (
            "  SUBSCRIBE  to Bay Rail from Ashby to “Park  Street” ",
            "bay-rail|||Ashby>Park Street|",
        ),
        (
            "subscribe mbta 66 and 1 on Mon–Fri from 7am to 9am",
            "mbta|66+1|||mon-fri 07:00-09:00",
        ),
        (
            "subscribe mbta weekdays 7-9am and 5-7pm from King’s Cross to Sun Valley",
            "mbta|||King's Cross>Sun Valley|mon-fri 07:00-09:00+mon-fri 17:00-19:00",
        ),
        (
            "subscribe mbta red at Davis, ‘Porter Square’ with elevators in Europe/Paris",
            "mbta|red|Davis+Porter Square||Europe/Paris♿",
        ),
        (
            "subscribe mbta Davis to Porter mon, wed 08:00-09:00, sat",
            "mbta|||Davis>Porter|mon,wed 08:00-09:00+sat",
        ),
        ("subscribe mbta 1 7 to 9 am", "mbta|1|||daily 07:00-09:00"),
        (
            "subscribe mbta red M-F at 7:30 - 9:30",
            "mbta|red|||mon-fri 07:30-09:30",
        ),
        (
            "subscribe mbta from Davis to Porter on the red line",
            "mbta|the red line||Davis>Porter|",
        ),
        (
            "subscribe mbta red weekdays 7-9am except wed and fri",
            "mbta|red|||mon,tue,thu 07:00-09:00",
        ),
        (
            "subscribe mbta red except on weekends",
            "mbta|red|||mon-fri",
        ),
        (
            "subscribe mbta red mon-wed 7-9am and 5-7pm except tue",
            "mbta|red|||mon,wed 07:00-09:00+mon,wed 17:00-19:00",
        ),
        (
            "subscribe mbta red mon-wed except tue 7-9am and 5-7pm",
            "mbta|red|||mon,wed 07:00-09:00+mon,wed 17:00-19:00",
        ),
        (
            "subscribe mbta red mon-wed 7-9am except tue, tue 8-10am",
            "mbta|red|||mon,wed 07:00-09:00+tue 08:00-10:00",
        ),
        (
            "subscribe mbta red mon to fri 7-9am and 5-7pm",
            "mbta|red|||mon-fri 07:00-09:00+mon-fri 17:00-19:00",
        ),
        (
            "subscribe mbta at Ruggles and Back Bay",
            "mbta||Ruggles+Back Bay||",
        ),
        (
            "subscribe mbta at Sutton in Ashfield, \"Tomorrow Square\"",
            "mbta||Sutton in Ashfield+Tomorrow Square||",
        ),
        ("/commute stauts", "Status"),
        ("subscribe", "Form"),
        ("", "Help"),
    ] {
        assert_eq!(understood(typed), meant, "{typed}");
    }
}

#[test]
fn mistakes_get_a_suggestion_and_change_nothing() {
    for (typed, answer) in [
        ("subscibe mbta", "did you mean \"subscribe\"?"),
        ("subscribe mtba red", "did you mean \"mbta\"?"),
        (
            "subscribe mbta red wekdays 7:30-9:30",
            "did you mean \"weekdays\"",
        ),
        ("subscribe mbta red weekdays 7-9", "morning or evening"),
        (
            "subscribe mbta red weekdays 4:30-6:30",
            "morning or evening",
        ),
        (
            "subscribe mbta red weekdays 8:00-9:00 and 6:00-7:00",
            "morning or evening",
        ),
        ("subscribe mbta orange mornings", "by the clock"),
        (
            "subscribe mbta red between Davis and Porter",
            "Write a ride as",
        ),
        ("subscribe mbta from Davis", "both ends"),
        (
            "subscribe mbta red weekdays 7-9am except holidays",
            "takes days of the week",
        ),
        (
            "subscribe mbta from Davis to Porter and back",
            "\"subscribe mbta from Porter to Davis\"",
        ),
        (
            "subscribe mbta Davis to Porter 7-9am and back 5-7pm",
            "\"subscribe mbta from Porter to Davis\"",
        ),
        (
            "subscribe mbta red weekdays 7-9am and back",
            "Leave out \"and back\"",
        ),
        (
            "subscribe mbta harbour tomorrow 8am-9am",
            "In place of \"tomorrow\", give the date",
        ),
        ("subscribe mbta red today", "give the date"),
        (
            "subscribe mbta red weekdays 7-9am in Oslo",
            "\"in Europe/Oslo\"",
        ),
        (
            "subscribe mbta red in new york weekdays 7-9am",
            "\"in America/New_York\"",
        ),
        ("subscribe mbta in Europe/Pariss", "Europe/Paris"),
    ] {
        assert!(
            understood(typed).contains(answer),
            "{typed}: {}",
            understood(typed)
        );
    }
}

#[test]
fn a_pause_ends_on_the_next_such_day() {
    let monday = date(2027, 1, 4);
    for (typed, day) in [
        ("until Monday", 11),
        ("until tomorrow", 5),
        ("for 2 weeks", 18),
        ("till 9 Jan", 9),
        ("for a week", 11),
        ("until Jan 9th", 9),
        ("until next week", 11),
        ("for two weeks", 18),
        ("until thurs", 7),
        ("for today", 5),
    ] {
        assert_eq!(read_date(typed, monday), Ok(date(2027, 1, day)), "{typed}");
    }
    assert!(read_date("until 2026-01-01", monday).is_err());
}

proptest! {
    #![proptest_config(crate::fixtures::seeded(1000))]

    #[test]
    fn no_text_makes_the_parser_panic(
        typed in "(subscribe |pause )?(mbta |to |from |at |in |and |, |\"|'|except |back |mon |\
                  7-9am |7 |pm |é|\\PC){0,12}"
    ) {
        prop_assert!(!understood(&typed).is_empty());
    }
}
