-- Columns hold what SQL filters or locks on. The rest of a record is one JSON `body`, which only Rust reads.
-- Keys compare as bytes, which is quick, and sorts them as Rust does.

-- One row per live process. A row past `expires_at`, on the database's clock, is deleted by whoever sees it.
CREATE TABLE replicas (
    id         bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    config     text COLLATE "C" NOT NULL,
    -- Rises when it should read its leases again.
    roster     bigint NOT NULL DEFAULT 0,
    expires_at timestamptz NOT NULL
);
CREATE INDEX replicas_by_config ON replicas (config);

-- What each configuration file holds, by its digest.
CREATE TABLE declarations (
    config text COLLATE "C" NOT NULL,
    kind   text COLLATE "C" NOT NULL CHECK (kind IN ('operator', 'destination', 'subscription', 'channel')),
    key    text COLLATE "C" NOT NULL,
    PRIMARY KEY (kind, key, config)
);

CREATE VIEW declared AS
SELECT kind, key FROM declarations WHERE config IN (SELECT config FROM replicas);

CREATE TABLE operators (
    id            text COLLATE "C" PRIMARY KEY,
    name          text NOT NULL,
    timezone      text,
    has_gtfs      boolean NOT NULL DEFAULT false,
    replica       bigint,
    -- Rises with each change of owner. Every write names it.
    epoch         bigint NOT NULL DEFAULT 0,
    -- Rises with each stored snapshot.
    version       bigint NOT NULL DEFAULT 0,
    -- The interests that changes have touched, and whose destinations have not been marked due yet. '*' is all.
    unannounced   text[] NOT NULL DEFAULT '{}',
    poll_requests bigint NOT NULL DEFAULT 0,
    clock         json NOT NULL DEFAULT '{}',
    vocabulary    json NOT NULL DEFAULT '{}',
    failing_since timestamptz,
    health        json NOT NULL DEFAULT '{}'
) WITH (fillfactor = 70);
CREATE INDEX operators_unannounced ON operators (id) WHERE unannounced <> '{}';
CREATE INDEX operators_by_replica ON operators (replica);

-- What is kept of each operator's static GTFS.
CREATE TABLE networks (
    operator   text COLLATE "C" PRIMARY KEY,
    -- A digest of where it came from.
    source     text NOT NULL,
    fetched_at timestamptz NOT NULL,
    -- Gzipped JSON.
    body       bytea NOT NULL
);

CREATE TABLE incidents (
    id        text COLLATE "C" PRIMARY KEY,
    operator  text COLLATE "C" NOT NULL,
    -- The operator's version when this was last written, so that readers can fetch only what is new.
    version   bigint NOT NULL,
    opened_at timestamptz NOT NULL,
    ended_at  timestamptz,
    -- When it had both ended and left the feed.
    gone_at   timestamptz,
    body      json NOT NULL
);
CREATE INDEX incidents_by_version ON incidents (operator, version);
CREATE INDEX incidents_by_gone_at ON incidents (operator, gone_at);
CREATE INDEX incidents_by_opened_at ON incidents (opened_at DESC, id);
CREATE INDEX incidents_to_prune ON incidents (gone_at) WHERE gone_at IS NOT NULL;

CREATE TABLE incident_events (
    incident text COLLATE "C" NOT NULL REFERENCES incidents ON DELETE CASCADE,
    revision integer NOT NULL,
    at       timestamptz NOT NULL,
    kind     text NOT NULL,
    header   text NOT NULL,
    note     text NOT NULL,
    PRIMARY KEY (incident, revision)
);

CREATE TABLE destinations (
    id          text COLLATE "C" PRIMARY KEY,
    -- 'file', 'chat' or 'api'.
    origin      text NOT NULL,
    -- The Slack workspace, or the Teams team or chat, whose removal deletes it.
    workspace   text,
    -- Its keys, encrypted if there is a key. Null for the file's, whose secrets stay in the process.
    target      text,
    kind        text NOT NULL,
    address     text NOT NULL,
    -- A digest of its URL or token. A suspension ends when that changes.
    fingerprint text NOT NULL,
    replica     bigint,
    epoch       bigint NOT NULL DEFAULT 0,
    -- The last write of this claim, so that a write that arrives late cannot undo a later one.
    step        integer NOT NULL DEFAULT 0,
    admin       boolean NOT NULL DEFAULT false,
    due_at      timestamptz,
    -- 0 when news made it due, so that it goes ahead of a crowd whose windows have just opened.
    priority    smallint NOT NULL DEFAULT 1,
    not_before  timestamptz,
    -- When its own token bucket is full again.
    full_at     timestamptz,
    failures    integer NOT NULL DEFAULT 0,
    suspended   text,
    -- Why the replica that last claimed it could not read it.
    unreadable  text,
    -- The message in flight, as JSON. It is written for every message and seldom read, so it is not parsed here.
    attempt     text,
    -- Incidents about which a former owner's request may have arrived late.
    doubted     text[] NOT NULL DEFAULT '{}'
) WITH (fillfactor = 70);
CREATE INDEX destinations_due ON destinations (priority, due_at)
    WHERE due_at IS NOT NULL AND replica IS NULL AND suspended IS NULL;
CREATE INDEX destinations_by_replica ON destinations (replica) WHERE replica IS NOT NULL;
CREATE INDEX destinations_by_address ON destinations (address) WHERE kind IN ('slack', 'teams');
CREATE INDEX destinations_by_workspace ON destinations (workspace) WHERE workspace IS NOT NULL;
CREATE INDEX destinations_admin ON destinations (id) WHERE admin;

CREATE TABLE subscriptions (
    id          text COLLATE "C" PRIMARY KEY,
    destination text COLLATE "C" NOT NULL REFERENCES destinations ON DELETE CASCADE,
    operator    text COLLATE "C" NOT NULL,
    origin      text NOT NULL,
    created_at  timestamptz NOT NULL DEFAULT clock_timestamp(),
    -- The routes that could concern it, as its last plan found them. It only narrows down who is marked due.
    interest    text[] NOT NULL DEFAULT '{*}',
    spec        json NOT NULL
);
CREATE INDEX subscriptions_by_destination ON subscriptions (destination);
CREATE INDEX subscriptions_by_operator ON subscriptions (operator);

CREATE VIEW active_subscriptions AS
SELECT * FROM subscriptions s
WHERE origin <> 'file' OR (SELECT true FROM declared WHERE kind = 'subscription' AND key = s.id LIMIT 1);

CREATE TABLE threads (
    destination text COLLATE "C" NOT NULL,
    incident    text COLLATE "C" NOT NULL,
    done        boolean NOT NULL,
    body        json NOT NULL,
    PRIMARY KEY (destination, incident)
);
CREATE INDEX threads_open ON threads (destination) WHERE NOT done;

CREATE TABLE mutes (
    destination text COLLATE "C" NOT NULL REFERENCES destinations ON DELETE CASCADE,
    incident    text COLLATE "C" NOT NULL REFERENCES incidents ON DELETE CASCADE,
    PRIMARY KEY (incident, destination)
);
CREATE INDEX mutes_by_destination ON mutes (destination);

-- Incidents that an administrator has muted for everyone.
CREATE TABLE suppressions (
    incident text COLLATE "C" PRIMARY KEY REFERENCES incidents ON DELETE CASCADE
);

-- A log of every request and what came of it.
CREATE TABLE deliveries (
    destination text COLLATE "C" NOT NULL,
    epoch       bigint NOT NULL,
    step        integer NOT NULL,
    at          timestamptz NOT NULL,
    kind        text NOT NULL,
    incidents   text[] NOT NULL,
    outcome     text NOT NULL,
    detail      text,
    PRIMARY KEY (destination, epoch, step)
);
CREATE INDEX deliveries_by_time ON deliveries (at);

-- Threads and deliveries are written only under their destination's row lock, so they need no foreign key, which would
-- be checked for every message. This is its cascade.
CREATE FUNCTION forget_destination() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    DELETE FROM threads WHERE destination = OLD.id;
    DELETE FROM deliveries WHERE destination = OLD.id;
    RETURN NULL;
END $$;
CREATE TRIGGER forget_destination AFTER DELETE ON destinations FOR EACH ROW EXECUTE FUNCTION forget_destination();

-- Token buckets, shared by all replicas.
CREATE TABLE buckets (
    key        text PRIMARY KEY,
    full_at    timestamptz NOT NULL,
    held_until timestamptz
);

-- Slack workspaces that added the app by OAuth.
CREATE TABLE installations (
    workspace text PRIMARY KEY,
    -- Always encrypted.
    token     text NOT NULL
);

-- Requests that have been acted on, so that a retry is not.
CREATE TABLE seen_requests (
    key text PRIMARY KEY,
    at  timestamptz NOT NULL DEFAULT now()
);

-- The default method costs more than the rest of these writes. A server without lz4 is only slower.
DO $$
BEGIN
    EXECUTE 'ALTER TABLE incidents ALTER body SET COMPRESSION lz4';
    EXECUTE 'ALTER TABLE destinations ALTER attempt SET COMPRESSION lz4';
EXCEPTION WHEN feature_not_supported OR syntax_error THEN
    NULL;
END $$;
