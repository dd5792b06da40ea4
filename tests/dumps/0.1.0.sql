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
SET default_tablespace = '';
SET default_table_access_method = heap;
CREATE TABLE public.declarations (
    config text NOT NULL,
    kind text NOT NULL,
    key text NOT NULL,
    CONSTRAINT declarations_kind_check CHECK ((kind = ANY (ARRAY['operator'::text, 'destination'::text, 'subscription'::text, 'channel'::text])))
);
CREATE TABLE public.replicas (
    id bigint NOT NULL,
    config text NOT NULL,
    roster bigint DEFAULT 0 NOT NULL,
    started_at timestamp with time zone DEFAULT now() NOT NULL,
    expires_at timestamp with time zone NOT NULL
);
CREATE VIEW public.declared AS
 SELECT declarations.kind,
    declarations.key
   FROM public.declarations
  WHERE (declarations.config IN ( SELECT replicas.config
           FROM public.replicas));
CREATE TABLE public.subscriptions (
    id text NOT NULL,
    destination text NOT NULL,
    operator text NOT NULL,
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
    destination text NOT NULL,
    epoch bigint NOT NULL,
    step integer NOT NULL,
    at timestamp with time zone NOT NULL,
    kind text NOT NULL,
    incidents text[] NOT NULL,
    outcome text NOT NULL,
    detail text
);
CREATE TABLE public.destinations (
    id text NOT NULL,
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
    attempt json,
    doubted text[] DEFAULT '{}'::text[] NOT NULL
)
WITH (fillfactor='70');
CREATE TABLE public.incident_events (
    incident text NOT NULL,
    revision integer NOT NULL,
    at timestamp with time zone NOT NULL,
    kind text NOT NULL,
    header text NOT NULL,
    note text NOT NULL
);
CREATE TABLE public.incidents (
    id text NOT NULL,
    operator text NOT NULL,
    version bigint NOT NULL,
    opened_at timestamp with time zone NOT NULL,
    ended_at timestamp with time zone,
    gone_at timestamp with time zone,
    body json NOT NULL
);
CREATE TABLE public.installations (
    workspace text NOT NULL,
    token text NOT NULL,
    installed_at timestamp with time zone DEFAULT now() NOT NULL
);
CREATE TABLE public.migrations (
    version integer NOT NULL,
    applied_at timestamp with time zone DEFAULT now()
);
CREATE TABLE public.mutes (
    destination text NOT NULL,
    incident text NOT NULL
);
CREATE TABLE public.networks (
    operator text NOT NULL,
    source text NOT NULL,
    fetched_at timestamp with time zone NOT NULL,
    body bytea NOT NULL
);
CREATE TABLE public.operators (
    id text NOT NULL,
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
    incident text NOT NULL
);
CREATE TABLE public.threads (
    destination text NOT NULL,
    incident text NOT NULL,
    done boolean NOT NULL,
    body json NOT NULL
);
INSERT INTO public.buckets VALUES ('slack chat.postMessage', '2026-12-25 14:48:51.655+00', NULL);
INSERT INTO public.declarations VALUES ('78e2f137db7af855745228ca9876d80b', 'channel', 'slack');
INSERT INTO public.declarations VALUES ('78e2f137db7af855745228ca9876d80b', 'operator', 'metro');
INSERT INTO public.declarations VALUES ('78e2f137db7af855745228ca9876d80b', 'destination', 'office');
INSERT INTO public.declarations VALUES ('78e2f137db7af855745228ca9876d80b', 'destination', 'signage');
INSERT INTO public.declarations VALUES ('78e2f137db7af855745228ca9876d80b', 'subscription', '210d147961228cc6');
INSERT INTO public.declarations VALUES ('78e2f137db7af855745228ca9876d80b', 'subscription', '9a31981eb1776178');
INSERT INTO public.deliveries VALUES ('signage', 2, 1, '2026-12-25 14:48:51.396+00', 'new', '{v9ecj731a2a4}', 'sent', NULL);
INSERT INTO public.deliveries VALUES ('office', 2, 1, '2026-12-25 14:48:51.397+00', 'new', '{v9ecj731a2a4}', 'sent', NULL);
INSERT INTO public.deliveries VALUES ('slack:T0001:URIDER', 1, 1, '2026-12-25 14:48:51.411+00', 'new', '{v9ecj731a2a4}', 'sent', NULL);
INSERT INTO public.deliveries VALUES ('signage', 3, 1, '2026-12-25 14:48:52.378+00', 'new', '{7gka9anm677f}', 'sent', NULL);
INSERT INTO public.deliveries VALUES ('office', 3, 1, '2026-12-25 14:48:52.378+00', 'new', '{7gka9anm677f}', 'sent', NULL);
INSERT INTO public.deliveries VALUES ('signage', 4, 1, '2026-12-25 14:48:55.376+00', 'cleared', '{7gka9anm677f}', 'sent', NULL);
INSERT INTO public.deliveries VALUES ('office', 4, 1, '2026-12-25 14:48:55.377+00', 'cleared', '{7gka9anm677f}', 'sent', NULL);
INSERT INTO public.destinations VALUES ('slack:T0001:URIDER', 'chat', 'T0001', 'v1:ACGd0foD90CgtM/XXiihuN8hRRpihed65DvGIQ7f8sqIic5ioqa6pZcclqkgHL4kozVb3CYPbBlOi9XxOShK', 'slack', 'slack URIDER', '', NULL, 2, 0, false, NULL, 1, NULL, '2026-12-25 14:48:52.405+00', 0, NULL, NULL, '{}');
INSERT INTO public.destinations VALUES ('signage', 'file', NULL, NULL, 'webhook', 'webhook', '1f6a6e4a', NULL, 4, 1, false, NULL, 1, NULL, NULL, 0, NULL, NULL, '{}');
INSERT INTO public.destinations VALUES ('office', 'file', NULL, NULL, 'slack-webhook', 'slack-webhook', 'a9f6c975', NULL, 4, 1, false, NULL, 1, NULL, '2026-12-25 14:48:56.372+00', 0, NULL, NULL, '{}');
INSERT INTO public.incident_events VALUES ('v9ecj731a2a4', 1, '2026-12-25 14:48:51.371+00', 'opened', 'Trains are late after a signal fault at Quay', 'first seen');
INSERT INTO public.incident_events VALUES ('7gka9anm677f', 1, '2026-12-25 14:48:52.363+00', 'opened', 'Buses replace the ferry while fog lasts', 'first seen');
INSERT INTO public.incident_events VALUES ('7gka9anm677f', 2, '2026-12-25 14:48:55.363+00', 'ended', 'Buses replace the ferry while fog lasts', 'no longer in the feed');
INSERT INTO public.incidents VALUES ('v9ecj731a2a4', 'metro', 1, '2026-12-25 14:48:51.371+00', NULL, NULL, '{"id":"v9ecj731a2a4","operator":"metro","revision":1,"opened_at":"2026-12-25T14:48:51.371Z","changed_at":"2026-12-25T14:48:51.371Z","ended_at":null,"reopened":false,"alerts":[{"alert":{"id":"open","header":"Trains are late after a signal fault at Quay","effect":"significant-delays","selectors":[{"route":"Red"}],"periods":[],"source":9212066867217805147},"wording":8883356668676502455,"revision":1,"first_seen":"2026-12-25T14:48:51.371Z","changed_at":"2026-12-25T14:48:51.371Z","end":{"trust":"firm","set_at":"2026-12-25T14:48:51.371Z"}}]}');
INSERT INTO public.incidents VALUES ('7gka9anm677f', 'metro', 5, '2026-12-25 14:48:52.363+00', '2026-12-25 14:48:55.363+00', '2026-12-25 14:48:55.363+00', '{"id":"7gka9anm677f","operator":"metro","revision":2,"opened_at":"2026-12-25T14:48:52.363Z","changed_at":"2026-12-25T14:48:55.363Z","ended_at":"2026-12-25T14:48:55.363Z","reopened":false,"alerts":[{"alert":{"id":"ended","header":"Buses replace the ferry while fog lasts","effect":"significant-delays","selectors":[{"route":"Blue"}],"periods":[],"source":922124549503280315},"wording":10051007840867637956,"revision":1,"first_seen":"2026-12-25T14:48:52.363Z","changed_at":"2026-12-25T14:48:52.363Z","end":{"trust":"firm","set_at":"2026-12-25T14:48:52.363Z"},"absence":{"misses":3,"needed":3,"counted_at":"2026-12-25T14:48:55.363Z"},"ended":{"at":"2026-12-25T14:48:55.363Z","how":"withdrawn"}}]}');
INSERT INTO public.migrations VALUES (1, '2026-12-25 14:48:51.31179+00');
INSERT INTO public.mutes VALUES ('slack:T0001:URIDER', '7gka9anm677f');
INSERT INTO public.networks VALUES ('metro', 'fe5b845b', '2026-12-25 14:48:51.371+00', '\x1f8b08000000000004ffa450bb8e02310cfc1534758abd76cbabafb847b98a50b4585c444816c7415aa2fd771c1e42343474f678c6e37185f83d9d5224f4b18460c0a90865f4159fa1285a91ff13cb3ababd76804148717b6f1b67f5e5556ee0b614c7f969cf5ae649551f06630aa9f07d383911e2a836835d0c7e69d30c5f1929e53d9f8a8d671ac5a788be33c8e25add4ec0b4d358871976b18b9e93254d8ad786eb1f6ec9bf1def567fc244022529fd31fb296e46930afbab54a376cacac4473fb67f0ec325a6e9ac5dce000000ffff03004abd35e376010000');
INSERT INTO public.operators VALUES ('metro', 'metro', NULL, true, NULL, 2, 5, '{}', 0, '{"latest":"2026-12-25T14:48:55Z","behind_since":null}', '{"alerts":2,"uses":{"485703037":1,"513166879":1,"579746781":1,"677030606":1,"866582186":1,"1061620201":1,"2059502194":1,"2258396293":1,"2459897041":1,"2766597515":1,"3261979080":1,"3785259503":1,"3808563218":1,"3845116640":1,"3934602463":1,"4285987627":1}}', NULL, '{"failing_since":null,"failures":0,"feed_time":"2026-12-25T14:48:55Z","last_error":null,"last_good_poll":"2026-12-25T14:48:55.367Z","next_poll":"2026-12-25T14:48:56.359960759Z","recent":[["2026-12-25T14:48:51.361172733Z",16,true],["2026-12-25T14:48:52.36095213Z",8,true],["2026-12-25T14:48:53.362034154Z",3,true],["2026-12-25T14:48:54.361783553Z",4,true],["2026-12-25T14:48:55.361261441Z",5,true]],"restarts":0,"retry_after":null}');
INSERT INTO public.seen_requests VALUES ('6daeae2e3b09e23467ba96bced0359de', '2026-12-25 14:48:51.383969+00');
INSERT INTO public.seen_requests VALUES ('f7e4de9f089070954cf17db7af79e8be', '2026-12-25 14:48:52.386991+00');
INSERT INTO public.subscriptions VALUES ('210d147961228cc6', 'office', 'metro', 'file', '2026-12-25 14:48:51.351133+00', '{*}', '{"destination":"office","operator":"metro"}');
INSERT INTO public.subscriptions VALUES ('9a31981eb1776178', 'signage', 'metro', 'file', '2026-12-25 14:48:51.351389+00', '{*}', '{"destination":"signage","operator":"metro"}');
INSERT INTO public.subscriptions VALUES ('1906ed71b3336c44', 'slack:T0001:URIDER', 'metro', 'chat', '2026-12-25 14:48:51.399336+00', '{r:red}', '{"destination":"slack:T0001:URIDER","operator":"metro","from":"Park Street","to":"Quay"}');
INSERT INTO public.threads VALUES ('signage', 'v9ecj731a2a4', false, '{"incident":"v9ecj731a2a4","operator":"metro","told":{"at":"2026-12-25T14:48:51.389Z","subscriptions":["9a31981eb1776178"],"alerts":[{"id":"open","revision":1,"wording":8883356668676502455}],"header":"Trains are late after a signal fault at Quay","wording":8883356668676502455,"sentences":[4186928055],"effect":"significant-delays","routes":["Red"],"impact":{"start":null,"end":null},"reach":"for-good"},"shown":8874412050742395284,"notified":1,"recent":[[8883356668676502455,"2026-12-25T14:48:51.389Z"]]}');
INSERT INTO public.threads VALUES ('office', 'v9ecj731a2a4', false, '{"incident":"v9ecj731a2a4","operator":"metro","told":{"at":"2026-12-25T14:48:51.389Z","subscriptions":["210d147961228cc6"],"alerts":[{"id":"open","revision":1,"wording":8883356668676502455}],"header":"Trains are late after a signal fault at Quay","wording":8883356668676502455,"sentences":[4186928055],"effect":"significant-delays","routes":["Red"],"impact":{"start":null,"end":null},"reach":"for-good"},"shown":8874412050742395284,"notified":1,"recent":[[8883356668676502455,"2026-12-25T14:48:51.389Z"]]}');
INSERT INTO public.threads VALUES ('slack:T0001:URIDER', 'v9ecj731a2a4', false, '{"incident":"v9ecj731a2a4","operator":"metro","told":{"at":"2026-12-25T14:48:51.405Z","subscriptions":["1906ed71b3336c44"],"alerts":[{"id":"open","revision":1,"wording":8883356668676502455}],"header":"Trains are late after a signal fault at Quay","wording":8883356668676502455,"sentences":[4186928055],"effect":"significant-delays","routes":["Red"],"impact":{"start":null,"end":null},"reach":"for-good"},"root":{"conversation":"DRIDER","id":"1800000000.000010"},"shown":8874412050742395284,"notified":1,"recent":[[8883356668676502455,"2026-12-25T14:48:51.405Z"]]}');
INSERT INTO public.threads VALUES ('signage', '7gka9anm677f', true, '{"incident":"7gka9anm677f","operator":"metro","told":{"at":"2026-12-25T14:48:55.372Z","subscriptions":["9a31981eb1776178"],"alerts":[{"id":"ended","revision":1,"wording":10051007840867637956}],"header":"Buses replace the ferry while fog lasts","wording":10051007840867637956,"sentences":[4120173252],"effect":"significant-delays","routes":["Blue"],"impact":{"start":null,"end":null},"reach":"for-good","cleared":true},"shown":1433843135270481901,"notified":2,"done":true,"recent":[[10051007840867637956,"2026-12-25T14:48:52.373Z"],[0,"2026-12-25T14:48:55.372Z"]]}');
INSERT INTO public.threads VALUES ('office', '7gka9anm677f', true, '{"incident":"7gka9anm677f","operator":"metro","told":{"at":"2026-12-25T14:48:55.372Z","subscriptions":["210d147961228cc6"],"alerts":[{"id":"ended","revision":1,"wording":10051007840867637956}],"header":"Buses replace the ferry while fog lasts","wording":10051007840867637956,"sentences":[4120173252],"effect":"significant-delays","routes":["Blue"],"impact":{"start":null,"end":null},"reach":"for-good","cleared":true},"shown":1433843135270481901,"notified":2,"done":true,"recent":[[10051007840867637956,"2026-12-25T14:48:52.373Z"],[0,"2026-12-25T14:48:55.372Z"]]}');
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
CREATE INDEX destinations_due ON public.destinations USING btree (priority, due_at) WHERE ((due_at IS NOT NULL) AND (replica IS NULL) AND (suspended IS NULL));
CREATE INDEX incidents_by_gone_at ON public.incidents USING btree (operator, gone_at);
CREATE INDEX incidents_by_version ON public.incidents USING btree (operator, version);
CREATE INDEX mutes_by_destination ON public.mutes USING btree (destination);
CREATE INDEX operators_by_replica ON public.operators USING btree (replica);
CREATE INDEX operators_unannounced ON public.operators USING btree (id) WHERE (unannounced <> '{}'::text[]);
CREATE INDEX replicas_by_config ON public.replicas USING btree (config);
CREATE INDEX subscriptions_by_destination ON public.subscriptions USING btree (destination);
CREATE INDEX subscriptions_by_operator ON public.subscriptions USING btree (operator);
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
ALTER TABLE ONLY public.threads
    ADD CONSTRAINT threads_destination_fkey FOREIGN KEY (destination) REFERENCES public.destinations(id) ON DELETE CASCADE;
