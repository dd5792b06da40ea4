-- A timetable is a network and a schedule. Each is stored by its digest, so operators that publish
-- the same one share a row.

-- Format 1 kept a network for each operator. 0002_operators.sql links them, and drops this table.
ALTER TABLE networks DROP CONSTRAINT networks_pkey;
ALTER TABLE networks RENAME TO networks_of_format_1;

-- A timetable's routes and stops.
CREATE TABLE networks (
    -- The SHA-256 of `network`.
    digest    text COLLATE "C" PRIMARY KEY,
    -- The version of the record in `network`, which is gzipped JSON with no envelope.
    version   integer NOT NULL,
    network   bytea NOT NULL,
    -- The days that its calendars cover, in `timezone`. Null if they are not known.
    first_day date,
    last_day  date,
    timezone  text
);

INSERT INTO networks SELECT encode(sha256(body), 'hex'), 1, body FROM networks_of_format_1
ON CONFLICT DO NOTHING;

-- A timetable's trips. They are apart from its network, which every replica needs at every claim.
CREATE TABLE schedules (
    -- The SHA-256 of `schedule`.
    digest   text COLLATE "C" PRIMARY KEY,
    -- The version of the record in `schedule`, which is gzipped Postcard.
    version  integer NOT NULL,
    schedule bytea NOT NULL
);

-- The files of a timetable. All operators that name the same ones share a row.
CREATE TABLE timetable_sources (
    -- A digest of the URLs or paths, their headers, and the version of the reader.
    id               text COLLATE "C" PRIMARY KEY,
    -- The operator that is loading them, while its lease has this epoch.
    loader           text COLLATE "C",
    loader_epoch     bigint,
    claimed_at       timestamptz NOT NULL DEFAULT now(),
    -- One element for each file. A digest is null if the file was too large to download.
    etags            bytea[] NOT NULL DEFAULT '{}',
    modified         bytea[] NOT NULL DEFAULT '{}',
    digests          text[] NOT NULL DEFAULT '{}',
    sizes            bigint[] NOT NULL DEFAULT '{}',
    are_at_hand      boolean[] NOT NULL DEFAULT '{}',
    -- Stands for the bytes of all files.
    content          text,
    checked_at       timestamptz NOT NULL DEFAULT 'epoch',
    due_at           timestamptz NOT NULL DEFAULT 'epoch',
    not_before       timestamptz NOT NULL DEFAULT 'epoch',
    read_not_before  timestamptz NOT NULL DEFAULT 'epoch',
    failures         bigint NOT NULL DEFAULT 0,
    unfinished_reads bigint NOT NULL DEFAULT 0,
    error            text
);
CREATE INDEX timetable_sources_by_loader ON timetable_sources (loader) WHERE loader IS NOT NULL;

-- What a source's files gave for a set of agencies, which is empty for all.
CREATE TABLE timetable_readings (
    source           text COLLATE "C" REFERENCES timetable_sources ON DELETE CASCADE,
    agencies         text[] COLLATE "C",
    -- The `content` that was last read, and why it gave no timetable.
    read_from        text NOT NULL,
    flaw             text,
    error            text,
    -- The last good timetable, as in `operators`.
    network          text COLLATE "C" REFERENCES networks,
    schedule         text COLLATE "C" REFERENCES schedules,
    timetable_digest bigint,
    PRIMARY KEY (source, agencies)
);

-- Downloaded files, in pieces, where reading them again would otherwise take another download.
CREATE TABLE timetable_copies (
    source text COLLATE "C" REFERENCES timetable_sources ON DELETE CASCADE,
    digest text COLLATE "C",
    piece  integer,
    bytes  bytea NOT NULL,
    PRIMARY KEY (source, digest, piece)
);
-- A zip does not shrink.
ALTER TABLE timetable_copies ALTER bytes SET STORAGE EXTERNAL;
