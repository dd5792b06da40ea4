//! Hands one mail to the SMTP server, and sorts a refusal by whose fault it is.

use std::time::Duration;

use lettre::Address;
use lettre::transport::smtp::Error;
use lettre::transport::smtp::authentication::{Credentials, DEFAULT_MECHANISMS};
use lettre::transport::smtp::client::{AsyncSmtpConnection, CertificateStore, TlsParameters};
use lettre::transport::smtp::commands;
use lettre::transport::smtp::extension::{ClientId, MailParameter};
use linewatch_core::delivery::{Next, SendError};
use tokio::time::timeout;

use crate::config::{Encryption, Mail, Relay};
use crate::net;

/// For the whole exchange. Some servers pause before they greet, and scan before they accept.
const TIMEOUT: Duration = Duration::from_secs(30);
const GOODBYE_TIMEOUT: Duration = Duration::from_secs(1);
/// The enhanced codes which say that an address does not exist or takes no mail.
const NO_SUCH_MAILBOX: [&str; 6] = ["5.1.1", "5.1.2", "5.1.3", "5.1.6", "5.1.10", "5.2.1"];
/// Many servers refuse a sender or a client only once they are given a recipient.
const WORDS_ABOUT_US: [&str; 6] = ["sender", "relay", "auth", "client", "spam", "block"];

#[derive(Clone, Copy, Debug, PartialEq)]
enum Step {
    Connection,
    Tls,
    Login,
    Sender,
    Recipient,
    Message,
}

impl Step {
    fn noun(self) -> &'static str {
        match self {
            Self::Connection => "the connection",
            Self::Tls => "STARTTLS",
            Self::Login => "the login",
            Self::Sender => "the sender",
            Self::Recipient => "the recipient",
            Self::Message => "the message",
        }
    }
}

pub async fn send(settings: &Mail, to: &Address, mail: &[u8]) -> Result<(), SendError> {
    let tls = tls_parameters(&settings.relay).await?;
    let mut step = Step::Connection;
    let exchange = async {
        let mut connection = connect(&settings.relay, tls, &mut step).await?;
        let sent = transfer(&mut connection, settings, to, mail, &mut step).await;
        Ok((connection, sent))
    };
    let outcome = match timeout(TIMEOUT, exchange).await {
        Ok(Ok((mut connection, sent))) => {
            // The outcome is known, whatever becomes of this.
            let _ = timeout(GOODBYE_TIMEOUT, connection.abort()).await;
            sent
        }
        Ok(Err(error)) => Err(error),
        Err(_) => return Err(unanswered(step, "timed out")),
    };
    outcome.map_err(|error| failure(step, &error))
}

/// Trusts the system's roots, or the built-in ones on a machine that has none.
async fn tls_parameters(relay: &Relay) -> Result<Option<TlsParameters>, SendError> {
    if relay.encryption == Encryption::None {
        return Ok(None);
    }
    let builder = TlsParameters::builder(relay.host.clone());
    let read_roots = move || {
        let has_own = !rustls_native_certs::load_native_certs().certs.is_empty();
        let store = match has_own {
            true => CertificateStore::Default,
            false => CertificateStore::WebpkiRoots,
        };
        builder.certificate_store(store).build()
    };
    match tokio::task::spawn_blocking(read_roots).await {
        Ok(Ok(parameters)) => Ok(Some(parameters)),
        _ => Err(SendError::refused(
            Next::BackOffSlowly,
            "cannot set up TLS for the host in the `url` of [mail]",
        )),
    }
}

async fn connect(
    relay: &Relay,
    mut tls: Option<TlsParameters>,
    step: &mut Step,
) -> Result<AsyncSmtpConnection, Error> {
    let own_name = relay.own_name.clone();
    let own_name = own_name.map_or_else(ClientId::default, ClientId::Domain);
    let server = (relay.host.as_str(), relay.port);
    let from_the_start = tls.take_if(|_| relay.encryption == Encryption::Tls);
    let mut connection =
        AsyncSmtpConnection::connect_tokio1(server, None, &own_name, from_the_start, None).await?;
    if let Some(tls) = tls
        && (relay.encryption == Encryption::StartTls || connection.can_starttls())
    {
        *step = Step::Tls;
        connection.starttls(tls, &own_name).await?;
    }
    Ok(connection)
}

async fn transfer(
    connection: &mut AsyncSmtpConnection,
    settings: &Mail,
    to: &Address,
    mail: &[u8],
    step: &mut Step,
) -> Result<(), Error> {
    if let Some((user, password)) = &settings.relay.login {
        *step = Step::Login;
        let credentials = Credentials::new(user.clone(), password.expose().to_owned());
        connection.auth(DEFAULT_MECHANISMS, &credentials).await?;
    }
    *step = Step::Sender;
    // The body is encoded, so only an address can be other than ASCII.
    let options = Vec::from_iter((!mail.is_ascii()).then_some(MailParameter::SmtpUtfEight));
    let sender = commands::Mail::new(Some(settings.from.0.email.clone()), options);
    connection.command(sender).await?;
    *step = Step::Recipient;
    let recipient = commands::Rcpt::new(to.clone(), Vec::new());
    connection.command(recipient).await?;
    *step = Step::Message;
    connection.command(commands::Data).await?;
    connection.message(mail).await?;
    Ok(())
}

/// lettre's own message is never shown: it quotes the server, which may repeat the login.
fn failure(step: Step, error: &Error) -> SendError {
    if let Some(code) = error.status() {
        let said = std::error::Error::source(error).map(ToString::to_string);
        return refusal(step, code.into(), &said.unwrap_or_default());
    }
    if error.is_client() && matches!(step, Step::Tls | Step::Login) {
        let cause = format!(
            "the mail server does not offer {}; check the port and `tls` in the `url` of [mail]",
            step.noun()
        );
        return SendError::refused(Next::BackOffSlowly, cause);
    }
    let cause = net::known_cause_of(error);
    unanswered(step, cause.as_deref().unwrap_or("no valid answer"))
}

fn unanswered(step: Step, why: &str) -> SendError {
    SendError {
        next: Next::BackOff,
        perhaps_arrived: step == Step::Message,
        cause: format!("the mail server failed at {}: {why}", step.noun()),
    }
}

/// Only an address that does not exist suspends its destination. What is wrong with the login or
/// the sender is wrong for all, and once it is mended nobody should have to resume each of them.
fn refusal(step: Step, code: u16, said: &str) -> SendError {
    let said = said.to_lowercase();
    let enhanced = said.split_whitespace().next().filter(|it| is_enhanced(it));
    let is_about_us = WORDS_ABOUT_US.iter().any(|word| said.contains(word));
    let is_unknown_address = match enhanced {
        Some(enhanced) => NO_SUCH_MAILBOX.contains(&enhanced) && !said.contains("sender"),
        None => matches!(code, 550 | 551 | 553) && !is_about_us,
    };
    let (next, advice) = match step {
        _ if code < 500 => (Next::BackOff, "it asks to be tried later"),
        Step::Recipient if is_unknown_address => (Next::Suspend, "check `to`"),
        Step::Recipient => (
            Next::BackOffSlowly,
            "check `to`, and the login and `from` of [mail]",
        ),
        Step::Sender => (Next::BackOffSlowly, "check the login and `from` of [mail]"),
        Step::Message => (
            Next::PlainText,
            "check `from` of [mail], and the server's log",
        ),
        _ => (Next::BackOffSlowly, "check the `url` of [mail]"),
    };
    let enhanced = enhanced.map(|it| format!(" {it}")).unwrap_or_default();
    let noun = step.noun();
    let cause = format!("the mail server refused {noun} with {code}{enhanced}; {advice}");
    SendError::refused(next, cause)
}

/// As in "5.1.1".
fn is_enhanced(word: &str) -> bool {
    let is_number = |part: &str| part.len() <= 3 && part.parse::<u16>().is_ok();
    word.split('.').count() == 3 && word.split('.').all(is_number)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_unknown_address_suspends() {
        use Next::{BackOff, BackOffSlowly, PlainText, Suspend};
        for (step, code, said, next) in [
            (
                Step::Recipient,
                550,
                "5.1.1 User unknown in relay table",
                Suspend,
            ),
            (Step::Recipient, 550, "No such user", Suspend),
            (Step::Recipient, 451, "4.7.1 Greylisted", BackOff),
            (Step::Recipient, 552, "5.2.2 Mailbox full", BackOffSlowly),
            (
                Step::Recipient,
                553,
                "5.7.1 Not owned by user",
                BackOffSlowly,
            ),
            (
                Step::Recipient,
                550,
                "5.1.1 Sender address rejected",
                BackOffSlowly,
            ),
            (Step::Recipient, 550, "Relay not permitted", BackOffSlowly),
            (Step::Recipient, 530, "Log in first", BackOffSlowly),
            (Step::Connection, 554, "Go away", BackOffSlowly),
            (Step::Login, 535, "5.7.8 No", BackOffSlowly),
            (Step::Sender, 550, "5.1.1 No", BackOffSlowly),
            (Step::Message, 554, "5.6.0 No HTML", PlainText),
        ] {
            let error = refusal(step, code, said);
            assert_eq!((error.next, error.perhaps_arrived), (next, false), "{said}");
        }
    }
}
