-- The writes that every change and every message makes. Planning them costs more than running them,
-- and a prepared statement does not survive PgBouncer, but a function keeps its plans.
--
-- A call is one message that commits by itself, so the caller cannot set a lock timeout before it.
-- Each takes one as `lock_ms`.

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

-- Records one step of work for each of some claimed destinations, and returns the places of those
-- that were refused. A place counts from 1 in `steps`, which are sorted by destination. The bulky
-- values come in arrays of their own, so that they are parsed only once.
CREATE FUNCTION record_progress(
    lock_ms text, steps json, attempts text[], log_entries json, legs json,
    thread_places integer[], thread_destinations text[], thread_incidents text[],
    thread_dones boolean[], thread_bodies json[]
) RETURNS integer[] LANGUAGE plpgsql AS $$
DECLARE
    skipped integer[];
BEGIN
    lock_ms := set_config('lock_timeout', lock_ms, true);
    WITH advanced AS (
        UPDATE destinations d SET
            step = p.step,
            attempt = p.attempt,
            attempt_incidents = p.attempt_incidents,
            doubted = CASE WHEN d.doubted = p.doubts_taken_over THEN '{}' ELSE d.doubted END,
            replica = CASE WHEN p.released THEN NULL ELSE d.replica END,
            due_at = greatest(least(d.due_at, p.due_at), p.not_before),
            not_before = p.not_before,
            failures = coalesce(p.failures, d.failures),
            full_at = coalesce(p.full_at, d.full_at),
            suspended = p.suspended,
            priority = CASE WHEN p.not_before IS NULL THEN d.priority ELSE 2 END,
            held_by = CASE WHEN p.released THEN p.held_by ELSE d.held_by END,
            waits_for = p.waits_for,
            waiting_since = p.waiting_since
        FROM ROWS FROM (
            json_to_recordset(steps) AS (
                destination text, epoch bigint, step integer, attempt_incidents text[],
                doubts_taken_over text[], released boolean, due_at timestamptz,
                not_before timestamptz, failures integer, suspended text, full_at timestamptz,
                held_by bigint, waits_for text, waiting_since timestamptz),
            unnest(attempts)
        ) WITH ORDINALITY AS p (
            destination, epoch, step, attempt_incidents, doubts_taken_over, released, due_at,
            not_before, failures, suspended, full_at, held_by, waits_for, waiting_since, attempt,
            place)
        WHERE d.id = p.destination AND d.epoch = p.epoch AND d.step < p.step
        RETURNING p.place::integer
    )
    SELECT ARRAY(SELECT generate_series(1, cardinality(attempts)) EXCEPT TABLE advanced)
    INTO skipped;

    IF cardinality(thread_places) > 0 THEN
        WITH thread AS MATERIALIZED (
            SELECT * FROM unnest(
                thread_places, thread_destinations, thread_incidents, thread_dones, thread_bodies
            ) AS t (place, destination, incident, done, body)
            WHERE place <> ALL(skipped)
        ), never_told AS (
            DELETE FROM threads old USING thread t
            WHERE t.body IS NULL AND old.destination = t.destination AND old.incident = t.incident
        )
        INSERT INTO threads (destination, incident, done, body)
        SELECT destination, incident, done, body FROM thread WHERE body IS NOT NULL
        ON CONFLICT (destination, incident)
        DO UPDATE SET done = excluded.done, body = excluded.body;
    END IF;

    INSERT INTO deliveries (destination, epoch, step, at, kind, incidents, outcome, detail)
    SELECT destination, epoch, step, at, kind, incidents, outcome, detail
    FROM json_to_recordset(log_entries) AS l (
        place integer, destination text, epoch bigint, step integer,
        at timestamptz, kind text, incidents text[], outcome text, detail text)
    WHERE place <> ALL(skipped);

    UPDATE subscriptions s SET interest = l.interest, resolved = l.resolved
    FROM json_to_recordset(legs) AS l (place integer, id text, interest text[], resolved json)
    WHERE s.id = l.id AND l.place <> ALL(skipped);

    IF cardinality(skipped) = 0 THEN
        RETURN skipped;
    END IF;
    -- A skipped step that is the stored one got through before, and only its answer was lost.
    RETURN ARRAY(
        SELECT place
        FROM ROWS FROM (json_to_recordset(steps) AS (destination text, epoch bigint, step integer))
            WITH ORDINALITY AS p (destination, epoch, step, place)
        WHERE place = ANY(skipped) AND NOT EXISTS (
            SELECT FROM destinations d
            WHERE d.id = p.destination AND d.epoch = p.epoch AND d.step = p.step));
END $$;

-- With these settings each statement looks its rows up by index in the order given, whatever the
-- statistics say. That is also the order of its row locks.
DO $$
DECLARE
    routine text;
BEGIN
    FOREACH routine IN ARRAY ARRAY['save_changes', 'announce', 'record_progress'] LOOP
        EXECUTE format(
            'ALTER FUNCTION %I SET plan_cache_mode = force_generic_plan SET jit = off
             SET enable_seqscan = off SET enable_hashjoin = off SET enable_mergejoin = off
             SET enable_material = off', routine);
    END LOOP;
END $$;
