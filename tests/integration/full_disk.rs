//! A database that takes updates and no new rows.

use crate::support::prelude::*;

const WORDS: &str = "No space left on device";

/// Every insert into the tables that `condition` chooses fails as on a full disk.
fn fill(config: &Config, condition: &str) {
    let script = format!(
        "CREATE FUNCTION refuse() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
             RAISE disk_full USING MESSAGE = 'could not extend file: {WORDS}';
         END $$;
         DO $$ DECLARE name text; BEGIN
             FOR name IN SELECT tablename FROM pg_tables WHERE schemaname = 'public' AND {condition}
             LOOP
                 EXECUTE format('CREATE TRIGGER refuse BEFORE INSERT ON %I
                                 FOR EACH ROW EXECUTE FUNCTION refuse()', name);
             END LOOP;
         END $$"
    );
    sql(config, &script);
}

#[test]
fn a_full_disk_shows_in_postgresqls_words_and_mends_by_itself() {
    // First the alert cannot be stored, and then its delivery cannot be.
    for table in ["incidents", "deliveries"] {
        let [red] = samples();
        let (feed, hook) = (Feed::start(&[]), Webhook::signed());
        let config = Config::fresh()
            .operator("metro", &feed)
            .subscribed_webhook("hook", &hook);
        let mut service = Service::start(&config);
        feed.wait_for_polls(2);
        fill(&config, &format!("tablename = '{table}'"));
        feed.publish(&[&red]);

        service.wait_for_log(&["ERROR", "refuses writes", WORDS]);
        service.wait_for_status("/readyz", 503);
        assert_says(&service.get("/readyz").body, &[WORDS]);
        assert_eq!(service.get("/healthz").status, 200);
        eventually("status says so", || {
            let status = service.command(&["status"]).success();
            status.contains("0 of 1 feed healthy") && status.contains(WORDS)
        });
        for path in ["/api/v1/operators", "/operators"] {
            eventually("the public is told", || {
                let body = service.get(path).body;
                assert_lacks(&body, &[WORDS]);
                body.contains("the database refuses writes")
            });
        }

        sql(
            &config,
            "CREATE OR REPLACE FUNCTION refuse() RETURNS trigger LANGUAGE plpgsql
                      AS 'BEGIN RETURN NEW; END'",
        );
        service.wait_for_log(&["no longer refuses writes"]);
        service.wait_for_status("/readyz", 200);
        eventually("the feed is healthy", || {
            service
                .command(&["status"])
                .success()
                .contains("1 of 1 feed healthy")
        });
        feed.publish(&[]);
        hook.inbox.wait_for(Cleared, &red);
        assert_eq!(hook.inbox.story(&red), [New, Cleared]);
    }
}
