//! The routes and stops that a form offers as people type.

use std::collections::BTreeMap;

use linewatch_core::transit::text;

use crate::app::App;
use crate::store::StoreError;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NameKind {
    Route,
    Stop,
}

impl App {
    /// For type-ahead: up to `limit` pairs of a value that a `SubscribeRequest` takes and a label, the best first.
    pub async fn suggest(
        &self,
        operator: &str,
        kind: NameKind,
        typed: &str,
        limit: usize,
    ) -> Result<Vec<(String, String)>, StoreError> {
        let Some(operator) = self.operator(operator).await? else {
            return Ok(Vec::new());
        };
        let network = &*operator.network;
        let label = |id: &String, long_name: &str| match network.route_name(id) {
            name if name == long_name || long_name.is_empty() => name.to_owned(),
            name => format!("{name} {long_name}"),
        };
        let all: BTreeMap<String, String> = match kind {
            NameKind::Route => network
                .routes
                .iter()
                .map(|(id, route)| (id.clone(), label(id, &route.long_name)))
                .collect(),
            NameKind::Stop => network
                .stops
                .keys()
                .map(|id| {
                    (
                        network.stop_name(id).to_owned(),
                        network.stop_name(id).to_owned(),
                    )
                })
                .collect(),
        };
        let wanted = text::fold(typed);
        let mut found: Vec<_> = all
            .iter()
            .filter_map(|entry| Some((text::fold(entry.1).find(&wanted)?, entry)))
            .collect();
        if found.is_empty() {
            let near = text::nearest(typed, all.values().map(String::as_str));
            found = all
                .iter()
                .filter_map(|entry| Some((near.iter().position(|name| name == entry.1)?, entry)))
                .collect();
        }
        found.sort_by_key(|(rank, (_, label))| (*rank, label.len()));
        Ok(found
            .into_iter()
            .take(limit)
            .map(|(_, (value, label))| (value.clone(), label.clone()))
            .collect())
    }
}
