//! The names that riders are shown for an alert's routes and stops.

use super::alert::Alert;
use super::network::Network;

impl Alert {
    /// The timetable's name for a route, else the feed's, else its id.
    pub fn route_name<'a>(&'a self, id: &'a str, network: &'a Network) -> &'a str {
        match self.route_names.get(id) {
            Some(name) if !network.routes.contains_key(id) => name,
            _ => network.route_name(id),
        }
    }

    /// The same for a stop.
    pub fn stop_name<'a>(&'a self, id: &'a str, network: &'a Network) -> &'a str {
        match self.stop_names.get(id) {
            Some(name) if !network.stops.contains_key(id) => name,
            _ => network.stop_name(id),
        }
    }
}

impl Network {
    /// For a route whose name another has too, the long name that tells them apart.
    pub fn distinguishing_name(&self, id: &str) -> Option<&str> {
        let route = self.routes.get(id)?;
        let mut namesakes = self.routes.values().filter(|other| {
            other.short_name == route.short_name && other.long_name != route.long_name
        });
        let is_needed = !route.long_name.is_empty()
            && route.name() == route.short_name
            && namesakes.any(|other| other.name() == route.name());
        is_needed.then_some(&route.long_name)
    }
}
