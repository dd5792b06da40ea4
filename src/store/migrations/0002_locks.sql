-- Migration 2 starts here. The order of its scripts is in migrate.rs.

-- This comes before the tables are locked. A running replica that held the view while it waited for
-- them would deadlock with this migration, at every try.
DROP VIEW active_subscriptions;

-- No process of format 1 can use what follows, so each loses its leases and claims here. Its
-- polls and sends are then refused: they name an old epoch, or a routine or column that is gone.
LOCK TABLE replicas, operators, networks, incidents, destinations, subscriptions, threads;
DELETE FROM replicas;
UPDATE operators SET epoch = epoch + 1;
UPDATE destinations SET replica = NULL, epoch = epoch + 1, due_at = now() WHERE replica IS NOT NULL;

DO $$
DECLARE
    routine regprocedure;
BEGIN
    FOR routine IN
        SELECT oid FROM pg_proc
        WHERE proname ~ '^(save_changes|announce|record)_[0-9a-f]{16}_[0-9]+$'
          AND pg_function_is_visible(oid)
    LOOP
        EXECUTE format('DROP FUNCTION %s', routine);
    END LOOP;
END $$;
