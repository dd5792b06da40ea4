-- Operators, their feeds of alerts, and their incidents.
--
-- From here on a body is a record, {"v": VERSION, "data": ...}, and SQL does not look inside one.

-- One polled URL of an operator.
CREATE TABLE feeds (
    operator      text COLLATE "C" NOT NULL
                  REFERENCES operators ON DELETE CASCADE ON UPDATE CASCADE,
    -- 0 for an operator's only URL, and a positive hash of the URL if it has several. An operator
    -- with no feed of alerts has one row, whose id is -1.
    id            integer NOT NULL,
    -- Where it stands in its operator's `url`, from 1.
    position      integer NOT NULL DEFAULT 1,
    next_poll     timestamptz,
    failing_since timestamptz,
    -- Since when the feed's own clock has stood still, once riders are to be told.
    frozen_since  timestamptz,
    -- Both are null until the first poll.
    clock         json,
    health        json,
    PRIMARY KEY (operator, id)
) WITH (fillfactor = 70);

INSERT INTO feeds (operator, id, next_poll, failing_since, clock, health)
SELECT id, 0, (health->>'next_poll')::timestamptz, failing_since,
       json_build_object('v', 1, 'data', clock), json_build_object('v', 1, 'data', health)
FROM operators;

-- Format 1 quoted servers in `last_error`, which is public.
UPDATE feeds SET health = regexp_replace(
    health::text,
    '("last_error": ?"(?:the body is an HTML page|the body is XML|the operator reports an error'
        '|TLS failed|its alerts could not be stored))(?: titled| with the root|:)(?:[^"\\]|\\.)*"',
    '\1"')::json;

ALTER TABLE operators RENAME has_gtfs TO has_timetable;
ALTER TABLE operators
    DROP clock,
    DROP failing_since,
    DROP health,
    ALTER vocabulary DROP DEFAULT,
    ALTER vocabulary DROP NOT NULL,
    -- The two parts of the timetable that is in use.
    ADD network text COLLATE "C" REFERENCES networks,
    ADD schedule text COLLATE "C" REFERENCES schedules,
    -- Of both together, as an alert's reach names them. Null for a timetable from format 1.
    ADD timetable_digest bigint,
    -- Since when its timetable has not loaded, or has been left out of the file.
    ADD timetable_failing_since timestamptz,
    ADD timetable_error text,
    -- The ids of the routes that its alerts have named. With no timetable, they serve as names.
    ADD seen_routes text[] NOT NULL DEFAULT '{}',
    -- The last version that deleted an incident. A reader that is further behind must start afresh.
    ADD erased_at_version bigint,
    -- The last `renamed_from` that was carried out.
    ADD renamed_from text,
    -- How many entries its `trip_updates` has.
    ADD trip_feeds integer NOT NULL DEFAULT 0,
    -- A digest of each URL that it polls, with its headers. Operators that have one in common are
    -- leased together.
    ADD fetches text[] NOT NULL DEFAULT '{}',
    -- It keeps only some agencies of its feeds.
    ADD has_agencies boolean NOT NULL DEFAULT false;

UPDATE operators o SET
    vocabulary = json_build_object('v', 1, 'data', vocabulary),
    network = (SELECT encode(sha256(body), 'hex') FROM networks_of_format_1 WHERE operator = o.id);
DROP TABLE networks_of_format_1;

-- Operators that were pruned while subscriptions followed them come back, so that they show as
-- unwatched.
WITH forgotten AS (
    INSERT INTO operators (id, name, epoch)
    SELECT DISTINCT operator, operator, 1 FROM subscriptions WHERE origin <> 'file'
    ON CONFLICT DO NOTHING RETURNING id
)
INSERT INTO feeds (operator, id, next_poll) SELECT id, 0, now() FROM forgotten;

-- Names now match more loosely, and more is told of outages, so every subscriber is planned again.
UPDATE operators SET
    timetable_failing_since = CASE WHEN NOT has_timetable THEN now() END,
    unannounced = '{*}';

-- The operators of the catalog that are to run.
CREATE TABLE operator_demand (
    operator   text COLLATE "C" PRIMARY KEY,
    until      timestamptz NOT NULL,
    -- A digest of the person whose question started it, for an hour.
    started_by text,
    started_at timestamptz
);

ALTER TABLE incidents
    -- The ids of its alerts, for finding an incident by one of them.
    ADD alert_ids text[] NOT NULL DEFAULT '{}',
    -- Format 1 stored a notice for staff as an alert that is closed. One that the feed still lists
    -- is erased at the next poll. Once it has left the feed, it cannot be told from a public one
    -- that was closed when first seen. Nobody was told of either, so both are then deleted.
    ADD audience_unknown boolean NOT NULL DEFAULT false;

-- Patterns, since a body that is damaged or holds \u0000 would stop the JSON operators.
UPDATE incidents SET
    alert_ids = ARRAY(
        SELECT replace(found[1], '\u0000', '\u0020')::json #>> '{}'
        FROM regexp_matches(body::text, '"alert":\{"id":("(?:[^"\\]|\\.)*")', 'g') found),
    audience_unknown = (ended_at = opened_at AND strpos(body::text, '"closed":true') > 0) IS TRUE,
    body = json_build_object('v', 1, 'data', body);

CREATE INDEX incidents_of_unknown_audience ON incidents (id) WHERE audience_unknown;

CREATE FUNCTION is_withheld(i incidents) RETURNS boolean LANGUAGE sql IMMUTABLE AS $$
    SELECT i.audience_unknown AND i.gone_at IS NOT NULL AND i.ended_at = i.opened_at
$$;
DELETE FROM incidents WHERE is_withheld(incidents);
