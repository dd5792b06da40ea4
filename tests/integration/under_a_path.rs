//! Behind a proxy that serves linewatch under the path of `public_url`.

use std::collections::BTreeSet;

use regex::Regex;

use crate::support::api::ADMIN_TOKEN;
use crate::support::prelude::*;

/// Follows every link, form and script from the front page, and gives the paths that it reached.
fn crawl(service: &Service, root: &str, proxy_strips_it: bool) -> BTreeSet<String> {
    let link = Regex::new(r#"(?:href|src|action)="([^"\#][^"]*)""#).unwrap();
    let mut seen = BTreeSet::new();
    let mut waiting = vec![format!("{root}/")];
    while let Some(path) = waiting.pop() {
        let own = path.strip_prefix(root).filter(|own| own.starts_with('/'));
        let own = own.unwrap_or_else(|| panic!("{path} is outside {root}"));
        if !seen.insert(own.to_owned()) {
            continue;
        }
        let page = service.get(if proxy_strips_it { own } else { &path });
        assert_eq!(page.status, 200, "{path}");
        let links = link.captures_iter(&page.body);
        let links = links.map(|found| found[1].replace("&amp;", "&"));
        waiting.extend(links.filter(|link| !link.contains("://")));
    }
    seen
}

#[test]
fn every_link_leads_somewhere_whether_or_not_the_proxy_strips_the_path() {
    let alerts = (0..60).map(|it| Alert::new(&format!("a{it}"), &format!("Fault number {it}")));
    let alerts = Vec::from_iter(
        alerts
            .zip(0..)
            .map(|(alert, it)| alert.on(&format!("r{it}"))),
    );
    let feed = Feed::start(&Vec::from_iter(&alerts));
    // The second is also where the board's own files are.
    for root in ["/tools/transit", "/board"] {
        let config = Config::fresh()
            .with_admin_token()
            .adding_to(
                "[server]",
                &format!("public_url = 'https://example.org{root}/'"),
            )
            .operator("metro", &feed);
        let service = Service::start(&config);
        eventually("the board has a second page", || {
            service.get(root).body.contains("page=2")
        });

        for proxy_strips_it in [true, false] {
            let seen = crawl(&service, root, proxy_strips_it);
            let seen = Vec::from_iter(seen).join(" ");
            assert_says(
                &seen,
                &[
                    "/operators",
                    "/incidents/",
                    "style.css",
                    "live.js",
                    "page=2",
                ],
            );
        }
        let missing = service.get(&format!("{root}/incidents/none")).body;
        assert_lacks(&missing, &["href=\"/\""]);

        let document = service.get(&format!("{root}/api/v1/openapi.json")).body;
        assert_says(
            &document,
            &[&format!(r#""servers":[{{"url":"{root}/api/v1"}}]"#)],
        );
        for (request, body) in [
            ("POST /destinations", r#"{"id": "a", "kind": "console"}"#),
            (
                "POST /subscriptions",
                r#"{"destination": "a", "operator": "metro"}"#,
            ),
        ] {
            let created = service.call_api(ADMIN_TOKEN, request, body);
            let location = created.headers["location"].to_str().unwrap();
            let path = location.strip_prefix(&format!("{root}/api/v1")).unwrap();
            service.admin_get(path);
        }
    }
}
