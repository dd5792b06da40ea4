-- The files of a timetable. All operators that name the same ones share a row.
CREATE TABLE origins (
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

CREATE INDEX origins_by_loader ON origins (loader) WHERE loader IS NOT NULL;

-- What an origin's files gave for a set of agencies, which is empty for all.
CREATE TABLE origin_readings (
    origin           text COLLATE "C" REFERENCES origins ON DELETE CASCADE,
    agencies         text[] COLLATE "C",
    -- The `content` that was last read, and why it gave no timetable.
    read_from        text NOT NULL,
    flaw             text,
    error            text,
    -- The last good timetable.
    timetable        text COLLATE "C" REFERENCES timetables,
    schedule         text COLLATE "C" REFERENCES schedules,
    timetable_digest bigint,
    PRIMARY KEY (origin, agencies)
);

-- Downloaded files, in pieces, where reading them again would otherwise take another download.
CREATE TABLE origin_copies (
    origin text COLLATE "C" REFERENCES origins ON DELETE CASCADE,
    digest text COLLATE "C",
    piece  integer,
    bytes  bytea NOT NULL,
    PRIMARY KEY (origin, digest, piece)
);

-- A zip does not shrink.
ALTER TABLE origin_copies ALTER bytes SET STORAGE EXTERNAL;
