//! The addresses of the pages about a ride.

use linewatch_core::commute::Leg;
use linewatch_core::conversation::Reply;
use url::form_urlencoded;

use crate::config::Config;

/// What follows the question mark of `/ride`, and of its feeds.
pub fn ride_query(leg: &Leg) -> String {
    let mut query = form_urlencoded::Serializer::new(String::new());
    query.append_pair("operator", &leg.operator);
    query.extend_pairs(leg.routes.iter().map(|route| ("route", route)));
    if let Some((from, to)) = leg.ride() {
        query.extend_pairs([("from", from), ("to", to)]);
    }
    query.finish()
}

pub fn link_pages(reply: &mut Reply, config: &Config) {
    for page in &mut reply.pages {
        page.url = config
            .server
            .public_link(&format!("/ride?{}", ride_query(&page.leg)));
    }
}
