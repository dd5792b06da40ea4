//! Default privileges, such as Supabase's, open nothing of ours to another role.

use super::server::Server;
use super::{config_for, migrate};
use crate::support::postgres::execute;

/// Also makes a table and a function that are another program's.
const AS_ON_SUPABASE: &str = "
    ALTER DEFAULT PRIVILEGES IN SCHEMA public GRANT ALL ON TABLES TO anon;
    ALTER DEFAULT PRIVILEGES IN SCHEMA public GRANT ALL ON SEQUENCES TO anon;
    ALTER DEFAULT PRIVILEGES IN SCHEMA public GRANT ALL ON FUNCTIONS TO anon;
    ALTER DEFAULT PRIVILEGES GRANT SELECT ON TABLES TO PUBLIC;
    CREATE TABLE shop ();
    CREATE FUNCTION shop_total() RETURNS int LANGUAGE sql AS 'SELECT 1'";

const OPEN_TO_ANON: &str = "
    SELECT relname FROM pg_class WHERE relnamespace = 'public'::regnamespace AND CASE
        WHEN relkind = 'S' THEN has_sequence_privilege('anon', oid, 'USAGE, SELECT, UPDATE')
        WHEN relkind <> 'i'
            THEN has_table_privilege('anon', oid, 'SELECT, INSERT, UPDATE, DELETE, TRUNCATE') END
    UNION SELECT proname FROM pg_proc
    WHERE pronamespace = 'public'::regnamespace AND has_function_privilege('anon', oid, 'EXECUTE')
    ORDER BY 1";

const THE_OTHER_PROGRAMS: [&str; 2] = ["shop", "shop_total"];

fn database(server: &Server) -> String {
    server.sql("CREATE ROLE anon; CREATE ROLE reports");
    let url = server.fill("host=$DIR port=$PORT user=app");
    execute(&url, AS_ON_SUPABASE);
    url
}

#[test]
fn nothing_that_a_migration_makes_is_open_and_a_restore_is_closed_again() {
    let server = Server::start();
    let url = database(&server);
    migrate(&config_for(&url));
    assert_eq!(execute(&url, OPEN_TO_ANON), THE_OTHER_PROGRAMS);

    execute(&url, "GRANT ALL ON ALL TABLES IN SCHEMA public TO anon");
    execute(&url, "GRANT SELECT ON incidents TO reports");
    migrate(&config_for(&url));
    assert_eq!(execute(&url, OPEN_TO_ANON), THE_OTHER_PROGRAMS);
    let is_kept = "SELECT has_table_privilege('reports', 'incidents', 'SELECT')";
    assert_eq!(execute(&url, is_kept), ["t"]);
}

#[test]
fn an_upgrade_closes_the_tables_of_the_first_release() {
    let server = Server::start();
    let url = database(&server);
    let first_schema = include_str!("../../../src/store/migrations/0001_first_schema.sql");
    execute(&url, first_schema);
    let first_version = "CREATE TABLE migrations AS SELECT 1 AS version, 1 AS oldest_reader";
    execute(&url, first_version);
    assert!(execute(&url, OPEN_TO_ANON).contains(&"migrations".to_owned()));
    migrate(&config_for(&url));
    assert_eq!(execute(&url, OPEN_TO_ANON), THE_OTHER_PROGRAMS);
}
