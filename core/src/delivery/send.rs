//! What is sent, and why a send failed, sorted by what to do about it.

use std::time::Duration;

use super::label::Label;
use crate::commute::Placement;
use crate::message::Card;

#[derive(Clone, Debug)]
pub enum Content {
    /// For people. `plain` means that the rich form was refused, so only text is sent.
    Card {
        card: Box<Card>,
        placement: Placement,
        label: Label,
        plain: bool,
    },
    /// For a `webhook` destination. Both are the same on every attempt.
    Event { id: String, body: String },
}

#[derive(Debug)]
pub struct SendError {
    pub next: Next,
    pub perhaps_arrived: bool,
    /// Safe to log and show: it holds no token, URL or free text from the other end.
    pub cause: String,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Next {
    /// For as long as the service asked.
    Wait(Duration),
    BackOff,
    /// It was refused for a cause that may pass, or be mended without our hearing of it.
    BackOffSlowly,
    /// The destination is gone, or unusable until something happens that resumes it.
    Suspend,
    /// The app itself is refused, so others would be too.
    Hold,
    /// Our payload was refused.
    PlainText,
    /// The first message can no longer be answered or edited.
    RootGone,
}

impl SendError {
    pub fn refused(next: Next, cause: impl Into<String>) -> Self {
        Self {
            next,
            perhaps_arrived: false,
            cause: cause.into(),
        }
    }

    pub fn in_doubt(cause: impl Into<String>) -> Self {
        Self {
            next: Next::BackOff,
            perhaps_arrived: true,
            cause: cause.into(),
        }
    }

    /// Never advises a fallback that `content` already is, since the same request would then be
    /// repeated without a pause.
    pub fn given(self, content: &Content) -> Self {
        match (&self.next, content) {
            (Next::PlainText, Content::Card { plain: true, .. }) => Self {
                next: Next::BackOffSlowly,
                cause: format!("{}, even as plain text", self.cause),
                ..self
            },
            (
                Next::RootGone,
                Content::Card {
                    placement: Placement::TopLevel,
                    ..
                },
            ) => Self {
                next: Next::BackOff,
                ..self
            },
            _ => self,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_fallback_is_advised_only_once() {
        let advice = |next, plain| {
            let content = Content::Card {
                card: Box::default(),
                placement: Placement::TopLevel,
                label: Label::unique(1),
                plain,
            };
            SendError::refused(next, "refused").given(&content).next
        };
        assert_eq!(advice(Next::PlainText, false), Next::PlainText);
        assert_eq!(advice(Next::PlainText, true), Next::BackOffSlowly);
        assert_eq!(advice(Next::RootGone, false), Next::BackOff);
    }
}
