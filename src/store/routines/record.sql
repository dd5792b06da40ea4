-- Records one step of work for each of some claimed destinations, and returns the places of those that were refused.
-- A place counts from 1 in `steps`, which are sorted by destination. The bulky values come in arrays, to be parsed once.
(
    steps json, attempts text[], logs json, narrowings json,
    thread_places integer[], thread_destinations text[], thread_incidents text[], thread_dones boolean[], thread_bodies json[]
) RETURNS integer[] AS $$
DECLARE
    skipped integer[];
BEGIN
    WITH advanced AS (
        UPDATE destinations d SET
            step = p.step,
            attempt = p.attempt,
            doubted = CASE WHEN d.doubted = p.absorbed THEN '{}' ELSE d.doubted END,
            replica = CASE WHEN p.released THEN NULL ELSE d.replica END,
            due_at = greatest(least(d.due_at, p.due_at), p.not_before),
            not_before = p.not_before,
            failures = coalesce(p.failures, d.failures),
            full_at = coalesce(p.full_at, d.full_at),
            suspended = p.suspended
        FROM ROWS FROM (
            json_to_recordset(steps) AS (
                destination text, epoch bigint, step integer, absorbed text[], released boolean, due_at timestamptz,
                not_before timestamptz, failures integer, suspended text, full_at timestamptz),
            unnest(attempts)
        ) WITH ORDINALITY AS p (
            destination, epoch, step, absorbed, released, due_at, not_before, failures, suspended, full_at, attempt, place)
        WHERE d.id = p.destination AND d.epoch = p.epoch AND d.step < p.step
        RETURNING p.place::integer
    )
    SELECT ARRAY(SELECT generate_series(1, cardinality(attempts)) EXCEPT TABLE advanced) INTO skipped;

    IF cardinality(thread_places) > 0 THEN
        WITH thread AS MATERIALIZED (
            SELECT * FROM unnest(thread_places, thread_destinations, thread_incidents, thread_dones, thread_bodies)
                AS t (place, destination, incident, done, body)
            WHERE place <> ALL(skipped)
        ), never_told AS (
            DELETE FROM threads old USING thread t
            WHERE t.body IS NULL AND old.destination = t.destination AND old.incident = t.incident
        )
        INSERT INTO threads (destination, incident, done, body)
        SELECT destination, incident, done, body FROM thread WHERE body IS NOT NULL
        ON CONFLICT (destination, incident) DO UPDATE SET done = excluded.done, body = excluded.body;
    END IF;

    INSERT INTO deliveries (destination, epoch, step, at, kind, incidents, outcome, detail)
    SELECT destination, epoch, step, at, kind, incidents, outcome, detail FROM json_to_recordset(logs) AS l (
        place integer, destination text, epoch bigint, step integer,
        at timestamptz, kind text, incidents text[], outcome text, detail text)
    WHERE place <> ALL(skipped);

    UPDATE subscriptions s SET interest = n.keys
    FROM json_to_recordset(narrowings) AS n (place integer, id text, keys text[])
    WHERE s.id = n.id AND n.place <> ALL(skipped);

    IF cardinality(skipped) = 0 THEN
        RETURN skipped;
    END IF;
    -- A step that was skipped because it is the stored one got through before, and only its answer was lost.
    RETURN ARRAY(
        SELECT place FROM ROWS FROM (json_to_recordset(steps) AS (destination text, epoch bigint, step integer))
            WITH ORDINALITY AS p (destination, epoch, step, place)
        WHERE place = ANY(skipped)
        AND NOT EXISTS (SELECT FROM destinations d WHERE d.id = p.destination AND d.epoch = p.epoch AND d.step = p.step));
END $$
