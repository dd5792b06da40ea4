#!/bin/sh
# Writes a timetable with 5 million stop times, in which no two rows of a trip are together.
#     cargo build --profile dist
#     benches/large-gtfs.sh /tmp/large
#     /usr/bin/time -v target/dist/linewatch routes /tmp/large 499
set -eu
mkdir -p "${1:?usage: large-gtfs.sh FOLDER}"
cd "$1"
awk 'BEGIN {
    routes = 500; stops = 20000; trips = 125000; calls = 40
    print "route_id,route_short_name,route_type" > "routes.txt"
    for (r = 0; r < routes; r++) print "route-" r "," r ",3" > "routes.txt"
    print "stop_id,stop_name" > "stops.txt"
    for (s = 0; s < stops; s++) print "stop-" s ",Street " s > "stops.txt"
    print "route_id,trip_id,direction_id" > "trips.txt"
    for (t = 0; t < trips; t++)
        print "route-" t % routes ",weekday-trip-" t "," int(t / routes) % 2 > "trips.txt"
    print "trip_id,arrival_time,departure_time,stop_id,stop_sequence" > "stop_times.txt"
    for (c = 0; c < calls; c++) for (t = 0; t < trips; t++) {
        stop = (t % routes * 37 + c + int(t / routes) % 10) % stops
        printf "weekday-trip-%d,08:%02d:00,08:%02d:00,stop-%d,%d\n",
            t, c, c, stop, c > "stop_times.txt"
    }
}'
