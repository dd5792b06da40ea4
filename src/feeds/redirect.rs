//! Follows redirects. It keeps the keys of a URL and its headers from other hosts, and lets no
//! public server lead to a private one.

use std::collections::BTreeMap;

use linewatch_core::polling::FetchError;
use reqwest::header::{self, HeaderMap, HeaderName, HeaderValue};
use reqwest::{Client, Response};
use url::{Position, Url, form_urlencoded};

use crate::config::{KnownSecrets, Secret, SecretUrl};
use crate::net;

const MAX_REDIRECTS: usize = 5;
/// A shorter key, such as "1", turns up in other paths by chance.
const SHORTEST_IN_PATH: usize = 3;
/// The same for a host's name, which may well hold a key such as "demo".
const SHORTEST_IN_HOST: usize = 16;

/// A URL as it was configured, with the headers that only its own host may see.
pub struct Source<'a> {
    pub url: &'a SecretUrl,
    pub secret_headers: &'a BTreeMap<String, Secret>,
}

impl Source<'_> {
    /// The first answer that is no redirect. Every host on the way gets `headers`.
    pub async fn get(&self, client: &Client, headers: HeaderMap) -> Result<Response, FetchError> {
        let secret_headers = configured_headers(self.secret_headers)?;
        let mut url = self.url.expose().clone();
        let mut next_client = client;
        for _ in 0..=MAX_REDIRECTS {
            let mut request = next_client.get(url.clone()).headers(headers.clone());
            if self.trusts(&url) {
                request = request.headers(secret_headers.clone());
            }
            let answer = request.send().await;
            let response = answer.map_err(|error| net::failed_fetch(&error))?;
            let is_redirect = matches!(response.status().as_u16(), 301..=303 | 307 | 308);
            match response.headers().get(header::LOCATION) {
                Some(location) if is_redirect => {
                    let next = self.target(&url, &String::from_utf8_lossy(location.as_bytes()))?;
                    let peer = response.remote_addr();
                    let allowed = net::client_after_redirect(client, &url, peer, &next).await;
                    next_client = allowed.map_err(refused_redirect)?;
                    url = next;
                }
                _ => return Ok(response),
            }
        }
        Err(FetchError::new(format!(
            "redirected more than {MAX_REDIRECTS} times"
        )))
    }

    /// Whether `url` may see the keys.
    fn trusts(&self, url: &Url) -> bool {
        let own = self.url.expose();
        let is_upgrade = own.scheme() == "http" && url.scheme() == "https";
        (is_upgrade && own.host() == url.host()) || own.origin() == url.origin()
    }

    /// The URL to ask next.
    fn target(&self, from: &Url, location: &str) -> Result<Url, FetchError> {
        let invalid = || FetchError::new("redirected to something that is not an http(s) URL");
        let mut url = from.join(location).map_err(|_| invalid())?;
        if !matches!(url.scheme(), "http" | "https") {
            return Err(invalid());
        }
        let is_trusted = self.trusts(&url);
        let own = self.url.expose();
        let user = if is_trusted { own.username() } else { "" };
        let password = own.password().filter(|_| is_trusted);
        url.set_username(user).map_err(|()| invalid())?;
        url.set_password(password).map_err(|()| invalid())?;
        if is_trusted {
            Ok(url)
        } else {
            self.without_keys(url)
        }
    }

    /// Servers often copy the query into the redirect. Its filters go along, and its keys do not.
    fn without_keys(&self, mut url: Url) -> Result<Url, FetchError> {
        let secrets = KnownSecrets::of(self.url, self.secret_headers);
        let configured: Vec<_> = self.url.expose().query_pairs().collect();
        let is_harmless = |written: &&str| {
            let (name, value) = form_urlencoded::parse(written.as_bytes())
                .next()
                .unwrap_or_default();
            let is_ours = configured.iter().any(|it| it.0 == name && it.1 == value);
            if is_ours && self.url.is_key(&name, &value) {
                return false;
            }
            // One of our filters may be equal to a very short key by chance.
            let shortest = if is_ours { SHORTEST_IN_PATH } else { 1 };
            let (_, value) = written.split_once('=').unwrap_or(("", written));
            !secrets.has_key_in(value, shortest)
        };

        // What stays is not encoded anew, which could break a signed URL.
        let parameters = url.query().unwrap_or_default().split('&');
        let query = Vec::from_iter(parameters.filter(is_harmless)).join("&");
        url.set_query(Some(query.as_str()).filter(|query| !query.is_empty()));
        if secrets.has_key_in(url.path(), SHORTEST_IN_PATH)
            || secrets.has_key_in(&url[..Position::AfterQuery], SHORTEST_IN_HOST)
        {
            return Err(FetchError::new(
                "redirected to another host, which would learn the key",
            ));
        }
        Ok(url)
    }
}

fn configured_headers(written: &BTreeMap<String, Secret>) -> Result<HeaderMap, FetchError> {
    let mut headers = HeaderMap::new();
    for (name, secret) in written {
        let invalid = || FetchError::new(format!("the header {name} cannot be sent as written"));
        let mut value = HeaderValue::from_str(secret.expose()).map_err(|_| invalid())?;
        value.set_sensitive(true);
        headers.insert(HeaderName::try_from(name).map_err(|_| invalid())?, value);
    }
    Ok(headers)
}

fn refused_redirect(error: anyhow::Error) -> FetchError {
    if error.is::<net::PrivateAddress>() {
        FetchError::new(net::PRIVATE_REDIRECT)
    } else {
        FetchError::new(error)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const KEY: &str = "0123456789abcdef";
    const HEADER_KEY: &str = "fedcba9876543210";

    fn follow_from(configured: &str, location: &str) -> Option<String> {
        let url = SecretUrl::try_from(configured.to_owned()).unwrap();
        let bearer = format!("Bearer {HEADER_KEY}").into();
        let source = Source {
            url: &url,
            secret_headers: &BTreeMap::from([("authorization".into(), bearer)]),
        };
        source.target(url.expose(), location).ok().map(String::from)
    }

    fn follow(location: &str) -> Option<String> {
        let url = format!("http://ann:pw@metro.example/old?key={KEY}&k=1");
        follow_from(&url, location)
    }

    #[test]
    fn keys_stay_with_their_origin_and_its_upgrade() {
        assert_eq!(
            follow("/new?k=1").unwrap(),
            "http://ann:pw@metro.example/new?k=1"
        );
        assert_eq!(
            follow("https://metro.example/?k=1").unwrap(),
            "https://ann:pw@metro.example/?k=1"
        );
        assert_eq!(
            follow_from("https://ann:pw@metro.example", "http://metro.example").unwrap(),
            "http://metro.example/"
        );
    }

    #[test]
    fn another_origin_gets_no_key_even_when_the_server_passes_it_on() {
        let echoed = format!("//ann:pw@cdn.example/a?key={KEY}&k=1&from=x{KEY}&sig=a%20b");
        assert_eq!(
            follow(&echoed).unwrap(),
            "http://cdn.example/a?k=1&sig=a%20b"
        );
        assert_eq!(
            follow("http://metro.example:81/?k=1").unwrap(),
            "http://metro.example:81/?k=1"
        );
        assert_eq!(follow(&format!("http://cdn.example/{KEY}/a")), None);
        assert_eq!(follow(&format!("http://cdn.example/{HEADER_KEY}")), None);
        assert_eq!(follow("ftp://metro.example/"), None);
    }

    #[test]
    fn filters_go_along_and_a_short_key_does_not_under_any_name() {
        let filters = "agency=SF&operatorIdentifiers=48";
        for name in [
            "api_key", "Token", "AppID", "code", "passwd", "auth", "sig", "secret",
        ] {
            let own = format!("http://a.example/?{filters}&{name}=tulip");
            let copied = format!("{filters}&{name}=tulip&was=tulip&next=%2F%3Fk%3Dtulip&tulip");
            assert_eq!(
                follow_from(&own, &format!("//b.example/?{copied}")).unwrap(),
                format!("http://b.example/?{filters}")
            );
            assert_eq!(follow_from(&own, "//b.example/tulip/feed"), None);
            assert!(follow_from(&own, "//tulip.example/tulips").is_some());
        }
    }
}
