//! What a reader asked to see, as a query string holds it.

use std::ops::Range;

use maud::{Markup, html};
use url::form_urlencoded;

use super::item::Tab;
use crate::web::Root;

const LONGEST_SEARCH: usize = 100;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct View {
    pub tab: Tab,
    pub search: String,
    pub operator: Option<String>,
    /// From 0.
    pub page: usize,
}

impl View {
    /// People edit addresses by hand, so what makes no sense falls back to the default.
    pub fn parse(query: &str) -> Self {
        let mut view = Self::default();
        for (key, value) in form_urlencoded::parse(query.as_bytes()) {
            match &*key {
                "show" => {
                    let named = Tab::ALL.into_iter().find(|tab| tab.key() == value);
                    view.tab = named.unwrap_or_default();
                }
                "q" => view.search = value.trim().chars().take(LONGEST_SEARCH).collect(),
                "operator" if !value.is_empty() => view.operator = Some(value.into_owned()),
                "page" => view.page = value.parse::<usize>().unwrap_or(1).saturating_sub(1),
                _ => {}
            }
        }
        view
    }

    /// The front page, narrowed to one operator.
    pub fn of_operator(id: &str) -> Self {
        Self {
            operator: Some(id.to_owned()),
            ..Self::default()
        }
    }

    /// The query parameters that differ from their defaults.
    pub fn fields(&self) -> impl Iterator<Item = (&'static str, String)> {
        let mut fields = Vec::new();
        if let Some(operator) = &self.operator {
            fields.push(("operator", operator.clone()));
        }
        if self.tab != Tab::default() {
            fields.push(("show", self.tab.key().to_owned()));
        }
        if !self.search.is_empty() {
            fields.push(("q", self.search.clone()));
        }
        if self.page > 0 {
            fields.push(("page", (self.page + 1).to_string()));
        }
        fields.into_iter()
    }

    /// A link to the first page of incidents, for this view with one thing changed.
    pub fn link_with(&self, root: &Root, change: impl FnOnce(&mut Self)) -> String {
        let mut view = self.clone();
        view.page = 0;
        change(&mut view);
        view.link(&root.link("/"))
    }

    pub fn link(&self, path: &str) -> String {
        let query = form_urlencoded::Serializer::new(String::new())
            .extend_pairs(self.fields())
            .finish();
        if query.is_empty() {
            path.to_owned()
        } else {
            format!("{path}?{query}")
        }
    }

    /// Which of `total` things are on this page, and links to its neighbours.
    /// A page past the end shows the last one.
    pub fn paged(&self, path: &str, total: usize, size: usize) -> (Range<usize>, Markup) {
        let pages = total.div_ceil(size).max(1);
        let page = self.page.min(pages - 1);
        let link = |page| {
            let mut view = self.clone();
            view.page = page;
            view.link(path)
        };
        let links = html! {
            @if pages > 1 {
                nav #pager aria-label="More results" {
                    @if page > 0 { a #previous rel="prev" href=(link(page - 1)) { "Previous" } }
                    span { "Page " (page + 1) " of " (pages) }
                    @if page + 1 < pages { a #next rel="next" href=(link(page + 1)) { "Next" } }
                }
            }
        };
        (page * size..total.min((page + 1) * size), links)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_link_leads_back_to_its_view() {
        let view = View {
            tab: Tab::Planned,
            search: "a&b=c #é".into(),
            page: 2,
            ..View::of_operator("metro")
        };
        assert_eq!(View::parse(view.link("/").trim_start_matches("/?")), view);
    }

    #[test]
    fn a_page_that_does_not_exist_gives_the_nearest() {
        let range = |query: &str, total| View::parse(query).paged("/", total, 50).0;
        assert_eq!(range(&format!("page={}", usize::MAX), 120), 100..120);
        assert_eq!(range("page=0", 120), 0..50);
        assert_eq!(range("page=two", 0), 0..0);
    }
}
