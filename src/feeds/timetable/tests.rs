use std::io::Write;
use std::sync::Arc;

use linewatch_core::transit::{Network, Position, Timetable};
use zip::write::{SimpleFileOptions, ZipWriter};

use super::archive::Archive;
use super::error::TimetableError;
use super::tables;

const ROUTES: (&str, &[u8]) = ("routes.txt", b"route_id,route_long_name\nr,Red Line\n");

fn zipped(files: &[(&str, &[u8])]) -> Result<Arc<Network>, TimetableError> {
    Ok(timetable(files)?.network)
}

pub fn timetable(files: &[(&str, &[u8])]) -> Result<Timetable, TimetableError> {
    let mut zip = ZipWriter::new(tempfile::tempfile().unwrap());
    for (name, content) in files {
        zip.start_file(*name, SimpleFileOptions::default()).unwrap();
        zip.write_all(content).unwrap();
    }
    tables::read(vec![Archive::zip(Box::new(zip.finish().unwrap()))?], &[])
}

#[test]
fn untidy_tables_in_a_subfolder_are_read_and_cleaned() {
    let network = zipped(&[
        ("__MACOSX/stops.txt", b"\0\x05"),
        ("city/gtfs/agency.txt", b"agency_timezone\n Europe/Paris\n"),
        (
            "city/gtfs/Routes.txt",
            b"\xef\xbb\xbf\"route_color\", route_id ,route_long_name\r\n\
              #da291c,r, \"Re\0d\x1b\"\r\nred,b\r\n",
        ),
        (
            "city/gtfs/stops.txt",
            b"stop_name,stop_id,parent_station\nOp\xc3\xa9ra,o,gone,extra\n,,\n",
        ),
    ])
    .unwrap();
    assert_eq!(network.timezone.as_deref(), Some("Europe/Paris"));
    assert_eq!(
        (network.route_name("r"), network.stop_name("o")),
        ("Red", "Opéra")
    );
    assert_eq!(
        (
            network.routes["r"].colour.as_deref(),
            network.routes["b"].colour.as_deref()
        ),
        (Some("DA291C"), None)
    );
}

#[test]
fn shuffled_stop_times_give_patterns_of_stations_without_trips_that_turn_back() {
    let network = zipped(&[
        ROUTES,
        (
            "stops.txt",
            b"stop_id,stop_name,parent_station\na,A\na1,A,a\nb,B\nc,C\n",
        ),
        (
            "trips.txt",
            b"trip_id,route_id,direction_id\nall,r,0\nshort,r,0\n\
            fast,r,0\nback,r,1\n",
        ),
        (
            "stop_times.txt",
            b"trip_id,stop_id,stop_sequence\nall,c,10\nshort,b,1\nback,b,2\n\
            all,a1,1\nfast,a,1\nshort,c,2\nall,b,9\nfast,c,2\nback,c,1\nlost,a,1\n",
        ),
    ])
    .unwrap();
    let found: Vec<_> = network.routes["r"]
        .patterns
        .iter()
        .map(|p| (p.direction, p.stations.concat()))
        .collect();
    assert_eq!(
        found,
        [
            (Some(0), "abc".into()),
            (Some(0), "ac".into()),
            (Some(1), "cb".into())
        ]
    );
    assert_eq!(
        network.services[network.trips["back"] as usize],
        ("r".to_owned(), Some(1))
    );
}

#[test]
fn a_stop_has_a_position_only_if_both_numbers_are_sound() {
    let stops = b"stop_id,stop_name,stop_lon,stop_lat\n\
        a,A, -71.06,42.35\nb,B,,42.35\nc,C,0,0\nd,D,NaN,1\ne,E,1,91\n";
    let network = zipped(&[("stops.txt", stops)]).unwrap();
    let positions = Vec::from_iter(network.stops.values().map(|stop| stop.position));
    assert!(positions[0].is_some());
    assert_eq!(
        positions,
        [Position::new(42.35, -71.06), None, None, None, None]
    );
}

#[test]
fn a_byte_that_is_not_utf_8_costs_one_character() {
    let network = zipped(&[("stops.txt", b"stop_id,stop_name\no,Op\xe9ra\n")]).unwrap();
    assert_eq!(network.stop_name("o"), "Op\u{fffd}ra");
}

#[test]
fn a_bad_table_is_refused_with_its_cause() {
    let cases: [(&[u8], &str); 4] = [
        (&vec![b'0'; 5 << 20], "zip bomb"),
        (&vec![b'0'; 2 << 20], "longer than 1 MiB"),
        (b"stop_id;stop_name\n", "stops.txt has no stop_id"),
        (
            b"stop_id,stop_name,parent_station\na,\"A,\nb,B,\n",
            "line 2 that is never closed",
        ),
    ];
    for (stops, cause) in cases {
        let error = zipped(&[ROUTES, ("stops.txt", stops)])
            .unwrap_err()
            .to_string();
        assert!(error.contains(cause), "{error}");
    }
}
