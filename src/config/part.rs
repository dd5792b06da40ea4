//! The part of the file that a command uses. The rest may name variables that only the service's own shell has.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    Whole,
    /// `listen` in `[server]`.
    Listen,
    Operators,
    /// `[database]` and `[cluster]`.
    Database,
}

impl Part {
    pub(super) fn has(self, table: &str) -> bool {
        match self {
            Self::Whole => true,
            Self::Listen => table == "server",
            Self::Operators => table == "operators",
            Self::Database => table == "database" || table == "cluster",
        }
    }

    /// Unknown keys stay, so that a misspelt table is still pointed out.
    pub(super) fn drop_the_rest(self, file: &mut toml::Table) {
        for table in [
            "server",
            "database",
            "cluster",
            "slack",
            "teams",
            "operators",
            "destinations",
            "subscriptions",
        ] {
            if !self.has(table) {
                file.remove(table);
            }
        }
        if let (Self::Listen, Some(toml::Value::Table(server))) = (self, file.get_mut("server")) {
            server.remove("admin_token");
            server.remove("public_url");
        }
    }
}
