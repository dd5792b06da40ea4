//! The operator that dumps have had since 0.2.0. It has two feeds, a schedule and live times.

use jiff::{SignedDuration, Timestamp};

use super::proxy::Proxy;
use crate::support::feed::gtfs_zip;
use crate::support::prelude::*;
use crate::support::trips::{cancelled, trip_feed};

const TIMETABLE: &str = "/gtfs.zip";
const TRIPS: &str = "/trips";

pub struct Tram {
    /// The first feed, whose host also has the timetable and the trip feed.
    pub north: Feed,
    pub south: Feed,
    /// In the first feed. Only its words say that it leaves the ride from Ash to Birch alone.
    pub closure: Alert,
    /// In the second feed. It delays the whole line.
    pub power: Alert,
    /// Its `[[operators]]` table.
    pub keys: String,
}

impl Tram {
    /// Its timetable cannot be downloaded until `serve_timetable`.
    pub fn start(proxy: &Proxy) -> Self {
        let [north, south] = [(); 2].map(|()| Feed::start(&[]));
        let urls = [
            proxy.name("north", &north.alerts_url()),
            proxy.name("south", &south.alerts_url()),
        ];
        let gtfs = proxy.name("north", &north.serve(TIMETABLE, Reply::status(404)));
        let trips = proxy.name("north", &north.serve(TRIPS, Reply::status(404)));
        let keys = format!(
            "id = 'tram'\nurl = {urls:?}\ninterval = '1s'\ngtfs = {gtfs:?}\n\
             trip_updates = {trips:?}\ntrip_interval = '1s'"
        );
        let closure = Alert::new("closure", "No trams between Cedar and Elm");
        let power = Alert::new("power", "Power failure is holding trams");
        Self {
            north,
            south,
            closure: closure.with_no_service().on("hill"),
            power: power.on("hill").at("elm"),
            keys,
        }
    }

    pub fn publish_as_dumped(&self) {
        self.north.publish(&[&self.closure]);
        self.south.publish(&[&self.power]);
    }

    /// Each day a tram leaves Harbour for Mill at 05:10, and one goes the other way at `leaves`.
    pub fn serve_timetable(&self, leaves: Timestamp) {
        let midnight = Timestamp::from_second(leaves.as_second() / 86_400 * 86_400).unwrap();
        let call = |stop: &str, sequence: i64| {
            let at = leaves + SignedDuration::from_mins(20 * sequence);
            let minutes = at.duration_since(midnight).as_mins();
            let time = format!("{:02}:{:02}:00", minutes / 60, minutes % 60);
            format!("out,{stop},{sequence},{time},{time}")
        };
        let routes = [
            "route_id,route_long_name,route_type",
            "shore,Shore Line,0",
            "hill,Hill Line,0",
        ];
        let stops = [
            "stop_id,stop_name",
            "mill,Mill",
            "harbour,Harbour",
            "ash,Ash",
            "birch,Birch",
            "cedar,Cedar",
            "elm,Elm",
        ];
        let calendar = [
            "service_id,monday,tuesday,wednesday,thursday,friday,saturday,sunday,start_date,end_date",
            "daily,1,1,1,1,1,1,1,20200101,20991231",
        ];
        let trips = [
            "route_id,service_id,trip_id",
            "shore,daily,out",
            "shore,daily,back",
            "hill,daily,up",
        ];
        let stop_times = [
            "trip_id,stop_id,stop_sequence,arrival_time,departure_time",
            &call("mill", 0),
            &call("harbour", 1),
            "back,harbour,0,05:10:00,05:10:00",
            "back,mill,1,05:30:00,05:30:00",
            "up,ash,0,09:00:00,09:00:00",
            "up,birch,1,09:05:00,09:05:00",
            "up,cedar,2,09:10:00,09:10:00",
            "up,elm,3,09:15:00,09:15:00",
        ];
        let zip = gtfs_zip(&[
            ("agency.txt", &["agency_name,agency_timezone", "Tram,UTC"]),
            ("routes.txt", &routes),
            ("stops.txt", &stops),
            ("calendar.txt", &calendar),
            ("trips.txt", &trips),
            ("stop_times.txt", &stop_times),
        ]);
        let reply = Reply::status(200).body("application/zip", zip);
        self.north.serve(TIMETABLE, reply);
    }

    pub fn cancel_the_tram_to_harbour(&self) {
        let feed = trip_feed(&Timestamp::now().to_string(), &[cancelled("out")]);
        self.north.serve(TRIPS, Reply::status(200).text(&feed));
    }
}
