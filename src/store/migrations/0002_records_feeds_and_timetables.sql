-- A body is now a record, {"v": VERSION, "data": ...}, and SQL no longer looks inside one.

-- This comes before the tables are locked. A running replica that held the view while it waited for
-- them would deadlock with this migration, at every try.
DROP VIEW active_subscriptions;

-- No process of format 1 can use what follows, so each loses its leases and claims here. Its
-- polls and sends are then refused: they name an old epoch, or a routine or column that is gone.
LOCK TABLE replicas, operators, networks, incidents, destinations, subscriptions, threads;
DELETE FROM replicas;
UPDATE operators SET epoch = epoch + 1;
UPDATE destinations SET replica = NULL, epoch = epoch + 1, due_at = now() WHERE replica IS NOT NULL;

DO $$
DECLARE
    routine regprocedure;
BEGIN
    FOR routine IN
        SELECT oid FROM pg_proc
        WHERE proname ~ '^(save_changes|announce|record)_[0-9a-f]{16}_[0-9]+$'
          AND pg_function_is_visible(oid)
    LOOP
        EXECUTE format('DROP FUNCTION %s', routine);
    END LOOP;
END $$;

-- One polled URL of an operator. Its id is 0 for the operator's `url`.
CREATE TABLE feeds (
    operator      text COLLATE "C" NOT NULL REFERENCES operators ON DELETE CASCADE,
    id            integer NOT NULL,
    next_poll     timestamptz,
    failing_since timestamptz,
    -- Both are null until the first poll.
    clock         json,
    health        json,
    PRIMARY KEY (operator, id)
) WITH (fillfactor = 70);

INSERT INTO feeds
SELECT id, 0, (health->>'next_poll')::timestamptz, failing_since,
       json_build_object('v', 1, 'data', clock), json_build_object('v', 1, 'data', health)
FROM operators;

-- Operators that publish the same timetable share a row.
CREATE TABLE timetables (
    -- The SHA-256 of `network`.
    digest  text COLLATE "C" PRIMARY KEY,
    -- The version of the record in `network`, which is gzipped JSON with no envelope.
    version integer NOT NULL,
    network bytea NOT NULL,
    -- The days that its calendars cover, as YYYY-MM-DD in `timezone`. Null if they are not known.
    first_day text,
    last_day  text,
    timezone  text
);

-- A timetable's trips. They are apart from its network, which every replica needs at every claim.
CREATE TABLE schedules (
    -- The SHA-256 of `schedule`.
    digest   text COLLATE "C" PRIMARY KEY,
    -- The version of the record in `schedule`, which is gzipped Postcard.
    version  integer NOT NULL,
    schedule bytea NOT NULL
);

INSERT INTO timetables SELECT encode(sha256(body), 'hex'), 1, body FROM networks
ON CONFLICT DO NOTHING;

ALTER TABLE operators RENAME has_gtfs TO has_timetable;
ALTER TABLE operators
    DROP clock,
    DROP failing_since,
    DROP health,
    ALTER vocabulary DROP DEFAULT,
    ALTER vocabulary DROP NOT NULL,
    ADD timetable text COLLATE "C" REFERENCES timetables,
    ADD schedule text COLLATE "C" REFERENCES schedules,
    -- Of both together, as an alert's reach names them. Null for a timetable from format 1.
    ADD timetable_digest bigint;

UPDATE operators SET vocabulary = json_build_object('v', 1, 'data', vocabulary);
UPDATE operators o
SET timetable = encode(sha256(body), 'hex')
FROM networks WHERE operator = o.id;
DROP TABLE networks;

-- Operators that were pruned while subscriptions followed them come back, so that they show as
-- unwatched.
WITH forgotten AS (
    INSERT INTO operators (id, name, epoch)
    SELECT DISTINCT operator, operator, 1 FROM subscriptions WHERE origin <> 'file'
    ON CONFLICT DO NOTHING RETURNING id
)
INSERT INTO feeds (operator, id, next_poll) SELECT id, 0, now() FROM forgotten;

-- Since when the feed's own clock has stood still, once riders are to be told.
ALTER TABLE feeds ADD frozen_since timestamptz;

ALTER TABLE operators
    -- Since when its timetable has not loaded, or has been left out of the file.
    ADD timetable_failing_since timestamptz,
    ADD timetable_error text,
    -- The ids of the routes that its alerts have named. With no timetable, they serve as names.
    ADD seen_routes text[] NOT NULL DEFAULT '{}';

-- Names now match more loosely, and more is told of outages, so every subscriber is planned again.
UPDATE operators SET
    timetable_failing_since = CASE WHEN NOT has_timetable THEN now() END,
    unannounced = '{*}';

-- The ids of its alerts, for finding an incident by one of them.
ALTER TABLE incidents ADD alert_ids text[] NOT NULL DEFAULT '{}';

-- A pattern, since a body that is damaged or holds \u0000 would stop the JSON operators.
UPDATE incidents SET
    alert_ids = ARRAY(
        SELECT replace(found[1], '\u0000', '\u0020')::json #>> '{}'
        FROM regexp_matches(body::text, '"alert":\{"id":("(?:[^"\\]|\\.)*")', 'g') found),
    body = json_build_object('v', 1, 'data', body);

-- Format 1 stored a notice for staff as an alert that is closed. One that the feed still lists is
-- erased at the next poll. Once it has left the feed, it cannot be told from a public one that was
-- closed when first seen. Nobody was told of either, so both are then deleted.
ALTER TABLE incidents ADD audience_unknown boolean NOT NULL DEFAULT false;
UPDATE incidents SET audience_unknown = true
WHERE ended_at = opened_at AND strpos(body::text, '"closed":true') > 0;

CREATE INDEX incidents_of_unknown_audience ON incidents (id) WHERE audience_unknown;

CREATE FUNCTION is_withheld(i incidents) RETURNS boolean LANGUAGE sql IMMUTABLE AS $$
    SELECT i.audience_unknown AND i.gone_at IS NOT NULL AND i.ended_at = i.opened_at
$$;
DELETE FROM incidents WHERE is_withheld(incidents);

-- The last version that deleted an incident. A reader that is further behind must start afresh.
ALTER TABLE operators ADD erased_at_version bigint;

-- Format 1 quoted servers in `last_error`, which is public.
UPDATE feeds SET health = regexp_replace(
    health::text,
    '("last_error": ?"(?:the body is an HTML page|the body is XML|the operator reports an error'
        '|TLS failed|its alerts could not be stored))(?: titled| with the root|:)(?:[^"\\]|\\.)*"',
    '\1"')::json;

UPDATE threads SET body = json_build_object('v', 1, 'data', body);

-- The incidents that `attempt` is about. A first message has no thread yet to keep them from being
-- pruned.
ALTER TABLE destinations ADD attempt_incidents text[];

UPDATE destinations SET
    attempt_incidents = ARRAY(SELECT (regexp_matches(attempt, '"incident":"([^"]+)"', 'g'))[1]),
    attempt = '{"v":1,"data":' || attempt || '}'
WHERE attempt IS NOT NULL;

ALTER TABLE subscriptions RENAME spec TO body;
ALTER TABLE subscriptions
    -- A digest of its content, by which a file declares it. A second row with that content has its id.
    -- The program fills in any that a migration leaves null.
    ADD content_key text COLLATE "C",
    -- For each leg, the ids that its names stood for. Null until they have been found in a timetable.
    ADD resolved json,
    -- `operator` is that of its first leg. These are the rest, and null if there are none.
    ADD other_operators text[] COLLATE "C";

UPDATE subscriptions SET body = json_build_object('v', 1, 'data', body);

DROP INDEX subscriptions_by_destination;
CREATE UNIQUE INDEX subscriptions_by_destination ON subscriptions (destination, content_key);
CREATE INDEX subscriptions_by_other_operator ON subscriptions USING gin (other_operators)
WITH (fastupdate = off) WHERE other_operators IS NOT NULL;

CREATE VIEW active_subscriptions AS
SELECT * FROM subscriptions s
WHERE origin <> 'file'
   OR (SELECT true FROM declared WHERE kind = 'subscription' AND key = s.content_key LIMIT 1);

-- Names the key that encrypted `target` or `token`. The program fills it in at its start.
ALTER TABLE destinations ADD key_id text;
ALTER TABLE installations ADD key_id text;

-- Format 1 also suspended for refusals that are now tried again. Only its wording tells which.
UPDATE destinations SET suspended = NULL, due_at = now()
WHERE suspended NOT LIKE '%HTTP 410%' AND (
    kind IN ('slack-webhook', 'teams-webhook')
    OR suspended ~ 'even as plain text|chat:write scope|Messages tab|ask a Slack admin'
    OR suspended ~ 'BotDisabledByAdmin|InvalidBotApiHost|NotEnoughPermissions');

-- Records that some replica could not read. `owner` is an operator or a destination.
CREATE TABLE read_failures (
    kind      text NOT NULL,
    owner     text COLLATE "C" NOT NULL,
    id        text COLLATE "C" NOT NULL,
    -- Of the record as it was then.
    checksum  integer NOT NULL,
    cause     text NOT NULL,
    failed_at timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (kind, id, owner)
);

CREATE FUNCTION record_checksum(kind text, owner text, key text) RETURNS integer
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN hashtext(CASE kind
        WHEN 'incident' THEN (SELECT body::text FROM incidents WHERE id = key)
        WHEN 'thread' THEN
            (SELECT body::text FROM threads WHERE destination = owner AND incident = key)
        WHEN 'subscription' THEN (SELECT body::text FROM subscriptions WHERE id = key)
        WHEN 'schedule' THEN
            (SELECT s.version || encode(sha256(s.schedule), 'hex')
             FROM schedules s JOIN operators o ON o.schedule = digest
             WHERE id = owner AND digest = key)
        WHEN 'timetable' THEN
            (SELECT t.version || encode(sha256(network), 'hex')
             FROM timetables t JOIN operators ON timetable = digest
             WHERE id = owner AND digest = key)
    END);
END $$;

-- A record leaves this view by itself when it is rewritten, mended or deleted.
CREATE VIEW unreadable_records AS
SELECT * FROM read_failures WHERE checksum = record_checksum(kind, owner, id);
