use jiff::civil::date;
use linewatch_core::transit::{Lapse, Schedule, Timetable};

use super::tests::timetable;

const HEADINGS: &str = "trip_id,stop_id,stop_sequence,arrival_time,departure_time\n";

/// The route `r`, the stops `a` to `d`, and these tables.
fn with(tables: &[(&str, &str)]) -> Timetable {
    let mut files: Vec<(&str, &[u8])> = vec![
        ("routes.txt", b"route_id\nr\n"),
        ("stops.txt", b"stop_id,stop_name\na,A\nb,B\nc,C\nd,D\n"),
    ];
    files.extend(tables.iter().map(|(name, text)| (*name, text.as_bytes())));
    timetable(&files).unwrap()
}

fn one_trip(stop_times: &str) -> Timetable {
    with(&[
        ("trips.txt", "trip_id,route_id\nt,r\n"),
        ("stop_times.txt", stop_times),
    ])
}

fn schedule(timetable: &Timetable) -> &Schedule {
    timetable.schedule.as_deref().unwrap()
}

/// Each stop with its arrival in minutes.
fn arrivals(timetable: &Timetable) -> Vec<(&str, i32)> {
    let calls = schedule(timetable).trip("t").unwrap().calls();
    calls.map(|call| (call.stop, call.arrival / 60)).collect()
}

#[test]
fn a_loop_past_midnight_with_untimed_stops_is_read_in_any_order() {
    let rows = "t,a,40,24:20:00,\nt,b,7,,\nt,a,0,23:48:00,23:50:00\nt,c,30,,\n";
    let loaded = one_trip(&format!("{HEADINGS}{rows}"));
    let expected = [("a", 1428), ("b", 1440), ("c", 1450), ("a", 1460)];
    assert_eq!(arrivals(&loaded), expected);
    let calls = schedule(&loaded).trip("t").unwrap().calls();
    assert!(calls.map(|call| call.sequence).eq([0, 7, 30, 40]));
    let pattern = &loaded.network.routes["r"].patterns[0];
    assert_eq!(pattern.stations.concat(), "abca");
    assert!(loaded.network.bad_rows.is_empty());
}

#[test]
fn a_table_saved_by_a_spreadsheet_reads_the_same() {
    let rows = format!("t,a,1.0,23:55,23:55\r\n,,,,\r\n{HEADINGS}t, b ,2.0, 0:05:00,0:05:00\r\n");
    let loaded = one_trip(&format!("\u{feff}{HEADINGS}{rows}"));
    assert_eq!(arrivals(&loaded), [("a", 1435), ("b", 1445)]);
    assert!(loaded.network.bad_rows.is_empty());
}

#[test]
fn a_bad_row_costs_that_row_and_a_bad_time_only_that_time() {
    let rows = "t,a,1,8:00:00,\nt,gone,2,8:01:00,\nt,d,x,8:02:00,\nlost,a,1,,\n\
        t,b,3,8:99:00,\nt,c,4,8:10:00,\n";
    let loaded = one_trip(&format!("{HEADINGS}{rows}"));
    assert_eq!(arrivals(&loaded), [("a", 480), ("b", 485), ("c", 490)]);
    assert_eq!(loaded.network.bad_rows["stop_times.txt"], 4);
}

#[test]
fn only_a_rule_of_no_pickup_or_no_drop_off_bars_a_stop() {
    let loaded = one_trip(
        "trip_id,stop_id,stop_sequence,pickup_type,drop_off_type\n\
         t,a,1,0,1\nt,b,2,2,1\nt,c,3,1,3\nt,d,4,1,\n",
    );
    let pattern = &loaded.network.routes["r"].patterns[0];
    assert_eq!(pattern.no_pickup, [2]);
    assert_eq!(pattern.no_drop_off, [1]);
    assert!(!schedule(&loaded).trip("t").unwrap().has_times());
}

#[test]
fn both_calendars_give_the_days_of_a_trip_and_of_the_timetable() {
    let loaded = with(&[
        (
            "trips.txt",
            "trip_id,route_id,service_id\nweek,r,w\nfair,r,f\nunlisted,r,u\n",
        ),
        (
            "calendar.txt",
            "service_id,monday,tuesday,wednesday,thursday,friday,saturday,sunday,\
             start_date,end_date\nw,1,1,1,1,1,0,0,20260302,2026-03-29\n\
             unused,1,1,1,1,1,1,1,20260101,20991231\nbad,1,1,1,1,1,1,1,02/03/2026,20260329\n",
        ),
        (
            "calendar_dates.txt",
            "service_id,date,exception_type\nw,20260303,2\nw,20260307,1\nf,20260401,1\n",
        ),
    ]);
    let days = |id: &str| -> Vec<i8> {
        let trip = schedule(&loaded).trip(id).unwrap();
        (1..=8)
            .filter(|day| trip.runs_on(date(2026, 3, *day)))
            .collect()
    };
    assert_eq!(days("week"), [2, 4, 5, 6, 7]);
    assert!(days("fair").is_empty());
    assert_eq!(days("unlisted").len(), 8);

    let covered = loaded.network.service_days.unwrap();
    let first = date(2026, 3, 2);
    let last = date(2026, 4, 1);
    assert_eq!(
        covered.lapse_on(date(2026, 3, 1)),
        Some(Lapse::NotBegun { first })
    );
    assert_eq!(covered.lapse_on(last), None);
    assert_eq!(
        covered.lapse_on(date(2026, 4, 2)),
        Some(Lapse::RunOut { last })
    );
    assert_eq!(loaded.network.bad_rows["calendar.txt"], 1);
}

#[test]
fn frequencies_and_transfers_are_kept() {
    let loaded = with(&[
        ("trips.txt", "trip_id,route_id\nt,r\nonce,r\n"),
        (
            "frequencies.txt",
            "trip_id,start_time,end_time,headway_secs,exact_times\n\
             t,22:00:00,01:00:00,1200,\nt,6:00:00,9:00:00,300,1\nt,9:00:00,10:00:00,0,\n",
        ),
        (
            "transfers.txt",
            "from_stop_id,to_stop_id,transfer_type,min_transfer_time\nc,d,3,\na,b,2,180\na,z,0,\n",
        ),
    ]);
    let schedule = schedule(&loaded);
    let frequencies = schedule.trip("t").unwrap().frequencies();
    let hours = frequencies.map(|it| (it.start / 3600, it.end / 3600, it.is_exact));
    assert_eq!(Vec::from_iter(hours), [(6, 9, true), (22, 25, false)]);
    assert!(!schedule.trip("once").unwrap().is_frequency_based());
    let changes = loaded.network.changes.iter();
    let rules = changes.map(|it| (it.to.as_str(), it.seconds));
    let expected = [("b", Some(180)), ("d", None)];
    assert_eq!(Vec::from_iter(rules), expected);
    assert_eq!(loaded.network.bad_rows.len(), 2);
}
