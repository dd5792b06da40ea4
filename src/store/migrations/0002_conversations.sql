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

-- Whose own chat with the bot it is, so that `forget me` finds it from anywhere.
ALTER TABLE destinations ADD person text COLLATE "C";
CREATE INDEX destinations_by_person ON destinations (person) WHERE person IS NOT NULL;

-- The id of a Teams chat does not name its person, who is noted when they next write there.
UPDATE destinations SET person = id WHERE origin = 'chat' AND id ~ '^slack:[^:]+:[UW]';
