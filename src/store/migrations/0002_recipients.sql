-- What a destination has been told belongs to its recipient: the channel or URL at the other end.

ALTER TABLE destinations
    -- A channel's address, or a digest of a URL. The same as `kind` while the URL is not known.
    ADD recipient text COLLATE "C",
    -- Set on a row that holds another recipient of that destination of the file: an earlier one, or
    -- the one in a second live file. Subscriptions and mutes stay with that destination.
    ADD alias_of text COLLATE "C" REFERENCES destinations ON DELETE CASCADE,
    -- The destination with the same recipient that sends for this one, and holds their threads.
    ADD told_through text COLLATE "C" REFERENCES destinations ON DELETE SET NULL,
    -- Claims before this epoch sent to a recipient whose threads are no longer here.
    ADD first_epoch bigint NOT NULL DEFAULT 0,
    -- Since when no live replica's file has held it.
    ADD missing_since timestamptz,
    -- The last `renamed_from` that was carried out.
    ADD renamed_from text;

UPDATE destinations SET recipient = address;

DROP INDEX destinations_by_address, destinations_admin;
-- Those that people read. Programs get every event of every destination.
CREATE INDEX destinations_by_recipient ON destinations (recipient)
    WHERE kind <> 'webhook' AND recipient <> kind;
CREATE INDEX destinations_linked ON destinations (id)
    WHERE alias_of IS NOT NULL OR told_through IS NOT NULL;
-- No subscription names these, so every change marks them as due.
CREATE INDEX destinations_always_concerned ON destinations (id) WHERE admin OR alias_of IS NOT NULL;

CREATE INDEX destinations_renamed ON destinations (id) WHERE renamed_from IS NOT NULL;

ALTER TABLE operators ADD renamed_from text;
ALTER TABLE feeds
    DROP CONSTRAINT feeds_operator_fkey,
    ADD FOREIGN KEY (operator) REFERENCES operators ON DELETE CASCADE ON UPDATE CASCADE;

-- The recipient of a destination or subscription in that file, or a digest of an operator's URL.
ALTER TABLE declarations ADD leads_to text COLLATE "C";

CREATE VIEW live_declarations AS
SELECT * FROM declarations WHERE config IN (SELECT config FROM replicas);

-- The Slack workspace of the file's `bot_token`. One row at most.
CREATE TABLE bot_workspace (id text NOT NULL);
