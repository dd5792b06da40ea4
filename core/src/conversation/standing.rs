//! How each of a person's commutes stands, for the home tab of a chat app.

use super::context::Context;
use super::form::Form;
use super::talk::Talk;
use super::{act, answer, resolve};
use crate::commute::{Rider, Verdict};
use crate::transit::Period;

/// One commute as it stands now.
#[derive(Clone, Debug)]
pub struct Standing {
    pub id: String,
    pub description: String,
    pub verdict: Verdict,
    /// The verdict in words, what is wrong, and whether the feeds can be believed.
    pub lines: Vec<String>,
    /// Filled in, to edit it.
    pub form: Form,
}

/// The person's own commutes, in the order of the list. It uses the live times that it is given.
pub fn standings(context: Context) -> Vec<Standing> {
    let talk = Talk {
        context,
        picked: &[],
    };
    let standing = |commute| {
        let now = |_: &Rider| vec![Period::at(context.now)];
        let train = answer::own_train::if_known(talk, commute);
        let (verdict, mut lines) =
            answer::verdict::assess(talk, commute, context.commutes.len(), now, train);
        lines.insert(0, format!("{}.", verdict.label()));
        Standing {
            description: resolve::commutes::describe(talk, commute),
            form: act::submit::filled_in(talk, commute),
            id: commute.id.clone(),
            verdict,
            lines,
        }
    };
    context.commutes.iter().map(standing).collect()
}
