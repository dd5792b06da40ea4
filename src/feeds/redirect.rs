//! Where a redirect leads, and which keys may go along.

use url::Url;

use super::FetchError;
use crate::config::OperatorConfig;

/// A shorter value, such as "json" or "alerts", turns up in other URLs by chance.
const SHORTEST_KEY: usize = 16;

/// Whether `url` may see the keys that were configured for `home`.
pub fn is_trusted(home: &Url, url: &Url) -> bool {
    let is_upgrade =
        home.scheme() == "http" && url.scheme() == "https" && home.host() == url.host();
    is_upgrade || home.origin() == url.origin()
}

/// The URL to ask next.
pub fn target(operator: &OperatorConfig, from: &Url, location: &str) -> Result<Url, FetchError> {
    let invalid = || FetchError::new("redirected to something that is not an http(s) URL");
    let mut url = from
        .join(location)
        .ok()
        .filter(|url| matches!(url.scheme(), "http" | "https"))
        .ok_or_else(invalid)?;
    let home = operator.url.expose();
    let is_trusted = is_trusted(home, &url);
    let (user, password) = if is_trusted {
        (home.username(), home.password())
    } else {
        ("", None)
    };
    url.set_username(user)
        .and_then(|()| url.set_password(password))
        .map_err(|()| invalid())?;
    if is_trusted {
        Ok(url)
    } else {
        without_keys(url, operator)
    }
}

/// Servers often copy the query into the redirect. Any of its parameters may be the key, so none goes along.
fn without_keys(mut url: Url, operator: &OperatorConfig) -> Result<Url, FetchError> {
    let home = operator.url.expose();
    let configured: Vec<_> = home.query_pairs().collect();
    let keys: Vec<&str> = (configured
        .iter()
        .flat_map(|(name, value)| [name.as_ref(), value.as_ref()]))
    .chain(
        operator
            .headers
            .values()
            .flat_map(|value| value.expose().split(' ')),
    )
    .chain([home.username(), home.password().unwrap_or_default()])
    .filter(|key| key.len() >= SHORTEST_KEY)
    .collect();
    let holds_key = |text: &str| keys.iter().any(|key| text.contains(key));
    let is_harmless = |written: &&str| {
        url::form_urlencoded::parse(written.as_bytes())
            .all(|pair| !configured.contains(&pair) && !holds_key(&pair.1))
    };

    // What stays is not encoded anew, which could break a signed URL.
    let query = url
        .query()
        .unwrap_or_default()
        .split('&')
        .filter(is_harmless)
        .collect::<Vec<_>>()
        .join("&");
    url.set_query(Some(query.as_str()).filter(|query| !query.is_empty()));
    if holds_key(url.as_str()) {
        return Err(FetchError::new(
            "redirected to another host, which would learn the key",
        ));
    }
    Ok(url)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::feeds::tests::operator;

    const KEY: &str = "0123456789abcdef";

    fn follow(location: &str) -> Option<String> {
        let operator = operator(&format!("http://ann:pw@metro.example/old?key={KEY}&k=1"));
        target(&operator, operator.url.expose(), location)
            .ok()
            .map(String::from)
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
        assert!(!is_trusted(
            &secure,
            &"http://metro.example".parse().unwrap()
        ));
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
        assert_eq!(follow("ftp://metro.example/"), None);
    }
}
