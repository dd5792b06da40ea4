//! The HTML part of a mail. Its styles are inline, since mail programs drop style sheets. Text has
//! no colour of its own, so that it suits a dark screen too, and nothing is fetched.

use linewatch_core::message::{Card, Links, Tone};
use maud::{DOCTYPE, Markup, html};

const PAGE: &str = "max-width:600px;margin:0 auto;padding:16px 8px;overflow-wrap:anywhere;\
                    font:16px/1.5 system-ui,'Segoe UI',Roboto,Helvetica,Arial,sans-serif";
const PARAGRAPH: &str = "margin:0 0 12px";

/// For a card that has been cleaned.
pub fn render(card: &Card) -> String {
    let page = html! {
        (DOCTYPE)
        html {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width";
                meta name="color-scheme" content="light dark";
            }
            body { div style=(PAGE) { (content(card)) } }
        }
    };
    page.into_string()
}

fn content(card: &Card) -> Markup {
    html! {
        div style=(bar(card.tone)) {
            h1 style="margin:0 0 12px;font-size:20px;line-height:1.3" { (card.heading()) }
            @for line in &card.lines {
                p style=(PARAGRAPH) {
                    b { (line.tone.symbol()) " " (line.title) }
                    br;
                    (line.text_and_detail()) " " (links(&line.links))
                }
            }
            @for paragraph in &card.paragraphs {
                p style=(PARAGRAPH) {
                    @for (index, line) in paragraph.lines().enumerate() {
                        @if index > 0 { br; }
                        (line)
                    }
                }
            }
            @if !card.facts.is_empty() {
                p style="margin:0 0 12px;font-size:14px;opacity:.75" { (card.facts.join(" · ")) }
            }
            div { (links(&card.links)) }
        }
    }
}

fn links(links: &Links) -> Markup {
    let page = links.incident_page.as_deref();
    let page = page.filter(|page| links.details.as_deref() != Some(page));
    let all = links.labelled().chain(page.map(|page| ("Latest", page)));
    html! {
        @for (index, (label, url)) in all.enumerate() {
            @if index > 0 { " · " }
            a href=(url) { (label) }
        }
    }
}

fn bar(tone: Tone) -> String {
    let colour = match tone {
        Tone::Severe => "#d1242f",
        Tone::Warning => "#d98e04",
        Tone::Info | Tone::Planned => "#2f6fde",
        Tone::Over => "#8b949e",
        Tone::Resumed => "#1f9d4d",
    };
    format!("border-left:4px solid {colour};padding-left:14px")
}
