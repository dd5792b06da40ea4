//! The conversation.

mod context;
mod form;
mod language;
mod question;
mod read;
mod reply;
mod session;

pub use context::{Case, Context, Fetched, Need, Speaker};
pub use form::Form;
pub use reply::{AlertButton, Button, Errand, Input, Mute, Reply, Turn};
pub use session::Session;

/// One commute as it stands now.
#[derive(Clone, Debug)]
pub struct Standing {
    pub id: String,
    pub description: String,
    pub verdict: crate::commute::Verdict,
    /// The verdict in words, what is wrong, and whether the feeds can be believed.
    pub lines: Vec<String>,
    /// Filled in, to edit it.
    pub form: Form,
}

pub fn converse(_input: &Input, _context: Context) -> Result<Turn, Need> {
    Ok(Turn::default())
}

/// The answer to `help`, `operators` or a bare `subscribe`, which need nothing that is stored.
pub fn answer_unaided(_typed: &str, _operators: &[(String, String)], _speaker: &Speaker) -> Option<Reply> {
    None
}

/// The person's own commutes, in the order of the list.
pub fn standings(_context: Context) -> Vec<Standing> {
    Vec::new()
}
