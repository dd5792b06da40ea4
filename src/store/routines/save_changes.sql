-- Stores what one snapshot changed. Null if the operator has another owner or version by now. Otherwise, whether any
-- subscription has one of the interests.
(
    operator_id text, known_version bigint, owned_epoch bigint, new_clock json, new_vocabulary json, interests text[],
    ids text[], opened timestamptz[], ended timestamptz[], gone timestamptz[], bodies json[], events json
) RETURNS boolean AS $$
BEGIN
    UPDATE operators SET
        version = version + 1,
        clock = new_clock,
        vocabulary = coalesce(new_vocabulary, vocabulary),
        unannounced = CASE WHEN unannounced @> interests THEN unannounced ELSE unannounced || interests END
    WHERE id = operator_id AND version = known_version AND epoch = owned_epoch;
    IF NOT FOUND THEN
        RETURN NULL;
    END IF;

    INSERT INTO incidents (operator, version, id, opened_at, ended_at, gone_at, body)
    SELECT operator_id, known_version + 1, * FROM unnest(ids, opened, ended, gone, bodies)
    ON CONFLICT (id) DO UPDATE
    SET version = excluded.version, ended_at = excluded.ended_at, gone_at = excluded.gone_at, body = excluded.body;

    INSERT INTO incident_events (incident, revision, at, kind, header, note)
    SELECT * FROM json_to_recordset(events) AS e (incident text, revision integer, at timestamptz, kind text, header text, note text)
    ON CONFLICT DO NOTHING;

    RETURN EXISTS (
        SELECT FROM subscriptions
        WHERE operator = operator_id AND ('*' = ANY(interests) OR interest && interests OR interest = '{*}'));
END $$
