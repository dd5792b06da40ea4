//! The conversation's replies, less what makes sense only in a chat.

use linewatch_core::conversation::Reply;

/// What init says to the conversation, so that it takes a lone name for the first stop.
pub const GREETING: &str = "hello";
const GREETS: &str = "Hello! I tell you about the disruptions that touch your ride. ";
const OFFERS_HELP: &str = " Say help to see what I can do.";
const OFFERS_UNDO: &str = "say undo.";
const NO_ANSWER: &str = "That does not answer the question. Ctrl-C leaves without writing.";

/// Without the open `question`, which is asked next.
pub fn lines(reply: &Reply, question: Option<&str>) -> Vec<String> {
    let is_question = |text: &str| Some(text) == question;
    // Only the list of commands, and the advice to someone with no commute, are like this.
    if reply.form.is_some() && !reply.is_refusal && !is_question(&reply.main) {
        return vec![NO_ANSWER.to_owned()];
    }
    let parts = [&reply.main].into_iter().chain(&reply.notes);
    parts
        .filter(|part| !is_question(part) && !part.ends_with(OFFERS_UNDO))
        .map(|part| part.replace(OFFERS_HELP, ""))
        .collect()
}

/// A correction quotes the whole sentence so far, which starts with the greeting or an operator's
/// id. The person typed neither.
pub fn without_opening(text: &str, operators: &[&str]) -> String {
    let mut text = text.replace(GREETS, "");
    for opening in operators.iter().chain([&GREETING]) {
        text = text.replace(&format!("{opening}, from "), "from ");
    }
    text
}
