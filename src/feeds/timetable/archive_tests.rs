//! Several archives, archives within one, and some agencies of one.

use std::io::{Cursor, Write};

use jiff::civil::date;
use linewatch_core::transit::{ReusedIds, Selector, Timetable};
use zip::write::{SimpleFileOptions, ZipWriter};

use super::{Input, TimetableError};

fn zip<T: AsRef<[u8]>>(files: &[(&str, T)]) -> Vec<u8> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in files {
        zip.start_file(*name, SimpleFileOptions::default()).unwrap();
        zip.write_all(content.as_ref()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

fn read(zips: &[Vec<u8>], agencies: &[&str]) -> Result<Timetable, TimetableError> {
    let input = |bytes: &Vec<u8>| Input::Zip(Box::new(Cursor::new(bytes.clone())));
    let agencies = Vec::from_iter(agencies.iter().map(|id| id.to_string()));
    super::read(zips.iter().map(input).collect(), &agencies)
}

/// One trip `t` of the service `s`, from the stop `1` to the stop `hub`, on a day of May 2030.
fn line(route: &str, first_stop: &str, day: u8) -> Vec<u8> {
    let (route_id, _) = route.split_once(',').unwrap();
    zip(&[
        ("routes.txt", format!("route_id,route_long_name\n{route}")),
        (
            "stops.txt",
            format!("stop_id,stop_name\n1,{first_stop}\nhub,Hub"),
        ),
        (
            "trips.txt",
            format!("trip_id,route_id,service_id\nt,{route_id},s"),
        ),
        (
            "stop_times.txt",
            "trip_id,stop_id,stop_sequence,departure_time\nt,1,1,8:00:00\nt,hub,2,8:10:00".into(),
        ),
        (
            "calendar_dates.txt",
            format!("service_id,date,exception_type\ns,203005{day},1"),
        ),
    ])
}

/// Each trip with its route, its stops and its days in May.
fn trips(timetable: &Timetable) -> Vec<String> {
    let network = &timetable.network;
    let trips = timetable.schedule.as_ref().unwrap().trips();
    let describe = |trip: linewatch_core::transit::Trip| {
        let stops = Vec::from_iter(trip.calls().map(|call| network.stop_name(call.stop)));
        let days = Vec::from_iter((1..=31).filter(|day| trip.runs_on(date(2030, 5, *day))));
        let route = network.route_name(trip.route());
        format!("{} {route} {} {days:?}", trip.id(), stops.join("-"))
    };
    trips.map(describe).collect()
}

#[test]
fn what_archives_share_is_merged_and_what_only_has_the_same_id_is_kept_apart() {
    let both = read(&[line("r,Red", "Elm", 10), line("r,Blue", "Oak", 11)], &[]).unwrap();
    let expected = [
        "archive1_t Red Elm-Hub [10]",
        "archive2_t Blue Oak-Hub [11]",
    ];
    assert_eq!(trips(&both), expected);
    let stops = Vec::from_iter(both.network.stops.keys());
    assert_eq!(stops, ["archive1_1", "archive2_1", "hub"]);
    assert!(both.network.bad_rows.is_empty());
}

#[test]
fn a_trip_that_two_archives_repeat_is_one_trip_on_the_days_of_both() {
    let both = read(&[line("r,Red", "Elm", 10), line("r,Red", "Elm", 11)], &[]).unwrap();
    assert_eq!(trips(&both), ["t Red Elm-Hub [10, 11]"]);
}

#[test]
fn a_feeds_id_with_two_meanings_is_settled_by_its_route_or_stands_for_both() {
    let both = read(&[line("r,Red", "Elm", 10), line("b,Blue", "Oak", 10)], &[]).unwrap();
    let reused = ReusedIds::of(&both.network);
    let ids = |route: Option<&str>| {
        let readings = reused.readings(Selector {
            route: route.map(Into::into),
            stop: Some("1".into()),
            trip: Some("t".into()),
            ..Selector::default()
        });
        let ids = |it: Selector| format!("{} {}", it.stop.unwrap(), it.trip.unwrap());
        Vec::from_iter(readings.into_iter().map(ids))
    };
    assert_eq!(ids(Some("b")), ["archive2_1 archive2_t"]);
    assert_eq!(
        ids(None),
        ["archive1_1 archive1_t", "archive2_1 archive2_t"]
    );
}

#[test]
fn archives_within_one_read_as_a_list_does() {
    let parts = [line("r,Red", "Elm", 10), line("b,Blue", "Oak", 11)];
    let outer = zip(&[
        ("2/google_transit.zip", zip(&[("deeper.ZIP", &parts[1])])),
        ("1/google_transit.zip", parts[0].clone()),
        ("1/._google_transit.zip", b"not a zip".to_vec()),
        ("maps.zip", zip(&[("map.pdf", "lines")])),
    ]);
    let nested = read(&[outer], &[]).unwrap();
    assert_eq!(nested.digest, read(&parts, &[]).unwrap().digest);
}

#[test]
fn inner_archives_that_are_broken_or_too_much_are_refused_with_the_cause() {
    let good = line("r,Red", "Elm", 10);
    let deep = (0..4).fold(good.clone(), |inner, _| zip(&[("a.zip", inner)]));
    let names = Vec::from_iter((0..101).map(|number| format!("{number}.zip")));
    let many = Vec::from_iter(names.iter().map(|name| (name.as_str(), &good)));
    // Each is too small to be suspect by itself.
    let padded = zip(&[(
        "stops.txt",
        format!("stop_id,stop_name{}", "\n".repeat(3 << 20)),
    )]);
    let cases = [
        (deep, "more than 3 levels"),
        (zip(&many), "more than 100 archives"),
        (zip(&[("a.zip", &padded), ("b.zip", &padded)]), "zip bomb"),
        (zip(&[("a.zip", vec![0; 5 << 20])]), "zip bomb"),
        (
            zip(&[("a.zip", &good[..]), ("b.zip", &good[..200])]),
            "cut off",
        ),
        (
            zip(&[("a.zip", zip(&[("map.pdf", "lines")]))]),
            "neither routes.txt",
        ),
    ];
    for (outer, cause) in cases {
        let error = read(&[outer], &[]).unwrap_err().to_string();
        assert!(error.contains(cause), "{cause}: {error}");
    }
    let error = read(&[good, b"<html>".to_vec()], &[])
        .unwrap_err()
        .to_string();
    assert!(error.starts_with("in archive 2, it is an HTML"), "{error}");
}

fn region() -> Vec<u8> {
    zip(&[
        (
            "agency.txt",
            "agency_id,agency_name,agency_timezone\nA,Ann,Europe/Oslo\nB,Bob,Europe/Paris",
        ),
        ("routes.txt", "route_id,agency_id\na,A\nb,B"),
        (
            "stops.txt",
            "stop_id,stop_name,parent_station\nelm,Elm\noak,Oak\nhub,Hub\nh1,H,hub\nh2,H,hub",
        ),
        ("trips.txt", "trip_id,route_id,service_id\nta,a,sa\ntb,b,sb"),
        (
            "stop_times.txt",
            "trip_id,stop_id,stop_sequence\nta,elm,1\ntb,oak,1\nta,h1,2\ntb,h2,2",
        ),
        (
            "calendar_dates.txt",
            "service_id,date,exception_type\nsa,20300510,1\nsb,20300511,1",
        ),
        (
            "frequencies.txt",
            "trip_id,start_time,end_time,headway_secs\nta,8:00:00,9:00:00,600",
        ),
        ("transfers.txt", "from_stop_id,to_stop_id\nelm,oak\nh1,h2"),
    ])
}

#[test]
fn only_the_named_agencies_are_kept() {
    let own = read(&[region(), line("r,Red", "Ash", 12)], &["B", "gone"]).unwrap();
    let network = &own.network;
    assert_eq!(trips(&own), ["tb b Oak-Hub [11]"]);
    assert_eq!(Vec::from_iter(network.routes.keys()), ["b"]);
    assert_eq!(
        Vec::from_iter(network.stops.keys()),
        ["h1", "h2", "hub", "oak"]
    );
    assert_eq!(network.timezone.as_deref(), Some("Europe/Paris"));
    assert_eq!((network.agencies.len(), network.changes.len()), (2, 1));
    assert!(network.bad_rows.is_empty());
}

#[test]
fn agencies_that_it_lacks_are_refused_unless_it_names_none() {
    let error = read(&[region()], &["C"]).unwrap_err().to_string();
    assert!(
        error.contains("`agencies`") && error.contains("A and B"),
        "{error}"
    );
    let whole = read(&[line("r,Red", "Elm", 10)], &["C"]).unwrap();
    assert_eq!(trips(&whole), ["t Red Elm-Hub [10]"]);
}

/// With no match of the longest length, a Deflate stream is one of Deflate64 too.
#[test]
fn deflate64_is_read() {
    let mut bytes = zip(&[("routes.txt", "route_id,route_long_name\nr,Red")]);
    let directory = bytes.windows(4).position(|it| it == b"PK\x01\x02").unwrap();
    for method in [8, directory + 10] {
        assert_eq!(std::mem::replace(&mut bytes[method], 9), 8);
    }
    assert_eq!(read(&[bytes], &[]).unwrap().network.route_name("r"), "Red");
}

#[test]
fn trips_with_unknown_ids_are_counted_in_each_archive_and_among_the_kept_agencies() {
    let flawed = zip(&[
        ("routes.txt", "route_id,agency_id\na,A\nb,B"),
        (
            "trips.txt",
            "trip_id,route_id,service_id\nta,a,s\ntb,b,s\nlost,c,s",
        ),
    ]);
    // The service `s` of one archive is not that of another.
    let zips = [line("r,Red", "Elm", 10), flawed, line("r,Red", "Elm", 11)];
    let count = |agencies| read(&zips, agencies).unwrap().network.bad_rows["trips.txt"];
    assert_eq!(count(&[]), 3);
    assert_eq!(count(&["B"]), 2);
}
