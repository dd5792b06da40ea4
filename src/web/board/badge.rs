//! A route's name on its own colour.

use linewatch_core::incident::Incident;
use linewatch_core::transit::{Network, text};
use maud::{Markup, html};

/// The first `limit` of the routes, and a count of the rest.
pub fn badges(routes: &[&str], incident: &Incident, network: &Network, limit: usize) -> Markup {
    html! {
        @for id in routes.iter().take(limit) { (badge(id, incident.route_name(id, network), network)) " " }
        @if routes.len() > limit { span.badge { "+" (routes.len() - limit) } " " }
    }
}

pub fn badge(id: &str, name: &str, network: &Network) -> Markup {
    let name = text::shorten(name, 32);
    let Some(rgb) = colour(id, network) else {
        return html! { span.badge { (name) } };
    };
    html! {
        span.badge.(if needs_black_text(rgb) { "on-light" } else { "on-dark" }) {
            (swatch(id, network))
            (name)
        }
    }
}

/// A rectangle in the route's colour, or else in that of the text. The colour is an SVG attribute
/// because the content security policy forbids inline styles.
pub fn swatch(id: &str, network: &Network) -> Markup {
    let fill = colour(id, network).map_or("currentColor".to_owned(), |rgb| format!("#{rgb:06x}"));
    html! { svg aria-hidden="true" { rect width="100%" height="100%" fill=(fill) {} } }
}

fn colour(id: &str, network: &Network) -> Option<u32> {
    let hex = network.routes.get(id)?.colour.as_ref()?;
    u32::from_str_radix(hex, 16).ok()
}

/// The better of black and white has a WCAG contrast of at least 4.5 on any colour.
fn needs_black_text(rgb: u32) -> bool {
    let [_, red, green, blue] = rgb.to_be_bytes().map(|byte| {
        let value = f64::from(byte) / 255.0;
        if value <= 0.04045 {
            value / 12.92
        } else {
            ((value + 0.055) / 1.055).powf(2.4)
        }
    });
    let luminance = 0.2126 * red + 0.7152 * green + 0.0722 * blue;
    let contrast_with_black = (luminance + 0.05) / 0.05;
    let contrast_with_white = 1.05 / (luminance + 0.05);
    contrast_with_black > contrast_with_white
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn yellow_and_orange_take_black_text_and_red_and_navy_take_white() {
        assert_eq!(
            [0xffd700, 0xff8c00, 0xcc2222, 0x000080].map(needs_black_text),
            [true, true, false, false]
        );
    }
}
