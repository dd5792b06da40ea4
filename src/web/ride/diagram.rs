//! The ride drawn as a line of stops. It is a list, so that it reads aloud and wraps on a phone.

use linewatch_core::status::{Diagram, Mark};
use linewatch_core::transit::{Network, text};
use maud::{Markup, html};

use crate::web::board::{badge, parts};

pub fn section(diagram: &Diagram, network: &Network) -> Markup {
    let class = |mark: Mark| parts::tone_class(mark.tone);
    let words = |mark: Mark| html! { (mark.words) @if mark.is_one_way { " one way" } };
    let route = badge::badge(&diagram.route, network.route_name(&diagram.route), network);
    html! {
        section.card #stops-on-the-way {
            header {
                h2 { "Stops" } (route)
                @if let Some(mark) = diagram.everywhere {
                    span.effect.(class(mark)) { (words(mark)) " along the whole line" }
                }
            }
            div.body { div.drawing {
                (badge::swatch(&diagram.route, network))
                ol {
                    @for stop in &diagram.stops {
                        @let onward = stop.onward.or(diagram.everywhere).map(class);
                        li class=[onward.map(|class| format!("cut {class}"))] {
                            span dir="auto" { (text::shorten(&stop.name, 60)) }
                            @if let Some(mark) = stop.at_stop.or(stop.onward) {
                                " " span.mark.(class(mark)) { (words(mark)) }
                            }
                        }
                    }
                }
            } }
        }
    }
}
