//! What init says to the conversation, and shows of its replies.

use linewatch_core::conversation::Reply;

/// What init says to the conversation, so that it takes a lone name for the first stop.
pub const GREETING: &str = "hello";
const NO_ANSWER: &str = "That does not answer the question. Ctrl-C leaves without writing.";

/// Without the open `question`, which is asked next.
pub fn lines(reply: &Reply, question: Option<&str>) -> Vec<String> {
    let is_question = |text: &str| Some(text) == question;
    // Only the list of commands, and the advice to someone with no commute, are like this.
    if reply.form.is_some() && !reply.is_refusal && !is_question(&reply.main) {
        return vec![NO_ANSWER.to_owned()];
    }
    let parts = [&reply.main].into_iter().chain(&reply.notes);
    parts.filter(|part| !is_question(part)).cloned().collect()
}
