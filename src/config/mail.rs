//! The `[mail]` table: the SMTP server that all mail goes through, and its sender.

use lettre::message::Mailbox;
use percent_encoding::percent_decode_str;
use serde::Deserialize;
use url::Url;

use super::secret::Secret;

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Mail {
    #[serde(rename = "url")]
    pub relay: Relay,
    pub from: MailAddress,
}

/// A URL in lettre's form. It is read here because lettre's transport does not say which command
/// was refused, and what to do depends on that.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "String")]
pub struct Relay {
    pub host: String,
    pub port: u16,
    pub encryption: Encryption,
    /// The user and the password.
    pub login: Option<(String, Secret)>,
    /// What we call ourselves in `EHLO`.
    pub own_name: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Encryption {
    None,
    StartTlsIfOffered,
    StartTls,
    Tls,
}

/// `me@example.org` or `Me <me@example.org>`.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "String")]
pub struct MailAddress(pub Mailbox);

impl Mail {
    pub(super) fn warning(&self) -> Option<String> {
        self.relay.login.as_ref()?;
        let when = match self.relay.encryption {
            Encryption::None => "",
            Encryption::StartTlsIfOffered => " unless the server offers TLS",
            Encryption::StartTls | Encryption::Tls => return None,
        };
        Some(format!(
            "the password in the `url` of [mail] is sent unencrypted{when}; \
             use smtps://, or end the smtp:// URL in ?tls=required"
        ))
    }
}

impl TryFrom<String> for Relay {
    type Error = String;

    fn try_from(written: String) -> Result<Self, String> {
        let written = written.trim();
        let hint = "in a password, write / as %2F, ? as %3F and # as %23";
        let scheme = written.split_once("://").map(|(it, _)| it.to_lowercase());
        if !matches!(scheme.as_deref(), Some("smtp" | "smtps")) {
            return Err("it must start with smtp:// or smtps://".into());
        }
        let url = Url::parse(written).map_err(|why| format!("it is not a URL: {why}; {hint}"))?;
        // Otherwise a part of the password would be taken for the port or for our own name.
        if url[url::Position::BeforePath..].contains('@') {
            return Err(format!("it has an @ after its host; {hint}"));
        }
        // A misspelt `tls` must not turn encryption off.
        if url.query_pairs().any(|(name, _)| name != "tls") {
            return Err("the only parameter that it takes is `tls`".into());
        }
        if !url.username().is_empty() && url.password().is_none() {
            return Err("it has a user but no password, as in smtps://user:password@host".into());
        }
        let tls = url.query_pairs().find(|(name, _)| name == "tls");
        let (encryption, port) = match (url.scheme(), tls.as_ref().map(|(_, it)| it.as_ref())) {
            ("smtps", _) => (Encryption::Tls, 465),
            (_, None) => (Encryption::None, 25),
            (_, Some("required")) => (Encryption::StartTls, 587),
            (_, Some("opportunistic")) => (Encryption::StartTlsIfOffered, 587),
            _ => return Err("its `tls` must be required or opportunistic".into()),
        };
        let host = url.host_str().ok_or("it names no host")?;
        let decoded = |text| percent_decode_str(text).decode_utf8_lossy().into_owned();
        let login = |password| (decoded(url.username()), Secret::exactly(decoded(password)));
        let own_name = url.path().trim_matches('/');
        Ok(Self {
            host: host.trim_matches(['[', ']']).to_owned(),
            port: url.port().unwrap_or(port),
            encryption,
            login: url.password().map(login),
            own_name: (!own_name.is_empty()).then(|| own_name.to_owned()),
        })
    }
}

impl TryFrom<String> for MailAddress {
    type Error = &'static str;

    fn try_from(written: String) -> Result<Self, Self::Error> {
        let problem = "it must be one address, such as \"me@example.org\" or \
                       \"Me <me@example.org>\"";
        let written = written.trim();
        if written.len() > 256 || written.contains(char::is_control) {
            return Err(problem);
        }
        written.parse().map(Self).map_err(|_| problem)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn relay(url: &str) -> Result<Relay, String> {
        Relay::try_from(url.to_owned())
    }

    #[test]
    fn a_url_is_read_as_lettre_reads_it() {
        for (url, port, encryption) in [
            ("smtp://h", 25, Encryption::None),
            ("smtp://h?tls=required", 587, Encryption::StartTls),
            (
                "smtp://h?tls=opportunistic",
                587,
                Encryption::StartTlsIfOffered,
            ),
            ("smtps://h", 465, Encryption::Tls),
            ("smtps://h:2465", 2465, Encryption::Tls),
        ] {
            let relay = relay(url).unwrap();
            assert_eq!((relay.port, relay.encryption), (port, encryption), "{url}");
        }
        let relay = relay("smtps://me%40a.org:p%2Fw%20@[::1]/client.a.org").unwrap();
        let (user, password) = relay.login.unwrap();
        assert_eq!((user.as_str(), password.expose()), ("me@a.org", "p/w "));
        assert_eq!(relay.host, "::1");
        assert_eq!(relay.own_name.as_deref(), Some("client.a.org"));
    }

    #[test]
    fn a_bad_url_is_refused_without_quoting_it() {
        for url in [
            "me:tulip@h",
            "https://me:tulip@h",
            "smtp://me:tulip/x@h",
            "smtp://me:12/tulip@h",
            "smtp://me:12#tulip@h",
            "smtp://me:tulip@h?tls=tulip",
            "smtp://h?tulip=required",
            "smtp://tulip@h",
            "smtp://",
        ] {
            assert!(!relay(url).unwrap_err().contains("tulip"), "{url}");
        }
    }
}
