SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;
CREATE FUNCTION public.announce(lock_ms text, marked_at timestamp with time zone) RETURNS boolean
    LANGUAGE plpgsql
    SET plan_cache_mode TO 'force_generic_plan'
    SET jit TO 'off'
    SET enable_seqscan TO 'off'
    SET enable_hashjoin TO 'off'
    SET enable_mergejoin TO 'off'
    SET enable_material TO 'off'
    AS $$
DECLARE
    concerned text[];
BEGIN
    lock_ms := set_config('lock_timeout', lock_ms, true);
    -- If a crash loses this, the changes are unannounced again. The claim that follows does wait
    -- for the disk.
    PERFORM set_config('synchronous_commit', 'off', true);
    WITH pending AS MATERIALIZED (
        SELECT id, unannounced FROM operators WHERE unannounced <> '{}'
        FOR NO KEY UPDATE SKIP LOCKED
    ), announced AS (
        UPDATE operators SET unannounced = '{}' WHERE id = ANY(ARRAY(SELECT id FROM pending))
    )
    SELECT ARRAY(
        SELECT destination FROM pending JOIN subscriptions s ON s.operator = pending.id
        WHERE '*' = ANY(unannounced) OR interest && unannounced OR interest = '{*}'
        UNION
        SELECT destination FROM pending JOIN subscriptions s ON other_operators @> ARRAY[pending.id]
        WHERE '*' = ANY(unannounced) OR interest && unannounced OR interest = '{*}'
        UNION SELECT id FROM destinations
        WHERE (admin OR alias_of IS NOT NULL) AND EXISTS (TABLE pending)
        ORDER BY 1
    ) INTO concerned;
    -- One that is already first in line will be planned after this moment, and so needs no write.
    -- News does not put a retry ahead of others.
    UPDATE destinations SET due_at = least(due_at, greatest(marked_at, not_before)),
                            priority = CASE WHEN priority = 2 THEN 2 ELSE 0 END
    FROM unnest(concerned) AS each (destination)
    WHERE id = each.destination AND (priority <> 1 AND due_at <= marked_at) IS NOT TRUE;
    RETURN cardinality(concerned) > 0;
END $$;
CREATE FUNCTION public.claim_destinations(owner bigint, file text, at timestamp with time zone, priorities integer[], most integer) RETURNS TABLE(id text, epoch bigint, was_due timestamp with time zone, admin boolean, failures integer, full_at timestamp with time zone, attempt text, doubted text[], held_by bigint, waits_for text, waiting_since timestamp with time zone, alias_of text, address text, target text, workspace text, token text, only_edits_doubted boolean, shared text)
    LANGUAGE plpgsql
    SET plan_cache_mode TO 'force_generic_plan'
    SET jit TO 'off'
    SET enable_seqscan TO 'off'
    SET enable_hashjoin TO 'off'
    SET enable_mergejoin TO 'off'
    SET enable_material TO 'off'
    AS $$
#variable_conflict use_column
BEGIN
    PERFORM FROM replicas WHERE id = owner FOR KEY SHARE;
    IF NOT FOUND THEN
        RETURN;
    END IF;
    RETURN QUERY
    WITH chosen AS MATERIALIZED (
        SELECT first.* FROM unnest(priorities) AS level, LATERAL (
            SELECT id, due_at FROM unclaimed_destinations
            WHERE priority = level AND due_at <= at
              AND (file = ANY(files)) IS NOT FALSE
              AND (held_by IS NULL OR held_by NOT IN (
                  SELECT id FROM holds WHERE next_trial IS NULL OR next_trial > at))
            ORDER BY due_at LIMIT most FOR NO KEY UPDATE SKIP LOCKED) AS first
        LIMIT most
    )
    UPDATE destinations d SET
        replica = owner, epoch = epoch + 1, step = 0, due_at = NULL, priority = 1, unreadable = NULL
    FROM chosen WHERE d.id = chosen.id
    RETURNING
        d.id, epoch, chosen.due_at, admin, failures, full_at, attempt, doubted, held_by, waits_for,
        waiting_since, alias_of, address, target, workspace,
        CASE WHEN workspace IS NOT NULL THEN
            (SELECT token FROM installations i WHERE i.workspace = d.workspace) END,
        only_edits_doubted,
        CASE WHEN told_through IS NOT NULL THEN recipient END;
END $$;
CREATE FUNCTION public.destination_backlog(file text, at timestamp with time zone, priorities integer[]) RETURNS TABLE(next_due timestamp with time zone, has_unannounced boolean, has_waiters boolean)
    LANGUAGE plpgsql
    SET plan_cache_mode TO 'force_generic_plan'
    SET jit TO 'off'
    SET enable_seqscan TO 'off'
    SET enable_hashjoin TO 'off'
    SET enable_mergejoin TO 'off'
    SET enable_material TO 'off'
    AS $$
BEGIN
    -- The index is by priority first, so each priority is looked up by itself.
    RETURN QUERY SELECT
        (SELECT min(due_at) FROM unnest(priorities) AS level, LATERAL (
             SELECT due_at FROM unclaimed_destinations
             WHERE priority = level
               AND (file = ANY(files)) IS NOT FALSE
               AND (held_by IS NULL OR held_by NOT IN (
                   SELECT id FROM holds WHERE next_trial IS NULL OR next_trial > at))
             ORDER BY due_at LIMIT 1) AS earliest),
        EXISTS (SELECT FROM operators WHERE unannounced <> '{}'),
        EXISTS (SELECT FROM destinations WHERE waits_for IS NOT NULL);
END $$;
CREATE FUNCTION public.forget_destination() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    DELETE FROM threads WHERE destination = OLD.id;
    DELETE FROM deliveries WHERE destination = OLD.id;
    RETURN NULL;
END $$;
SET default_tablespace = '';
SET default_table_access_method = heap;
CREATE TABLE public.incidents (
    id text NOT NULL COLLATE pg_catalog."C",
    operator text NOT NULL COLLATE pg_catalog."C",
    version bigint NOT NULL,
    opened_at timestamp with time zone NOT NULL,
    ended_at timestamp with time zone,
    gone_at timestamp with time zone,
    body json NOT NULL,
    alert_ids text[] DEFAULT '{}'::text[] NOT NULL,
    audience_unknown boolean DEFAULT false NOT NULL
);
CREATE FUNCTION public.is_withheld(i public.incidents) RETURNS boolean
    LANGUAGE sql IMMUTABLE
    AS $$
    SELECT i.audience_unknown AND i.gone_at IS NOT NULL AND i.ended_at = i.opened_at
$$;
CREATE FUNCTION public.record_checksum(kind text, owner text, key text) RETURNS integer
    LANGUAGE plpgsql STABLE
    AS $$
BEGIN
    RETURN hashtext(CASE kind
        WHEN 'incident' THEN (SELECT body::text FROM incidents WHERE id = key)
        WHEN 'thread' THEN
            (SELECT body::text FROM threads WHERE destination = owner AND incident = key)
        WHEN 'subscription' THEN (SELECT body::text FROM subscriptions WHERE id = key)
        WHEN 'schedule' THEN
            (SELECT s.version || encode(sha256(s.schedule), 'hex')
             FROM schedules s JOIN operators o ON o.schedule = digest
             WHERE id = owner AND digest = key)
        WHEN 'timetable' THEN
            (SELECT n.version || encode(sha256(n.network), 'hex')
             FROM networks n JOIN operators o ON o.network = digest
             WHERE id = owner AND digest = key)
    END);
END $$;
CREATE FUNCTION public.record_progress(lock_ms text, ids text[], epochs bigint[], steps integer[], attempts text[], attempt_incident_lines text[], taken_doubt_lines text[], full_ats timestamp with time zone[], failure_counts integer[], due_ats timestamp with time zone[], not_befores timestamp with time zone[], suspensions text[], hold_ids bigint[], bucket_keys text[], waiting_sinces timestamp with time zone[], log_times timestamp with time zone[], log_kinds text[], log_incident_lines text[], log_outcomes text[], log_details text[], thread_places integer[], thread_destinations text[], thread_incidents text[], thread_dones boolean[], thread_bodies json[], leg_places integer[], leg_subscriptions text[], leg_interests json[], leg_resolved json[]) RETURNS integer[]
    LANGUAGE plpgsql
    SET plan_cache_mode TO 'force_generic_plan'
    SET jit TO 'off'
    SET enable_seqscan TO 'off'
    SET enable_hashjoin TO 'off'
    SET enable_mergejoin TO 'off'
    SET enable_material TO 'off'
    AS $$
DECLARE
    advanced integer[];
    skipped integer[] := '{}';
BEGIN
    lock_ms := set_config('lock_timeout', lock_ms, true);
    WITH updated AS (
        UPDATE destinations d SET
            step = p.step,
            attempt = p.attempt,
            attempt_incidents = string_to_array(p.incidents, E'\n'),
            doubted =
                CASE WHEN d.doubted = string_to_array(p.doubts, E'\n') THEN '{}' ELSE d.doubted END,
            full_at = coalesce(p.full_at, d.full_at),
            replica = CASE WHEN p.failures IS NULL THEN d.replica END,
            failures = coalesce(p.failures, d.failures),
            due_at = greatest(least(d.due_at, p.due_at), p.not_before),
            not_before = p.not_before,
            priority = CASE WHEN p.not_before IS NULL THEN d.priority ELSE 2 END,
            suspended = p.suspended,
            held_by = CASE WHEN p.failures IS NULL THEN d.held_by ELSE p.held_by END,
            waits_for = p.waits_for,
            waiting_since = p.waiting_since
        FROM unnest(
            ids, epochs, steps, attempts, attempt_incident_lines, taken_doubt_lines, full_ats,
            failure_counts, due_ats, not_befores, suspensions, hold_ids, bucket_keys, waiting_sinces
        ) WITH ORDINALITY AS p (
            id, epoch, step, attempt, incidents, doubts, full_at,
            failures, due_at, not_before, suspended, held_by, waits_for, waiting_since, place)
        WHERE d.id = p.id AND d.epoch = p.epoch AND d.step < p.step
        RETURNING p.place::integer
    )
    SELECT ARRAY(TABLE updated) INTO advanced;
    IF cardinality(advanced) < cardinality(ids) THEN
        skipped := ARRAY(SELECT generate_series(1, cardinality(ids)) EXCEPT SELECT unnest(advanced));
    END IF;
    IF cardinality(thread_places) > 0 THEN
        INSERT INTO threads (destination, incident, done, body)
        SELECT destination, incident, done, body
        FROM unnest(thread_places, thread_destinations, thread_incidents, thread_dones, thread_bodies)
            AS t (place, destination, incident, done, body)
        WHERE body IS NOT NULL AND place <> ALL(skipped)
        ON CONFLICT (destination, incident)
        DO UPDATE SET done = excluded.done, body = excluded.body;
    END IF;
    -- A thread in which nothing was told comes with neither `done` nor a body.
    IF array_position(thread_dones, NULL) IS NOT NULL THEN
        DELETE FROM threads old
        USING unnest(thread_places, thread_destinations, thread_incidents, thread_dones)
            AS t (place, destination, incident, done)
        WHERE t.done IS NULL AND place <> ALL(skipped)
          AND old.destination = t.destination AND old.incident = t.incident;
    END IF;
    IF array_remove(log_times, NULL) <> '{}' THEN
        INSERT INTO deliveries (destination, epoch, step, at, kind, incidents, outcome, detail)
        SELECT id, epoch, step, at, kind, string_to_array(incidents, E'\n'), outcome, detail
        FROM unnest(
            ids, epochs, steps, log_times, log_kinds, log_incident_lines, log_outcomes, log_details
        ) WITH ORDINALITY AS l (id, epoch, step, at, kind, incidents, outcome, detail, place)
        WHERE at IS NOT NULL AND place <> ALL(skipped);
    END IF;
    -- A route's id may hold any character, so these lists are JSON.
    IF cardinality(leg_places) > 0 THEN
        UPDATE subscriptions s SET
            interest = ARRAY(SELECT json_array_elements_text(l.interest)),
            resolved = l.resolved
        FROM unnest(leg_places, leg_subscriptions, leg_interests, leg_resolved)
            AS l (place, id, interest, resolved)
        WHERE s.id = l.id AND l.place <> ALL(skipped);
    END IF;
    IF cardinality(skipped) = 0 THEN
        RETURN skipped;
    END IF;
    -- A skipped step that is the stored one got through before, and only its answer was lost.
    RETURN ARRAY(
        SELECT place FROM unnest(skipped) AS place WHERE NOT EXISTS (
            SELECT FROM destinations
            WHERE id = ids[place] AND epoch = epochs[place] AND step = steps[place]));
END $$;
CREATE FUNCTION public.save_changes(lock_ms text, operator_id text, known_version bigint, owned_epoch bigint, feed_id integer, new_clock json, new_vocabulary json, new_routes text[], interests text[], events json, ids text[], opened timestamp with time zone[], ended timestamp with time zone[], gone timestamp with time zone[], alert_id_lines text[], bodies json[]) RETURNS boolean
    LANGUAGE plpgsql
    SET plan_cache_mode TO 'force_generic_plan'
    SET jit TO 'off'
    SET enable_seqscan TO 'off'
    SET enable_hashjoin TO 'off'
    SET enable_mergejoin TO 'off'
    SET enable_material TO 'off'
    AS $$
BEGIN
    lock_ms := set_config('lock_timeout', lock_ms, true);
    UPDATE operators SET
        version = version + 1,
        vocabulary = coalesce(new_vocabulary, vocabulary),
        seen_routes =
            CASE WHEN new_routes = '{}' THEN seen_routes ELSE seen_routes || new_routes END,
        unannounced =
            CASE WHEN unannounced @> interests THEN unannounced ELSE unannounced || interests END
    WHERE id = operator_id AND version = known_version AND epoch = owned_epoch;
    IF NOT FOUND THEN
        RETURN NULL;
    END IF;
    UPDATE feeds SET clock = new_clock WHERE operator = operator_id AND id = feed_id;
    PERFORM save_incidents(
        operator_id, known_version + 1, ids, opened, ended, gone, alert_id_lines, bodies);
    INSERT INTO incident_events (incident, revision, at, kind, header, note)
    SELECT * FROM json_to_recordset(events)
        AS e (incident text, revision integer, at timestamptz, kind text, header text, note text)
    ON CONFLICT DO NOTHING;
    -- Of a run of changes that are churn, the history keeps the latest.
    DELETE FROM incident_events old
    USING json_to_recordset(events)
        AS e (incident text, revision integer, replaces_previous boolean)
    WHERE e.replaces_previous AND old.incident = e.incident AND old.revision = e.revision - 1;
    -- With an OR between the two columns, the search could not stop at the first row.
    RETURN EXISTS (
        SELECT FROM subscriptions
        WHERE operator = operator_id
          AND ('*' = ANY(interests) OR interest && interests OR interest = '{*}')
    ) OR EXISTS (
        SELECT FROM subscriptions
        WHERE other_operators @> ARRAY[operator_id]
          AND ('*' = ANY(interests) OR interest && interests OR interest = '{*}'));
END $$;
CREATE FUNCTION public.save_incidents(operator_id text, new_version bigint, ids text[], opened timestamp with time zone[], ended timestamp with time zone[], gone timestamp with time zone[], alert_id_lines text[], bodies json[]) RETURNS void
    LANGUAGE plpgsql
    AS $$
BEGIN
    INSERT INTO incidents (id, operator, version, opened_at, ended_at, gone_at, alert_ids, body)
    SELECT i.id, operator_id, new_version, i.opened_at, i.ended_at, i.gone_at,
           string_to_array(i.lines, E'\n'), i.body
    FROM unnest(ids, opened, ended, gone, alert_id_lines, bodies)
        AS i (id, opened_at, ended_at, gone_at, lines, body)
    ON CONFLICT (id) DO UPDATE SET
        version = excluded.version, ended_at = excluded.ended_at, gone_at = excluded.gone_at,
        alert_ids = excluded.alert_ids, body = excluded.body;
END $$;
CREATE FUNCTION public.situation_parts(ids text[], in_doubt text[]) RETURNS TABLE(part text, owner text, id text, body json, interest text[], resolved json)
    LANGUAGE plpgsql
    SET plan_cache_mode TO 'force_generic_plan'
    SET jit TO 'off'
    SET enable_seqscan TO 'off'
    SET enable_hashjoin TO 'off'
    SET enable_mergejoin TO 'off'
    SET enable_material TO 'off'
    AS $$
#variable_conflict use_column
BEGIN
    RETURN QUERY
    SELECT 'subscription', destination, id, body, interest, resolved
    FROM active_subscriptions WHERE destination = ANY(ids)
    UNION ALL
    SELECT 'thread', destination, incident, body, NULL, NULL
    FROM threads WHERE destination = ANY(ids) AND NOT done
    UNION ALL
    -- A late send can be reported while the owner is still at work, and then marks the thread done.
    SELECT 'thread', destination, incident, body, NULL, NULL
    FROM destinations d JOIN threads ON destination = d.id AND incident = ANY(doubted)
    WHERE d.id = ANY(in_doubt) AND done
    UNION ALL
    SELECT 'mute', destination, incident, NULL, NULL, NULL FROM mutes WHERE destination = ANY(ids)
    UNION ALL
    SELECT 'mute', unnest(ids), incident, NULL, NULL, NULL FROM suppressions
    UNION ALL
    SELECT 'link', unnest(array_remove(ARRAY[id, alias_of, told_through], NULL)),
           '', NULL, NULL, NULL
    FROM destinations WHERE (alias_of IS NOT NULL OR told_through IS NOT NULL)
                        AND ARRAY[id, alias_of, told_through] && ids;
END $$;
CREATE TABLE public.declarations (
    config text NOT NULL COLLATE pg_catalog."C",
    kind text NOT NULL COLLATE pg_catalog."C",
    key text NOT NULL COLLATE pg_catalog."C",
    leads_to text COLLATE pg_catalog."C",
    CONSTRAINT declarations_kind_check CHECK ((kind = ANY (ARRAY['operator'::text, 'catalog'::text, 'destination'::text, 'subscription'::text, 'channel'::text])))
);
CREATE TABLE public.replicas (
    id bigint NOT NULL,
    config text NOT NULL COLLATE pg_catalog."C",
    roster bigint DEFAULT 0 NOT NULL,
    expires_at timestamp with time zone NOT NULL,
    write_error text,
    write_error_since timestamp with time zone
);
CREATE VIEW public.declared AS
 SELECT declarations.kind,
    declarations.key
   FROM public.declarations
  WHERE (declarations.config IN ( SELECT replicas.config
           FROM public.replicas));
CREATE TABLE public.subscriptions (
    id text NOT NULL COLLATE pg_catalog."C",
    destination text NOT NULL COLLATE pg_catalog."C",
    operator text NOT NULL COLLATE pg_catalog."C",
    origin text NOT NULL,
    created_at timestamp with time zone DEFAULT clock_timestamp() NOT NULL,
    interest text[] DEFAULT '{*}'::text[] NOT NULL,
    body json NOT NULL,
    content_key text COLLATE pg_catalog."C",
    resolved json,
    other_operators text[] COLLATE pg_catalog."C"
);
CREATE VIEW public.active_subscriptions AS
 SELECT s.id,
    s.destination,
    s.operator,
    s.origin,
    s.created_at,
    s.interest,
    s.body,
    s.content_key,
    s.resolved,
    s.other_operators
   FROM public.subscriptions s
  WHERE ((s.origin <> 'file'::text) OR ( SELECT true
           FROM public.declared
          WHERE ((declared.kind = 'subscription'::text) AND (declared.key = s.content_key))
         LIMIT 1));
CREATE TABLE public.bot_tokens (
    credential text NOT NULL,
    first_used timestamp with time zone NOT NULL
);
CREATE TABLE public.bot_workspace (
    id text NOT NULL
);
CREATE TABLE public.buckets (
    key text NOT NULL,
    full_at timestamp with time zone NOT NULL,
    paused_until timestamp with time zone,
    burst integer DEFAULT 1 NOT NULL,
    period interval DEFAULT '00:00:01'::interval NOT NULL
);
CREATE TABLE public.conversations (
    destination text NOT NULL COLLATE pg_catalog."C",
    person text NOT NULL COLLATE pg_catalog."C",
    workspace text,
    body json NOT NULL,
    expires_at timestamp with time zone NOT NULL
);
CREATE TABLE public.deliveries (
    destination text NOT NULL COLLATE pg_catalog."C",
    epoch bigint NOT NULL,
    step integer NOT NULL,
    at timestamp with time zone NOT NULL,
    kind text NOT NULL,
    incidents text[] NOT NULL,
    outcome text NOT NULL,
    detail text
);
CREATE TABLE public.destinations (
    id text NOT NULL COLLATE pg_catalog."C",
    origin text NOT NULL,
    workspace text,
    target text,
    kind text NOT NULL,
    address text NOT NULL,
    fingerprint text NOT NULL,
    replica bigint,
    epoch bigint DEFAULT 0 NOT NULL,
    step integer DEFAULT 0 NOT NULL,
    admin boolean DEFAULT false NOT NULL,
    due_at timestamp with time zone,
    priority smallint DEFAULT 1 NOT NULL,
    not_before timestamp with time zone,
    full_at timestamp with time zone,
    failures integer DEFAULT 0 NOT NULL,
    suspended text,
    unreadable text,
    attempt text,
    doubted text[] DEFAULT '{}'::text[] NOT NULL,
    key_id text,
    attempt_incidents text[],
    only_edits_doubted boolean DEFAULT false NOT NULL,
    person text COLLATE pg_catalog."C",
    recipient text COLLATE pg_catalog."C",
    alias_of text COLLATE pg_catalog."C",
    told_through text COLLATE pg_catalog."C",
    first_epoch bigint DEFAULT 0 NOT NULL,
    missing_since timestamp with time zone,
    renamed_from text,
    held_by bigint,
    retired_with text,
    retired_cause text,
    presence_changed_at timestamp with time zone,
    waits_for text,
    waiting_since timestamp with time zone,
    other_workspaces text[]
)
WITH (fillfactor='70');
CREATE TABLE public.feeds (
    operator text NOT NULL COLLATE pg_catalog."C",
    id integer NOT NULL,
    "position" integer DEFAULT 1 NOT NULL,
    next_poll timestamp with time zone,
    failing_since timestamp with time zone,
    frozen_since timestamp with time zone,
    clock json,
    health json
)
WITH (fillfactor='70');
CREATE TABLE public.holds (
    id bigint NOT NULL,
    service text NOT NULL,
    workspace text NOT NULL,
    credential text NOT NULL,
    cause text NOT NULL,
    since timestamp with time zone NOT NULL,
    next_trial timestamp with time zone
);
ALTER TABLE public.holds ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.holds_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.incident_events (
    incident text NOT NULL COLLATE pg_catalog."C",
    revision integer NOT NULL,
    at timestamp with time zone NOT NULL,
    kind text NOT NULL,
    header text NOT NULL,
    note text NOT NULL
);
CREATE TABLE public.installations (
    workspace text NOT NULL,
    token text NOT NULL,
    key_id text,
    installed_at timestamp with time zone DEFAULT '1970-01-01 00:00:00+00'::timestamp with time zone NOT NULL
);
CREATE VIEW public.live_declarations AS
 SELECT declarations.config,
    declarations.kind,
    declarations.key,
    declarations.leads_to
   FROM public.declarations
  WHERE (declarations.config IN ( SELECT replicas.config
           FROM public.replicas));
CREATE TABLE public.migrations (
    version integer NOT NULL,
    oldest_reader integer NOT NULL,
    applied_at timestamp with time zone DEFAULT now() NOT NULL
);
CREATE TABLE public.moved_channels (
    old text NOT NULL,
    new text NOT NULL
);
CREATE TABLE public.mutes (
    destination text NOT NULL COLLATE pg_catalog."C",
    incident text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE public.networks (
    digest text NOT NULL COLLATE pg_catalog."C",
    version integer NOT NULL,
    network bytea NOT NULL,
    first_day date,
    last_day date,
    timezone text
);
CREATE TABLE public.operator_demand (
    operator text NOT NULL COLLATE pg_catalog."C",
    until timestamp with time zone NOT NULL,
    started_by text,
    started_at timestamp with time zone
);
CREATE TABLE public.operators (
    id text NOT NULL COLLATE pg_catalog."C",
    name text NOT NULL,
    timezone text,
    has_timetable boolean DEFAULT false NOT NULL,
    replica bigint,
    epoch bigint DEFAULT 0 NOT NULL,
    version bigint DEFAULT 0 NOT NULL,
    unannounced text[] DEFAULT '{}'::text[] NOT NULL,
    poll_requests bigint DEFAULT 0 NOT NULL,
    vocabulary json,
    network text COLLATE pg_catalog."C",
    schedule text COLLATE pg_catalog."C",
    timetable_digest bigint,
    timetable_failing_since timestamp with time zone,
    timetable_error text,
    seen_routes text[] DEFAULT '{}'::text[] NOT NULL,
    erased_at_version bigint,
    renamed_from text,
    trip_feeds integer DEFAULT 0 NOT NULL,
    fetches text[] DEFAULT '{}'::text[] NOT NULL,
    has_agencies boolean DEFAULT false NOT NULL
)
WITH (fillfactor='70');
CREATE TABLE public.organisations (
    workspace text NOT NULL,
    organisation text NOT NULL
);
CREATE UNLOGGED TABLE public.predictions (
    operator text NOT NULL COLLATE pg_catalog."C",
    trip_feed integer NOT NULL,
    polled_at timestamp with time zone NOT NULL,
    retry_after timestamp with time zone,
    error text,
    as_of timestamp with time zone,
    tally json,
    schedule text COLLATE pg_catalog."C",
    version integer,
    digest bigint,
    body bytea
);
ALTER TABLE ONLY public.predictions ALTER COLUMN body SET STORAGE EXTERNAL;
CREATE TABLE public.read_failures (
    kind text NOT NULL,
    owner text NOT NULL COLLATE pg_catalog."C",
    id text NOT NULL COLLATE pg_catalog."C",
    checksum integer NOT NULL,
    cause text NOT NULL,
    failed_at timestamp with time zone DEFAULT now() NOT NULL
);
ALTER TABLE public.replicas ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.replicas_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.rides (
    subscription text NOT NULL COLLATE pg_catalog."C",
    key text NOT NULL COLLATE pg_catalog."C",
    at timestamp with time zone NOT NULL,
    body json NOT NULL
);
CREATE TABLE public.schedules (
    digest text NOT NULL COLLATE pg_catalog."C",
    version integer NOT NULL,
    schedule bytea NOT NULL
);
CREATE TABLE public.seen_requests (
    key text NOT NULL,
    at timestamp with time zone DEFAULT now() NOT NULL
);
CREATE TABLE public.suppressions (
    incident text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE public.threads (
    destination text NOT NULL COLLATE pg_catalog."C",
    incident text NOT NULL COLLATE pg_catalog."C",
    done boolean NOT NULL,
    body json NOT NULL
);
CREATE TABLE public.timetable_copies (
    source text NOT NULL COLLATE pg_catalog."C",
    digest text NOT NULL COLLATE pg_catalog."C",
    piece integer NOT NULL,
    bytes bytea NOT NULL
);
ALTER TABLE ONLY public.timetable_copies ALTER COLUMN bytes SET STORAGE EXTERNAL;
CREATE TABLE public.timetable_readings (
    source text NOT NULL COLLATE pg_catalog."C",
    agencies text[] NOT NULL COLLATE pg_catalog."C",
    read_from text NOT NULL,
    flaw text,
    error text,
    network text COLLATE pg_catalog."C",
    schedule text COLLATE pg_catalog."C",
    timetable_digest bigint
);
CREATE TABLE public.timetable_sources (
    id text NOT NULL COLLATE pg_catalog."C",
    loader text COLLATE pg_catalog."C",
    loader_epoch bigint,
    claimed_at timestamp with time zone DEFAULT now() NOT NULL,
    etags bytea[] DEFAULT '{}'::bytea[] NOT NULL,
    modified bytea[] DEFAULT '{}'::bytea[] NOT NULL,
    digests text[] DEFAULT '{}'::text[] NOT NULL,
    sizes bigint[] DEFAULT '{}'::bigint[] NOT NULL,
    are_at_hand boolean[] DEFAULT '{}'::boolean[] NOT NULL,
    content text,
    checked_at timestamp with time zone DEFAULT '1970-01-01 00:00:00+00'::timestamp with time zone NOT NULL,
    due_at timestamp with time zone DEFAULT '1970-01-01 00:00:00+00'::timestamp with time zone NOT NULL,
    not_before timestamp with time zone DEFAULT '1970-01-01 00:00:00+00'::timestamp with time zone NOT NULL,
    read_not_before timestamp with time zone DEFAULT '1970-01-01 00:00:00+00'::timestamp with time zone NOT NULL,
    failures bigint DEFAULT 0 NOT NULL,
    unfinished_reads bigint DEFAULT 0 NOT NULL,
    error text
);
CREATE UNLOGGED TABLE public.trip_demand (
    operator text NOT NULL COLLATE pg_catalog."C",
    until timestamp with time zone NOT NULL
);
CREATE VIEW public.unclaimed_destinations AS
 SELECT d.id,
    d.priority,
    d.due_at,
    d.held_by,
        CASE
            WHEN (d.origin = 'file'::text) THEN ARRAY( SELECT declarations.config
               FROM public.declarations
              WHERE ((declarations.kind = 'destination'::text) AND (declarations.key = d.id) AND (declarations.leads_to = d.recipient)))
            WHEN (d.kind = ANY (ARRAY['slack'::text, 'teams'::text])) THEN ARRAY( SELECT declarations.config
               FROM public.declarations
              WHERE ((declarations.kind = 'channel'::text) AND (declarations.key = d.kind)))
            ELSE NULL::text[]
        END AS files
   FROM public.destinations d
  WHERE ((d.due_at IS NOT NULL) AND (d.replica IS NULL) AND (d.suspended IS NULL) AND (d.retired_with IS NULL));
CREATE VIEW public.unreadable_records AS
 SELECT read_failures.kind,
    read_failures.owner,
    read_failures.id,
    read_failures.checksum,
    read_failures.cause,
    read_failures.failed_at
   FROM public.read_failures
  WHERE (read_failures.checksum = public.record_checksum(read_failures.kind, read_failures.owner, read_failures.id));
INSERT INTO public.bot_tokens VALUES ('d7ef115f', '2027-01-01 05:29:33.222313+00');
INSERT INTO public.bot_workspace VALUES ('T0001');
INSERT INTO public.buckets VALUES ('slack T0002 chat.postMessage', '2027-01-01 05:29:41.495+00', NULL, 20, '00:00:00.215');
INSERT INTO public.buckets VALUES ('slack T0002 chat.update', '2027-01-01 05:29:42.792+00', NULL, 10, '00:00:01.5');
INSERT INTO public.buckets VALUES ('slack chat.update', '2027-01-01 05:29:44.291+00', NULL, 10, '00:00:01.5');
INSERT INTO public.buckets VALUES ('mail', '2027-01-01 05:29:48.041+00', NULL, 10, '00:00:00.1');
INSERT INTO public.buckets VALUES ('slack T0003 chat.postMessage', '2027-01-01 05:29:50.177+00', NULL, 20, '00:00:00.215');
INSERT INTO public.buckets VALUES ('ntfy 22cbb297', '2027-01-01 05:29:52.474+00', NULL, 50, '00:00:00.05');
INSERT INTO public.buckets VALUES ('slack chat.postMessage', '2027-01-01 05:29:52.867+00', NULL, 20, '00:00:00.215');
INSERT INTO public.conversations VALUES ('slack:T0001:UBO', 'slack:T0001:UBO', 'T0001', '{"v":1,"data":{"question":null,"recent":{"at":"2090-01-01T00:00:00Z","matter":"time-off"},"steps":[{"at":"2090-01-01T00:00:00Z","before":[],"digest":"0183f66a0afa9e54","mute":null},{"at":"2090-01-01T00:00:00Z","before":[{"id":"8b23d0337bf075cb","spec":{"destination":"slack:T0001:UBO","operator":"metro","stops":["Museum"]},"resolved":[{"routes":{},"stops":{"Museum":[{"id":"museum","name":"Museum"}]}}]}],"digest":"bd08c85e6dda1aaa","mute":null}]}}', '2090-01-02 00:00:00+00');
INSERT INTO public.conversations VALUES ('slack:T0002:C0SHARED', 'slack:T0002:UCY', 'T0002', '{"v":1,"data":{"question":null,"steps":[{"at":"2090-01-01T00:00:00Z","before":[],"digest":"5b1907e686bdc167","mute":null}]}}', '2090-01-02 00:00:00+00');
INSERT INTO public.conversations VALUES ('slack:T0003:UED', 'slack:T0003:UED', 'T0003', '{"v":1,"data":{"question":null,"steps":[{"at":"2090-01-01T00:00:00Z","before":[],"digest":"308c9ed9457dfcec","mute":null}]}}', '2090-01-02 00:00:00+00');
INSERT INTO public.conversations VALUES ('slack:T0001:UDI', 'slack:T0001:UDI', 'T0001', '{"v":1,"data":{"question":{"at":"2090-01-01T00:00:00Z","said":{"text":"subscribe metro from canal wharf","picked":[]},"text":"Where do you get off?","choices":[],"gap":"to"},"steps":[{"at":"2090-01-01T00:00:00Z","before":[],"digest":"838f4b114cbb6e02","mute":null}]}}', '2090-01-02 00:00:00+00');
INSERT INTO public.conversations VALUES ('slack:T0001:UADA', 'slack:T0001:UADA', 'T0001', '{"v":1,"data":{"question":null,"steps":[{"at":"2090-01-01T00:00:00Z","before":[],"digest":"199270607241596f","mute":null},{"at":"2090-01-01T00:00:00Z","before":[{"id":"9de8b3fc3951c0bf","spec":{"destination":"slack:T0001:UADA","operator":"metro","from":"Park Street","to":"Quay"},"resolved":[{"routes":{},"stops":{"Park Street":[{"id":"park","name":"Park Street"}],"Quay":[{"id":"quay","name":"Quay"}]}}]}],"digest":"0bbe1ebf34d7d29f","mute":null},{"at":"2090-01-01T00:00:00Z","before":[{"id":"9de8b3fc3951c0bf","spec":{"destination":"slack:T0001:UADA","operator":"metro","from":"Park Street","to":"Quay"},"resolved":[{"routes":{},"stops":{"Park Street":[{"id":"park","name":"Park Street"}],"Quay":[{"id":"quay","name":"Quay"}]}}]},{"id":"9c8e3c918a969b0c","spec":{"destination":"slack:T0001:UADA","operator":"metro","routes":["Blue"]},"resolved":[{"routes":{"Blue":[{"id":"Blue","name":"Blue Line"}]},"stops":{}}]}],"digest":"aff7ee106522f454","mute":null},{"at":"2090-01-01T00:00:00Z","before":[{"id":"9de8b3fc3951c0bf","spec":{"destination":"slack:T0001:UADA","operator":"metro","from":"Park Street","to":"Quay"},"resolved":[{"routes":{},"stops":{"Park Street":[{"id":"park","name":"Park Street"}],"Quay":[{"id":"quay","name":"Quay"}]}}]},{"id":"9c8e3c918a969b0c","spec":{"destination":"slack:T0001:UADA","operator":"metro","routes":["Blue"]},"resolved":[{"routes":{"Blue":[{"id":"Blue","name":"Blue Line"}]},"stops":{}}]},{"id":"b3f408939f3669a1","spec":{"destination":"slack:T0001:UADA","operator":"metro","routes":["Orange"],"when":["mon-fri 07:30-09:30"],"timezone":"Europe/Oslo","accessibility":true},"resolved":[{"routes":{"Orange":[{"id":"Orange","name":"Orange Line"}]},"stops":{}}]}],"digest":"aff7ee106522f454","mute":{"incident":"0fwxrhqqvm0z","is_muted":true}}]}}', '2090-01-02 00:00:00+00');
INSERT INTO public.declarations VALUES ('f0f7f70efe24aa8e7f17c4e8ad0db440', 'channel', 'slack', NULL);
INSERT INTO public.declarations VALUES ('f0f7f70efe24aa8e7f17c4e8ad0db440', 'operator', 'metro', 'n6DAWoGbEciOcJ25Dwp9');
INSERT INTO public.declarations VALUES ('f0f7f70efe24aa8e7f17c4e8ad0db440', 'operator', 'rail', 'oKH/PUjg/ogNhONucnqO');
INSERT INTO public.declarations VALUES ('f0f7f70efe24aa8e7f17c4e8ad0db440', 'operator', 'tram', 'diSM4Sa3gXxNReDDWa1j fwjZ2a0xBbUy/FHmyZwx');
INSERT INTO public.declarations VALUES ('f0f7f70efe24aa8e7f17c4e8ad0db440', 'destination', 'commuters', 'slack C0COMMUTE');
INSERT INTO public.declarations VALUES ('f0f7f70efe24aa8e7f17c4e8ad0db440', 'destination', 'office', 'slack-webhook otwPuWHjpqYs7BBzPGIV');
INSERT INTO public.declarations VALUES ('f0f7f70efe24aa8e7f17c4e8ad0db440', 'destination', 'depot', 'teams-webhook NpsdIeKi5nnaXlNuqyyu');
INSERT INTO public.declarations VALUES ('f0f7f70efe24aa8e7f17c4e8ad0db440', 'destination', 'signage', 'webhook x/C9M+X8iqz7XmiuU0We');
INSERT INTO public.declarations VALUES ('f0f7f70efe24aa8e7f17c4e8ad0db440', 'destination', 'terminal', 'console');
INSERT INTO public.declarations VALUES ('f0f7f70efe24aa8e7f17c4e8ad0db440', 'destination', 'pager', 'webhook XsKLulTRJKR0227pNcRc');
INSERT INTO public.declarations VALUES ('f0f7f70efe24aa8e7f17c4e8ad0db440', 'destination', 'phone', 'ntfy 1aI99E9kh8d08v8gDPjB');
INSERT INTO public.declarations VALUES ('f0f7f70efe24aa8e7f17c4e8ad0db440', 'destination', 'inbox', 'mail rider@home.example');
INSERT INTO public.declarations VALUES ('f0f7f70efe24aa8e7f17c4e8ad0db440', 'subscription', 'a4fb694ebdf3cf4e', 'slack C0COMMUTE');
INSERT INTO public.declarations VALUES ('f0f7f70efe24aa8e7f17c4e8ad0db440', 'subscription', 'cd183e2d4fc44df4', 'slack C0COMMUTE');
INSERT INTO public.declarations VALUES ('f0f7f70efe24aa8e7f17c4e8ad0db440', 'subscription', 'ab50cf3422929448', 'slack-webhook otwPuWHjpqYs7BBzPGIV');
INSERT INTO public.declarations VALUES ('f0f7f70efe24aa8e7f17c4e8ad0db440', 'subscription', 'b48b5d3cc59fbcb4', 'teams-webhook NpsdIeKi5nnaXlNuqyyu');
INSERT INTO public.declarations VALUES ('f0f7f70efe24aa8e7f17c4e8ad0db440', 'subscription', '4289754bd1986aaa', 'webhook x/C9M+X8iqz7XmiuU0We');
INSERT INTO public.declarations VALUES ('f0f7f70efe24aa8e7f17c4e8ad0db440', 'subscription', 'b4a3f68fd6d5d6d1', 'console');
INSERT INTO public.declarations VALUES ('f0f7f70efe24aa8e7f17c4e8ad0db440', 'subscription', '3e2245318ae10f24', 'ntfy 1aI99E9kh8d08v8gDPjB');
INSERT INTO public.declarations VALUES ('f0f7f70efe24aa8e7f17c4e8ad0db440', 'subscription', 'b99175ec724de84a', 'mail rider@home.example');
INSERT INTO public.declarations VALUES ('f0f7f70efe24aa8e7f17c4e8ad0db440', 'subscription', 'e2d4d7b6bf38542d', 'ntfy 1aI99E9kh8d08v8gDPjB');
INSERT INTO public.deliveries VALUES ('retired', 2, 2, '2027-01-01 05:29:36.341+00', 'new', '{n7kenpmkahsk}', 'refused', 'the receiver answered HTTP 410: it wants no more events');
INSERT INTO public.deliveries VALUES ('signage', 4, 2, '2027-01-01 05:29:36.342+00', 'new', '{n7kenpmkahsk}', 'sent', NULL);
INSERT INTO public.deliveries VALUES ('signage', 5, 2, '2027-01-01 05:29:37.28+00', 'new', '{0fwxrhqqvm0z}', 'sent', NULL);
INSERT INTO public.deliveries VALUES ('slack:T0001:UADA', 4, 2, '2027-01-01 05:29:37.283+00', 'new', '{0fwxrhqqvm0z}', 'sent', NULL);
INSERT INTO public.deliveries VALUES ('signage', 6, 2, '2027-01-01 05:29:38.277+00', 'new', '{70j6hn3rcrsk}', 'sent', NULL);
INSERT INTO public.deliveries VALUES ('signage', 7, 2, '2027-01-01 05:29:39.283+00', 'new', '{xv75zv87rv60}', 'sent', NULL);
INSERT INTO public.deliveries VALUES ('partner', 2, 2, '2027-01-01 05:29:40.289+00', 'new', '{kyyw5hhwk9mn}', 'sent', NULL);
INSERT INTO public.deliveries VALUES ('signage', 8, 2, '2027-01-01 05:29:40.288+00', 'new', '{kyyw5hhwk9mn}', 'sent', NULL);
INSERT INTO public.deliveries VALUES ('office', 4, 2, '2027-01-01 05:29:40.29+00', 'new', '{kyyw5hhwk9mn}', 'sent', NULL);
INSERT INTO public.deliveries VALUES ('slack:T0001:UADA', 5, 2, '2027-01-01 05:29:40.294+00', 'new', '{kyyw5hhwk9mn}', 'sent', NULL);
INSERT INTO public.deliveries VALUES ('slack:T0002:C0SHARED', 2, 2, '2027-01-01 05:29:40.295+00', 'new', '{kyyw5hhwk9mn}', 'sent', NULL);
INSERT INTO public.deliveries VALUES ('commuters', 5, 2, '2027-01-01 05:29:40.297+00', 'new', '{kyyw5hhwk9mn}', 'sent', NULL);
INSERT INTO public.deliveries VALUES ('signage', 9, 2, '2027-01-01 05:29:41.286+00', 'update', '{kyyw5hhwk9mn}', 'sent', NULL);
INSERT INTO public.deliveries VALUES ('office', 5, 2, '2027-01-01 05:29:41.285+00', 'update', '{kyyw5hhwk9mn}', 'sent', NULL);
INSERT INTO public.deliveries VALUES ('partner', 3, 2, '2027-01-01 05:29:41.286+00', 'update', '{kyyw5hhwk9mn}', 'sent', NULL);
INSERT INTO public.deliveries VALUES ('commuters', 6, 2, '2027-01-01 05:29:41.288+00', 'update', '{kyyw5hhwk9mn}', 'sent', NULL);
INSERT INTO public.deliveries VALUES ('slack:T0002:C0SHARED', 3, 2, '2027-01-01 05:29:41.289+00', 'update', '{kyyw5hhwk9mn}', 'sent', NULL);
INSERT INTO public.deliveries VALUES ('slack:T0001:UADA', 6, 2, '2027-01-01 05:29:41.292+00', 'update', '{kyyw5hhwk9mn}', 'sent', NULL);
INSERT INTO public.deliveries VALUES ('commuters', 6, 4, '2027-01-01 05:29:41.297+00', 'edit', '{kyyw5hhwk9mn}', 'sent', NULL);
INSERT INTO public.deliveries VALUES ('slack:T0002:C0SHARED', 3, 4, '2027-01-01 05:29:41.299+00', 'edit', '{kyyw5hhwk9mn}', 'sent', NULL);
INSERT INTO public.deliveries VALUES ('slack:T0001:UADA', 6, 4, '2027-01-01 05:29:41.301+00', 'edit', '{kyyw5hhwk9mn}', 'sent', NULL);
INSERT INTO public.deliveries VALUES ('signage', 10, 2, '2027-01-01 05:29:43.277+00', 'cleared', '{xv75zv87rv60}', 'sent', NULL);
INSERT INTO public.deliveries VALUES ('inbox', 4, 2, '2027-01-01 05:29:46.95+00', 'new', '{n5vrjf1w50sc}', 'sent', NULL);
INSERT INTO public.deliveries VALUES ('slack:T0003:UED', 2, 2, '2027-01-01 05:29:46.948+00', 'new', '{n5vrjf1w50sc}', 'refused', 'Slack refuses the token; set `bot_token` to the app''s xoxb- token, or install the app again (account_inactive)');
INSERT INTO public.deliveries VALUES ('phone', 7, 2, '2027-01-01 05:29:47.95+00', 'new', '{mj6qqtewsx8v}', 'sent', NULL);
INSERT INTO public.deliveries VALUES ('inbox', 5, 2, '2027-01-01 05:29:47.951+00', 'new', '{mj6qqtewsx8v}', 'sent', NULL);
INSERT INTO public.deliveries VALUES ('slack:T0003:UED', 3, 2, '2027-01-01 05:29:49.967+00', 'new', '{n5vrjf1w50sc}', 'refused', 'Slack refuses the token; set `bot_token` to the app''s xoxb- token, or install the app again (account_inactive)');
INSERT INTO public.deliveries VALUES ('pager', 16, 2, '2027-01-01 05:29:51.96+00', 'sending-held', '{hold:slack:T0003}', 'sent', NULL);
INSERT INTO public.deliveries VALUES ('phone', 9, 2, '2027-01-01 05:29:52.428+00', 'trip', '{trip:98a69b4f92441eec:1798782840}', 'sent', NULL);
INSERT INTO public.deliveries VALUES ('pager', 17, 2, '2027-01-01 05:29:52.627+00', 'feed-down', '{feed:rail}', 'sent', NULL);
INSERT INTO public.deliveries VALUES ('commuters', 8, 2, '2027-01-01 05:29:52.658+00', 'feed-down', '{feed:rail}', 'sent', NULL);
INSERT INTO public.destinations VALUES ('retired', 'api', NULL, 'v1:59HRVh7wYu2Z39l8haslV6sI7TxCMLvoPOvoxDpTK/55TNDQNMIOLeaEartpqZ3ppA/isCJVgrsEUvoZec6/Tm0Gl2mPQwvldwaVrkaKLj0OlF2eVyNfU9ZBUYiG09CVybhSlAtz9mQ=', 'webhook', 'webhook', '', NULL, 2, 2, false, '2027-01-01 05:29:36.341+00', 1, NULL, NULL, 1, 'the receiver answered HTTP 410: it wants no more events', NULL, '{"v":1,"data":{"event":{"id":"msg_61a975cd7e7da73a562369072e65ffac","kind":"new","body":"{\"type\":\"incident.new\",\"timestamp\":\"2027-01-01T05:29:36.323Z\",\"data\":{\"operator\":\"metro\",\"incident\":\"n7kenpmkahsk\",\"revision\":1,\"header\":\"Police are attending an incident\",\"description\":null,\"also\":[],\"url\":null,\"effect\":\"significant-delays\",\"severity\":\"unknown\",\"routes\":[\"Yellow\"],\"route_names\":[\"12\"],\"stops\":[],\"start\":null,\"end\":null,\"ending\":null}}","threads":[{"incident":"n7kenpmkahsk","operator":"metro","told":{"at":"2027-01-01T05:29:36.323Z","subscriptions":["7751b04c59910334"],"alerts":[{"id":"police","revision":1,"wording":9196670260716266770}],"header":"Police are attending an incident","wording":9196670260716266770,"sentences":[1180984594],"effect":"significant-delays","routes":["Yellow"],"impact":{"start":null,"end":null},"reach":"for-good"},"shown":3873435623229525889,"notified":1}]}}}', '{}', '1K9yMp9Vorgv', '{n7kenpmkahsk}', false, NULL, 'webhook 774P9Uv2kYgvAFZjRfzs', NULL, NULL, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.destinations VALUES ('office', 'file', NULL, NULL, 'slack-webhook', 'slack-webhook', '0eacd1f9', NULL, 6, 1, false, NULL, 1, NULL, '2027-01-01 05:29:42.276+00', 0, NULL, NULL, NULL, '{}', NULL, NULL, false, NULL, 'slack-webhook otwPuWHjpqYs7BBzPGIV', NULL, NULL, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.destinations VALUES ('partner', 'api', NULL, 'v1:KnUO9qvFR8jStLI8q7IKn+pjq3hm0B+dtwpCGtdS6OnVOygVPg3xMSlQG3R242NY1M4S7T0wbGFfXwI6VODTYJi3wWaxQ62dmuYgZ0gIOvR9HqRCzq7VcPvVYlbOtHuywdbqgkSUtaORfUhjtWkNv/dsldCJWh3O+yZhu4dM7zRiiOJRjHRTzDN0V6w=', 'webhook', 'webhook', '', NULL, 4, 1, false, NULL, 1, NULL, NULL, 0, NULL, NULL, NULL, '{}', '1K9yMp9Vorgv', NULL, false, NULL, 'webhook 774P9Uv2kYgvAFZjRfzs', NULL, NULL, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.destinations VALUES ('terminal', 'file', NULL, NULL, 'console', 'console', '5f036eef', NULL, 6, 1, false, '2090-01-02 05:00:00+00', 1, NULL, NULL, 0, NULL, NULL, NULL, '{}', NULL, NULL, false, NULL, 'console', NULL, NULL, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.destinations VALUES ('inbox', 'file', NULL, NULL, 'mail', 'mail rider@home.example', 'fb97e0d7', NULL, 5, 2, false, NULL, 1, NULL, NULL, 0, NULL, NULL, NULL, '{}', NULL, NULL, false, NULL, 'mail rider@home.example', NULL, NULL, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.destinations VALUES ('signage', 'file', NULL, NULL, 'webhook', 'webhook', 'eb187ee0', 2, 12, 1, false, NULL, 1, NULL, NULL, 0, NULL, NULL, '{"v":1,"data":{"event":{"id":"msg_2b964a155f6fb45426bb093d15d42965","kind":"new","body":"{\"type\":\"incident.new\",\"timestamp\":\"2027-01-01T05:29:55.63Z\",\"data\":{\"operator\":\"metro\",\"incident\":\"y4k795r16nh0\",\"revision\":1,\"header\":\"Swing bridge stuck open by Canal Wharf\",\"description\":null,\"also\":[],\"url\":null,\"effect\":\"significant-delays\",\"severity\":\"unknown\",\"routes\":[\"Silver\"],\"route_names\":[\"Silver Ferry\"],\"stops\":[],\"start\":null,\"end\":null,\"ending\":null}}","threads":[{"incident":"y4k795r16nh0","operator":"metro","told":{"at":"2027-01-01T05:29:55.63Z","subscriptions":["aced80142cc29410"],"alerts":[{"id":"bridge","revision":1,"wording":14141343540476467485}],"header":"Swing bridge stuck open by Canal Wharf","wording":14141343540476467485,"sentences":[2833078557],"effect":"significant-delays","routes":["Silver"],"impact":{"start":null,"end":null},"reach":"for-good"},"shown":14570567059481397732,"notified":1}]}}}', '{}', NULL, '{y4k795r16nh0}', false, NULL, 'webhook x/C9M+X8iqz7XmiuU0We', NULL, NULL, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.destinations VALUES ('slack:T0001:UDI', 'chat', 'T0001', 'plain:{"channel":"UDI","kind":"slack"}', 'slack', 'slack UDI', '', NULL, 1, 1, false, NULL, 1, NULL, NULL, 0, NULL, NULL, NULL, '{}', '1K9yMp9Vorgv', NULL, false, 'slack:T0001:UDI', 'slack UDI', NULL, NULL, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.destinations VALUES ('slack:T0002:C0SHARED', 'chat', 'T0002', 'plain:{"channel":"C0SHARED","kind":"slack"}', 'slack', 'slack C0SHARED', '', NULL, 4, 1, false, NULL, 1, NULL, '2027-01-01 05:29:42.279+00', 0, NULL, NULL, NULL, '{}', '1K9yMp9Vorgv', NULL, false, NULL, 'slack C0SHARED', NULL, NULL, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.destinations VALUES ('commuters', 'file', NULL, NULL, 'slack', 'slack C0COMMUTE', 'f58e7827', NULL, 8, 2, false, NULL, 1, NULL, '2027-01-01 05:29:53.649+00', 0, NULL, NULL, NULL, '{}', NULL, NULL, false, NULL, 'slack C0COMMUTE', NULL, NULL, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.destinations VALUES ('slack:T0001:UADA', 'chat', 'T0001', 'plain:{"channel":"UADA","kind":"slack"}', 'slack', 'slack UADA', '', NULL, 8, 1, false, NULL, 1, NULL, '2027-01-01 05:29:42.278+00', 0, NULL, NULL, NULL, '{}', '1K9yMp9Vorgv', NULL, false, 'slack:T0001:UADA', 'slack UADA', NULL, NULL, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.destinations VALUES ('slack:T0003:UED', 'chat', 'T0003', 'plain:{"channel":"UED","kind":"slack"}', 'slack', 'slack UED', '', NULL, 3, 2, false, '2027-01-01 05:29:49.967+00', 1, NULL, '2027-01-01 05:29:50.961+00', 0, NULL, NULL, NULL, '{}', '1K9yMp9Vorgv', NULL, false, 'slack:T0003:UED', 'slack UED', NULL, NULL, 0, NULL, NULL, 1, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.destinations VALUES ('phone', 'file', NULL, NULL, 'ntfy', 'ntfy', '7c9dc208', NULL, 10, 1, false, NULL, 1, NULL, NULL, 0, NULL, NULL, NULL, '{}', NULL, NULL, false, NULL, 'ntfy 1aI99E9kh8d08v8gDPjB', NULL, NULL, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.destinations VALUES ('slack:T0004:UFAY', 'chat', 'T0004', 'plain:{"channel":"UFAY","kind":"slack"}', 'slack', 'slack UFAY', '', NULL, 1, 1, false, '2027-01-01 05:29:46.933+00', 0, NULL, NULL, 0, NULL, NULL, NULL, '{}', '1K9yMp9Vorgv', NULL, false, 'slack:T0004:UFAY', 'slack UFAY', NULL, NULL, 0, NULL, NULL, NULL, 'app', 'the app was removed (app_uninstalled)', '2090-01-01 00:00:00+00', NULL, NULL, NULL);
INSERT INTO public.destinations VALUES ('depot', 'file', NULL, NULL, 'teams-webhook', 'teams-webhook', '0ae2bb60', 2, 5, 1, false, NULL, 1, NULL, '2027-01-01 05:30:15.63+00', 0, NULL, NULL, '{"v":1,"data":{"card":[{"incident":"y4k795r16nh0","operator":"metro","told":{"at":"2027-01-01T05:29:55.629Z","subscriptions":["107dda4d20ed72c5"],"alerts":[{"id":"bridge","revision":1,"wording":14141343540476467485}],"header":"Swing bridge stuck open by Canal Wharf","wording":14141343540476467485,"sentences":[2833078557],"effect":"significant-delays","routes":["Silver"],"impact":{"start":null,"end":null},"reach":"for-good"},"notified":0,"doubt":true}]}}', '{}', NULL, '{y4k795r16nh0}', false, NULL, 'teams-webhook NpsdIeKi5nnaXlNuqyyu', NULL, NULL, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.destinations VALUES ('pager', 'file', NULL, NULL, 'webhook', 'webhook', '63befccc', NULL, 19, 1, true, NULL, 1, NULL, NULL, 0, NULL, NULL, NULL, '{}', NULL, NULL, false, NULL, 'webhook XsKLulTRJKR0227pNcRc', NULL, NULL, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.destinations VALUES ('screen', 'api', NULL, 'plain:{"kind":"console"}', 'console', 'console', '', NULL, 12, 1, false, '2090-01-02 00:00:00+00', 1, NULL, NULL, 0, NULL, NULL, NULL, '{}', '1K9yMp9Vorgv', NULL, false, NULL, 'console', NULL, NULL, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.destinations VALUES ('slack:T0001:UBO', 'chat', 'T0001', 'plain:{"channel":"UBO","kind":"slack"}', 'slack', 'slack UBO', '', NULL, 12, 1, false, '2090-01-02 00:00:00+00', 1, NULL, NULL, 0, NULL, NULL, NULL, '{}', '1K9yMp9Vorgv', NULL, false, 'slack:T0001:UBO', 'slack UBO', NULL, NULL, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.feeds VALUES ('rail', 0, 1, '2027-01-01 05:30:06.590795+00', '2027-01-01 04:29:33.593+00', NULL, NULL, '{"v":1,"data":{"last_good_poll":null,"retry_after":null,"failures":7,"last_error":"HTTP 503 Service Unavailable","feed_time":null,"clock_watch":null,"unreadable_entries":0,"restarts":0,"recent":[["2027-01-01T05:29:33.591269522Z",1,false],["2027-01-01T05:29:34.591484655Z",1,false],["2027-01-01T05:29:35.59238201Z",1,false],["2027-01-01T05:29:36.591292025Z",1,false],["2027-01-01T05:29:38.591258425Z",1,false],["2027-01-01T05:29:42.592323342Z",1,false],["2027-01-01T05:29:50.591131624Z",1,false]]}}');
INSERT INTO public.feeds VALUES ('tram', 84852837, 2, '2027-01-01 05:29:52.923333+00', NULL, NULL, '{"v":1,"data":{"latest":"2027-01-01T05:29:47Z","behind_since":null}}', '{"v":1,"data":{"last_good_poll":"2027-01-01T05:29:51.926Z","retry_after":null,"failures":0,"last_error":null,"feed_time":"2027-01-01T05:29:51Z","clock_watch":{"dating":"clock","ticks":17,"date":"2027-01-01T05:29:51Z","date_before":"2027-01-01T05:29:50Z","entries":17993657956382638402,"first_seen":"2027-01-01T05:29:51.926Z","last_seen":"2027-01-01T05:29:51.926Z"},"unreadable_entries":0,"restarts":0,"recent":[["2027-01-01T05:29:33.924676214Z",6,true],["2027-01-01T05:29:34.925149772Z",1,true],["2027-01-01T05:29:35.924035751Z",1,true],["2027-01-01T05:29:36.924612415Z",2,true],["2027-01-01T05:29:37.924737653Z",2,true],["2027-01-01T05:29:38.924088721Z",1,true],["2027-01-01T05:29:39.923986597Z",2,true],["2027-01-01T05:29:40.924757803Z",2,true],["2027-01-01T05:29:41.924341329Z",1,true],["2027-01-01T05:29:42.925035049Z",1,true],["2027-01-01T05:29:43.924237143Z",1,true],["2027-01-01T05:29:44.925198685Z",1,true],["2027-01-01T05:29:45.925009802Z",1,true],["2027-01-01T05:29:46.925059817Z",1,true],["2027-01-01T05:29:47.924734758Z",9,true],["2027-01-01T05:29:48.925366296Z",1,true],["2027-01-01T05:29:49.92484224Z",2,true],["2027-01-01T05:29:50.924914348Z",2,true],["2027-01-01T05:29:51.924220819Z",1,true]]}}');
INSERT INTO public.feeds VALUES ('metro', 0, 1, '2027-01-01 05:29:53.257133+00', NULL, NULL, '{"v":1,"data":{"latest":"2027-01-01T05:29:55Z","behind_since":null}}', '{"v":1,"data":{"last_good_poll":"2027-01-01T05:29:52.261Z","retry_after":null,"failures":0,"last_error":null,"feed_time":"2027-01-01T05:29:52Z","clock_watch":{"dating":"clock","ticks":13,"date":"2027-01-01T05:29:52Z","date_before":"2027-01-01T05:29:51Z","entries":135511195422910444,"first_seen":"2027-01-01T05:29:52.261Z","last_seen":"2027-01-01T05:29:52.261Z"},"unreadable_entries":0,"restarts":0,"recent":[["2027-01-01T05:29:33.260932166Z",51,true],["2027-01-01T05:29:34.257894135Z",4,true],["2027-01-01T05:29:35.259413168Z",1,true],["2027-01-01T05:29:36.2581863Z",58,true],["2027-01-01T05:29:37.257827387Z",9,true],["2027-01-01T05:29:38.259000552Z",7,true],["2027-01-01T05:29:39.257959719Z",13,true],["2027-01-01T05:29:40.258146193Z",10,true],["2027-01-01T05:29:41.258172595Z",8,true],["2027-01-01T05:29:42.258033442Z",4,true],["2027-01-01T05:29:43.259454231Z",6,true],["2027-01-01T05:29:44.259182802Z",1,true],["2027-01-01T05:29:45.259177994Z",1,true],["2027-01-01T05:29:46.259113817Z",1,true],["2027-01-01T05:29:47.259108931Z",1,true],["2027-01-01T05:29:48.25912867Z",1,true],["2027-01-01T05:29:49.25792862Z",2,true],["2027-01-01T05:29:50.258959396Z",2,true],["2027-01-01T05:29:51.258991183Z",2,true],["2027-01-01T05:29:52.258844734Z",2,true]]}}');
INSERT INTO public.feeds VALUES ('tram', 289144482, 1, '2027-01-01 05:29:52.923409+00', NULL, NULL, '{"v":1,"data":{"latest":"2027-01-01T05:29:46Z","behind_since":null}}', '{"v":1,"data":{"last_good_poll":"2027-01-01T05:29:51.926Z","retry_after":null,"failures":0,"last_error":null,"feed_time":"2027-01-01T05:29:51Z","clock_watch":{"dating":"clock","ticks":17,"date":"2027-01-01T05:29:51Z","date_before":"2027-01-01T05:29:50Z","entries":9505241400828804875,"first_seen":"2027-01-01T05:29:51.926Z","last_seen":"2027-01-01T05:29:51.926Z"},"unreadable_entries":0,"restarts":0,"recent":[["2027-01-01T05:29:33.924276736Z",5,true],["2027-01-01T05:29:34.925187278Z",1,true],["2027-01-01T05:29:35.924153938Z",1,true],["2027-01-01T05:29:36.924733477Z",2,true],["2027-01-01T05:29:37.925003342Z",1,true],["2027-01-01T05:29:38.924067959Z",1,true],["2027-01-01T05:29:39.923966356Z",2,true],["2027-01-01T05:29:40.924941699Z",2,true],["2027-01-01T05:29:41.92430137Z",1,true],["2027-01-01T05:29:42.925099346Z",1,true],["2027-01-01T05:29:43.924249712Z",1,true],["2027-01-01T05:29:44.924627327Z",2,true],["2027-01-01T05:29:45.925030994Z",1,true],["2027-01-01T05:29:46.925416516Z",8,true],["2027-01-01T05:29:47.924115351Z",1,true],["2027-01-01T05:29:48.92488242Z",2,true],["2027-01-01T05:29:49.924804733Z",2,true],["2027-01-01T05:29:50.924326467Z",1,true],["2027-01-01T05:29:51.924184684Z",1,true]]}}');
INSERT INTO public.holds OVERRIDING SYSTEM VALUE VALUES (1, 'slack', 'T0003', 'b2fe14bd', 'Slack refuses the token; set `bot_token` to the app''s xoxb- token, or install the app again (account_inactive)', '2027-01-01 05:29:46.949+00', '2090-01-01 00:00:00+00');
INSERT INTO public.incident_events VALUES ('n7kenpmkahsk', 1, '2027-01-01 05:29:36.305+00', 'opened', 'Police are attending an incident', 'first seen');
INSERT INTO public.incident_events VALUES ('0fwxrhqqvm0z', 1, '2027-01-01 05:29:37.262+00', 'opened', 'Flooding near Market Hall slows all journeys', 'first seen');
INSERT INTO public.incident_events VALUES ('70j6hn3rcrsk', 1, '2027-01-01 05:29:38.262+00', 'opened', 'Orchard closes for platform works', 'first seen');
INSERT INTO public.incident_events VALUES ('xv75zv87rv60', 1, '2027-01-01 05:29:39.262+00', 'opened', 'A fallen tree blocks one track', 'first seen');
INSERT INTO public.incident_events VALUES ('kyyw5hhwk9mn', 1, '2027-01-01 05:29:40.265+00', 'opened', 'Signal fault at Museum is holding trains', 'first seen');
INSERT INTO public.incident_events VALUES ('kyyw5hhwk9mn', 2, '2027-01-01 05:29:41.262+00', 'updated', 'Signal fault at Museum is holding trains. Expect waits of 25 minutes', 'the text changed');
INSERT INTO public.incident_events VALUES ('xv75zv87rv60', 2, '2027-01-01 05:29:43.261+00', 'ended', 'A fallen tree blocks one track', 'no longer in the feed');
INSERT INTO public.incident_events VALUES ('n5vrjf1w50sc', 1, '2027-01-01 05:29:46.929+00', 'opened', 'No trams between Cedar and Elm', 'first seen');
INSERT INTO public.incident_events VALUES ('mj6qqtewsx8v', 1, '2027-01-01 05:29:47.928+00', 'opened', 'Power failure is holding trams', 'first seen');
INSERT INTO public.incident_events VALUES ('y4k795r16nh0', 1, '2027-01-01 05:29:55.606+00', 'opened', 'Swing bridge stuck open by Canal Wharf', 'first seen');
INSERT INTO public.incidents VALUES ('n7kenpmkahsk', 'metro', 1, '2027-01-01 05:29:36.305+00', NULL, NULL, '{"v":1,"data":{"id":"n7kenpmkahsk","operator":"metro","revision":1,"opened_at":"2027-01-01T05:29:36.305Z","changed_at":"2027-01-01T05:29:36.305Z","ended_at":null,"reopened":false,"alerts":[{"alert":{"id":"police","header":"Police are attending an incident","effect":"significant-delays","importance":"moderate","selectors":[{"route":"Yellow"}],"periods":[],"source":10965374606122051350},"wording":9196670260716266770,"revision":1,"first_seen":"2027-01-01T05:29:36.305Z","changed_at":"2027-01-01T05:29:36.305Z","end":{"trust":"firm","set_at":"2027-01-01T05:29:36.305Z"},"reach":{"parts":[{"route":"Yellow"}],"basis":{"timetable":3266569260522728935,"rules":1}}}]}}', '{police}', false);
INSERT INTO public.incidents VALUES ('0fwxrhqqvm0z', 'metro', 2, '2027-01-01 05:29:37.262+00', NULL, NULL, '{"v":1,"data":{"id":"0fwxrhqqvm0z","operator":"metro","revision":1,"opened_at":"2027-01-01T05:29:37.262Z","changed_at":"2027-01-01T05:29:37.262Z","ended_at":null,"reopened":false,"alerts":[{"alert":{"id":"flood","header":"Flooding near Market Hall slows all journeys","effect":"significant-delays","importance":"moderate","selectors":[{"route":"Blue"}],"periods":[],"source":7163195865876828337},"wording":13521454574926576116,"revision":1,"first_seen":"2027-01-01T05:29:37.262Z","changed_at":"2027-01-01T05:29:37.262Z","end":{"trust":"firm","set_at":"2027-01-01T05:29:37.262Z"},"reach":{"parts":[{"route":"Blue"}],"basis":{"timetable":3266569260522728935,"rules":1}}}]}}', '{flood}', false);
INSERT INTO public.incidents VALUES ('70j6hn3rcrsk', 'metro', 3, '2027-01-01 05:29:38.262+00', NULL, NULL, '{"v":1,"data":{"id":"70j6hn3rcrsk","operator":"metro","revision":1,"opened_at":"2027-01-01T05:29:38.262Z","changed_at":"2027-01-01T05:29:38.262Z","ended_at":null,"reopened":false,"alerts":[{"alert":{"id":"works","header":"Orchard closes for platform works","effect":"no-service","importance":"major","extent":"stops","selectors":[{"route":"Green","stop":"orchard"}],"periods":[],"source":449461207567955399},"wording":17845428914973605134,"revision":1,"first_seen":"2027-01-01T05:29:38.262Z","changed_at":"2027-01-01T05:29:38.262Z","end":{"trust":"firm","set_at":"2027-01-01T05:29:38.262Z"},"reach":{"parts":[{"route":"Green","place":{"stops":["orchard"]}}],"evidence":[{"rule":"at-stops","quote":"Orchard closes for platform works"}],"said":"dropped","basis":{"timetable":3266569260522728935,"rules":1}}}]}}', '{works}', false);
INSERT INTO public.incidents VALUES ('kyyw5hhwk9mn', 'metro', 6, '2027-01-01 05:29:40.265+00', NULL, NULL, '{"v":1,"data":{"id":"kyyw5hhwk9mn","operator":"metro","revision":2,"opened_at":"2027-01-01T05:29:40.265Z","changed_at":"2027-01-01T05:29:41.262Z","ended_at":null,"reopened":false,"alerts":[{"alert":{"id":"signal","header":"Signal fault at Museum is holding trains. Expect waits of 25 minutes","description":"Engineers are on their way. Tickets are valid on bus 12.","url":"https://metro.example/alerts/signal","effect":"significant-delays","importance":"major","selectors":[{"route":"Red"}],"periods":[],"source":4223589565626974},"wording":17999137373401432535,"revision":2,"first_seen":"2027-01-01T05:29:40.265Z","changed_at":"2027-01-01T05:29:41.262Z","end":{"trust":"firm","set_at":"2027-01-01T05:29:40.265Z"},"reach":{"parts":[{"route":"Red"}],"evidence":[{"rule":"delay-spreads","quote":"Signal fault at Museum is holding trains"}],"said":"delayed","basis":{"timetable":3266569260522728935,"rules":1}}}],"churn":{"changes":1,"last_news":0,"interval":"PT1S","runs":[{"part":"header","length":1,"first_change":1,"last_change":1,"started_at":"2027-01-01T05:29:41.262Z","changed_at":"2027-01-01T05:29:41.262Z"},{"part":"header","only_new":true,"length":1,"first_change":1,"last_change":1,"started_at":"2027-01-01T05:29:41.262Z","changed_at":"2027-01-01T05:29:41.262Z"}],"lost":[],"delay_minutes":0,"history_line":0}}}', '{signal}', false);
INSERT INTO public.incidents VALUES ('xv75zv87rv60', 'metro', 8, '2027-01-01 05:29:39.262+00', '2027-01-01 05:29:43.261+00', '2027-01-01 05:29:43.261+00', '{"v":1,"data":{"id":"xv75zv87rv60","operator":"metro","revision":2,"opened_at":"2027-01-01T05:29:39.262Z","changed_at":"2027-01-01T05:29:43.261Z","ended_at":"2027-01-01T05:29:43.261Z","reopened":false,"alerts":[{"alert":{"id":"tree","header":"A fallen tree blocks one track","effect":"significant-delays","importance":"moderate","selectors":[{"route":"Green"}],"periods":[],"source":3769215552349614452},"wording":7952269515193846914,"revision":1,"first_seen":"2027-01-01T05:29:39.262Z","changed_at":"2027-01-01T05:29:39.262Z","end":{"trust":"firm","set_at":"2027-01-01T05:29:39.262Z"},"absence":{"misses":3,"needed":3,"counted_at":"2027-01-01T05:29:43.261Z","since":"2027-01-01T05:29:41.262Z"},"ended":{"at":"2027-01-01T05:29:43.261Z","how":"withdrawn"},"reach":{"parts":[{"route":"Green"}],"said":"dropped","basis":{"timetable":3266569260522728935,"rules":1}}}]}}', '{tree}', false);
INSERT INTO public.incidents VALUES ('n5vrjf1w50sc', 'tram', 1, '2027-01-01 05:29:46.929+00', NULL, NULL, '{"v":1,"data":{"id":"n5vrjf1w50sc","operator":"tram","revision":1,"opened_at":"2027-01-01T05:29:46.929Z","changed_at":"2027-01-01T05:29:46.929Z","ended_at":null,"reopened":false,"alerts":[{"alert":{"id":"closure","header":"No trams between Cedar and Elm","effect":"no-service","importance":"major","extent":"part","selectors":[{"route":"hill"}],"periods":[],"source":9505241400828804875},"feed":289144482,"wording":5086198882206683807,"revision":1,"first_seen":"2027-01-01T05:29:46.929Z","changed_at":"2027-01-01T05:29:46.929Z","end":{"trust":"firm","set_at":"2027-01-01T05:29:46.929Z"},"reach":{"parts":[{"route":"hill","place":{"track":{"stations":["cedar","elm"],"ends":["cedar","elm"]}},"cut":["cedar","elm"]}],"evidence":[{"rule":"on-the-track","quote":"No trams between Cedar and Elm"}],"said":"suspended","basis":{"timetable":2258071486365639082,"rules":1}}}]}}', '{closure}', false);
INSERT INTO public.incidents VALUES ('mj6qqtewsx8v', 'tram', 2, '2027-01-01 05:29:47.928+00', NULL, NULL, '{"v":1,"data":{"id":"mj6qqtewsx8v","operator":"tram","revision":1,"opened_at":"2027-01-01T05:29:47.928Z","changed_at":"2027-01-01T05:29:47.928Z","ended_at":null,"reopened":false,"alerts":[{"alert":{"id":"power","header":"Power failure is holding trams","effect":"significant-delays","importance":"moderate","selectors":[{"route":"hill","stop":"elm"}],"periods":[],"source":17993657956382638402},"feed":84852837,"wording":3895441409714955146,"revision":1,"first_seen":"2027-01-01T05:29:47.928Z","changed_at":"2027-01-01T05:29:47.928Z","end":{"trust":"firm","set_at":"2027-01-01T05:29:47.928Z"},"reach":{"parts":[{"route":"hill"}],"evidence":[{"rule":"delay-spreads","quote":"Power failure is holding trams"}],"said":"delayed","basis":{"timetable":2258071486365639082,"rules":1}}}]}}', '{power}', false);
INSERT INTO public.incidents VALUES ('y4k795r16nh0', 'metro', 9, '2027-01-01 05:29:55.606+00', NULL, NULL, '{"v":1,"data":{"id":"y4k795r16nh0","operator":"metro","revision":1,"opened_at":"2027-01-01T05:29:55.606Z","changed_at":"2027-01-01T05:29:55.606Z","ended_at":null,"reopened":false,"alerts":[{"alert":{"id":"bridge","header":"Swing bridge stuck open by Canal Wharf","effect":"significant-delays","importance":"moderate","selectors":[{"route":"Silver"}],"periods":[],"source":10292026403122422486},"wording":14141343540476467485,"revision":1,"first_seen":"2027-01-01T05:29:55.606Z","changed_at":"2027-01-01T05:29:55.606Z","end":{"trust":"firm","set_at":"2027-01-01T05:29:55.606Z"},"reach":{"parts":[{"route":"Silver"}],"basis":{"timetable":3266569260522728935,"rules":1}}}]}}', '{bridge}', false);
INSERT INTO public.installations VALUES ('T0002', 'v1:BXbKkkCjxywH9hghxUJL0eL3OO05YZ1TfOZdHxuyQdKe+VZbXBUC63g9NUU=', '1K9yMp9Vorgv', '2027-01-01 05:29:35.396395+00');
INSERT INTO public.installations VALUES ('T0003', 'v1:46Y6pocxaZ1pkTKmBSLBWYOqGzSPf1ntBrjkYypddXL0olEUssBfFgXVaUo=', '1K9yMp9Vorgv', '2027-01-01 05:29:46.276449+00');
INSERT INTO public.migrations VALUES (1, 1, '2027-01-01 05:29:33.095596+00');
INSERT INTO public.migrations VALUES (2, 2, '2027-01-01 05:29:33.095596+00');
INSERT INTO public.mutes VALUES ('slack:T0001:UADA', '0fwxrhqqvm0z');
INSERT INTO public.networks VALUES ('2bbcbfc0e5e0070281f8464f99053af30dc0e6d774cf5c781ce347444c6545f3', 1, '\x1f8b08000000000004ffb555cb6edb3010fc1561cf0c10a72f40c70668736890b63e148561188cc4d88229d2a5a818aae07fef2c49c949dbd8ae81de48ee839cddd9614fbeaad54f6b14e5a6d55a90b3ad570de53dbdd72d4e7b6a56d6f9859135764482b435cb61cb3ed9a70ae182e45299a27b9667e1bb0da226820aab6deb06e3467aaf9cc135b39ecacaa9c257d6507e29a8f192d76ca25abab5f2b8f2472b3b9a0bda2ab5d6ddc2bb6a0387773b1c6db4f40fd6d5d8f74300e70921f9e56e27e8a3530ac90f23094ec7a1e0856741b1ae584957024b0285a7ff039a213c02ba73d22c51d7c388a2d77148e776670b400f00848e95555b9fd29fc1951b14c323a0afaa64c61d621a5cfe1f940d88062475db28001114c823685569fd3758e21969513fe0f2203038388b41638a3165b8e284a6b3df85c1c4adc238846d8399c476c2649e56fa51b963d58a5ed907e55c07602f8fe6eb334733764fd040cc13900daebf37ffbbd2da6eff4034b9c2c39f6acdb5b34de3edd6e0fc6540afce0494c632085079229d530c0302034214f319928377b242f5910d10d3249f5f5a898e64374c2cb80d097a4af65b1051f9ec4682786c8f84dcc7dfc60398c66a8eb17749626064d6704153d6cfc89a4d3d64d053b20e141ba39ffa084202653ce5bc588f318987a7c68429dabf1dd83b4e35966acc33f532140f6f8bbcda075d4b2375f62d480dd33f497f4ff7e177821c2f010bea8e29b44916af0439555edccb624d39f8c01b4c10e5207b93c6e78da02ef1ee2dae6d947bac0afef76633e24f8dc4e55cccd2d711d7514f9301724462c22e61159ce3d051f44eacc666befb05588a52db66070000', NULL, NULL, NULL);
INSERT INTO public.networks VALUES ('d6eccfce071057d9fa55ca91288dfa09d2944ecb80daa2ddc8c733118f857b4c', 1, '\x1f8b08000000000004ffb5534d6bdc3010fd2b65ce5a90f7a3657d6b432187f6d4f664c4a2f54eb322b26464b96563fcdff3247b7108242487806569f4469a796f460345d3f083774c25fdf97d43823a0eff4ccd8793be74540ef4d7842e025dcbb55cc9021f9cac9ef7f6fb55b15e6d0a1a05d5dab23be98063d540ff99efed85ca79395d57c5d0b378f5a7c49b43aa11cec1f7911172a0b3b13665dc9d7d8807a79b442a25ebddddd5bc85cfa71f067c05e93b76353274bdb582f23d877869714a828cb7be0f544e60ab63e4e01006744e26701d8d7757b48b3a990925dd9d11f268429de69aa1076cb60d21d78e6bef4ec94f8a8d94e233c65e4a20935a87184c0bf88ba0ae656bb1acaa0abe4a4851edb6526028a54605b9134de43a505abcc4f717b4e00f257cd6e1989412d440dbe72c8bf51be81599dea600d1422ad01303bd2a728e24e81a1afa3d55f63d31775bb1d96d534c35264da34ffa0fb98c68feb989bea2a8408fb9aacbf6b76c0398cabc0037b9ec0018755fb6bfc3c2e635ed05b89d3504d8241117e46732536673670c74d4f53d95e850f47d9efb96ca0227e7879b7b26f7049348ddab44353d8dc952e323876b96bef5030000', '2020-01-01', '2099-12-31', 'UTC');
INSERT INTO public.operators VALUES ('tram', 'tram', NULL, true, 2, 3, 2, '{}', 0, '{"v":1,"data":{"alerts":2,"uses":{"688475562":1,"1070481531":1,"1741733757":1,"2197229053":1,"2767363775":1,"3013390823":1,"3070405352":1,"3335692246":1,"3657118494":1,"3772468502":2}}}', 'd6eccfce071057d9fa55ca91288dfa09d2944ecb80daa2ddc8c733118f857b4c', '9674ca26d454470a3dd020a91d1dfebbd655554d5c3eba6eb926ac14043cc087', 2258071486365639082, NULL, NULL, '{hill}', NULL, NULL, 1, '{A3Huq9F+f8umoV+NPgOF,YRtrSgAE1FBlkiMEAokh,kzSfN8liREeG8DNuAFRv}', false);
INSERT INTO public.operators VALUES ('rail', 'rail', NULL, false, 2, 3, 0, '{}', 0, NULL, NULL, NULL, NULL, NULL, NULL, '{}', NULL, NULL, 0, '{VyMOzCCFztpg7O2MtqI8}', false);
INSERT INTO public.operators VALUES ('metro', 'Metro', 'Europe/London', true, 2, 3, 9, '{}', 0, '{"v":1,"data":{"alerts":6,"uses":{"159956216":1,"160251807":1,"167527158":1,"247299590":1,"415768583":1,"439514984":1,"465735030":1,"513166879":1,"562499396":1,"597361165":1,"676172399":1,"677030606":1,"684001212":1,"688475562":1,"747937652":1,"840950176":1,"843595691":1,"876421609":1,"1070481531":1,"1481992929":1,"1591919715":1,"1760670794":1,"1982122005":1,"2059502194":1,"2236842127":1,"2438735637":1,"2845388783":1,"2943791316":1,"3073348778":1,"3084974738":1,"3109287151":1,"3229005683":1,"3261979080":1,"3565478559":1,"3644415556":1,"3678899603":1,"3845116640":1,"3849001973":1,"3863395835":1,"3881520320":1,"3934602463":2,"4032694108":1,"4083440974":1,"4093459269":1,"4106315955":1}}}', '2bbcbfc0e5e0070281f8464f99053af30dc0e6d774cf5c781ce347444c6545f3', '0bbe133726be3987b6acc3cd07bfdbb5d0c7ef6ef914721945089ce2853b7338', 3266569260522728935, NULL, NULL, '{Yellow,Blue,Green,Red,Silver}', NULL, NULL, 0, '{n0ZY2vUnfsvO0aSornWF}', false);
INSERT INTO public.replicas OVERRIDING SYSTEM VALUE VALUES (2, 'f0f7f70efe24aa8e7f17c4e8ad0db440', 1, '2027-01-01 05:29:55.663211+00', NULL, NULL);
INSERT INTO public.rides VALUES ('60353832dc857738', 'trip:98a69b4f92441eec:1798782840', '2027-01-01 05:29:52.414+00', '{"v":1,"data":{"subscription":"60353832dc857738","key":"trip:98a69b4f92441eec:1798782840","at":"2027-01-01T05:29:52.414Z","prospect":{"is_named":true,"legs":[{"operator":"tram","from":{"id":"mill","name":"Mill"},"to":{"id":"harbour","name":"Harbour"},"planned":{"trip":"out","route":"shore","route_name":"Shore Line","state":"cancelled","scheduled":"2027-01-01T05:54:00Z","expected":null,"scheduled_arrival":"2027-01-01T06:14:00Z","expected_arrival":null},"take":null}],"earlier":null,"seconds_lost":10800},"confirmed":{"seconds_lost":10800,"is_missing":true},"is_open":true,"stale_since":null}}');
INSERT INTO public.schedules VALUES ('0bbe133726be3987b6acc3cd07bfdbb5d0c7ef6ef914721945089ce2853b7338', 1, '\x1f8b08000000000004ff258fc14bc33018c5bfaf491b1d82430f0e84e241410643c18b7899787137414f1eb3f5732d4b1b4d1bc7fe7b5f6ac2e37bbf9790474c963165444c4a4104a335934e86010c9344584c450111e23c67ca939907a9163e0e69aced66b77651b641a4f3c1765b3988737edf37ee578231a7e7b3f27abeac1be75a1b7632b4b197d8fab0a96da8be11252d3a1f867a743d5eae7fa23df483ad9ad8ee71ef6ba227d38bcb9bbb87a765f92ed50b1a5f53e3dbd8f839367efc372a654ece66e52a67667c948d62260d31b3c990810b3070642042e663044738c7e034132bb0995eddde3f3eaf88b189fe0063fed95a3d010000');
INSERT INTO public.schedules VALUES ('9674ca26d454470a3dd020a91d1dfebbd655554d5c3eba6eb926ac14043cc087', 1, '\x1f8b08000000000004ff2d8d310ac2401045ffecb89a1584ed2cd2e40281245639ce2606369810d9b8f7116b0bef61e351acad1c83cc7fbccf30304c58e675538054e1fd54508aa088ae1f8699e2a571ed299e99372675b36ffad0fab63bbad00da377a1996218fb615873b2b3fbd4cc7e0a9d97056b6d320da21509622d865844f282988938b199051e06c05dfda3b4fddd2c6caba22af2a29448adebbcacf243097c01e20faab5bb000000');
INSERT INTO public.seen_requests VALUES ('1c6edaa8679442368f174e8fbd6e60d6', '2027-01-01 05:29:35.29107+00');
INSERT INTO public.seen_requests VALUES ('f9b684ec238b91ea872e6aac480f3d4f', '2027-01-01 05:29:35.311475+00');
INSERT INTO public.seen_requests VALUES ('d6d81aff23e4e0bf249d21f0842064f4', '2027-01-01 05:29:35.329599+00');
INSERT INTO public.seen_requests VALUES ('2d206865d5a22923206c238fb503e05b', '2027-01-01 05:29:35.352234+00');
INSERT INTO public.seen_requests VALUES ('ee6e7a648628bbcba6f206a930634d69', '2027-01-01 05:29:35.370532+00');
INSERT INTO public.seen_requests VALUES ('50cf25aec1fbfa2381ce60d1974baf7c', '2027-01-01 05:29:35.393594+00');
INSERT INTO public.seen_requests VALUES ('3e3b58edc20cf8ecc3962c575fcdf09e', '2027-01-01 05:29:35.406062+00');
INSERT INTO public.seen_requests VALUES ('6a2522af777cdd56ce56d5026649c647', '2027-01-01 05:29:43.295209+00');
INSERT INTO public.seen_requests VALUES ('cf9e815ec8f1fea1b1ba86bb60bf6483', '2027-01-01 05:29:46.273754+00');
INSERT INTO public.seen_requests VALUES ('509fee27047054b57e198b95458be149', '2027-01-01 05:29:46.289572+00');
INSERT INTO public.seen_requests VALUES ('12b336a9747f6b4a351a4373bc32f069', '2027-01-01 05:29:46.303965+00');
INSERT INTO public.seen_requests VALUES ('262095866784dad858123120448e96a3', '2027-01-01 05:29:46.319539+00');
INSERT INTO public.seen_requests VALUES ('c142a85bc8c4e2db910c75e8b629a9a9', '2027-01-01 05:29:46.333522+00');
INSERT INTO public.seen_requests VALUES ('4c87cebdcc690387432109fab105dd92', '2027-01-01 05:29:52.453517+00');
INSERT INTO public.seen_requests VALUES ('691c9af831b74c95e19545a08c56ca9c', '2027-01-01 05:29:52.473568+00');
INSERT INTO public.subscriptions VALUES ('5fb71ffda09f813c', 'commuters', 'rail', 'file', '2027-01-01 05:29:33.235198+00', '{*}', '{"v":1,"data":{"destination":"commuters","operator":"rail"}}', 'cd183e2d4fc44df4', NULL, NULL);
INSERT INTO public.subscriptions VALUES ('aced80142cc29410', 'signage', 'metro', 'file', '2027-01-01 05:29:33.235214+00', '{*}', '{"v":1,"data":{"destination":"signage","operator":"metro"}}', '4289754bd1986aaa', NULL, NULL);
INSERT INTO public.subscriptions VALUES ('22955663abeeaab9', 'commuters', 'metro', 'file', '2027-01-01 05:29:33.23506+00', '{r:red}', '{"v":1,"data":{"destination":"commuters","operator":"metro","routes":["Red"],"lead":"30m","briefing_at":"16:00:00","operator_wide":true}}', 'a4fb694ebdf3cf4e', '{"v":1,"data":[{"routes":{"Red":[{"id":"Red","name":"Red Line"}]},"stops":{}}]}', NULL);
INSERT INTO public.subscriptions VALUES ('107dda4d20ed72c5', 'depot', 'metro', 'file', '2027-01-01 05:29:33.23521+00', '{r:silver}', '{"v":1,"data":{"destination":"depot","operator":"metro","routes":["Silver Ferry"]}}', 'b48b5d3cc59fbcb4', '{"v":1,"data":[{"routes":{"Silver Ferry":[{"id":"Silver","name":"Silver Ferry"}]},"stops":{}}]}', NULL);
INSERT INTO public.subscriptions VALUES ('51a9b5a928b38848', 'office', 'metro', 'file', '2027-01-01 05:29:33.235205+00', '{r:red}', '{"v":1,"data":{"destination":"office","operator":"metro","from":"Park Street","to":"Quay","when":["mon-fri","sat,sun"],"lead":"30m"}}', 'ab50cf3422929448', '{"v":1,"data":[{"routes":{},"stops":{"Park Street":[{"id":"park","name":"Park Street"}],"Quay":[{"id":"quay","name":"Quay"}]}}]}', NULL);
INSERT INTO public.subscriptions VALUES ('2246c54a4b16036d', 'terminal', 'metro', 'file', '2027-01-01 05:29:33.235218+00', '{+,r:red}', '{"v":1,"data":{"destination":"terminal","operator":"metro","routes":["Red Line"],"stops":["Museum"],"from":"Quay","to":"Park Street","direction":1,"when":["mon-fri 07:30-09:30","fri 23:00-01:00","2090-01-09"],"lead":"1h 30m","timezone":"America/New_York","briefing_at":"17:15:00","accessibility":true,"include":["parking","bikes"],"operator_wide":false,"min_effect":"detour","min_severity":"warning","exclude":["ball game"],"paused_until":"2090-01-02","mute":["7k2m9qd41xfe"]}}', 'b4a3f68fd6d5d6d1', '{"v":1,"data":[{"routes":{"Red Line":[{"id":"Red","name":"Red Line"}]},"stops":{"Museum":[{"id":"museum","name":"Museum"}],"Park Street":[{"id":"park","name":"Park Street"}],"Quay":[{"id":"quay","name":"Quay"}]}}]}', NULL);
INSERT INTO public.subscriptions VALUES ('d4557d067b8ed8da', 'inbox', 'tram', 'file', '2027-01-01 05:29:33.235237+00', '{r:hill}', '{"v":1,"data":{"destination":"inbox","operator":"tram","from":"Cedar","to":"Elm"}}', 'b99175ec724de84a', '{"v":1,"data":[{"routes":{},"stops":{"Cedar":[{"id":"cedar","name":"Cedar"}],"Elm":[{"id":"elm","name":"Elm"}]}}]}', NULL);
INSERT INTO public.subscriptions VALUES ('ae6ad38fdac08401', 'phone', 'metro', 'file', '2027-01-01 05:29:33.235224+00', '{r:orange,r:shore}', '{"v":1,"data":{"destination":"phone","operator":"metro","legs":[{"operator":"metro","routes":["Orange Line"]},{"operator":"tram","from":"Mill","to":"Harbour"}],"name":"work","when":["mon-fri 07:30-09:30"],"back":["mon-fri 17:00-18:30"],"skip":["2090-01-05","2090-02-01..2090-02-07"],"taking":["2090-01-09 08:15"],"level":"major","late":"off","language":"fr"}}', '3e2245318ae10f24', '{"v":1,"data":[{"routes":{"Orange Line":[{"id":"Orange","name":"Orange Line"}]},"stops":{}},{"routes":{},"stops":{"Harbour":[{"id":"harbour","name":"Harbour"}],"Mill":[{"id":"mill","name":"Mill"}]}}]}', '{tram}');
INSERT INTO public.subscriptions VALUES ('ed8643a7655468ef', 'phone', 'tram', 'file', '2027-01-01 05:29:33.235241+00', '{r:hill}', '{"v":1,"data":{"destination":"phone","operator":"tram","from":"Ash","to":"Birch"}}', 'e2d4d7b6bf38542d', '{"v":1,"data":[{"routes":{},"stops":{"Ash":[{"id":"ash","name":"Ash"}],"Birch":[{"id":"birch","name":"Birch"}]}}]}', NULL);
INSERT INTO public.subscriptions VALUES ('9de8b3fc3951c0bf', 'slack:T0001:UADA', 'metro', 'chat', '2027-01-01 05:29:35.299447+00', '{r:red}', '{"v":1,"data":{"destination":"slack:T0001:UADA","operator":"metro","from":"Park Street","to":"Quay"}}', 'b08fcf18d8ad4e50', '{"v":1,"data":[{"routes":{},"stops":{"Park Street":[{"id":"park","name":"Park Street"}],"Quay":[{"id":"quay","name":"Quay"}]}}]}', NULL);
INSERT INTO public.subscriptions VALUES ('9c8e3c918a969b0c', 'slack:T0001:UADA', 'metro', 'chat', '2027-01-01 05:29:35.317968+00', '{r:blue}', '{"v":1,"data":{"destination":"slack:T0001:UADA","operator":"metro","routes":["Blue"]}}', '488b52c2381bb53a', '{"v":1,"data":[{"routes":{"Blue":[{"id":"Blue","name":"Blue Line"}]},"stops":{}}]}', NULL);
INSERT INTO public.subscriptions VALUES ('b3f408939f3669a1', 'slack:T0001:UADA', 'metro', 'chat', '2027-01-01 05:29:35.338317+00', '{+,r:orange}', '{"v":1,"data":{"destination":"slack:T0001:UADA","operator":"metro","routes":["Orange"],"when":["mon-fri 07:30-09:30"],"timezone":"Europe/Oslo","accessibility":true}}', '3e441f84bbd2ae3d', '{"v":1,"data":[{"routes":{"Orange":[{"id":"Orange","name":"Orange Line"}]},"stops":{}}]}', NULL);
INSERT INTO public.subscriptions VALUES ('975cd38b93b63ef3', 'partner', 'metro', 'api', '2027-01-01 05:29:35.43654+00', '{r:red}', '{"v":1,"data":{"destination":"partner","operator":"metro","from":"Park Street","to":"Quay"}}', '54552301d0f65d89', '{"v":1,"data":[{"routes":{},"stops":{"Park Street":[{"id":"park","name":"Park Street"}],"Quay":[{"id":"quay","name":"Quay"}]}}]}', NULL);
INSERT INTO public.subscriptions VALUES ('8b23d0337bf075cb', 'slack:T0001:UBO', 'metro', 'chat', '2027-01-01 05:29:35.358753+00', '{*}', '{"v":1,"data":{"destination":"slack:T0001:UBO","operator":"metro","stops":["Museum"],"paused_until":"2090-01-02"}}', '4f9d1c73fdd18ec9', '{"v":1,"data":[{"routes":{},"stops":{"Museum":[{"id":"museum","name":"Museum"}]}}]}', NULL);
INSERT INTO public.subscriptions VALUES ('ad4437bf05fcb16e', 'slack:T0002:C0SHARED', 'metro', 'chat', '2027-01-01 05:29:35.411814+00', '{r:red}', '{"v":1,"data":{"destination":"slack:T0002:C0SHARED","operator":"metro","routes":["Red"]}}', '0a7c183ace47718a', '{"v":1,"data":[{"routes":{"Red":[{"id":"Red","name":"Red Line"}]},"stops":{}}]}', NULL);
INSERT INTO public.subscriptions VALUES ('7751b04c59910334', 'retired', 'metro', 'api', '2027-01-01 05:29:35.445816+00', '{r:yellow}', '{"v":1,"data":{"destination":"retired","operator":"metro","routes":["Yellow"]}}', 'c0dd87ddb0f85bcd', '{"v":1,"data":[{"routes":{"Yellow":[{"id":"Yellow","name":"12"}]},"stops":{}}]}', NULL);
INSERT INTO public.subscriptions VALUES ('01aa35bc33e5e0d6', 'screen', 'metro', 'api', '2027-01-01 05:29:35.455378+00', '{r:orange}', '{"v":1,"data":{"destination":"screen","operator":"metro","routes":["Orange Line"],"stops":["Canal Wharf"],"when":["sat 10:00-14:00","2090-01-09"],"lead":"30m"}}', 'e4fad4fddfd88726', '{"v":1,"data":[{"routes":{"Orange Line":[{"id":"Orange","name":"Orange Line"}]},"stops":{"Canal Wharf":[{"id":"wharf","name":"Canal Wharf"}]}}]}', NULL);
INSERT INTO public.subscriptions VALUES ('721cac2ef88be0d6', 'screen', 'metro', 'api', '2027-01-01 05:29:35.464184+00', '{*}', '{"v":1,"data":{"destination":"screen","operator":"metro","stops":["Museum","quay"],"paused_until":"2090-01-02"}}', 'c0372cb8da5ea2c6', '{"v":1,"data":[{"routes":{},"stops":{"Museum":[{"id":"museum","name":"Museum"}],"quay":[{"id":"quay","name":"Quay"}]}}]}', NULL);
INSERT INTO public.subscriptions VALUES ('9c732b34ac96d2c8', 'screen', 'metro', 'api', '2027-01-01 05:29:43.315738+00', '{r:blue}', '{"v":1,"data":{"destination":"screen","operator":"metro","routes":["Blue"],"mute":["0fwxrhqqvm0z"]}}', 'fd043209bbecd27c', '{"v":1,"data":[{"routes":{"Blue":[{"id":"Blue","name":"Blue Line"}]},"stops":{}}]}', NULL);
INSERT INTO public.subscriptions VALUES ('c2df84417ccdd009', 'slack:T0003:UED', 'tram', 'chat', '2027-01-01 05:29:46.297752+00', '{r:hill}', '{"v":1,"data":{"destination":"slack:T0003:UED","operator":"tram","routes":["hill"]}}', 'bb689e9f93e63ed8', '{"v":1,"data":[{"routes":{"hill":[{"id":"hill","name":"Hill Line"}]},"stops":{}}]}', NULL);
INSERT INTO public.subscriptions VALUES ('7c2c8acf1771d918', 'slack:T0004:UFAY', 'tram', 'chat', '2027-01-01 05:29:46.327563+00', '{r:hill}', '{"v":1,"data":{"destination":"slack:T0004:UFAY","operator":"tram","routes":["hill"]}}', '6015fdf2b9e95ec3', '{"v":1,"data":[{"routes":{"hill":[{"id":"hill","name":"Hill Line"}]},"stops":{}}]}', NULL);
INSERT INTO public.subscriptions VALUES ('60353832dc857738', 'phone', 'tram', 'api', '2027-01-01 05:29:51.979422+00', '{*}', '{"v":1,"data":{"destination":"phone","operator":"tram","from":"Mill","to":"Harbour","when":["daily 05:54"],"late":"10m","paused_until":"2090-01-02"}}', '36a54455ee306be2', '{"v":1,"data":[{"routes":{},"stops":{"Harbour":[{"id":"harbour","name":"Harbour"}],"Mill":[{"id":"mill","name":"Mill"}]}}]}', NULL);
INSERT INTO public.subscriptions VALUES ('40d7d34016cc10c9', 'slack:T0001:UDI', 'tram', 'chat', '2027-01-01 05:29:52.461459+00', '{r:shore}', '{"v":1,"data":{"destination":"slack:T0001:UDI","operator":"tram","routes":["shore"]}}', 'f505d37805b31e4a', '{"v":1,"data":[{"routes":{"shore":[{"id":"shore","name":"Shore Line"}]},"stops":{}}]}', NULL);
INSERT INTO public.suppressions VALUES ('n7kenpmkahsk');
INSERT INTO public.threads VALUES ('signage', 'n7kenpmkahsk', false, '{"v":1,"data":{"incident":"n7kenpmkahsk","operator":"metro","told":{"at":"2027-01-01T05:29:36.324Z","subscriptions":["aced80142cc29410"],"alerts":[{"id":"police","revision":1,"wording":9196670260716266770}],"header":"Police are attending an incident","wording":9196670260716266770,"sentences":[1180984594],"effect":"significant-delays","routes":["Yellow"],"impact":{"start":null,"end":null},"reach":"for-good"},"shown":3873435623229525889,"notified":1}}');
INSERT INTO public.threads VALUES ('signage', '0fwxrhqqvm0z', false, '{"v":1,"data":{"incident":"0fwxrhqqvm0z","operator":"metro","told":{"at":"2027-01-01T05:29:37.274Z","subscriptions":["aced80142cc29410"],"alerts":[{"id":"flood","revision":1,"wording":13521454574926576116}],"header":"Flooding near Market Hall slows all journeys","wording":13521454574926576116,"sentences":[3507763700],"effect":"significant-delays","routes":["Blue"],"impact":{"start":null,"end":null},"reach":"for-good"},"shown":16990405560018456214,"notified":1}}');
INSERT INTO public.threads VALUES ('slack:T0001:UADA', '0fwxrhqqvm0z', false, '{"v":1,"data":{"incident":"0fwxrhqqvm0z","operator":"metro","told":{"at":"2027-01-01T05:29:37.274Z","subscriptions":["9c8e3c918a969b0c"],"alerts":[{"id":"flood","revision":1,"wording":13521454574926576116}],"header":"Flooding near Market Hall slows all journeys","wording":13521454574926576116,"sentences":[3507763700],"effect":"significant-delays","routes":["Blue"],"impact":{"start":null,"end":null},"reach":"for-good"},"root":{"conversation":"DADA","id":"1798781377.000010"},"shown":16990405560018456214,"notified":1}}');
INSERT INTO public.threads VALUES ('signage', '70j6hn3rcrsk', false, '{"v":1,"data":{"incident":"70j6hn3rcrsk","operator":"metro","told":{"at":"2027-01-01T05:29:38.273Z","subscriptions":["aced80142cc29410"],"alerts":[{"id":"works","revision":1,"wording":17845428914973605134}],"header":"Orchard closes for platform works","wording":17845428914973605134,"sentences":[2373745934],"effect":"no-service","routes":["Green"],"stations":[3863395835],"impact":{"start":null,"end":null},"reach":"for-good"},"shown":16976887038775314965,"notified":1}}');
INSERT INTO public.threads VALUES ('signage', 'kyyw5hhwk9mn', false, '{"v":1,"data":{"incident":"kyyw5hhwk9mn","operator":"metro","told":{"at":"2027-01-01T05:29:41.278Z","subscriptions":["aced80142cc29410"],"alerts":[{"id":"signal","revision":2,"wording":17999137373401432535}],"header":"Signal fault at Museum is holding trains. Expect waits of 25 minutes","wording":17999137373401432535,"sentences":[3331940185,3566707417,851302436],"effect":"significant-delays","routes":["Red"],"impact":{"start":null,"end":null},"reach":"for-good","seen":{"change":1,"at":"2027-01-01T05:29:41.278Z","gravity":{"is_major":true,"effect":"significant-delays","severity":"unknown","delay_minutes":0}}},"shown":11046186515291579889,"notified":2}}');
INSERT INTO public.threads VALUES ('office', 'kyyw5hhwk9mn', false, '{"v":1,"data":{"incident":"kyyw5hhwk9mn","operator":"metro","told":{"at":"2027-01-01T05:29:41.276Z","subscriptions":["51a9b5a928b38848"],"alerts":[{"id":"signal","revision":2,"wording":17999137373401432535}],"header":"Signal fault at Museum is holding trains. Expect waits of 25 minutes","wording":17999137373401432535,"sentences":[3331940185,3566707417,851302436],"effect":"significant-delays","routes":["Red"],"impact":{"start":null,"end":null},"reach":"for-good","seen":{"change":1,"at":"2027-01-01T05:29:41.276Z","gravity":{"is_major":true,"effect":"significant-delays","severity":"unknown","delay_minutes":0}}},"shown":11046186515291579889,"notified":2}}');
INSERT INTO public.threads VALUES ('partner', 'kyyw5hhwk9mn', false, '{"v":1,"data":{"incident":"kyyw5hhwk9mn","operator":"metro","told":{"at":"2027-01-01T05:29:41.277Z","subscriptions":["975cd38b93b63ef3"],"alerts":[{"id":"signal","revision":2,"wording":17999137373401432535}],"header":"Signal fault at Museum is holding trains. Expect waits of 25 minutes","wording":17999137373401432535,"sentences":[3331940185,3566707417,851302436],"effect":"significant-delays","routes":["Red"],"impact":{"start":null,"end":null},"reach":"for-good","seen":{"change":1,"at":"2027-01-01T05:29:41.277Z","gravity":{"is_major":true,"effect":"significant-delays","severity":"unknown","delay_minutes":0}}},"shown":11046186515291579889,"notified":2}}');
INSERT INTO public.threads VALUES ('slack:T0001:UADA', 'kyyw5hhwk9mn', false, '{"v":1,"data":{"incident":"kyyw5hhwk9mn","operator":"metro","told":{"at":"2027-01-01T05:29:41.274Z","subscriptions":["9de8b3fc3951c0bf"],"alerts":[{"id":"signal","revision":2,"wording":17999137373401432535}],"header":"Signal fault at Museum is holding trains. Expect waits of 25 minutes","wording":17999137373401432535,"sentences":[3331940185,3566707417,851302436],"effect":"significant-delays","routes":["Red"],"impact":{"start":null,"end":null},"reach":"for-good","seen":{"change":1,"at":"2027-01-01T05:29:41.274Z","gravity":{"is_major":true,"effect":"significant-delays","severity":"unknown","delay_minutes":0}}},"root":{"conversation":"DADA","id":"1798781380.000020"},"shown":11046186515291579889,"notified":2,"edited":{"change":1,"at":"2027-01-01T05:29:41.274Z","gravity":{"is_major":true,"effect":"significant-delays","severity":"unknown","delay_minutes":0}}}}');
INSERT INTO public.threads VALUES ('signage', 'xv75zv87rv60', true, '{"v":1,"data":{"incident":"xv75zv87rv60","operator":"metro","told":{"at":"2027-01-01T05:29:43.273Z","subscriptions":["aced80142cc29410"],"alerts":[{"id":"tree","revision":1,"wording":7952269515193846914}],"header":"A fallen tree blocks one track","wording":7952269515193846914,"sentences":[3142323330],"effect":"significant-delays","routes":["Green"],"impact":{"start":null,"end":null},"reach":"for-good","cleared":true},"shown":16487539307640742196,"notified":2,"done":true}}');
INSERT INTO public.threads VALUES ('phone', 'mj6qqtewsx8v', false, '{"v":1,"data":{"incident":"mj6qqtewsx8v","operator":"tram","told":{"at":"2027-01-01T05:29:47.942Z","subscriptions":["ed8643a7655468ef"],"alerts":[{"id":"power","revision":1,"wording":3895441409714955146}],"header":"Power failure is holding trams","wording":3895441409714955146,"sentences":[3177718666],"effect":"significant-delays","routes":["hill"],"impact":{"start":null,"end":null},"reach":"for-good"},"root":{"conversation":"Hill Line: Delays","id":"209d5240d929b85da058e4988893e64d"},"shown":12166427461263871573,"notified":1}}');
INSERT INTO public.threads VALUES ('commuters', 'kyyw5hhwk9mn', false, '{"v":1,"data":{"incident":"kyyw5hhwk9mn","operator":"metro","told":{"at":"2027-01-01T05:29:41.275Z","subscriptions":["22955663abeeaab9"],"alerts":[{"id":"signal","revision":2,"wording":17999137373401432535}],"header":"Signal fault at Museum is holding trains. Expect waits of 25 minutes","wording":17999137373401432535,"sentences":[3331940185,3566707417,851302436],"effect":"significant-delays","routes":["Red"],"impact":{"start":null,"end":null},"reach":"for-good","seen":{"change":1,"at":"2027-01-01T05:29:41.275Z","gravity":{"is_major":true,"effect":"significant-delays","severity":"unknown","delay_minutes":0}}},"root":{"conversation":"C0COMMUTE","id":"1798781380.000030"},"shown":11046186515291579889,"notified":2,"edited":{"change":1,"at":"2027-01-01T05:29:41.275Z","gravity":{"is_major":true,"effect":"significant-delays","severity":"unknown","delay_minutes":0}}}}');
INSERT INTO public.threads VALUES ('pager', 'hold:slack:T0003', false, '{"v":1,"data":{"incident":"hold:slack:T0003","operator":"","told":{"at":"2027-01-01T05:29:51.957Z","subscriptions":[],"alerts":[],"header":"","wording":0,"sentences":[],"effect":"unknown","routes":[],"impact":null,"reach":"not-yet"},"notified":0}}');
INSERT INTO public.threads VALUES ('slack:T0002:C0SHARED', 'kyyw5hhwk9mn', false, '{"v":1,"data":{"incident":"kyyw5hhwk9mn","operator":"metro","told":{"at":"2027-01-01T05:29:41.278Z","subscriptions":["ad4437bf05fcb16e"],"alerts":[{"id":"signal","revision":2,"wording":17999137373401432535}],"header":"Signal fault at Museum is holding trains. Expect waits of 25 minutes","wording":17999137373401432535,"sentences":[3331940185,3566707417,851302436],"effect":"significant-delays","routes":["Red"],"impact":{"start":null,"end":null},"reach":"for-good","seen":{"change":1,"at":"2027-01-01T05:29:41.278Z","gravity":{"is_major":true,"effect":"significant-delays","severity":"unknown","delay_minutes":0}}},"root":{"conversation":"C0SHARED","id":"1798781380.000020"},"shown":11046186515291579889,"notified":2,"edited":{"change":1,"at":"2027-01-01T05:29:41.278Z","gravity":{"is_major":true,"effect":"significant-delays","severity":"unknown","delay_minutes":0}}}}');
INSERT INTO public.threads VALUES ('inbox', 'n5vrjf1w50sc', false, '{"v":1,"data":{"incident":"n5vrjf1w50sc","operator":"tram","told":{"at":"2027-01-01T05:29:46.94Z","subscriptions":["d4557d067b8ed8da"],"alerts":[{"id":"closure","revision":1,"wording":5086198882206683807}],"header":"No trams between Cedar and Elm","wording":5086198882206683807,"sentences":[2129334943],"effect":"no-service","routes":["hill"],"impact":{"start":null,"end":null},"reach":"for-good"},"root":{"conversation":"Hill Line: No service between Cedar and Elm","id":"ce2d007084a5c109a725ad6cfb6874f6"},"shown":974525427059960849,"notified":1}}');
INSERT INTO public.threads VALUES ('inbox', 'mj6qqtewsx8v', false, '{"v":1,"data":{"incident":"mj6qqtewsx8v","operator":"tram","told":{"at":"2027-01-01T05:29:47.94Z","subscriptions":["d4557d067b8ed8da"],"alerts":[{"id":"power","revision":1,"wording":3895441409714955146}],"header":"Power failure is holding trams","wording":3895441409714955146,"sentences":[3177718666],"effect":"significant-delays","routes":["hill"],"stations":[1741733757],"impact":{"start":null,"end":null},"reach":"for-good"},"root":{"conversation":"Hill Line: Delays","id":"adf9c6e0348a4a12c81500b99ccb77eb"},"shown":12166427461263871573,"notified":1}}');
INSERT INTO public.threads VALUES ('phone', 'trip:98a69b4f92441eec:1798782840', false, '{"v":1,"data":{"incident":"trip:98a69b4f92441eec:1798782840","operator":"tram","told":{"at":"2027-01-01T05:29:52.421Z","subscriptions":["60353832dc857738"],"alerts":[],"header":"","wording":0,"sentences":[],"effect":"unknown","routes":[],"impact":null,"last_end":"2027-01-01T11:54:00Z","reach":"not-yet","trip":{"trouble":{"seconds_lost":10800,"is_missing":true},"cancelled":{"trip":"out","due":"2027-01-01T05:54:00Z"},"is_reply":false,"recoveries":0}},"root":{"conversation":"Mill to Harbour: 5:54 cancelled","id":"f7d652e920779257b984de5508c40a17"},"shown":4862662034847679173,"notified":1}}');
INSERT INTO public.threads VALUES ('pager', 'feed:rail', false, '{"v":1,"data":{"incident":"feed:rail","operator":"rail","told":{"at":"2027-01-01T04:29:33.593Z","subscriptions":[],"alerts":[],"header":"","wording":0,"sentences":[],"effect":"unknown","routes":[],"impact":null,"reach":"not-yet"},"notified":1}}');
INSERT INTO public.threads VALUES ('commuters', 'feed:rail', false, '{"v":1,"data":{"incident":"feed:rail","operator":"rail","told":{"at":"2027-01-01T04:29:33.593Z","subscriptions":[],"alerts":[],"header":"","wording":0,"sentences":[],"effect":"unknown","routes":[],"impact":null,"reach":"not-yet"},"notified":1}}');
INSERT INTO public.timetable_readings VALUES ('9b3478a0527ef3666b1b88918c07704a', '{}', '599df1b1fee0ff5de87e65fe1b5c4c72', NULL, NULL, '2bbcbfc0e5e0070281f8464f99053af30dc0e6d774cf5c781ce347444c6545f3', '0bbe133726be3987b6acc3cd07bfdbb5d0c7ef6ef914721945089ce2853b7338', 3266569260522728935);
INSERT INTO public.timetable_readings VALUES ('a00b256c7b41f6a010e795a79b5d27dc', '{}', '9066b4d1004e98833ccd850dce69d975', NULL, NULL, 'd6eccfce071057d9fa55ca91288dfa09d2944ecb80daa2ddc8c733118f857b4c', '9674ca26d454470a3dd020a91d1dfebbd655554d5c3eba6eb926ac14043cc087', 2258071486365639082);
INSERT INTO public.timetable_sources VALUES ('a00b256c7b41f6a010e795a79b5d27dc', NULL, 1, '2027-01-01 05:29:33.309695+00', '{NULL}', '{NULL}', '{9066b4d1004e98833ccd850dce69d975}', '{1071}', '{f}', '9066b4d1004e98833ccd850dce69d975', '2027-01-01 05:29:33.342+00', '2090-01-01 00:00:00+00', '2027-01-01 05:29:33.342+00', '1970-01-01 00:00:00+00', 0, 0, NULL);
INSERT INTO public.timetable_sources VALUES ('9b3478a0527ef3666b1b88918c07704a', NULL, 3, '2027-01-01 05:29:52.619399+00', '{NULL}', '{NULL}', '{599df1b1fee0ff5de87e65fe1b5c4c72}', '{0}', '{t}', '599df1b1fee0ff5de87e65fe1b5c4c72', '2027-01-01 05:29:52.627+00', '2027-01-02 04:14:03.627+00', '2027-01-01 05:29:52.627+00', '1970-01-01 00:00:00+00', 0, 0, NULL);
SELECT pg_catalog.setval('public.holds_id_seq', 2, true);
SELECT pg_catalog.setval('public.replicas_id_seq', 2, true);
ALTER TABLE ONLY public.bot_tokens
    ADD CONSTRAINT bot_tokens_pkey PRIMARY KEY (credential);
ALTER TABLE ONLY public.buckets
    ADD CONSTRAINT buckets_pkey PRIMARY KEY (key);
ALTER TABLE ONLY public.conversations
    ADD CONSTRAINT conversations_pkey PRIMARY KEY (destination, person);
ALTER TABLE ONLY public.declarations
    ADD CONSTRAINT declarations_pkey PRIMARY KEY (kind, key, config);
ALTER TABLE ONLY public.deliveries
    ADD CONSTRAINT deliveries_pkey PRIMARY KEY (destination, epoch, step);
ALTER TABLE ONLY public.destinations
    ADD CONSTRAINT destinations_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.feeds
    ADD CONSTRAINT feeds_pkey PRIMARY KEY (operator, id);
ALTER TABLE ONLY public.holds
    ADD CONSTRAINT holds_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.holds
    ADD CONSTRAINT holds_service_workspace_credential_key UNIQUE (service, workspace, credential);
ALTER TABLE ONLY public.incident_events
    ADD CONSTRAINT incident_events_pkey PRIMARY KEY (incident, revision);
ALTER TABLE ONLY public.incidents
    ADD CONSTRAINT incidents_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.installations
    ADD CONSTRAINT installations_pkey PRIMARY KEY (workspace);
ALTER TABLE ONLY public.migrations
    ADD CONSTRAINT migrations_pkey PRIMARY KEY (version);
ALTER TABLE ONLY public.moved_channels
    ADD CONSTRAINT moved_channels_pkey PRIMARY KEY (old);
ALTER TABLE ONLY public.mutes
    ADD CONSTRAINT mutes_pkey PRIMARY KEY (incident, destination);
ALTER TABLE ONLY public.networks
    ADD CONSTRAINT networks_pkey PRIMARY KEY (digest);
ALTER TABLE ONLY public.operator_demand
    ADD CONSTRAINT operator_demand_pkey PRIMARY KEY (operator);
ALTER TABLE ONLY public.operators
    ADD CONSTRAINT operators_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.organisations
    ADD CONSTRAINT organisations_pkey PRIMARY KEY (workspace);
ALTER TABLE ONLY public.predictions
    ADD CONSTRAINT predictions_pkey PRIMARY KEY (operator, trip_feed);
ALTER TABLE ONLY public.read_failures
    ADD CONSTRAINT read_failures_pkey PRIMARY KEY (kind, id, owner);
ALTER TABLE ONLY public.replicas
    ADD CONSTRAINT replicas_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.rides
    ADD CONSTRAINT rides_pkey PRIMARY KEY (subscription, key);
ALTER TABLE ONLY public.schedules
    ADD CONSTRAINT schedules_pkey PRIMARY KEY (digest);
ALTER TABLE ONLY public.seen_requests
    ADD CONSTRAINT seen_requests_pkey PRIMARY KEY (key);
ALTER TABLE ONLY public.subscriptions
    ADD CONSTRAINT subscriptions_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.suppressions
    ADD CONSTRAINT suppressions_pkey PRIMARY KEY (incident);
ALTER TABLE ONLY public.threads
    ADD CONSTRAINT threads_pkey PRIMARY KEY (destination, incident);
ALTER TABLE ONLY public.timetable_copies
    ADD CONSTRAINT timetable_copies_pkey PRIMARY KEY (source, digest, piece);
ALTER TABLE ONLY public.timetable_readings
    ADD CONSTRAINT timetable_readings_pkey PRIMARY KEY (source, agencies);
ALTER TABLE ONLY public.timetable_sources
    ADD CONSTRAINT timetable_sources_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.trip_demand
    ADD CONSTRAINT trip_demand_pkey PRIMARY KEY (operator);
CREATE INDEX conversations_by_person ON public.conversations USING btree (person);
CREATE INDEX deliveries_by_time ON public.deliveries USING btree (at);
CREATE INDEX destinations_always_concerned ON public.destinations USING btree (id) WHERE (admin OR (alias_of IS NOT NULL));
CREATE INDEX destinations_by_person ON public.destinations USING btree (person) WHERE (person IS NOT NULL);
CREATE INDEX destinations_by_recipient ON public.destinations USING btree (recipient) WHERE ((kind <> 'webhook'::text) AND (recipient <> kind));
CREATE INDEX destinations_by_replica ON public.destinations USING btree (replica) WHERE (replica IS NOT NULL);
CREATE INDEX destinations_by_workspace ON public.destinations USING btree (workspace) WHERE (workspace IS NOT NULL);
CREATE INDEX destinations_due ON public.destinations USING btree (priority, due_at) WHERE ((due_at IS NOT NULL) AND (replica IS NULL) AND (suspended IS NULL) AND (retired_with IS NULL));
CREATE INDEX destinations_held ON public.destinations USING btree (held_by) WHERE (held_by IS NOT NULL);
CREATE INDEX destinations_linked ON public.destinations USING btree (id) WHERE ((alias_of IS NOT NULL) OR (told_through IS NOT NULL));
CREATE INDEX destinations_queued ON public.destinations USING btree (waits_for, waiting_since) WHERE (waits_for IS NOT NULL);
CREATE INDEX destinations_renamed ON public.destinations USING btree (id) WHERE (renamed_from IS NOT NULL);
CREATE INDEX destinations_retired ON public.destinations USING btree (presence_changed_at) WHERE (retired_with IS NOT NULL);
CREATE INDEX incidents_by_gone_at ON public.incidents USING btree (operator, gone_at);
CREATE INDEX incidents_by_opened_at ON public.incidents USING btree (opened_at DESC, id);
CREATE INDEX incidents_by_version ON public.incidents USING btree (operator, version);
CREATE INDEX incidents_of_unknown_audience ON public.incidents USING btree (id) WHERE audience_unknown;
CREATE INDEX incidents_to_prune ON public.incidents USING btree (gone_at) WHERE (gone_at IS NOT NULL);
CREATE INDEX mutes_by_destination ON public.mutes USING btree (destination);
CREATE INDEX operators_by_replica ON public.operators USING btree (replica);
CREATE INDEX operators_unannounced ON public.operators USING btree (id) WHERE (unannounced <> '{}'::text[]);
CREATE INDEX replicas_by_config ON public.replicas USING btree (config);
CREATE UNIQUE INDEX subscriptions_by_destination ON public.subscriptions USING btree (destination, content_key);
CREATE INDEX subscriptions_by_operator ON public.subscriptions USING btree (operator);
CREATE INDEX subscriptions_by_other_operator ON public.subscriptions USING gin (other_operators) WITH (fastupdate=off) WHERE (other_operators IS NOT NULL);
CREATE INDEX threads_open ON public.threads USING btree (destination) WHERE (NOT done);
CREATE INDEX timetable_sources_by_loader ON public.timetable_sources USING btree (loader) WHERE (loader IS NOT NULL);
CREATE TRIGGER forget_destination AFTER DELETE ON public.destinations FOR EACH ROW EXECUTE FUNCTION public.forget_destination();
ALTER TABLE ONLY public.destinations
    ADD CONSTRAINT destinations_alias_of_fkey FOREIGN KEY (alias_of) REFERENCES public.destinations(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.destinations
    ADD CONSTRAINT destinations_told_through_fkey FOREIGN KEY (told_through) REFERENCES public.destinations(id) ON DELETE SET NULL;
ALTER TABLE ONLY public.feeds
    ADD CONSTRAINT feeds_operator_fkey FOREIGN KEY (operator) REFERENCES public.operators(id) ON UPDATE CASCADE ON DELETE CASCADE;
ALTER TABLE ONLY public.incident_events
    ADD CONSTRAINT incident_events_incident_fkey FOREIGN KEY (incident) REFERENCES public.incidents(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.mutes
    ADD CONSTRAINT mutes_destination_fkey FOREIGN KEY (destination) REFERENCES public.destinations(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.mutes
    ADD CONSTRAINT mutes_incident_fkey FOREIGN KEY (incident) REFERENCES public.incidents(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.operators
    ADD CONSTRAINT operators_network_fkey FOREIGN KEY (network) REFERENCES public.networks(digest);
ALTER TABLE ONLY public.operators
    ADD CONSTRAINT operators_schedule_fkey FOREIGN KEY (schedule) REFERENCES public.schedules(digest);
ALTER TABLE ONLY public.rides
    ADD CONSTRAINT rides_subscription_fkey FOREIGN KEY (subscription) REFERENCES public.subscriptions(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.subscriptions
    ADD CONSTRAINT subscriptions_destination_fkey FOREIGN KEY (destination) REFERENCES public.destinations(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.suppressions
    ADD CONSTRAINT suppressions_incident_fkey FOREIGN KEY (incident) REFERENCES public.incidents(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.timetable_copies
    ADD CONSTRAINT timetable_copies_source_fkey FOREIGN KEY (source) REFERENCES public.timetable_sources(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.timetable_readings
    ADD CONSTRAINT timetable_readings_network_fkey FOREIGN KEY (network) REFERENCES public.networks(digest);
ALTER TABLE ONLY public.timetable_readings
    ADD CONSTRAINT timetable_readings_schedule_fkey FOREIGN KEY (schedule) REFERENCES public.schedules(digest);
ALTER TABLE ONLY public.timetable_readings
    ADD CONSTRAINT timetable_readings_source_fkey FOREIGN KEY (source) REFERENCES public.timetable_sources(id) ON DELETE CASCADE;
