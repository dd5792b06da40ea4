-- What keeps a destination waiting, other than its own failures.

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

ALTER TABLE destinations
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

-- `priority` is also 2, after a failure, so that retries go after all else.
DROP INDEX destinations_due;
CREATE INDEX destinations_due ON destinations (priority, due_at)
    WHERE due_at IS NOT NULL AND replica IS NULL AND suspended IS NULL AND retired_with IS NULL;
CREATE INDEX destinations_queued ON destinations (waits_for, waiting_since)
    WHERE waits_for IS NOT NULL;
CREATE INDEX destinations_held ON destinations (held_by) WHERE held_by IS NOT NULL;
CREATE INDEX destinations_retired ON destinations (presence_changed_at)
    WHERE retired_with IS NOT NULL;

-- Format 1 suspended each destination that met a refused token. Only its wording tells which.
UPDATE destinations SET suspended = NULL, due_at = now()
WHERE kind = 'slack' AND suspended ~ ('invalid_auth|not_authed|token_revoked|token_expired'
    || '|account_inactive|not_allowed_token_type|there is no `bot_token`');

ALTER TABLE buckets RENAME held_until TO paused_until;
-- These let the queue be called at the bucket's rate.
ALTER TABLE buckets
    ADD burst integer NOT NULL DEFAULT 1,
    ADD period interval NOT NULL DEFAULT '1 second';

-- Slack repeats an event for a while, and a removal from before these times is an old one.
ALTER TABLE installations ADD installed_at timestamptz NOT NULL DEFAULT 'epoch';
CREATE TABLE bot_tokens (
    credential text PRIMARY KEY,
    first_used timestamptz NOT NULL
);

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

-- PostgreSQL's words, while it answers this replica and yet refuses its writes.
ALTER TABLE replicas ADD write_error text, ADD write_error_since timestamptz;
