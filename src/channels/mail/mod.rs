//! Mail, through the SMTP server of `[mail]`. An incident is one thread with one subject.

mod compose;
mod html;
mod smtp;

use std::time::Duration;

use async_trait::async_trait;
use linewatch_core::commute::Audience;
use linewatch_core::delivery::{Bucket, Next, Pace, SendError};

use crate::config::channel::{ChannelKind, Keys, Outgoing, Recipient};
use crate::config::{Config, Fault, MailAddress};

const NO_SETTINGS: &str = "a mail destination needs a [mail] table, with `url` and `from`";

struct Mail;

inventory::submit!(&Mail as &dyn ChannelKind);

#[async_trait]
impl ChannelKind for Mail {
    fn name(&self) -> &'static str {
        "mail"
    }

    fn keys(&self) -> &'static [&'static str] {
        &["to"]
    }

    fn audience(&self) -> Audience {
        Audience::Replying
    }

    fn check_keys(&self, keys: &Keys) -> Result<(), Fault> {
        address(keys).map_err(|problem| Fault::new("to", problem))?;
        Ok(())
    }

    fn check_settings(&self, config: &Config) -> Result<(), Fault> {
        Fault::unless(config.mail.is_some(), "kind", NO_SETTINGS)
    }

    /// Each mail is a connection, and servers limit how many one client may have.
    fn pace(&self, _: &str, _: &Keys) -> Pace {
        Pace {
            own: None,
            shared: Some(Bucket::new("mail", 10, Duration::from_millis(100))),
        }
    }

    fn test_outcome(&self) -> &'static str {
        "was accepted by the mail server. If it does not arrive, look among the spam"
    }

    async fn send_card(&self, to: Recipient<'_>, message: Outgoing<'_>) -> Result<(), SendError> {
        // One that the API stored may outlast the table.
        let no_settings = || SendError::refused(Next::BackOffSlowly, NO_SETTINGS);
        let settings = to.config.mail.as_ref().ok_or_else(no_settings)?;
        let unusable = |problem| SendError::refused(Next::Suspend, problem);
        let MailAddress(recipient) = address(to.keys).map_err(unusable)?;
        let mail = compose::mail(&settings.from.0, &recipient, message)
            .map_err(|_| SendError::refused(Next::PlainText, "the mail could not be composed"))?;
        smtp::send(settings, &recipient.email, &mail.formatted()).await
    }
}

fn address(keys: &Keys) -> Result<MailAddress, &'static str> {
    keys.to.clone().unwrap_or_default().try_into()
}
