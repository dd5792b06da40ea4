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
INSERT INTO public.buckets VALUES ('slack T0002 chat.postMessage', '2026-12-31 08:24:50.669+00', NULL);
INSERT INTO public.buckets VALUES ('slack T0002 chat.update', '2026-12-31 08:24:51.953+00', NULL);
INSERT INTO public.buckets VALUES ('slack chat.update', '2026-12-31 08:24:53.46+00', NULL);
INSERT INTO public.buckets VALUES ('slack chat.postMessage', '2026-12-31 08:25:01.891+00', NULL);
INSERT INTO public.declarations VALUES ('af3ed493bf15ed197464fc2c513e4c4e', 'channel', 'slack');
INSERT INTO public.declarations VALUES ('af3ed493bf15ed197464fc2c513e4c4e', 'operator', 'metro');
INSERT INTO public.declarations VALUES ('af3ed493bf15ed197464fc2c513e4c4e', 'operator', 'rail');
INSERT INTO public.declarations VALUES ('af3ed493bf15ed197464fc2c513e4c4e', 'destination', 'commuters');
INSERT INTO public.declarations VALUES ('af3ed493bf15ed197464fc2c513e4c4e', 'destination', 'office');
INSERT INTO public.declarations VALUES ('af3ed493bf15ed197464fc2c513e4c4e', 'destination', 'depot');
INSERT INTO public.declarations VALUES ('af3ed493bf15ed197464fc2c513e4c4e', 'destination', 'signage');
INSERT INTO public.declarations VALUES ('af3ed493bf15ed197464fc2c513e4c4e', 'destination', 'terminal');
INSERT INTO public.declarations VALUES ('af3ed493bf15ed197464fc2c513e4c4e', 'destination', 'pager');
INSERT INTO public.declarations VALUES ('af3ed493bf15ed197464fc2c513e4c4e', 'subscription', '9d1a1a88498ac232');
INSERT INTO public.declarations VALUES ('af3ed493bf15ed197464fc2c513e4c4e', 'subscription', 'a44c301b3038494e');
INSERT INTO public.declarations VALUES ('af3ed493bf15ed197464fc2c513e4c4e', 'subscription', '742e82b40101107a');
INSERT INTO public.declarations VALUES ('af3ed493bf15ed197464fc2c513e4c4e', 'subscription', 'a95ccb4acef45b23');
INSERT INTO public.declarations VALUES ('af3ed493bf15ed197464fc2c513e4c4e', 'subscription', '9a31981eb1776178');
INSERT INTO public.declarations VALUES ('af3ed493bf15ed197464fc2c513e4c4e', 'subscription', 'b4a3f68fd6d5d6d1');
INSERT INTO public.deliveries VALUES ('retired', 2, 2, '2026-12-31 08:24:45.41+00', 'new', '{7qb7tkbcw5pc}', 'refused', 'the receiver answered HTTP 410: it wants no more events');
INSERT INTO public.deliveries VALUES ('signage', 3, 2, '2026-12-31 08:24:45.412+00', 'new', '{7qb7tkbcw5pc}', 'sent', NULL);
INSERT INTO public.deliveries VALUES ('signage', 4, 2, '2026-12-31 08:24:46.418+00', 'new', '{p7kxgw5vnbvv}', 'sent', NULL);
INSERT INTO public.deliveries VALUES ('slack:T0001:UADA', 4, 2, '2026-12-31 08:24:46.425+00', 'new', '{p7kxgw5vnbvv}', 'sent', NULL);
INSERT INTO public.deliveries VALUES ('signage', 5, 2, '2026-12-31 08:24:47.491+00', 'new', '{0ga53z0nzp1d}', 'sent', NULL);
INSERT INTO public.deliveries VALUES ('signage', 6, 2, '2026-12-31 08:24:48.409+00', 'new', '{ngtbjgjbfv56}', 'sent', NULL);
INSERT INTO public.deliveries VALUES ('slack:T0001:UADA', 5, 2, '2026-12-31 08:24:49.441+00', 'new', '{2pxy8sfabmzr}', 'sent', NULL);
INSERT INTO public.deliveries VALUES ('office', 3, 2, '2026-12-31 08:24:49.452+00', 'new', '{2pxy8sfabmzr}', 'sent', NULL);
INSERT INTO public.deliveries VALUES ('partner', 2, 2, '2026-12-31 08:24:49.451+00', 'new', '{2pxy8sfabmzr}', 'sent', NULL);
INSERT INTO public.deliveries VALUES ('signage', 7, 2, '2026-12-31 08:24:49.451+00', 'new', '{2pxy8sfabmzr}', 'sent', NULL);
INSERT INTO public.deliveries VALUES ('slack:T0002:C0SHARED', 2, 2, '2026-12-31 08:24:49.453+00', 'new', '{2pxy8sfabmzr}', 'sent', NULL);
INSERT INTO public.deliveries VALUES ('commuters', 4, 2, '2026-12-31 08:24:49.465+00', 'new', '{2pxy8sfabmzr}', 'sent', NULL);
INSERT INTO public.deliveries VALUES ('office', 4, 2, '2026-12-31 08:24:50.432+00', 'update', '{2pxy8sfabmzr}', 'sent', NULL);
INSERT INTO public.deliveries VALUES ('partner', 3, 2, '2026-12-31 08:24:50.432+00', 'update', '{2pxy8sfabmzr}', 'sent', NULL);
INSERT INTO public.deliveries VALUES ('signage', 8, 2, '2026-12-31 08:24:50.438+00', 'update', '{2pxy8sfabmzr}', 'sent', NULL);
INSERT INTO public.deliveries VALUES ('slack:T0002:C0SHARED', 3, 2, '2026-12-31 08:24:50.443+00', 'update', '{2pxy8sfabmzr}', 'sent', NULL);
INSERT INTO public.deliveries VALUES ('slack:T0001:UADA', 6, 2, '2026-12-31 08:24:50.455+00', 'update', '{2pxy8sfabmzr}', 'sent', NULL);
INSERT INTO public.deliveries VALUES ('commuters', 5, 2, '2026-12-31 08:24:50.458+00', 'update', '{2pxy8sfabmzr}', 'sent', NULL);
INSERT INTO public.deliveries VALUES ('slack:T0002:C0SHARED', 3, 4, '2026-12-31 08:24:50.468+00', 'edit', '{2pxy8sfabmzr}', 'sent', NULL);
INSERT INTO public.deliveries VALUES ('slack:T0001:UADA', 6, 4, '2026-12-31 08:24:50.473+00', 'edit', '{2pxy8sfabmzr}', 'sent', NULL);
INSERT INTO public.deliveries VALUES ('commuters', 5, 4, '2026-12-31 08:24:50.482+00', 'edit', '{2pxy8sfabmzr}', 'sent', NULL);
INSERT INTO public.deliveries VALUES ('signage', 9, 2, '2026-12-31 08:24:52.408+00', 'cleared', '{ngtbjgjbfv56}', 'sent', NULL);
INSERT INTO public.deliveries VALUES ('pager', 13, 2, '2026-12-31 08:25:01.659+00', 'feed-down', '{feed:rail}', 'sent', NULL);
INSERT INTO public.deliveries VALUES ('commuters', 9, 2, '2026-12-31 08:25:01.666+00', 'feed-down', '{feed:rail}', 'sent', NULL);
INSERT INTO public.destinations VALUES ('retired', 'api', NULL, 'v1:dKwxIXszNSRa9YPVtVyeGRtQr6vA7bQbrSunlT5u0qfyrRrpiUKO8P9eNP2vLORvlPIlQUnOlbEdQLtxVnS8xUtgIFq+omED64YkaB+LAqoLv43sgPDZD71HSWYq6bpfueEWmg357zw=', 'webhook', 'webhook', '', NULL, 2, 2, false, '2026-12-31 08:24:45.41+00', 0, NULL, NULL, 1, 'the receiver answered HTTP 410: it wants no more events', NULL, '{"event":{"id":"msg_cfbb3ec9180e6f6b2290ca238d0775fd","kind":"new","body":"{\"type\":\"incident.new\",\"timestamp\":\"2026-12-31T08:24:45.403Z\",\"data\":{\"operator\":\"metro\",\"incident\":\"7qb7tkbcw5pc\",\"revision\":1,\"header\":\"Police are attending an incident\",\"description\":null,\"also\":[],\"url\":null,\"effect\":\"significant-delays\",\"severity\":\"unknown\",\"routes\":[\"Yellow\"],\"route_names\":[\"12\"],\"stops\":[],\"start\":null,\"end\":null,\"ending\":null}}","threads":[{"incident":"7qb7tkbcw5pc","operator":"metro","told":{"at":"2026-12-31T08:24:45.403Z","subscriptions":["d1493233791bf28c"],"alerts":[{"id":"police","revision":1,"wording":9196670260716266770}],"header":"Police are attending an incident","wording":9196670260716266770,"sentences":[1180984594],"effect":"significant-delays","routes":["Yellow"],"impact":{"start":null,"end":null},"reach":"for-good"},"shown":3873435623229525889,"notified":1,"recent":[[9196670260716266770,"2026-12-31T08:24:45.403Z"]]}]}}', '{}');
INSERT INTO public.destinations VALUES ('office', 'file', NULL, NULL, 'slack-webhook', 'slack-webhook', 'd56c0585', NULL, 7, 1, false, NULL, 1, NULL, '2026-12-31 08:24:51.415+00', 0, NULL, NULL, NULL, '{}');
INSERT INTO public.destinations VALUES ('partner', 'api', NULL, 'v1:c+PCHGJlku80ogbQsSoim3oo0OM5TGtTQJPFSrUSz/ljXuRgv1CepmVEYoPxnu2g7F/DphM6o22ijoQ900/3Mty8Iy7lM59kACTCWm91zvyvl3iZ9/fhcQbS/ShkUPq+MCteFVZVXwcN36CwrMQwTfz0YT362R+dzZdxGIAMyj81r3zkqESCcwbdbEA=', 'webhook', 'webhook', '', NULL, 5, 1, false, NULL, 1, NULL, NULL, 0, NULL, NULL, NULL, '{}');
INSERT INTO public.destinations VALUES ('commuters', 'file', NULL, NULL, 'slack', 'slack C0COMMUTE', 'f58e7827', NULL, 9, 2, false, NULL, 1, NULL, '2026-12-31 08:25:02.641+00', 0, NULL, NULL, NULL, '{}');
INSERT INTO public.destinations VALUES ('depot', 'file', NULL, NULL, 'teams-webhook', 'teams-webhook', '00711e09', 2, 7, 1, false, NULL, 1, NULL, '2026-12-31 08:25:24.646+00', 0, NULL, NULL, '{"card":[{"incident":"1kxyev57ncjr","operator":"metro","told":{"at":"2026-12-31T08:25:04.645Z","subscriptions":["a95ccb4acef45b23"],"alerts":[{"id":"bridge","revision":1,"wording":14141343540476467485}],"header":"Swing bridge stuck open by Canal Wharf","wording":14141343540476467485,"sentences":[2833078557],"effect":"significant-delays","routes":["Silver"],"impact":{"start":null,"end":null},"reach":"for-good"},"notified":0,"doubt":true}]}', '{}');
INSERT INTO public.destinations VALUES ('pager', 'file', NULL, NULL, 'webhook', 'webhook', '71f28849', NULL, 14, 1, true, NULL, 1, NULL, NULL, 0, NULL, NULL, NULL, '{}');
INSERT INTO public.destinations VALUES ('screen', 'api', NULL, 'v1:7xfeVa1co5vaPOSY7wKzPvEs3Am5KLY7zTMvQdRJp0so875wgvhe1TAZEyUmEQ==', 'console', 'console', '', NULL, 13, 1, false, '2090-01-02 00:00:00+00', 1, NULL, NULL, 0, NULL, NULL, NULL, '{}');
INSERT INTO public.destinations VALUES ('signage', 'file', NULL, NULL, 'webhook', 'webhook', '210cf5c1', 2, 13, 1, false, NULL, 1, NULL, NULL, 0, NULL, NULL, '{"event":{"id":"msg_1dec39ae10bb19397e476ada6c358175","kind":"new","body":"{\"type\":\"incident.new\",\"timestamp\":\"2026-12-31T08:25:04.647Z\",\"data\":{\"operator\":\"metro\",\"incident\":\"1kxyev57ncjr\",\"revision\":1,\"header\":\"Swing bridge stuck open by Canal Wharf\",\"description\":null,\"also\":[],\"url\":null,\"effect\":\"significant-delays\",\"severity\":\"unknown\",\"routes\":[\"Silver\"],\"route_names\":[\"Silver Ferry\"],\"stops\":[],\"start\":null,\"end\":null,\"ending\":null}}","threads":[{"incident":"1kxyev57ncjr","operator":"metro","told":{"at":"2026-12-31T08:25:04.647Z","subscriptions":["9a31981eb1776178"],"alerts":[{"id":"bridge","revision":1,"wording":14141343540476467485}],"header":"Swing bridge stuck open by Canal Wharf","wording":14141343540476467485,"sentences":[2833078557],"effect":"significant-delays","routes":["Silver"],"impact":{"start":null,"end":null},"reach":"for-good"},"shown":14570567059481397732,"notified":1,"recent":[[14141343540476467485,"2026-12-31T08:25:04.647Z"]]}]}}', '{}');
INSERT INTO public.destinations VALUES ('terminal', 'file', NULL, NULL, 'console', 'console', '5f036eef', NULL, 8, 1, false, '2090-01-02 05:00:00+00', 1, NULL, NULL, 0, NULL, NULL, NULL, '{}');
INSERT INTO public.destinations VALUES ('slack:T0001:UBO', 'chat', 'T0001', 'v1:kaYzJEusMIGAEQk3uMBwRq2csv/9nXl5gJtcFZRoA11AR4yUcV6NB9C+98U6/wkLpTWN2csngmF1uLH7', 'slack', 'slack UBO', '', NULL, 12, 1, false, '2090-01-02 00:00:00+00', 1, NULL, NULL, 0, NULL, NULL, NULL, '{}');
INSERT INTO public.destinations VALUES ('slack:T0001:UADA', 'chat', 'T0001', 'v1:Nfn2LeOT2CnDl29chbCC/2lXLyxLJ/x7KYF2YV1VMatln99Q+phCnwOERLPrntip509beWHrI0tRB0akpg==', 'slack', 'slack UADA', '', NULL, 9, 1, false, NULL, 1, NULL, '2026-12-31 08:24:51.418+00', 0, NULL, NULL, NULL, '{}');
INSERT INTO public.destinations VALUES ('slack:T0002:C0SHARED', 'chat', 'T0002', 'v1:4/8D35PMj4PIIBGUh1V0Kkxyfq3DvoBUVjroyxgsASGEpFdubSZu8RWjWvt6G+qUg+7EthQa44hz7xlM+P1NgCY=', 'slack', 'slack C0SHARED', '', NULL, 5, 1, false, NULL, 1, NULL, '2026-12-31 08:24:51.419+00', 0, NULL, NULL, NULL, '{}');
INSERT INTO public.incident_events VALUES ('7qb7tkbcw5pc', 1, '2026-12-31 08:24:45.387+00', 'opened', 'Police are attending an incident', 'first seen');
INSERT INTO public.incident_events VALUES ('p7kxgw5vnbvv', 1, '2026-12-31 08:24:46.387+00', 'opened', 'Flooding near Market Hall slows all journeys', 'first seen');
INSERT INTO public.incident_events VALUES ('0ga53z0nzp1d', 1, '2026-12-31 08:24:47.387+00', 'opened', 'Orchard closes for platform works', 'first seen');
INSERT INTO public.incident_events VALUES ('ngtbjgjbfv56', 1, '2026-12-31 08:24:48.387+00', 'opened', 'A fallen tree blocks one track', 'first seen');
INSERT INTO public.incident_events VALUES ('2pxy8sfabmzr', 1, '2026-12-31 08:24:49.386+00', 'opened', 'Signal fault at Museum is holding trains', 'first seen');
INSERT INTO public.incident_events VALUES ('2pxy8sfabmzr', 2, '2026-12-31 08:24:50.387+00', 'updated', 'Signal fault at Museum is holding trains. Expect waits of 25 minutes', 'the text changed');
INSERT INTO public.incident_events VALUES ('ngtbjgjbfv56', 2, '2026-12-31 08:24:52.386+00', 'ended', 'A fallen tree blocks one track', 'no longer in the feed');
INSERT INTO public.incident_events VALUES ('1kxyev57ncjr', 1, '2026-12-31 08:25:04.598+00', 'opened', 'Swing bridge stuck open by Canal Wharf', 'first seen');
INSERT INTO public.incidents VALUES ('7qb7tkbcw5pc', 'metro', 1, '2026-12-31 08:24:45.387+00', NULL, NULL, '{"id":"7qb7tkbcw5pc","operator":"metro","revision":1,"opened_at":"2026-12-31T08:24:45.387Z","changed_at":"2026-12-31T08:24:45.387Z","ended_at":null,"reopened":false,"alerts":[{"alert":{"id":"police","header":"Police are attending an incident","effect":"significant-delays","selectors":[{"route":"Yellow"}],"periods":[],"source":10965374606122051350},"wording":9196670260716266770,"revision":1,"first_seen":"2026-12-31T08:24:45.387Z","changed_at":"2026-12-31T08:24:45.387Z","end":{"trust":"firm","set_at":"2026-12-31T08:24:45.387Z"}}]}');
INSERT INTO public.incidents VALUES ('p7kxgw5vnbvv', 'metro', 2, '2026-12-31 08:24:46.387+00', NULL, NULL, '{"id":"p7kxgw5vnbvv","operator":"metro","revision":1,"opened_at":"2026-12-31T08:24:46.387Z","changed_at":"2026-12-31T08:24:46.387Z","ended_at":null,"reopened":false,"alerts":[{"alert":{"id":"flood","header":"Flooding near Market Hall slows all journeys","effect":"significant-delays","selectors":[{"route":"Blue"}],"periods":[],"source":7163195865876828337},"wording":13521454574926576116,"revision":1,"first_seen":"2026-12-31T08:24:46.387Z","changed_at":"2026-12-31T08:24:46.387Z","end":{"trust":"firm","set_at":"2026-12-31T08:24:46.387Z"}}]}');
INSERT INTO public.incidents VALUES ('0ga53z0nzp1d', 'metro', 3, '2026-12-31 08:24:47.387+00', NULL, NULL, '{"id":"0ga53z0nzp1d","operator":"metro","revision":1,"opened_at":"2026-12-31T08:24:47.387Z","changed_at":"2026-12-31T08:24:47.387Z","ended_at":null,"reopened":false,"alerts":[{"alert":{"id":"works","header":"Orchard closes for platform works","effect":"no-service","selectors":[{"route":"Green","stop":"orchard"}],"periods":[],"source":449461207567955399},"wording":17845428914973605134,"revision":1,"first_seen":"2026-12-31T08:24:47.387Z","changed_at":"2026-12-31T08:24:47.387Z","end":{"trust":"firm","set_at":"2026-12-31T08:24:47.387Z"}}]}');
INSERT INTO public.incidents VALUES ('2pxy8sfabmzr', 'metro', 6, '2026-12-31 08:24:49.386+00', NULL, NULL, '{"id":"2pxy8sfabmzr","operator":"metro","revision":2,"opened_at":"2026-12-31T08:24:49.386Z","changed_at":"2026-12-31T08:24:50.387Z","ended_at":null,"reopened":false,"alerts":[{"alert":{"id":"signal","header":"Signal fault at Museum is holding trains. Expect waits of 25 minutes","description":"Engineers are on their way. Tickets are valid on bus 12.","url":"https://metro.example/alerts/signal","effect":"significant-delays","selectors":[{"route":"Red"}],"periods":[],"source":4223589565626974},"wording":17999137373401432535,"revision":2,"first_seen":"2026-12-31T08:24:49.386Z","changed_at":"2026-12-31T08:24:50.387Z","end":{"trust":"firm","set_at":"2026-12-31T08:24:49.386Z"}}]}');
INSERT INTO public.incidents VALUES ('ngtbjgjbfv56', 'metro', 8, '2026-12-31 08:24:48.387+00', '2026-12-31 08:24:52.386+00', '2026-12-31 08:24:52.386+00', '{"id":"ngtbjgjbfv56","operator":"metro","revision":2,"opened_at":"2026-12-31T08:24:48.387Z","changed_at":"2026-12-31T08:24:52.386Z","ended_at":"2026-12-31T08:24:52.386Z","reopened":false,"alerts":[{"alert":{"id":"tree","header":"A fallen tree blocks one track","effect":"significant-delays","selectors":[{"route":"Green"}],"periods":[],"source":3769215552349614452},"wording":7952269515193846914,"revision":1,"first_seen":"2026-12-31T08:24:48.387Z","changed_at":"2026-12-31T08:24:48.387Z","end":{"trust":"firm","set_at":"2026-12-31T08:24:48.387Z"},"absence":{"misses":3,"needed":3,"counted_at":"2026-12-31T08:24:52.386Z"},"ended":{"at":"2026-12-31T08:24:52.386Z","how":"withdrawn"}}]}');
INSERT INTO public.incidents VALUES ('1kxyev57ncjr', 'metro', 9, '2026-12-31 08:25:04.598+00', NULL, NULL, '{"id":"1kxyev57ncjr","operator":"metro","revision":1,"opened_at":"2026-12-31T08:25:04.598Z","changed_at":"2026-12-31T08:25:04.598Z","ended_at":null,"reopened":false,"alerts":[{"alert":{"id":"bridge","header":"Swing bridge stuck open by Canal Wharf","effect":"significant-delays","selectors":[{"route":"Silver"}],"periods":[],"source":10292026403122422486},"wording":14141343540476467485,"revision":1,"first_seen":"2026-12-31T08:25:04.598Z","changed_at":"2026-12-31T08:25:04.598Z","end":{"trust":"firm","set_at":"2026-12-31T08:25:04.598Z"}}]}');
INSERT INTO public.installations VALUES ('T0002', 'v1:Fd8iVNmJQV1UZovUMDMFJ95fZ2gJm4Rqul9ZbX6wMXX/rslDJxjFbrZMfeg=');
INSERT INTO public.migrations VALUES (1, 1, '2026-12-31 08:24:42.247718+00');
INSERT INTO public.mutes VALUES ('slack:T0001:UADA', 'p7kxgw5vnbvv');
INSERT INTO public.networks VALUES ('metro', 'a2572c26', '2026-12-31 08:24:55.619+00', '\x1f8b08000000000004ffb454cb6edb3010fc1561cf0c10276d0f3a364093438bb4f5a1280c2360a4ad2d98225d928aa10afef70e1fb21c14715003b9499cdde570677607f24dcb7f8c662a75a794206b3acf8eca813eaa0ea703b9b5b1fe41cb167f448294d1abf137c4149f1ba40b922bd655ffacce83efb7c89a09aa8c329d1dc1adf49eadc6358b81eac672e51ba3a9bc14e4bc0cdf01a256da0d7b5cf9bb933d2df7cbbda05bcb8cc8d3b462d0ebbc70dd59bc8cadd6d2d6209619266af756ea159e7b9a5b8a7a9ddcb94ddb81da2f504323eba66b73dbbe731d343da52542de8ed516528254db39062741515141eb46293014cf5c809783fcc10531e69071a8102ba6c6cf1bf5c430d770d2ab29aaf8c4d6f6a0f2b25ddf9d69d7b1f3a33d12b99fac94d9fdd3fcd915381c8fd28d35ce79b3d3387f99dbf599dcb251e37cd5a32d304eb8718b591b921298fa3ce7df3a89361577411f84e5f409ff023dd9177712fa053ce97a84a70340633726ec3e8f0fc028e2847c45d562ee31e29e327aa1b17dd6a17d99d9718c201460eda90c1f9b438ec312fb8f9c68c68905dede875230616cd584ccbd8c27e096c49ea01ba9a52a7ec4e1db03f7b6498dedb3feef0559ae2f1e65b5a112167f8cebf54a90cbeefd20c8e40d02078658bc82c24e5cd9b8f3ae51d6b17d6aaab0a0170bc2c492b85c8afc350b5f6123e7c3db989602d2d6c940b66442d2580464b9ff0b0000ffff03003340fec30f060000');
INSERT INTO public.operators VALUES ('rail', 'rail', NULL, false, 2, 3, 0, '{}', 0, '{}', '{}', '2026-12-31 07:24:42.885+00', '{"last_good_poll":null,"next_poll":"2026-12-31T08:25:12.092823312Z","retry_after":null,"failures":7,"failing_since":"2026-12-31T07:24:42.885Z","last_error":"HTTP 503 Service Unavailable","feed_time":null,"restarts":0,"recent":[["2026-12-31T08:24:42.882382141Z",2,false],["2026-12-31T08:24:43.883207449Z",1,false],["2026-12-31T08:24:44.883396693Z",1,false],["2026-12-31T08:24:45.883440235Z",1,false],["2026-12-31T08:24:47.883014737Z",1,false],["2026-12-31T08:24:51.88276018Z",2,false],["2026-12-31T08:24:56.094539507Z",2,false]]}');
INSERT INTO public.operators VALUES ('metro', 'Metro', 'Europe/London', true, 2, 3, 9, '{}', 0, '{"latest":"2026-12-31T08:25:04Z","behind_since":null}', '{"alerts":6,"uses":{"159956216":1,"160251807":1,"167527158":1,"247299590":1,"415768583":1,"439514984":1,"465735030":1,"513166879":1,"562499396":1,"597361165":1,"676172399":1,"677030606":1,"684001212":1,"688475562":1,"747937652":1,"840950176":1,"843595691":1,"876421609":1,"1070481531":1,"1481992929":1,"1591919715":1,"1760670794":1,"1982122005":1,"2059502194":1,"2236842127":1,"2438735637":1,"2845388783":1,"2943791316":1,"3073348778":1,"3084974738":1,"3109287151":1,"3229005683":1,"3261979080":1,"3565478559":1,"3644415556":1,"3678899603":1,"3845116640":1,"3849001973":1,"3863395835":1,"3881520320":1,"3934602463":2,"4032694108":1,"4083440974":1,"4093459269":1,"4106315955":1}}', NULL, '{"last_good_poll":"2026-12-31T08:24:59.597Z","next_poll":"2026-12-31T08:25:00.591976281Z","retry_after":null,"failures":0,"failing_since":null,"last_error":null,"feed_time":"2026-12-31T08:24:59Z","restarts":0,"recent":[["2026-12-31T08:24:42.382497027Z",37,true],["2026-12-31T08:24:43.383265602Z",6,true],["2026-12-31T08:24:44.382695028Z",4,true],["2026-12-31T08:24:45.383025832Z",10,true],["2026-12-31T08:24:46.383188171Z",17,true],["2026-12-31T08:24:47.382939893Z",75,true],["2026-12-31T08:24:48.383498588Z",10,true],["2026-12-31T08:24:49.383037599Z",9,true],["2026-12-31T08:24:50.382639903Z",14,true],["2026-12-31T08:24:51.382857943Z",6,true],["2026-12-31T08:24:52.382911283Z",8,true],["2026-12-31T08:24:53.383251156Z",2,true],["2026-12-31T08:24:54.383332347Z",2,true],["2026-12-31T08:24:55.38374437Z",2,true],["2026-12-31T08:24:55.596363511Z",44,true],["2026-12-31T08:24:56.593759463Z",11,true],["2026-12-31T08:24:57.595242349Z",2,true],["2026-12-31T08:24:58.593590221Z",2,true],["2026-12-31T08:24:59.594684718Z",2,true]]}');
INSERT INTO public.replicas OVERRIDING SYSTEM VALUE VALUES (2, 'af3ed493bf15ed197464fc2c513e4c4e', 1, '2026-12-31 08:25:14.622808+00');
INSERT INTO public.seen_requests VALUES ('8a27acebc1f10e6739b0a8906142743f', '2026-12-31 08:24:44.401459+00');
INSERT INTO public.seen_requests VALUES ('72de846da8859bba198298aec5d8ac4d', '2026-12-31 08:24:44.440361+00');
INSERT INTO public.seen_requests VALUES ('0b032cfc00eb88950a6e6c3a7827bd91', '2026-12-31 08:24:44.463073+00');
INSERT INTO public.seen_requests VALUES ('8acefcfdb79825f3af2625a4f75ad43d', '2026-12-31 08:24:44.484144+00');
INSERT INTO public.seen_requests VALUES ('1b3c5595d80f1e7ed734709e82737d33', '2026-12-31 08:24:44.502334+00');
INSERT INTO public.seen_requests VALUES ('2d14095c6e21a69df36147a59f266055', '2026-12-31 08:24:44.523969+00');
INSERT INTO public.seen_requests VALUES ('d32812f7dc7dc7b5f7079732207b0955', '2026-12-31 08:24:44.534436+00');
INSERT INTO public.seen_requests VALUES ('669dcb1d3c29bb5385a3d5eff5f77c17', '2026-12-31 08:24:52.415504+00');
INSERT INTO public.subscriptions VALUES ('a44c301b3038494e', 'commuters', 'rail', 'file', '2026-12-31 08:24:42.36294+00', '{*}', '{"destination":"commuters","operator":"rail"}');
INSERT INTO public.subscriptions VALUES ('9a31981eb1776178', 'signage', 'metro', 'file', '2026-12-31 08:24:42.362984+00', '{*}', '{"destination":"signage","operator":"metro"}');
INSERT INTO public.subscriptions VALUES ('9d1a1a88498ac232', 'commuters', 'metro', 'file', '2026-12-31 08:24:42.362527+00', '{r:red}', '{"destination":"commuters","operator":"metro","routes":["Red"]}');
INSERT INTO public.subscriptions VALUES ('e14527b844149321', 'slack:T0001:UBO', 'metro', 'chat', '2026-12-31 08:24:44.493802+00', '{*}', '{"stops": ["Museum"], "operator": "metro", "destination": "slack:T0001:UBO", "paused_until": "2090-01-02"}');
INSERT INTO public.subscriptions VALUES ('a95ccb4acef45b23', 'depot', 'metro', 'file', '2026-12-31 08:24:42.362973+00', '{r:silver}', '{"destination":"depot","operator":"metro","routes":["Silver Ferry"]}');
INSERT INTO public.subscriptions VALUES ('742e82b40101107a', 'office', 'metro', 'file', '2026-12-31 08:24:42.362961+00', '{r:red}', '{"destination":"office","from":"Park Street","operator":"metro","to":"Quay","when":["mon-fri","sat,sun"]}');
INSERT INTO public.subscriptions VALUES ('b4a3f68fd6d5d6d1', 'terminal', 'metro', 'file', '2026-12-31 08:24:42.363005+00', '{r:red,+}', '{"accessibility":true,"briefing_at":"17:15:00","destination":"terminal","direction":1,"exclude":["ball game"],"from":"Quay","include":["parking","bikes"],"lead":"1h 30m","min_effect":"detour","min_severity":"warning","mute":["7k2m9qd41xfe"],"operator":"metro","operator_wide":false,"paused_until":"2090-01-02","routes":["Red Line"],"stops":["Museum"],"timezone":"America/New_York","to":"Park Street","when":["mon-fri 07:30-09:30","fri 23:00-01:00","2090-01-09"]}');
INSERT INTO public.subscriptions VALUES ('243e0c26b1cd5f36', 'slack:T0001:UADA', 'metro', 'chat', '2026-12-31 08:24:44.426318+00', '{r:red}', '{"destination":"slack:T0001:UADA","operator":"metro","from":"Park Street","to":"Quay","timezone":"Europe/Oslo"}');
INSERT INTO public.subscriptions VALUES ('ed4a339b40d9e9fd', 'slack:T0001:UADA', 'metro', 'chat', '2026-12-31 08:24:44.448922+00', '{r:blue}', '{"destination":"slack:T0001:UADA","operator":"metro","routes":["Blue"],"timezone":"Europe/Oslo"}');
INSERT INTO public.subscriptions VALUES ('f86b7d8b8c88e6bb', 'slack:T0001:UADA', 'metro', 'chat', '2026-12-31 08:24:44.473481+00', '{r:orange,+}', '{"destination":"slack:T0001:UADA","operator":"metro","routes":["Orange"],"when":["mon-fri 07:30-09:30"],"timezone":"Europe/Oslo","accessibility":true}');
INSERT INTO public.subscriptions VALUES ('ce5b90b024e84dcf', 'slack:T0002:C0SHARED', 'metro', 'chat', '2026-12-31 08:24:44.545916+00', '{r:red}', '{"destination":"slack:T0002:C0SHARED","operator":"metro","routes":["Red"]}');
INSERT INTO public.subscriptions VALUES ('10549f94e45f567c', 'partner', 'metro', 'api', '2026-12-31 08:24:44.596448+00', '{r:red}', '{"destination":"partner","operator":"metro","from":"Park Street","to":"Quay"}');
INSERT INTO public.subscriptions VALUES ('d1493233791bf28c', 'retired', 'metro', 'api', '2026-12-31 08:24:44.614994+00', '{r:yellow}', '{"destination":"retired","operator":"metro","routes":["Yellow"]}');
INSERT INTO public.subscriptions VALUES ('0af306e46e910326', 'screen', 'metro', 'api', '2026-12-31 08:24:44.634257+00', '{r:orange}', '{"destination":"screen","operator":"metro","routes":["Orange Line"],"stops":["Canal Wharf"],"when":["sat 10:00-14:00","2090-01-09"]}');
INSERT INTO public.subscriptions VALUES ('62c0df3b7241a6ee', 'screen', 'metro', 'api', '2026-12-31 08:24:44.658931+00', '{*}', '{"destination":"screen","operator":"metro","stops":["Museum","quay"],"paused_until":"2090-01-02"}');
INSERT INTO public.subscriptions VALUES ('197234d6645bdc2d', 'screen', 'metro', 'api', '2026-12-31 08:24:52.462314+00', '{r:blue}', '{"destination":"screen","operator":"metro","routes":["Blue"],"mute":["p7kxgw5vnbvv"]}');
INSERT INTO public.suppressions VALUES ('7qb7tkbcw5pc');
INSERT INTO public.threads VALUES ('signage', '7qb7tkbcw5pc', false, '{"incident":"7qb7tkbcw5pc","operator":"metro","told":{"at":"2026-12-31T08:24:45.404Z","subscriptions":["9a31981eb1776178"],"alerts":[{"id":"police","revision":1,"wording":9196670260716266770}],"header":"Police are attending an incident","wording":9196670260716266770,"sentences":[1180984594],"effect":"significant-delays","routes":["Yellow"],"impact":{"start":null,"end":null},"reach":"for-good"},"shown":3873435623229525889,"notified":1,"recent":[[9196670260716266770,"2026-12-31T08:24:45.404Z"]]}');
INSERT INTO public.threads VALUES ('signage', 'p7kxgw5vnbvv', false, '{"incident":"p7kxgw5vnbvv","operator":"metro","told":{"at":"2026-12-31T08:24:46.411Z","subscriptions":["9a31981eb1776178"],"alerts":[{"id":"flood","revision":1,"wording":13521454574926576116}],"header":"Flooding near Market Hall slows all journeys","wording":13521454574926576116,"sentences":[3507763700],"effect":"significant-delays","routes":["Blue"],"impact":{"start":null,"end":null},"reach":"for-good"},"shown":16990405560018456214,"notified":1,"recent":[[13521454574926576116,"2026-12-31T08:24:46.411Z"]]}');
INSERT INTO public.threads VALUES ('slack:T0001:UADA', 'p7kxgw5vnbvv', false, '{"incident":"p7kxgw5vnbvv","operator":"metro","told":{"at":"2026-12-31T08:24:46.411Z","subscriptions":["ed4a339b40d9e9fd"],"alerts":[{"id":"flood","revision":1,"wording":13521454574926576116}],"header":"Flooding near Market Hall slows all journeys","wording":13521454574926576116,"sentences":[3507763700],"effect":"significant-delays","routes":["Blue"],"impact":{"start":null,"end":null},"reach":"for-good"},"root":{"conversation":"DADA","id":"1798705486.000010"},"shown":16990405560018456214,"notified":1,"recent":[[13521454574926576116,"2026-12-31T08:24:46.411Z"]]}');
INSERT INTO public.threads VALUES ('signage', '0ga53z0nzp1d', false, '{"incident":"0ga53z0nzp1d","operator":"metro","told":{"at":"2026-12-31T08:24:47.482Z","subscriptions":["9a31981eb1776178"],"alerts":[{"id":"works","revision":1,"wording":17845428914973605134}],"header":"Orchard closes for platform works","wording":17845428914973605134,"sentences":[2373745934],"effect":"no-service","routes":["Green"],"stations":[3863395835],"impact":{"start":null,"end":null},"reach":"for-good"},"shown":16976887038775314965,"notified":1,"recent":[[17845428914973605134,"2026-12-31T08:24:47.482Z"]]}');
INSERT INTO public.threads VALUES ('office', '2pxy8sfabmzr', false, '{"incident":"2pxy8sfabmzr","operator":"metro","told":{"at":"2026-12-31T08:24:50.415Z","subscriptions":["742e82b40101107a"],"alerts":[{"id":"signal","revision":2,"wording":17999137373401432535}],"header":"Signal fault at Museum is holding trains. Expect waits of 25 minutes","wording":17999137373401432535,"sentences":[3331940185,3566707417,851302436],"effect":"significant-delays","routes":["Red"],"impact":{"start":null,"end":null},"reach":"for-good"},"shown":11046186515291579889,"notified":2,"recent":[[15803389414586936296,"2026-12-31T08:24:49.406Z"],[17999137373401432535,"2026-12-31T08:24:50.415Z"]]}');
INSERT INTO public.threads VALUES ('partner', '2pxy8sfabmzr', false, '{"incident":"2pxy8sfabmzr","operator":"metro","told":{"at":"2026-12-31T08:24:50.416Z","subscriptions":["10549f94e45f567c"],"alerts":[{"id":"signal","revision":2,"wording":17999137373401432535}],"header":"Signal fault at Museum is holding trains. Expect waits of 25 minutes","wording":17999137373401432535,"sentences":[3331940185,3566707417,851302436],"effect":"significant-delays","routes":["Red"],"impact":{"start":null,"end":null},"reach":"for-good"},"shown":11046186515291579889,"notified":2,"recent":[[15803389414586936296,"2026-12-31T08:24:49.407Z"],[17999137373401432535,"2026-12-31T08:24:50.416Z"]]}');
INSERT INTO public.threads VALUES ('commuters', '2pxy8sfabmzr', false, '{"incident":"2pxy8sfabmzr","operator":"metro","told":{"at":"2026-12-31T08:24:50.414Z","subscriptions":["9d1a1a88498ac232"],"alerts":[{"id":"signal","revision":2,"wording":17999137373401432535}],"header":"Signal fault at Museum is holding trains. Expect waits of 25 minutes","wording":17999137373401432535,"sentences":[3331940185,3566707417,851302436],"effect":"significant-delays","routes":["Red"],"impact":{"start":null,"end":null},"reach":"for-good"},"root":{"conversation":"C0COMMUTE","id":"1798705489.000030"},"shown":11046186515291579889,"notified":2,"recent":[[15803389414586936296,"2026-12-31T08:24:49.406Z"],[17999137373401432535,"2026-12-31T08:24:50.414Z"]]}');
INSERT INTO public.threads VALUES ('signage', 'ngtbjgjbfv56', true, '{"incident":"ngtbjgjbfv56","operator":"metro","told":{"at":"2026-12-31T08:24:52.401Z","subscriptions":["9a31981eb1776178"],"alerts":[{"id":"tree","revision":1,"wording":7952269515193846914}],"header":"A fallen tree blocks one track","wording":7952269515193846914,"sentences":[3142323330],"effect":"significant-delays","routes":["Green"],"impact":{"start":null,"end":null},"reach":"for-good","cleared":true},"shown":16487539307640742196,"notified":2,"done":true,"recent":[[7952269515193846914,"2026-12-31T08:24:48.403Z"],[0,"2026-12-31T08:24:52.401Z"]]}');
INSERT INTO public.threads VALUES ('slack:T0002:C0SHARED', '2pxy8sfabmzr', false, '{"incident":"2pxy8sfabmzr","operator":"metro","told":{"at":"2026-12-31T08:24:50.419Z","subscriptions":["ce5b90b024e84dcf"],"alerts":[{"id":"signal","revision":2,"wording":17999137373401432535}],"header":"Signal fault at Museum is holding trains. Expect waits of 25 minutes","wording":17999137373401432535,"sentences":[3331940185,3566707417,851302436],"effect":"significant-delays","routes":["Red"],"impact":{"start":null,"end":null},"reach":"for-good"},"root":{"conversation":"C0SHARED","id":"1798705489.000020"},"shown":11046186515291579889,"notified":2,"recent":[[15803389414586936296,"2026-12-31T08:24:49.411Z"],[17999137373401432535,"2026-12-31T08:24:50.419Z"]]}');
INSERT INTO public.threads VALUES ('slack:T0001:UADA', '2pxy8sfabmzr', false, '{"incident":"2pxy8sfabmzr","operator":"metro","told":{"at":"2026-12-31T08:24:50.418Z","subscriptions":["243e0c26b1cd5f36"],"alerts":[{"id":"signal","revision":2,"wording":17999137373401432535}],"header":"Signal fault at Museum is holding trains. Expect waits of 25 minutes","wording":17999137373401432535,"sentences":[3331940185,3566707417,851302436],"effect":"significant-delays","routes":["Red"],"impact":{"start":null,"end":null},"reach":"for-good"},"root":{"conversation":"DADA","id":"1798705489.000020"},"shown":11046186515291579889,"notified":2,"recent":[[15803389414586936296,"2026-12-31T08:24:49.409Z"],[17999137373401432535,"2026-12-31T08:24:50.418Z"]]}');
INSERT INTO public.threads VALUES ('signage', '2pxy8sfabmzr', false, '{"incident":"2pxy8sfabmzr","operator":"metro","told":{"at":"2026-12-31T08:24:50.417Z","subscriptions":["9a31981eb1776178"],"alerts":[{"id":"signal","revision":2,"wording":17999137373401432535}],"header":"Signal fault at Museum is holding trains. Expect waits of 25 minutes","wording":17999137373401432535,"sentences":[3331940185,3566707417,851302436],"effect":"significant-delays","routes":["Red"],"impact":{"start":null,"end":null},"reach":"for-good"},"shown":11046186515291579889,"notified":2,"recent":[[15803389414586936296,"2026-12-31T08:24:49.408Z"],[17999137373401432535,"2026-12-31T08:24:50.417Z"]]}');
INSERT INTO public.threads VALUES ('pager', 'feed:rail', false, '{"incident":"feed:rail","operator":"rail","told":{"at":"2026-12-31T07:24:42.885Z","subscriptions":[],"alerts":[],"header":"","wording":0,"sentences":[],"effect":"unknown","routes":[],"impact":null,"reach":"not-yet"},"notified":1}');
INSERT INTO public.threads VALUES ('commuters', 'feed:rail', false, '{"incident":"feed:rail","operator":"rail","told":{"at":"2026-12-31T07:24:42.885Z","subscriptions":[],"alerts":[],"header":"","wording":0,"sentences":[],"effect":"unknown","routes":[],"impact":null,"reach":"not-yet"},"notified":1}');
SELECT pg_catalog.setval('public.replicas_id_seq', 2, true);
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
