//! Follows redirects. It keeps the keys of a URL and its headers from other hosts, and lets no
//! public server lead to a private one.

use linewatch_core::polling::FetchError;
use reqwest::header::{self, HeaderMap};
use reqwest::{Client, Response};
use url::Url;

use crate::net;

const MAX_REDIRECTS: usize = 5;
/// A shorter value, such as "json" or "alerts", turns up in other URLs by chance.
const SHORTEST_KEY: usize = 16;

/// A URL as it was configured, with the headers that only its own host may see.
pub struct Source<'a> {
    pub url: &'a Url,
    pub secret_headers: HeaderMap,
}

impl Source<'_> {
    /// The first answer that is no redirect. Every host on the way gets `headers`.
    pub async fn get(&self, client: &Client, headers: HeaderMap) -> Result<Response, FetchError> {
        let mut url = self.url.clone();
        let mut next_client = client;
        for _ in 0..=MAX_REDIRECTS {
            let mut request = next_client.get(url.clone()).headers(headers.clone());
            if self.trusts(&url) {
                request = request.headers(self.secret_headers.clone());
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
        let is_upgrade = self.url.scheme() == "http" && url.scheme() == "https";
        (is_upgrade && self.url.host() == url.host()) || self.url.origin() == url.origin()
    }

    /// The URL to ask next.
    fn target(&self, from: &Url, location: &str) -> Result<Url, FetchError> {
        let invalid = || FetchError::new("redirected to something that is not an http(s) URL");
        let mut url = from.join(location).map_err(|_| invalid())?;
        if !matches!(url.scheme(), "http" | "https") {
            return Err(invalid());
        }
        let is_trusted = self.trusts(&url);
        let user = if is_trusted { self.url.username() } else { "" };
        let password = self.url.password().filter(|_| is_trusted);
        url.set_username(user).map_err(|()| invalid())?;
        url.set_password(password).map_err(|()| invalid())?;
        if is_trusted {
            Ok(url)
        } else {
            self.without_keys(url)
        }
    }

    /// Servers often copy the query into the redirect. Any of its parameters may be the key, so
    /// none goes along.
    fn without_keys(&self, mut url: Url) -> Result<Url, FetchError> {
        let configured: Vec<_> = self.url.query_pairs().collect();
        let keys = self.possible_keys();
        let holds_key = |text: &str| keys.iter().any(|key| text.contains(key));
        let is_harmless = |written: &&str| {
            url::form_urlencoded::parse(written.as_bytes())
                .all(|pair| !configured.contains(&pair) && !holds_key(&pair.1))
        };

        // What stays is not encoded anew, which could break a signed URL.
        let parameters = url.query().unwrap_or_default().split('&');
        let query = Vec::from_iter(parameters.filter(is_harmless)).join("&");
        url.set_query(Some(query.as_str()).filter(|query| !query.is_empty()));
        if holds_key(url.as_str()) {
            return Err(FetchError::new(
                "redirected to another host, which would learn the key",
            ));
        }
        Ok(url)
    }

    fn possible_keys(&self) -> Vec<String> {
        let mut keys = vec![self.url.username().to_owned()];
        keys.extend(self.url.password().map(str::to_owned));
        for (name, value) in self.url.query_pairs() {
            keys.extend([name.into_owned(), value.into_owned()]);
        }
        for value in self.secret_headers.values() {
            let words = String::from_utf8_lossy(value.as_bytes());
            keys.extend(words.split(' ').map(str::to_owned));
        }
        keys.retain(|key| key.len() >= SHORTEST_KEY);
        keys
    }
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

    fn source(url: &Url) -> Source<'_> {
        let bearer = format!("Bearer {HEADER_KEY}").parse().unwrap();
        Source {
            url,
            secret_headers: HeaderMap::from_iter([(header::AUTHORIZATION, bearer)]),
        }
    }

    fn follow(location: &str) -> Option<String> {
        let url = format!("http://ann:pw@metro.example/old?key={KEY}&k=1");
        let url = url.parse().unwrap();
        source(&url).target(&url, location).ok().map(String::from)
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
        let secure = "https://metro.example".parse().unwrap();
        assert!(!source(&secure).trusts(&"http://metro.example".parse().unwrap()));
    }

    #[test]
    fn another_origin_gets_no_key_even_when_the_server_passes_it_on() {
        let echoed = format!("//ann:pw@cdn.example/a?key={KEY}&k=1&from=x{KEY}&sig=a%20b");
        assert_eq!(follow(&echoed).unwrap(), "http://cdn.example/a?sig=a%20b");
        assert_eq!(
            follow("http://metro.example:81/?k=1").unwrap(),
            "http://metro.example:81/"
        );
        assert_eq!(follow(&format!("http://cdn.example/{KEY}/a")), None);
        assert_eq!(follow(&format!("http://cdn.example/{HEADER_KEY}")), None);
        assert_eq!(follow("ftp://metro.example/"), None);
    }
}
