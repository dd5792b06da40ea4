//! Several destinations can post in one channel: from the file, the API and chat. So that the
//! channel hears of an incident once, one of them sends for all, and holds all of their threads.

use std::cmp::Reverse;

use tokio_postgres::Row;

use super::db::{Columns, Db, Param, Result, Session, column};
use super::handover;

/// The condition of the index on `recipient`.
pub const READ_BY_PEOPLE: &str = "kind <> 'webhook' AND recipient <> kind";

/// The subscriptions and mutes of the destinations `$1`, with those of the ones that they send for.
/// A subscription from a file counts only for the recipient that a live file gives it.
pub const LINKED_PARTS: &str = "
    WITH member AS MATERIALIZED (
        SELECT id AS owner, id, alias_of, recipient FROM destinations WHERE id = ANY($1)
        UNION ALL
        SELECT told_through, id, alias_of, recipient FROM destinations
        WHERE told_through IS NOT NULL AND told_through = ANY($1) AND suspended IS NULL
          AND retired_with IS NULL
    )
    SELECT 'subscription' AS part, owner, s.id, body, interest, resolved
    FROM member JOIN subscriptions s ON destination = coalesce(alias_of, member.id)
    WHERE (origin <> 'file' AND alias_of IS NULL) OR (
        SELECT true FROM live_declarations
        WHERE (kind, key, leads_to) = ('subscription', content_key, recipient) LIMIT 1)
    UNION ALL
    SELECT 'mute', owner, incident, NULL, NULL, NULL
    FROM member JOIN mutes ON destination = coalesce(alias_of, member.id)";

/// One of the destinations that have the same recipient.
#[derive(Clone, Debug, Default)]
struct Member {
    id: String,
    /// Only those in the same account are known to post in the same place.
    account: String,
    origin: String,
    is_admin: bool,
    is_suspended: bool,
    /// It is not about to go, and some live replica can send to it.
    is_in_use: bool,
}

/// One that works, and then the one in whose log an administrator would look first.
fn choose_sender(members: &[Member]) -> Option<&Member> {
    let in_use = members.iter().filter(|member| member.is_in_use);
    in_use.min_by_key(|member| {
        (
            member.is_suspended,
            Reverse(member.is_admin),
            member.origin != "file",
            member.origin != "api",
            &member.id,
        )
    })
}

/// Chooses who sends to `recipient`, gives it the threads, and marks it as due. `leaving` is a
/// destination that is about to be deleted, or to get another recipient.
pub async fn regroup(session: &mut Session, recipient: &str, leaving: Option<&str>) -> Result<()> {
    // A workspace with a token of its own is not the one that the file's and the API's post in. It
    // shares channels only with its own organisation.
    let sql = format!(
        "SELECT id, origin, admin, suspended IS NOT NULL AS is_suspended,
                id IS DISTINCT FROM $2 AND retired_with IS NULL AND (origin <> 'file' OR EXISTS (
                    SELECT FROM live_declarations file
                    WHERE (file.kind, key, leads_to) = ('destination', d.id, recipient))) AS in_use,
                coalesce((
                    SELECT coalesce(organisation, i.workspace)
                    FROM installations i LEFT JOIN organisations USING (workspace)
                    WHERE i.workspace = d.workspace AND NOT EXISTS (
                        SELECT FROM bot_workspace b LEFT JOIN organisations own ON own.workspace = b.id
                        WHERE b.id = i.workspace OR own.organisation = organisations.organisation)
                ), '') AS account
         FROM destinations d WHERE recipient = $1 AND {READ_BY_PEOPLE}
         ORDER BY id FOR NO KEY UPDATE OF d"
    );
    let rows = session.rows(&sql, &[&recipient, &leaving]).await?;
    let mut members: Vec<Member> = rows.iter().map(read_member).collect::<Result<_>>()?;
    members.sort_by(|a, b| a.account.cmp(&b.account));
    for group in members.chunk_by(|a, b| a.account == b.account) {
        link(session, group).await?;
    }
    Ok(())
}

async fn link(session: &mut Session, members: &[Member]) -> Result<()> {
    let sender = choose_sender(members).map(|member| member.id.as_str());
    let mut sent_for = Vec::new();
    if let Some(sender) = sender {
        for member in members.iter().filter(|member| member.id != sender) {
            handover::move_threads(session, &member.id, sender).await?;
            sent_for.extend(member.is_in_use.then_some(member.id.as_str()));
        }
    }
    let sql = "
        WITH sent_for AS (
            UPDATE destinations SET told_through = $2, failures = 0, not_before = NULL
            WHERE id = ANY($3)
        )
        UPDATE destinations
        SET told_through = NULL, due_at = least(due_at, greatest(now(), not_before)), priority = 0
        WHERE id = ANY($1) AND id <> ALL($3) AND (id = $2 OR told_through IS NOT NULL)";
    let ids = Vec::from_iter(members.iter().map(|member| member.id.as_str()));
    session.execute(sql, &[&ids, &sender, &sent_for]).await
}

fn read_member(row: &Row) -> Result<Member> {
    Ok(Member {
        id: row.value("id")?,
        account: row.value("account")?,
        origin: row.value("origin")?,
        is_admin: row.value("admin")?,
        is_suspended: row.value("is_suspended")?,
        is_in_use: row.value("in_use")?,
    })
}

/// For when any destination may have come, gone or changed its recipient.
pub async fn regroup_all(session: &mut Session) -> Result<()> {
    let unlink = "
        UPDATE destinations d SET told_through = NULL, due_at = greatest(now(), not_before)
        WHERE told_through IS NOT NULL
          AND recipient <> (SELECT recipient FROM destinations WHERE id = d.told_through)";
    session.execute(unlink, &[]).await?;
    let shared = format!(
        "SELECT recipient FROM destinations WHERE {READ_BY_PEOPLE}
         GROUP BY recipient HAVING count(*) > 1"
    );
    regroup_each(session, &shared, &[]).await
}

/// Those of `recipients` that more than one destination posts to.
pub async fn regroup_shared(session: &mut Session, recipients: Vec<String>) -> Result<()> {
    let shared = format!(
        "SELECT recipient FROM destinations WHERE recipient = ANY($1) AND {READ_BY_PEOPLE}
         GROUP BY recipient HAVING count(*) > 1"
    );
    regroup_each(session, &shared, &[&recipients]).await
}

/// For when a replica has gone, and perhaps with it the only file that held a sender.
pub async fn regroup_linked(session: &mut Session) -> Result<()> {
    let linked = "SELECT DISTINCT recipient FROM destinations
                  WHERE told_through IS NOT NULL AND EXISTS (TABLE replicas)";
    regroup_each(session, linked, &[]).await
}

async fn regroup_each(session: &mut Session, query: &str, params: &[&dyn Param]) -> Result<()> {
    let recipients: Vec<String> = column(&session.rows(query, params).await?, "recipient")?;
    for recipient in recipients {
        regroup(session, &recipient, None).await?;
    }
    Ok(())
}

impl Db {
    /// Gives back the claim on a destination that another sends for, and marks that one as due.
    pub(super) async fn pass_to_sender(&self, destination: &str, recipient: &str) -> Result<()> {
        let mut session = self.begin().await?;
        regroup(&mut session, recipient, None).await?;
        let sql = "UPDATE destinations SET replica = NULL WHERE id = $1";
        session.execute(sql, &[&destination]).await?;
        session.commit().await
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_files_destination_sends_unless_it_is_suspended_or_gone() {
        let member = |origin: &str| Member {
            id: origin.into(),
            origin: origin.into(),
            is_in_use: true,
            ..Member::default()
        };
        let mut members = ["chat", "api", "file"].map(member);
        let sender = |members: &[Member]| choose_sender(members).map(|it| it.id.clone());
        assert_eq!(sender(&members).as_deref(), Some("file"));
        members[2].is_in_use = false;
        assert_eq!(sender(&members).as_deref(), Some("api"));
        members[1].is_suspended = true;
        assert_eq!(sender(&members).as_deref(), Some("chat"));
        assert_eq!(sender(&members[2..]), None);
    }
}
