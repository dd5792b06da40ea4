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
CREATE FUNCTION public.announce_1aac5f2d8b9f9752_5625(marked_at timestamp with time zone) RETURNS boolean
    LANGUAGE plpgsql
    SET lock_timeout TO '5625'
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
END $$;
CREATE FUNCTION public.forget_destination() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    DELETE FROM threads WHERE destination = OLD.id;
    DELETE FROM deliveries WHERE destination = OLD.id;
    RETURN NULL;
END $$;
CREATE FUNCTION public.record_05ee9a7905d4364d_5625(steps json, attempts text[], logs json, narrowings json, thread_places integer[], thread_destinations text[], thread_incidents text[], thread_dones boolean[], thread_bodies json[]) RETURNS integer[]
    LANGUAGE plpgsql
    SET lock_timeout TO '5625'
    SET plan_cache_mode TO 'force_generic_plan'
    SET jit TO 'off'
    SET enable_seqscan TO 'off'
    SET enable_hashjoin TO 'off'
    SET enable_mergejoin TO 'off'
    SET enable_material TO 'off'
    AS $$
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
END $$;
CREATE FUNCTION public.save_changes_3aa1a83ff5891d92_5625(operator_id text, known_version bigint, owned_epoch bigint, new_clock json, new_vocabulary json, interests text[], ids text[], opened timestamp with time zone[], ended timestamp with time zone[], gone timestamp with time zone[], bodies json[], events json) RETURNS boolean
    LANGUAGE plpgsql
    SET lock_timeout TO '5625'
    SET plan_cache_mode TO 'force_generic_plan'
    SET jit TO 'off'
    SET enable_seqscan TO 'off'
    SET enable_hashjoin TO 'off'
    SET enable_mergejoin TO 'off'
    SET enable_material TO 'off'
    AS $$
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
END $$;
SET default_tablespace = '';
SET default_table_access_method = heap;
CREATE TABLE public.declarations (
    config text NOT NULL COLLATE pg_catalog."C",
    kind text NOT NULL COLLATE pg_catalog."C",
    key text NOT NULL COLLATE pg_catalog."C",
    CONSTRAINT declarations_kind_check CHECK ((kind = ANY (ARRAY['operator'::text, 'destination'::text, 'subscription'::text, 'channel'::text])))
);
CREATE TABLE public.replicas (
    id bigint NOT NULL,
    config text NOT NULL COLLATE pg_catalog."C",
    roster bigint DEFAULT 0 NOT NULL,
    expires_at timestamp with time zone NOT NULL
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
    spec json NOT NULL
);
CREATE VIEW public.active_subscriptions AS
 SELECT s.id,
    s.destination,
    s.operator,
    s.origin,
    s.created_at,
    s.interest,
    s.spec
   FROM public.subscriptions s
  WHERE ((s.origin <> 'file'::text) OR ( SELECT true
           FROM public.declared
          WHERE ((declared.kind = 'subscription'::text) AND (declared.key = s.id))
         LIMIT 1));
CREATE TABLE public.buckets (
    key text NOT NULL,
    full_at timestamp with time zone NOT NULL,
    held_until timestamp with time zone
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
    doubted text[] DEFAULT '{}'::text[] NOT NULL
)
WITH (fillfactor='70');
CREATE TABLE public.incident_events (
    incident text NOT NULL COLLATE pg_catalog."C",
    revision integer NOT NULL,
    at timestamp with time zone NOT NULL,
    kind text NOT NULL,
    header text NOT NULL,
    note text NOT NULL
);
CREATE TABLE public.incidents (
    id text NOT NULL COLLATE pg_catalog."C",
    operator text NOT NULL COLLATE pg_catalog."C",
    version bigint NOT NULL,
    opened_at timestamp with time zone NOT NULL,
    ended_at timestamp with time zone,
    gone_at timestamp with time zone,
    body json NOT NULL
);
CREATE TABLE public.installations (
    workspace text NOT NULL,
    token text NOT NULL
);
CREATE TABLE public.migrations (
    version integer NOT NULL,
    oldest_reader integer NOT NULL,
    applied_at timestamp with time zone DEFAULT now() NOT NULL
);
CREATE TABLE public.mutes (
    destination text NOT NULL COLLATE pg_catalog."C",
    incident text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE public.networks (
    operator text NOT NULL COLLATE pg_catalog."C",
    source text NOT NULL,
    fetched_at timestamp with time zone NOT NULL,
    body bytea NOT NULL
);
CREATE TABLE public.operators (
    id text NOT NULL COLLATE pg_catalog."C",
    name text NOT NULL,
    timezone text,
    has_gtfs boolean DEFAULT false NOT NULL,
    replica bigint,
    epoch bigint DEFAULT 0 NOT NULL,
    version bigint DEFAULT 0 NOT NULL,
    unannounced text[] DEFAULT '{}'::text[] NOT NULL,
    poll_requests bigint DEFAULT 0 NOT NULL,
    clock json DEFAULT '{}'::json NOT NULL,
    vocabulary json DEFAULT '{}'::json NOT NULL,
    failing_since timestamp with time zone,
    health json DEFAULT '{}'::json NOT NULL
)
WITH (fillfactor='70');
ALTER TABLE public.replicas ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.replicas_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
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
INSERT INTO public.buckets VALUES ('slack chat.postMessage', '2026-12-25 17:33:22.903+00', NULL);
INSERT INTO public.declarations VALUES ('cc3ff4a8f2d0aed96dcce2890c290237', 'channel', 'slack');
INSERT INTO public.declarations VALUES ('cc3ff4a8f2d0aed96dcce2890c290237', 'operator', 'metro');
INSERT INTO public.declarations VALUES ('cc3ff4a8f2d0aed96dcce2890c290237', 'destination', 'office');
INSERT INTO public.declarations VALUES ('cc3ff4a8f2d0aed96dcce2890c290237', 'destination', 'signage');
INSERT INTO public.declarations VALUES ('cc3ff4a8f2d0aed96dcce2890c290237', 'subscription', '210d147961228cc6');
INSERT INTO public.declarations VALUES ('cc3ff4a8f2d0aed96dcce2890c290237', 'subscription', '9a31981eb1776178');
INSERT INTO public.deliveries VALUES ('office', 2, 2, '2026-12-25 17:33:22.622+00', 'new', '{h36qy49kk25p}', 'sent', NULL);
INSERT INTO public.deliveries VALUES ('signage', 2, 2, '2026-12-25 17:33:22.626+00', 'new', '{h36qy49kk25p}', 'sent', NULL);
INSERT INTO public.deliveries VALUES ('slack:T0001:URIDER', 1, 2, '2026-12-25 17:33:22.677+00', 'new', '{h36qy49kk25p}', 'sent', NULL);
INSERT INTO public.deliveries VALUES ('signage', 3, 2, '2026-12-25 17:33:23.548+00', 'new', '{y6jawe44sk8k}', 'sent', NULL);
INSERT INTO public.deliveries VALUES ('office', 3, 2, '2026-12-25 17:33:23.553+00', 'new', '{y6jawe44sk8k}', 'sent', NULL);
INSERT INTO public.deliveries VALUES ('office', 4, 2, '2026-12-25 17:33:26.543+00', 'cleared', '{y6jawe44sk8k}', 'sent', NULL);
INSERT INTO public.deliveries VALUES ('signage', 4, 2, '2026-12-25 17:33:26.543+00', 'cleared', '{y6jawe44sk8k}', 'sent', NULL);
INSERT INTO public.destinations VALUES ('slack:T0001:URIDER', 'chat', 'T0001', 'v1:2HbPLBNYC+FNPmeCs/nLVgGgG11wV1wLu6ybEQ/cbFxYzKgZzKHvXR5HlyCZXRprGGQEUX9ayG8evojfKn5/', 'slack', 'slack URIDER', '', NULL, 2, 1, false, NULL, 1, NULL, '2026-12-25 17:33:23.653+00', 0, NULL, NULL, NULL, '{}');
INSERT INTO public.destinations VALUES ('office', 'file', NULL, NULL, 'slack-webhook', 'slack-webhook', '6947da9f', NULL, 4, 2, false, NULL, 1, NULL, '2026-12-25 17:33:27.536+00', 0, NULL, NULL, NULL, '{}');
INSERT INTO public.destinations VALUES ('signage', 'file', NULL, NULL, 'webhook', 'webhook', '7f61e044', NULL, 4, 2, false, NULL, 1, NULL, NULL, 0, NULL, NULL, NULL, '{}');
INSERT INTO public.incident_events VALUES ('h36qy49kk25p', 1, '2026-12-25 17:33:22.546+00', 'opened', 'Trains are late after a signal fault at Quay', 'first seen');
INSERT INTO public.incident_events VALUES ('y6jawe44sk8k', 1, '2026-12-25 17:33:23.513+00', 'opened', 'Buses replace the ferry while fog lasts', 'first seen');
INSERT INTO public.incident_events VALUES ('y6jawe44sk8k', 2, '2026-12-25 17:33:26.508+00', 'ended', 'Buses replace the ferry while fog lasts', 'no longer in the feed');
INSERT INTO public.incidents VALUES ('h36qy49kk25p', 'metro', 1, '2026-12-25 17:33:22.546+00', NULL, NULL, '{"id":"h36qy49kk25p","operator":"metro","revision":1,"opened_at":"2026-12-25T17:33:22.546Z","changed_at":"2026-12-25T17:33:22.546Z","ended_at":null,"reopened":false,"alerts":[{"alert":{"id":"open","header":"Trains are late after a signal fault at Quay","effect":"significant-delays","selectors":[{"route":"Red"}],"periods":[],"source":9212066867217805147},"wording":8883356668676502455,"revision":1,"first_seen":"2026-12-25T17:33:22.546Z","changed_at":"2026-12-25T17:33:22.546Z","end":{"trust":"firm","set_at":"2026-12-25T17:33:22.546Z"}}]}');
INSERT INTO public.incidents VALUES ('y6jawe44sk8k', 'metro', 5, '2026-12-25 17:33:23.513+00', '2026-12-25 17:33:26.508+00', '2026-12-25 17:33:26.508+00', '{"id":"y6jawe44sk8k","operator":"metro","revision":2,"opened_at":"2026-12-25T17:33:23.513Z","changed_at":"2026-12-25T17:33:26.508Z","ended_at":"2026-12-25T17:33:26.508Z","reopened":false,"alerts":[{"alert":{"id":"ended","header":"Buses replace the ferry while fog lasts","effect":"significant-delays","selectors":[{"route":"Blue"}],"periods":[],"source":922124549503280315},"wording":10051007840867637956,"revision":1,"first_seen":"2026-12-25T17:33:23.513Z","changed_at":"2026-12-25T17:33:23.513Z","end":{"trust":"firm","set_at":"2026-12-25T17:33:23.513Z"},"absence":{"misses":3,"needed":3,"counted_at":"2026-12-25T17:33:26.508Z"},"ended":{"at":"2026-12-25T17:33:26.508Z","how":"withdrawn"}}]}');
INSERT INTO public.migrations VALUES (1, 1, '2026-12-25 17:33:22.257605+00');
INSERT INTO public.mutes VALUES ('slack:T0001:URIDER', 'y6jawe44sk8k');
INSERT INTO public.networks VALUES ('metro', 'fe5b845b', '2026-12-25 17:33:22.548+00', '\x1f8b08000000000004ffa450bb8e02310cfc1534758abd76cbabafb847b98a50b4585c444816c7415aa2fd771c1e42343474f678c6e37185f83d9d5224f4b18460c0a90865f4159fa1285a91ff13cb3ababd76804148717b6f1b67f5e5556ee0b614c7f969cf5ae649551f06630aa9f07d383911e2a836835d0c7e69d30c5f1929e53d9f8a8d671ac5a788be33c8e25add4ec0b4d358871976b18b9e93254d8ad786eb1f6ec9bf1def567fc244022529fd31fb296e46930afbab54a376cacac4473fb67f0ec325a6e9ac5dce000000ffff03004abd35e376010000');
INSERT INTO public.operators VALUES ('metro', 'metro', NULL, true, NULL, 2, 5, '{*}', 0, '{"latest":"2026-12-25T17:33:26Z","behind_since":null}', '{"alerts":2,"uses":{"485703037":1,"513166879":1,"579746781":1,"677030606":1,"866582186":1,"1061620201":1,"2059502194":1,"2258396293":1,"2459897041":1,"2766597515":1,"3261979080":1,"3785259503":1,"3808563218":1,"3845116640":1,"3934602463":1,"4285987627":1}}', NULL, '{"last_good_poll":"2026-12-25T17:33:26.525Z","next_poll":"2026-12-25T17:33:27.505137009Z","retry_after":null,"failures":0,"failing_since":null,"last_error":null,"feed_time":"2026-12-25T17:33:26Z","restarts":0,"recent":[["2026-12-25T17:33:22.511872593Z",59,true],["2026-12-25T17:33:23.506389819Z",22,true],["2026-12-25T17:33:24.506232866Z",16,true],["2026-12-25T17:33:25.506973365Z",10,true],["2026-12-25T17:33:26.505825405Z",19,true]]}');
INSERT INTO public.seen_requests VALUES ('0bef86f3fb31b9cd671809c97aec4396', '2026-12-25 17:33:22.586519+00');
INSERT INTO public.seen_requests VALUES ('e185e1eecf61f307e93fd325a405f944', '2026-12-25 17:33:23.561292+00');
INSERT INTO public.subscriptions VALUES ('210d147961228cc6', 'office', 'metro', 'file', '2026-12-25 17:33:22.473447+00', '{*}', '{"destination":"office","operator":"metro"}');
INSERT INTO public.subscriptions VALUES ('9a31981eb1776178', 'signage', 'metro', 'file', '2026-12-25 17:33:22.475822+00', '{*}', '{"destination":"signage","operator":"metro"}');
INSERT INTO public.subscriptions VALUES ('1906ed71b3336c44', 'slack:T0001:URIDER', 'metro', 'chat', '2026-12-25 17:33:22.642194+00', '{r:red}', '{"destination":"slack:T0001:URIDER","operator":"metro","from":"Park Street","to":"Quay"}');
INSERT INTO public.threads VALUES ('office', 'h36qy49kk25p', false, '{"incident":"h36qy49kk25p","operator":"metro","told":{"at":"2026-12-25T17:33:22.591Z","subscriptions":["210d147961228cc6"],"alerts":[{"id":"open","revision":1,"wording":8883356668676502455}],"header":"Trains are late after a signal fault at Quay","wording":8883356668676502455,"sentences":[4186928055],"effect":"significant-delays","routes":["Red"],"impact":{"start":null,"end":null},"reach":"for-good"},"shown":9324524802812206453,"notified":1,"recent":[[8883356668676502455,"2026-12-25T17:33:22.591Z"]]}');
INSERT INTO public.threads VALUES ('signage', 'h36qy49kk25p', false, '{"incident":"h36qy49kk25p","operator":"metro","told":{"at":"2026-12-25T17:33:22.592Z","subscriptions":["9a31981eb1776178"],"alerts":[{"id":"open","revision":1,"wording":8883356668676502455}],"header":"Trains are late after a signal fault at Quay","wording":8883356668676502455,"sentences":[4186928055],"effect":"significant-delays","routes":["Red"],"impact":{"start":null,"end":null},"reach":"for-good"},"shown":9324524802812206453,"notified":1,"recent":[[8883356668676502455,"2026-12-25T17:33:22.592Z"]]}');
INSERT INTO public.threads VALUES ('slack:T0001:URIDER', 'h36qy49kk25p', false, '{"incident":"h36qy49kk25p","operator":"metro","told":{"at":"2026-12-25T17:33:22.653Z","subscriptions":["1906ed71b3336c44"],"alerts":[{"id":"open","revision":1,"wording":8883356668676502455}],"header":"Trains are late after a signal fault at Quay","wording":8883356668676502455,"sentences":[4186928055],"effect":"significant-delays","routes":["Red"],"impact":{"start":null,"end":null},"reach":"for-good"},"root":{"conversation":"DRIDER","id":"1800000000.000010"},"shown":9324524802812206453,"notified":1,"recent":[[8883356668676502455,"2026-12-25T17:33:22.653Z"]]}');
INSERT INTO public.threads VALUES ('office', 'y6jawe44sk8k', true, '{"incident":"y6jawe44sk8k","operator":"metro","told":{"at":"2026-12-25T17:33:26.532Z","subscriptions":["210d147961228cc6"],"alerts":[{"id":"ended","revision":1,"wording":10051007840867637956}],"header":"Buses replace the ferry while fog lasts","wording":10051007840867637956,"sentences":[4120173252],"effect":"significant-delays","routes":["Blue"],"impact":{"start":null,"end":null},"reach":"for-good","cleared":true},"shown":16487539307640742196,"notified":2,"done":true,"recent":[[10051007840867637956,"2026-12-25T17:33:23.537Z"],[0,"2026-12-25T17:33:26.532Z"]]}');
INSERT INTO public.threads VALUES ('signage', 'y6jawe44sk8k', true, '{"incident":"y6jawe44sk8k","operator":"metro","told":{"at":"2026-12-25T17:33:26.537Z","subscriptions":["9a31981eb1776178"],"alerts":[{"id":"ended","revision":1,"wording":10051007840867637956}],"header":"Buses replace the ferry while fog lasts","wording":10051007840867637956,"sentences":[4120173252],"effect":"significant-delays","routes":["Blue"],"impact":{"start":null,"end":null},"reach":"for-good","cleared":true},"shown":16487539307640742196,"notified":2,"done":true,"recent":[[10051007840867637956,"2026-12-25T17:33:23.538Z"],[0,"2026-12-25T17:33:26.537Z"]]}');
SELECT pg_catalog.setval('public.replicas_id_seq', 1, true);
ALTER TABLE ONLY public.buckets
    ADD CONSTRAINT buckets_pkey PRIMARY KEY (key);
ALTER TABLE ONLY public.declarations
    ADD CONSTRAINT declarations_pkey PRIMARY KEY (kind, key, config);
ALTER TABLE ONLY public.deliveries
    ADD CONSTRAINT deliveries_pkey PRIMARY KEY (destination, epoch, step);
ALTER TABLE ONLY public.destinations
    ADD CONSTRAINT destinations_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.incident_events
    ADD CONSTRAINT incident_events_pkey PRIMARY KEY (incident, revision);
ALTER TABLE ONLY public.incidents
    ADD CONSTRAINT incidents_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.installations
    ADD CONSTRAINT installations_pkey PRIMARY KEY (workspace);
ALTER TABLE ONLY public.migrations
    ADD CONSTRAINT migrations_pkey PRIMARY KEY (version);
ALTER TABLE ONLY public.mutes
    ADD CONSTRAINT mutes_pkey PRIMARY KEY (incident, destination);
ALTER TABLE ONLY public.networks
    ADD CONSTRAINT networks_pkey PRIMARY KEY (operator);
ALTER TABLE ONLY public.operators
    ADD CONSTRAINT operators_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.replicas
    ADD CONSTRAINT replicas_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.seen_requests
    ADD CONSTRAINT seen_requests_pkey PRIMARY KEY (key);
ALTER TABLE ONLY public.subscriptions
    ADD CONSTRAINT subscriptions_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.suppressions
    ADD CONSTRAINT suppressions_pkey PRIMARY KEY (incident);
ALTER TABLE ONLY public.threads
    ADD CONSTRAINT threads_pkey PRIMARY KEY (destination, incident);
CREATE INDEX deliveries_by_time ON public.deliveries USING btree (at);
CREATE INDEX destinations_admin ON public.destinations USING btree (id) WHERE admin;
CREATE INDEX destinations_by_address ON public.destinations USING btree (address) WHERE (kind = ANY (ARRAY['slack'::text, 'teams'::text]));
CREATE INDEX destinations_by_replica ON public.destinations USING btree (replica) WHERE (replica IS NOT NULL);
CREATE INDEX destinations_by_workspace ON public.destinations USING btree (workspace) WHERE (workspace IS NOT NULL);
CREATE INDEX destinations_due ON public.destinations USING btree (priority, due_at) WHERE ((due_at IS NOT NULL) AND (replica IS NULL) AND (suspended IS NULL));
CREATE INDEX incidents_by_gone_at ON public.incidents USING btree (operator, gone_at);
CREATE INDEX incidents_by_opened_at ON public.incidents USING btree (opened_at DESC, id);
CREATE INDEX incidents_by_version ON public.incidents USING btree (operator, version);
CREATE INDEX incidents_to_prune ON public.incidents USING btree (gone_at) WHERE (gone_at IS NOT NULL);
CREATE INDEX mutes_by_destination ON public.mutes USING btree (destination);
CREATE INDEX operators_by_replica ON public.operators USING btree (replica);
CREATE INDEX operators_unannounced ON public.operators USING btree (id) WHERE (unannounced <> '{}'::text[]);
CREATE INDEX replicas_by_config ON public.replicas USING btree (config);
CREATE INDEX subscriptions_by_destination ON public.subscriptions USING btree (destination);
CREATE INDEX subscriptions_by_operator ON public.subscriptions USING btree (operator);
CREATE INDEX threads_open ON public.threads USING btree (destination) WHERE (NOT done);
CREATE TRIGGER forget_destination AFTER DELETE ON public.destinations FOR EACH ROW EXECUTE FUNCTION public.forget_destination();
ALTER TABLE ONLY public.incident_events
    ADD CONSTRAINT incident_events_incident_fkey FOREIGN KEY (incident) REFERENCES public.incidents(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.mutes
    ADD CONSTRAINT mutes_destination_fkey FOREIGN KEY (destination) REFERENCES public.destinations(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.mutes
    ADD CONSTRAINT mutes_incident_fkey FOREIGN KEY (incident) REFERENCES public.incidents(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.subscriptions
    ADD CONSTRAINT subscriptions_destination_fkey FOREIGN KEY (destination) REFERENCES public.destinations(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.suppressions
    ADD CONSTRAINT suppressions_incident_fkey FOREIGN KEY (incident) REFERENCES public.incidents(id) ON DELETE CASCADE;
