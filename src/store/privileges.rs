//! Keeps other roles out of our tables, views, sequences and functions.
//!
//! Default privileges can give each new object to other roles, and on Supabase one of those is
//! open to the whole web. The schema may hold another program's objects too, which are left alone.

use std::collections::BTreeSet;

use regex::Regex;

use super::db::{Result, Session, column};

/// A `REVOKE` for each grant on the objects named in $1. Unless $2, only for those to PUBLIC
/// and for what default privileges give, as they do again when a dump is restored.
const REVOCATIONS: &str = "
    WITH named AS (
        SELECT oid FROM pg_class
        WHERE relname = ANY($1::name[]) AND relnamespace = (
            SELECT relnamespace FROM pg_class WHERE oid = 'migrations'::regclass)
    ), ours (kind, name, owner, acl) AS (
        SELECT 'TABLE', oid::regclass::text, relowner, relacl FROM pg_class
        WHERE oid IN (TABLE named) OR (relkind = 'S' AND oid IN (
            SELECT objid FROM pg_depend
            WHERE classid = 'pg_class'::regclass AND refclassid = 'pg_class'::regclass
              AND refobjid IN (TABLE named)))
        UNION ALL
        SELECT 'ROUTINE', oid::regprocedure::text, proowner,
               coalesce(proacl, acldefault('f', proowner))
        FROM pg_proc
        WHERE proname = ANY($1::name[]) AND pronamespace = (
            SELECT relnamespace FROM pg_class WHERE oid = 'migrations'::regclass)
    ), granted AS (
        SELECT DISTINCT kind, name,
               CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END AS role
        FROM ours, aclexplode(acl)
        WHERE grantee <> owner AND grantor = owner AND pg_has_role(owner, 'USAGE')
          AND ($2 OR grantee = 0 OR grantee IN (
              SELECT (aclexplode(defaclacl)).grantee FROM pg_default_acl WHERE defaclrole = owner))
    )
    SELECT role, format('REVOKE ALL ON %s %s FROM %s CASCADE', kind, name, role) AS statement
    FROM granted";

/// Closes all that `scripts` make. Between migrations, a grant made by hand to a role is kept.
pub async fn close_to_others(
    session: &mut Session,
    scripts: &[&str],
    has_migrated: bool,
) -> Result<()> {
    let names = names_made_by(&scripts.join("\n"));
    let rows = session.rows(REVOCATIONS, &[&names, &has_migrated]).await?;
    if rows.is_empty() {
        return Ok(());
    }
    let statements: Vec<String> = column(&rows, "statement")?;
    session.script(&statements.join(";")).await?;
    let mut roles = BTreeSet::<String>::from_iter(column(&rows, "role")?);
    roles.remove("PUBLIC");
    if !roles.is_empty() {
        let roles = Vec::from_iter(roles).join(", ");
        tracing::warn!(roles, "revoked other roles' access to linewatch's tables");
    }
    Ok(())
}

fn names_made_by(script: &str) -> Vec<String> {
    const MAKES: &str = r"(?x-u)
        \b(?: create \s+ (?:or\s+replace\s+)? (?:unlogged\s+|materialized\s+)?
              (?:table|view|sequence|function|procedure) \s+ (?:if\s+not\s+exists\s+)?
            | alter \s+ (?:table|view|sequence) \s+ \w+ \s+ rename \s+ to \s+ )
        (\w+)";
    let pattern = Regex::new(MAKES).expect("a test builds the pattern");
    let script = script.to_ascii_lowercase();
    let found = pattern.captures_iter(&script);
    found.map(|found| found[1].to_owned()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_way_to_make_an_object_gives_its_name() {
        let script = "CREATE TABLE IF NOT EXISTS a (); create unlogged table b ();
            CREATE OR REPLACE FUNCTION c(); CREATE MATERIALIZED VIEW d; CREATE SEQUENCE e;
            ALTER TABLE a RENAME TO f; CREATE INDEX g ON a";
        assert_eq!(names_made_by(script), ["a", "b", "c", "d", "e", "f"]);
    }
}
