-- Destinations, what they have been told, and the chat services that they are in.

ALTER TABLE destinations
    -- Names the key that encrypted `target`. The program fills it in at its start.
    ADD key_id text,
    -- The incidents that `attempt` is about. A first message has no thread yet to keep them from
    -- being pruned.
    ADD attempt_incidents text[],
    -- Each late request in `doubted` was an edit, so nobody need be notified again.
    ADD only_edits_doubted boolean NOT NULL DEFAULT false,
    -- Whose own chat with the bot it is, so that `forget me` finds it from anywhere.
    ADD person text COLLATE "C",

    -- The channel or URL at the other end, to which all that was told belongs. It is a channel's
    -- address, or a digest of a URL, and the same as `kind` while the URL is not known.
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
    ADD renamed_from text,

    -- The hold that it last waited for. Ending a hold deletes only its row in `holds`.
    ADD held_by bigint,
    -- What the service said was removed: 'app', 'team' or 'channel'. Nothing is sent meanwhile.
    ADD retired_with text,
    ADD retired_cause text,
    -- The time of the last removal or restoration, by which one that comes late is ignored.
    ADD presence_changed_at timestamptz,
    -- The shared bucket in whose queue it stands, and since when.
    ADD waits_for text,
    ADD waiting_since timestamptz,
    -- Other workspaces of its Enterprise Grid organisation that have used this channel.
    ADD other_workspaces text[];

-- The id of a Teams chat does not name its person, who is noted when they next write there.
UPDATE destinations SET
    recipient = address,
    person = CASE WHEN origin = 'chat' AND id ~ '^slack:[^:]+:[UW]' THEN id END;

UPDATE destinations SET
    attempt_incidents = ARRAY(SELECT (regexp_matches(attempt, '"incident":"([^"]+)"', 'g'))[1]),
    attempt = '{"v":1,"data":' || attempt || '}'
WHERE attempt IS NOT NULL;

-- Format 1 also suspended for refusals that are now tried again. Only its wording tells which.
UPDATE destinations SET suspended = NULL, due_at = now()
WHERE suspended NOT LIKE '%HTTP 410%' AND (
    kind IN ('slack-webhook', 'teams-webhook')
    OR suspended ~ 'even as plain text|chat:write scope|Messages tab|ask a Slack admin'
    OR suspended ~ 'BotDisabledByAdmin|InvalidBotApiHost|NotEnoughPermissions');

-- And it suspended each destination that met a refused token, which is now a hold.
UPDATE destinations SET suspended = NULL, due_at = now()
WHERE kind = 'slack' AND suspended ~ ('invalid_auth|not_authed|token_revoked|token_expired'
    || '|account_inactive|not_allowed_token_type|there is no `bot_token`');

DROP INDEX destinations_due, destinations_by_address, destinations_admin;
-- `priority` is also 2, after a failure, so that retries go after all else.
CREATE INDEX destinations_due ON destinations (priority, due_at)
    WHERE due_at IS NOT NULL AND replica IS NULL AND suspended IS NULL AND retired_with IS NULL;
-- Those that people read. Programs get every event of every destination.
CREATE INDEX destinations_by_recipient ON destinations (recipient)
    WHERE kind <> 'webhook' AND recipient <> kind;
CREATE INDEX destinations_linked ON destinations (id)
    WHERE alias_of IS NOT NULL OR told_through IS NOT NULL;
-- No subscription names these, so every change marks them as due.
CREATE INDEX destinations_always_concerned ON destinations (id) WHERE admin OR alias_of IS NOT NULL;
CREATE INDEX destinations_renamed ON destinations (id) WHERE renamed_from IS NOT NULL;
CREATE INDEX destinations_by_person ON destinations (person) WHERE person IS NOT NULL;
CREATE INDEX destinations_queued ON destinations (waits_for, waiting_since)
    WHERE waits_for IS NOT NULL;
CREATE INDEX destinations_held ON destinations (held_by) WHERE held_by IS NOT NULL;
CREATE INDEX destinations_retired ON destinations (presence_changed_at)
    WHERE retired_with IS NOT NULL;

UPDATE threads SET body = json_build_object('v', 1, 'data', body);

-- A chat service refuses the app itself.
CREATE TABLE holds (
    id         bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    service    text NOT NULL,
    -- The Slack workspace or Teams tenant. Empty for the workspace of the file's `bot_token`.
    workspace  text NOT NULL,
    -- A short digest of the token that was refused.
    credential text NOT NULL,
    cause      text NOT NULL,
    since      timestamptz NOT NULL,
    -- Null if the app was removed, so that nothing is tried.
    next_trial timestamptz,
    UNIQUE (service, workspace, credential)
);

ALTER TABLE installations
    -- Names the key that encrypted `token`. The program fills it in at its start.
    ADD key_id text,
    -- Slack repeats an event for a while, and a removal from before this time is an old one.
    ADD installed_at timestamptz NOT NULL DEFAULT 'epoch';

-- Each `bot_token` that a file has had. `first_used` serves as its `installed_at`.
CREATE TABLE bot_tokens (
    credential text PRIMARY KEY,
    first_used timestamptz NOT NULL
);

-- The Slack workspace of the file's `bot_token`. One row at most.
CREATE TABLE bot_workspace (id text NOT NULL);

-- The Enterprise Grid organisation of each Slack workspace that has one.
CREATE TABLE organisations (
    workspace    text PRIMARY KEY,
    organisation text NOT NULL
);

-- Slack channels that have a new id, and that a file may still name by the old one.
CREATE TABLE moved_channels (
    old text PRIMARY KEY,
    new text NOT NULL
);
