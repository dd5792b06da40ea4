//! What the form's menus offer as a person types in them.

use linewatch_actors::ports::StoreError;
use linewatch_core::transit::text;
use serde_json::Value;

use super::{form, render};
use crate::app::App;
use crate::chat::{self, Choice};

const MAX_SEARCH_CHARS: usize = 100;

pub fn operators(app: &App) -> Vec<Choice> {
    let names = chat::operator_names(&app.config());
    Vec::from_iter(names.iter().map(|(id, name)| Choice::new(id, name)))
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
    let wanted = text::fold(typed);
    let mut operators = operators(app);
    operators.retain(|it| text::fold(&format!("{} {}", it.value, it.label)).contains(&wanted));
    operators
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
    let mut ids = Vec::from_iter(operators(app).into_iter().map(|it| it.value));
    ids.sort_by_key(|id| Some(id) != chosen);
    let world = app.db.load_world(ids.clone()).await?;
    let views = ids.iter().filter_map(|id| world.get(id));
    let networks = Vec::from_iter(views.map(|view| &*view.network));
    Ok(chat::suggest_stops(&networks, typed))
}
