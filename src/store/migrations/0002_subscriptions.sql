-- Subscriptions, and the conversations in which people make them.

ALTER TABLE subscriptions RENAME spec TO body;
ALTER TABLE subscriptions
    -- A digest of its content, by which a file declares it. A second row with that content has its id.
    -- The program fills in any that a migration leaves null.
    ADD content_key text COLLATE "C",
    -- For each leg, the ids that its names stood for. Null until they have been found in a timetable.
    ADD resolved json,
    -- `operator` is that of its first leg. These are the rest, and null if there are none. Their
    -- index is partial, so a commute on one operator pays nothing for them.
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

-- A person's open question in one chat, and the changes that they can still undo there. The
-- destination need not exist: a question comes before the first commute, and `undo` after the last.
CREATE TABLE conversations (
    destination text COLLATE "C" NOT NULL,
    person      text COLLATE "C" NOT NULL,
    -- The Slack workspace, or the Teams team or chat, whose removal deletes it.
    workspace   text,
    body        json NOT NULL,
    expires_at  timestamptz NOT NULL,
    PRIMARY KEY (destination, person)
);
CREATE INDEX conversations_by_person ON conversations (person);
