-- Marks as due the destinations that unannounced changes could concern, and says whether there were any.
(marked_at timestamptz) RETURNS boolean AS $$
DECLARE
    concerned text[];
BEGIN
    -- If a crash loses this, the changes are unannounced again. The claim that follows waits for the disk.
    PERFORM set_config('synchronous_commit', 'off', true);

    WITH pending AS MATERIALIZED (
        SELECT id, unannounced FROM operators WHERE unannounced <> '{}' FOR NO KEY UPDATE SKIP LOCKED
    ), announced AS (
        UPDATE operators SET unannounced = '{}' WHERE id = ANY(ARRAY(SELECT id FROM pending))
    )
    SELECT ARRAY(
        SELECT destination FROM pending JOIN subscriptions s ON s.operator = pending.id
        WHERE '*' = ANY(unannounced) OR interest && unannounced OR interest = '{*}'
        UNION SELECT id FROM destinations WHERE admin AND EXISTS (TABLE pending)
        ORDER BY 1
    ) INTO concerned;

    -- One that is already first in line will be planned after this moment, and so needs no write.
    UPDATE destinations SET due_at = least(due_at, greatest(marked_at, not_before)), priority = 0
    FROM unnest(concerned) AS each (destination)
    WHERE id = each.destination AND (priority = 0 AND due_at <= marked_at) IS NOT TRUE;

    RETURN cardinality(concerned) > 0;
END $$
