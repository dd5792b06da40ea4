-- Where the feed stands in its operator's `url`. An operator with no feed of alerts has one row,
-- whose id is -1.
ALTER TABLE feeds ADD position integer NOT NULL DEFAULT 1;

ALTER TABLE operators
    -- A digest of each URL that it polls, with its headers. Operators that have one in common are
    -- leased together.
    ADD fetches text[] NOT NULL DEFAULT '{}',
    -- It keeps only some agencies of its feeds.
    ADD has_agencies boolean NOT NULL DEFAULT false;
