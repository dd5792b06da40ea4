-- What replicas tell each other: their files, their rate limits, and their trouble with the database.

-- PostgreSQL's words, while it answers this replica and yet refuses its writes.
ALTER TABLE replicas ADD write_error text, ADD write_error_since timestamptz;

ALTER TABLE declarations
    -- The recipient of a destination or subscription in that file, or a digest of an operator's URL.
    ADD leads_to text COLLATE "C",
    -- A file also declares the catalog's entries that its process could run on demand.
    DROP CONSTRAINT declarations_kind_check,
    ADD CHECK (kind IN ('operator', 'catalog', 'destination', 'subscription', 'channel'));

CREATE VIEW live_declarations AS
SELECT * FROM declarations WHERE config IN (SELECT config FROM replicas);

ALTER TABLE buckets RENAME held_until TO paused_until;
-- These let the queue be called at the bucket's rate.
ALTER TABLE buckets
    ADD burst integer NOT NULL DEFAULT 1,
    ADD period interval NOT NULL DEFAULT '1 second';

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
            (SELECT n.version || encode(sha256(n.network), 'hex')
             FROM networks n JOIN operators o ON o.network = digest
             WHERE id = owner AND digest = key)
    END);
END $$;

-- A record leaves this view by itself when it is rewritten, mended or deleted.
CREATE VIEW unreadable_records AS
SELECT * FROM read_failures WHERE checksum = record_checksum(kind, owner, id);
