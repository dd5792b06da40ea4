#!/bin/sh
# Writes a timetable with 5 million stop times, in which no two rows of a trip are together, and
# one trip in five has running times of its own. `benches/run timetable` measures its loading.
set -eu
mkdir -p "${1:?usage: large-gtfs.sh FOLDER}"
cd "$1"
awk 'BEGIN {
    routes = 500; stops = 20000; trips = 125000; calls = 40
    srand(1)
    print "agency_name,agency_timezone\nBig City,Europe/Paris" > "agency.txt"
    print "route_id,route_short_name,route_type" > "routes.txt"
    for (r = 0; r < routes; r++) print "route-" r "," r ",3" > "routes.txt"
    print "stop_id,stop_name,stop_lat,stop_lon" > "stops.txt"
    for (s = 0; s < stops; s++)
        print "stop-" s ",Street " s "," 48 + s % 141 / 400 "," 2 + s / 50000 > "stops.txt"
    print "service_id,monday,tuesday,wednesday,thursday,friday,saturday,sunday," \
        "start_date,end_date\nweekday,1,1,1,1,1,0,0,20200101,20991231" > "calendar.txt"
    print "route_id,service_id,trip_id,direction_id,trip_headsign" > "trips.txt"
    for (t = 0; t < trips; t++) {
        printf "route-%d,weekday,weekday-trip-%d,%d,Terminus %d\n",
            t % routes, t, int(t / routes) % 2, t % (2 * routes) > "trips.txt"
        at[t] = 5 * 3600 + int(t / routes) * 280
    }
    print "trip_id,arrival_time,departure_time,stop_id,stop_sequence,pickup_type,drop_off_type" \
        > "stop_times.txt"
    for (c = 0; c < calls; c++) for (t = 0; t < trips; t++) {
        run = int(t / routes)
        stop = (t % routes * 37 + (run % 2 ? calls - c : c) + run % 10) % stops
        at[t] += 60 + (run % 5 ? (stop + run % 3) % 7 * 15 : int(rand() * 120))
        time = sprintf("%02d:%02d:%02d", at[t] / 3600, at[t] / 60 % 60, at[t] % 60)
        printf "weekday-trip-%d,%s,%s,stop-%d,%d,0,0\n", t, time, time, stop, c > "stop_times.txt"
    }
}'
