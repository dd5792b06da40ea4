//! What the form's menus offer as a person types in them.

use linewatch_actors::ports::StoreError;
use linewatch_core::transit::{Listing, text};
use serde_json::Value;

use super::{form, render};
use crate::app::App;
use crate::chat::{self, Choice};
use crate::config::Config;

const MAX_SEARCH_CHARS: usize = 100;

/// Those of the file, and then those that can run on demand.
pub fn operators(app: &App) -> Vec<Choice> {
    let config = app.config();
    let listings = config.directory().into_iter().flat_map(|it| it.listings());
    with_listings(&config, "", listings)
}

fn with_listings<'a>(
    config: &Config,
    typed: &str,
    listings: impl Iterator<Item = &'a Listing>,
) -> Vec<Choice> {
    let wanted = text::fold(typed);
    let mut own = chat::operator_names(config);
    own.retain(|(id, name)| text::fold(&format!("{id} {name}")).contains(&wanted));
    let choice = |listing: &Listing| match listing.cities.first() {
        Some(city) => Choice::new(&listing.id, &format!("{} ({city})", listing.name)),
        None => Choice::new(&listing.id, &listing.name),
    };
    let others = listings.filter(|it| own.iter().all(|(id, _)| *id != it.id));
    let own_choices = own.iter().map(|(id, name)| Choice::new(id, name));
    own_choices.chain(others.map(choice)).collect()
}

pub async fn search(
    app: &App,
    view: &Value,
    field: &str,
    typed: &str,
) -> Result<Vec<Choice>, StoreError> {
    let typed = render::cut(typed.trim(), MAX_SEARCH_CHARS);
    let chosen = form::operator(view);
    match field {
        form::OPERATOR => Ok(search_operators(app, &typed)),
        form::ROUTES => search_routes(app, &chosen.unwrap_or_default(), &typed).await,
        _ => search_stops(app, chosen.as_ref(), &typed).await,
    }
}

fn search_operators(app: &App, typed: &str) -> Vec<Choice> {
    let config = app.config();
    let found = config
        .directory()
        .into_iter()
        .flat_map(|it| it.search(typed));
    with_listings(&config, typed, found)
}

async fn search_routes(app: &App, operator: &str, typed: &str) -> Result<Vec<Choice>, StoreError> {
    Ok(match app.load_operator(operator).await? {
        None => Vec::new(),
        // With no timetable to choose from, a route is taken as it is typed.
        Some(operator) if operator.network.routes.is_empty() => vec![Choice::new(typed, typed)],
        Some(operator) => chat::suggest_routes(&operator.network, typed),
    })
}

/// A ride may go on with another operator, so their stops follow those of the chosen one.
async fn search_stops(
    app: &App,
    chosen: Option<&String>,
    typed: &str,
) -> Result<Vec<Choice>, StoreError> {
    let config = app.config();
    let others = config
        .operators
        .iter()
        .map(|it| &it.id)
        .filter(|id| Some(*id) != chosen);
    let ids = Vec::from_iter(
        chosen
            .into_iter()
            .chain(others)
            .map(|id| id.replace('\0', "")),
    );
    let world = app.db.load_world(ids.clone()).await?;
    let views = ids.iter().filter_map(|id| world.get(id));
    let networks = Vec::from_iter(views.map(|view| &*view.network));
    Ok(chat::suggest_stops(&networks, typed))
}
