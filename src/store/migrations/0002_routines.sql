-- The statements that every change and every message makes. Planning them costs more than running
-- them, and a prepared statement does not survive PgBouncer, but a function keeps its plans.
--
-- Those with a short answer are called in one message that commits by itself, so the caller cannot
-- set a lock timeout before it. They take one as `lock_ms`.

CREATE FUNCTION save_incidents(
    operator_id text, new_version bigint,
    ids text[], opened timestamptz[], ended timestamptz[], gone timestamptz[],
    -- Each holds one incident's alert ids, a line each.
    alert_id_lines text[],
    bodies json[]
) RETURNS void LANGUAGE plpgsql AS $$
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

-- Stores what one snapshot changed. Null if the operator has another owner or version by now.
-- Otherwise, whether any subscription has one of the interests.
CREATE FUNCTION save_changes(
    lock_ms text, operator_id text, known_version bigint, owned_epoch bigint,
    feed_id integer, new_clock json, new_vocabulary json, new_routes text[],
    interests text[], events json,
    ids text[], opened timestamptz[], ended timestamptz[], gone timestamptz[],
    alert_id_lines text[], bodies json[]
) RETURNS boolean LANGUAGE plpgsql AS $$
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

-- Marks as due the destinations that unannounced changes could concern, and says whether there were
-- any.
CREATE FUNCTION announce(lock_ms text, marked_at timestamptz) RETURNS boolean
LANGUAGE plpgsql AS $$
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

-- The destinations that wait for a replica.
CREATE VIEW unclaimed_destinations AS
SELECT id, priority, due_at, held_by,
       -- The digests of the files that can send to it. Null if any can.
       CASE WHEN origin = 'file' THEN ARRAY(
                SELECT config FROM declarations
                WHERE (kind, key, leads_to) = ('destination', d.id, d.recipient))
            WHEN d.kind IN ('slack', 'teams') THEN ARRAY(
                SELECT config FROM declarations WHERE (kind, key) = ('channel', d.kind))
       END AS files
FROM destinations d
WHERE due_at IS NOT NULL AND replica IS NULL AND suspended IS NULL AND retired_with IS NULL;

-- What a replica with this file could do next. One that is held counts only if a trial is due.
CREATE FUNCTION destination_backlog(file text, at timestamptz, priorities integer[])
RETURNS TABLE (next_due timestamptz, has_unannounced boolean, has_waiters boolean)
LANGUAGE plpgsql AS $$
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

-- Gives a replica the destinations that are first in line.
CREATE FUNCTION claim_destinations(
    owner bigint, file text, at timestamptz, priorities integer[], most integer
) RETURNS TABLE (
    id text, epoch bigint, was_due timestamptz, admin boolean, failures integer,
    full_at timestamptz, attempt text, doubted text[], held_by bigint, waits_for text,
    waiting_since timestamptz, alias_of text, address text, target text, workspace text, token text,
    only_edits_doubted boolean,
    -- Its recipient, if another destination sends for it.
    shared text
) LANGUAGE plpgsql AS $$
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

-- What the plans of the destinations `ids` are made from. Those in `in_doubt` have threads in doubt.
-- A 'link' is a destination that has an alias, is one, or sends for others.
CREATE FUNCTION situation_parts(ids text[], in_doubt text[])
RETURNS TABLE (part text, owner text, id text, body json, interest text[], resolved json)
LANGUAGE plpgsql AS $$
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

-- Records one step of work for each of some claimed destinations, and returns the places of those
-- that were refused. The steps are sorted by destination, and a place counts from 1 among them.
--
-- Each column comes as an array, which PostgreSQL reads several times faster than JSON. A list
-- within one is a text with a line for each item.
CREATE FUNCTION record_progress(
    lock_ms text,
    ids text[], epochs bigint[], steps integer[], attempts text[], attempt_incident_lines text[],
    taken_doubt_lines text[], full_ats timestamptz[],
    -- The state in which a claim is given back. The failures are null if it is kept.
    failure_counts integer[], due_ats timestamptz[], not_befores timestamptz[], suspensions text[],
    hold_ids bigint[], bucket_keys text[], waiting_sinces timestamptz[],
    -- The last request. The time is null if there was none.
    log_times timestamptz[], log_kinds text[], log_incident_lines text[], log_outcomes text[],
    log_details text[],
    thread_places integer[], thread_destinations text[], thread_incidents text[],
    thread_dones boolean[], thread_bodies json[],
    leg_places integer[], leg_subscriptions text[], leg_interests json[], leg_resolved json[]
) RETURNS integer[] LANGUAGE plpgsql AS $$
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

-- With these settings each statement looks its rows up by index in the order given, which is also
-- the order of its row locks. Only statistics of a table with next to no rows can mislead it.
DO $$
DECLARE
    routine text;
BEGIN
    FOREACH routine IN ARRAY ARRAY[
        'save_changes', 'announce', 'destination_backlog', 'claim_destinations', 'situation_parts',
        'record_progress'
    ] LOOP
        EXECUTE format(
            'ALTER FUNCTION %I SET plan_cache_mode = force_generic_plan SET jit = off
             SET enable_seqscan = off SET enable_hashjoin = off SET enable_mergejoin = off
             SET enable_material = off', routine);
    END LOOP;
END $$;
