//! A way round a suspension, from a stored timetable to every channel.

use crate::support::feed::gtfs_zip;
use crate::support::prelude::*;
use crate::support::scratch;

/// The Red Line and bus 7 both go from Ash to Elm, at all hours.
fn timetable() -> Vec<u8> {
    let routes = [
        "route_id,route_short_name,route_long_name,route_type",
        "red,,Red Line,1",
        "7,7,,3",
    ];
    let stops = ["stop_id,stop_name", "a,Ash", "b,Birch", "e,Elm"];
    let trips = ["route_id,trip_id", "red,train", "7,bus"];
    let stop_times = [
        "trip_id,stop_id,stop_sequence,arrival_time,departure_time",
        "train,a,1,08:00:00,08:00:00",
        "train,b,2,08:05:00,08:05:00",
        "train,e,3,08:10:00,08:10:00",
        "bus,a,1,08:00:00,08:00:00",
        "bus,e,2,08:25:00,08:25:00",
    ];
    let frequencies = [
        "trip_id,start_time,end_time,headway_secs",
        "train,00:00:00,24:00:00,600",
        "bus,00:00:00,24:00:00,600",
    ];
    gtfs_zip(&[
        ("routes.txt", &routes),
        ("stops.txt", &stops),
        ("trips.txt", &trips),
        ("stop_times.txt", &stop_times),
        ("frequencies.txt", &frequencies),
    ])
}

#[test]
fn every_channel_is_offered_the_way_round() {
    let feed = Feed::start(&[]);
    let channels = Channels::start();
    let gtfs = scratch::file("gtfs.zip", timetable());
    let keys = format!("gtfs = {gtfs:?}\ntimezone = 'Europe/Oslo'");
    let config = Config::fresh().operator_at("metro", &feed.alerts_url(), &keys);
    let mut config = channels.add_to(config);
    for id in Channels::IDS {
        config = config.subscribe_with(id, "metro", "from = 'Ash'\nto = 'Elm'");
    }
    let cut = Alert::new("1", "No trains between Birch and Elm");
    let cut = cut.with_no_service().on("red");
    let mut service = Service::start(&config);
    service.wait_for_timetable();
    feed.publish(&[&cut]);

    for inbox in channels.chats() {
        let text = inbox.wait_for(New, &cut).text;
        assert_says(&text, &["Way round from Ash", "Route 7 to Elm"]);
    }
    let event = channels.signed.inbox.wait_for(New, &cut);
    assert_says(&event.payload.to_string(), &["ways_round", "\"seconds\""]);
    channels.assert_story(&cut, &[New]);
}
