-- Live times of trains.

-- The last poll of each trip feed. It is rewritten every few seconds and is of no use a few minutes
-- later, so it is not logged: after a crash or a failover it is empty, which means no live data.
CREATE UNLOGGED TABLE predictions (
    operator    text COLLATE "C" NOT NULL,
    -- Where it stands in its operator's `trip_updates`, from 0.
    trip_feed   integer NOT NULL,
    polled_at   timestamptz NOT NULL,
    retry_after timestamptz,
    -- Null if the poll was good. If it failed, all that follows is null.
    error       text,
    as_of       timestamptz,
    tally       json,
    -- The digest of the schedule that `body` names trips by.
    schedule    text COLLATE "C",
    -- The version of the record in `body`, which is Postcard.
    version     integer,
    -- Of `body`. Replicas cache it by this.
    digest      bigint,
    body        bytea,
    PRIMARY KEY (operator, trip_feed)
);
-- Compressing it would cost more than all the rest of a poll.
ALTER TABLE predictions ALTER body SET STORAGE EXTERNAL;

-- Operators whose trip feeds are wanted for a question, or for a ride that starts with another.
-- It is not logged either.
CREATE UNLOGGED TABLE trip_demand (
    operator text COLLATE "C" PRIMARY KEY,
    until    timestamptz NOT NULL
);

-- The last word on a rider's own train, once there is something to say of it.
CREATE TABLE rides (
    subscription text COLLATE "C" NOT NULL REFERENCES subscriptions ON DELETE CASCADE,
    -- The same as its thread's `incident`.
    key          text COLLATE "C" NOT NULL,
    at           timestamptz NOT NULL,
    body         json NOT NULL,
    PRIMARY KEY (subscription, key)
);
