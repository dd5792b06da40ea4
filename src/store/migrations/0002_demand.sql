-- A file also declares the catalog's entries that its process could run on demand.
ALTER TABLE declarations
    DROP CONSTRAINT declarations_kind_check,
    ADD CHECK (kind IN ('operator', 'catalog', 'destination', 'subscription', 'channel'));

-- The operators of the catalog that are to run.
CREATE TABLE operator_demand (
    operator   text COLLATE "C" PRIMARY KEY,
    until      timestamptz NOT NULL,
    -- A digest of the person whose question started it, for an hour.
    started_by text,
    started_at timestamptz
);
