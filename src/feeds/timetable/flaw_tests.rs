//! What a timetable with a flaw is refused for, or warned of.

use linewatch_core::message::timetable_warnings;
use linewatch_core::polling::Flaw;
use linewatch_core::transit::Timetable;

use super::error::TimetableError;
use super::tests::timetable;

const CLEAN: [(&str, &str); 9] = [
    (
        "agency.txt",
        "agency_id,agency_name,agency_timezone\n01,Metro,Europe/Paris\n",
    ),
    (
        "routes.txt",
        "route_id,agency_id,route_long_name\n007,01,Red\n",
    ),
    (
        "stops.txt",
        "stop_id,stop_name,parent_station\ncen,Central,\nc1,Track,cen\nelm,Elm,\n",
    ),
    (
        "trips.txt",
        "trip_id,route_id,service_id,trip_headsign\nt,007,wk,North\nu,007,wk,North\n",
    ),
    (
        "stop_times.txt",
        "trip_id,stop_id,stop_sequence\nt,c1,1\nt,elm,2\n",
    ),
    (
        "calendar.txt",
        "service_id,monday,tuesday,wednesday,thursday,friday,saturday,sunday,start_date,end_date\n\
         wk,1,1,1,1,1,0,0,20270101,20271231\n",
    ),
    (
        "calendar_dates.txt",
        "service_id,date,exception_type\nwk,20270105,2\n",
    ),
    (
        "frequencies.txt",
        "trip_id,start_time,end_time,headway_secs\nt,8:00:00,9:00:00,600\n",
    ),
    (
        "transfers.txt",
        "from_stop_id,to_stop_id,transfer_type\nc1,elm,0\n",
    ),
];

/// Each table that may be left out, and the first heading that it needs.
const REFUSED: [(&str, &str); 3] = [
    ("calendar.txt", "service_id"),
    ("calendar_dates.txt", "service_id"),
    ("frequencies.txt", "trip_id"),
];
const WARNED_OF: [(&str, &str); 2] = [
    ("agency.txt", "agency_timezone"),
    ("transfers.txt", "from_stop_id"),
];

const UNREADABLE_HEADINGS: [fn(&str) -> String; 5] = [
    |text| text.replace(',', ";"),
    |text| text.replace(',', "\t"),
    |text| format!("sep=,\n{text}"),
    |text| format!("#TYPE System.Object\n{text}"),
    |text| text.split_once('\n').unwrap().1.to_owned(),
];

/// The clean timetable with one table changed, and saved as Latin-1.
fn edited(table: &str, edit: impl Fn(&str) -> String) -> Result<Timetable, TimetableError> {
    let files = CLEAN.map(|(name, text)| {
        let text = if name == table {
            edit(text)
        } else {
            text.to_owned()
        };
        (name, Vec::from_iter(text.chars().map(|it| it as u8)))
    });
    timetable(&Vec::from_iter(
        files.iter().map(|(name, bytes)| (*name, &bytes[..])),
    ))
}

fn warnings(timetable: &Timetable) -> Vec<String> {
    timetable_warnings(&timetable.network, "2027-06-01T12:00Z".parse().unwrap())
}

fn lacks(table: &str, heading: &str) -> String {
    format!("{table} has no {heading} among the comma-separated headings of its first line")
}

#[test]
fn a_row_with_an_id_that_leads_nowhere_is_kept_and_counted_once() {
    for (table, old, new, expected) in [
        ("routes.txt", "007", "7", ("trips.txt", 2)),
        ("trips.txt", "t,007,wk", "t,007,WK", ("trips.txt", 1)),
        ("trips.txt", "t,007,wk", "t,7,WK", ("trips.txt", 1)),
        ("trips.txt", "service_id", "service", ("trips.txt", 2)),
        // All that is left of the service is a day on which it does not run.
        ("calendar.txt", "wk", "other", ("trips.txt", 2)),
        ("stops.txt", "Track,cen", "Track,CEN", ("stops.txt", 1)),
        ("agency.txt", "01", "1", ("routes.txt", 1)),
    ] {
        let network = edited(table, |text| text.replace(old, new))
            .unwrap()
            .network;
        let counts = network.bad_rows.iter().map(|(name, rows)| (&**name, *rows));
        assert_eq!(Vec::from_iter(counts), [expected], "{table}: {new}");
        let sizes = (
            network.routes.len(),
            network.stops.len(),
            network.trips.len(),
        );
        assert_eq!(sizes, (1, 3, 2));
    }
}

#[test]
fn unreadable_headings_refuse_a_timetable_whose_trips_would_be_wrong() {
    for (table, heading) in REFUSED {
        for edit in UNREADABLE_HEADINGS {
            let error = edited(table, edit).unwrap_err();
            assert_eq!(error.to_string(), lacks(table, heading));
            assert!(matches!(error.flaw(), Some(Flaw::Broken)));
        }
    }
    let error = edited("calendar.txt", |text| text.replace("sunday", "sun")).unwrap_err();
    assert_eq!(error.to_string(), lacks("calendar.txt", "sunday"));
}

#[test]
fn unreadable_headings_of_agencies_and_transfers_are_a_warning() {
    for (table, heading) in WARNED_OF {
        for edit in UNREADABLE_HEADINGS {
            let expected = format!("the timetable's {}", lacks(table, heading));
            assert_eq!(warnings(&edited(table, edit).unwrap()), [expected]);
        }
    }
}

#[test]
fn an_optional_table_with_no_rows_is_fine_whatever_its_headings() {
    let edits: [fn(&str) -> String; 3] = [
        |_| String::new(),
        |text| text.lines().next().unwrap().to_owned(),
        |text| text.lines().next().unwrap().replace(',', ";") + "\r\n;;\r\n",
    ];
    for (table, _) in REFUSED.into_iter().chain(WARNED_OF) {
        for edit in edits {
            let network = edited(table, edit).unwrap().network;
            // Without calendar.txt, the trips' service is unknown.
            let expected = Vec::from_iter((table == "calendar.txt").then_some("trips.txt"));
            assert_eq!(Vec::from_iter(network.bad_rows.keys()), expected, "{table}");
        }
    }
}

#[test]
fn transfers_between_trips_need_no_stops() {
    let rules = |_: &str| "from_trip_id,to_trip_id,transfer_type\nt,u,4\n".to_owned();
    assert!(warnings(&edited("transfers.txt", rules).unwrap()).is_empty());
}

#[test]
fn a_name_that_is_not_utf_8_is_a_warning_that_names_its_table() {
    for (table, name) in [
        ("agency.txt", "Metro"),
        ("routes.txt", "Red"),
        ("stops.txt", "Elm"),
        ("trips.txt", "North"),
    ] {
        let loaded = edited(table, |text| text.replace(name, "Noël")).unwrap();
        let expected = format!(
            "the timetable's {table} has text that is not UTF-8, such as \"No\u{fffd}l\"; \
             save it as UTF-8"
        );
        assert_eq!(warnings(&loaded), [expected]);
    }
}
