//! Makes links of the paths that a card gives for our own pages.

use linewatch_core::message::Card;
use url::Url;

pub fn with_public_url(card: &Card, public_url: &Url) -> Card {
    let origin = public_url.origin().ascii_serialization();
    let base = format!("{origin}{}", public_url.path().trim_end_matches('/'));
    let mut card = card.clone();
    let of_lines = card.lines.iter_mut().map(|line| &mut line.links);
    let links = of_lines.chain([&mut card.links]);
    for path in links.filter_map(|links| links.incident_page.as_mut()) {
        path.insert_str(0, &base);
    }
    card
}
