//! The operators that an id alone can name: those built in, and those of `[catalog] file`.

mod built_in;
mod complete;
mod entry;
mod file;
mod keys;
mod summary;
#[cfg(test)]
mod tests;

use std::borrow::Cow;
use std::collections::HashMap;
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use linewatch_core::delivery::Bucket;
use linewatch_core::transit::{Directory, text};

pub use self::entry::Entry;
pub(super) use self::file::CatalogTable;
use self::keys::Keys;
use self::summary::Summary;
use super::credit::Credit;
use super::environment::Environment;
use super::error::{ConfigError, Fault};
use super::operator::{OperatorConfig, OperatorTable};
use super::timetable_file::TimetableFile;

const DEFAULT_MAX_RUNNING: usize = 600;
const TESTED: &str = "a test loads every built-in entry";

/// Ids are found in any letter case. A built-in entry is parsed only when it is wanted.
#[derive(Default)]
pub struct Catalog {
    /// Whether chat and the API may follow an operator that the configuration does not list.
    pub on_demand: bool,
    /// How many operators may run on demand at once, in all replicas together.
    pub max_running: usize,
    /// Where `own` was read from.
    pub file: Option<PathBuf>,
    own: Vec<Entry>,
    keys: Keys,
    /// By name, the budgets of the configuration's operators. They outrank the entries'.
    budgets: HashMap<String, Bucket>,
    directory: OnceLock<Arc<Directory>>,
    /// By id in lower case.
    operators: Mutex<HashMap<String, Arc<OperatorConfig>>>,
}

impl Catalog {
    /// The table's `file` starts from `folder`.
    pub(super) fn load(
        table: CatalogTable,
        folder: &Path,
        environment: Environment,
    ) -> Result<Self, Fault> {
        let file = table.file.map(|path| folder.join(path));
        let own = match &file {
            Some(path) => file::read(path, environment).map_err(|it| Fault::new("file", it.0))?,
            None => Vec::new(),
        };
        Ok(Self {
            on_demand: table.on_demand,
            max_running: table.max_running.unwrap_or(DEFAULT_MAX_RUNNING),
            file,
            ..Self::new(own, environment)
        })
    }

    pub(super) fn new(own: Vec<Entry>, environment: Environment) -> Self {
        let mut variables = built_in::variables().to_vec();
        variables.extend(own.iter().flat_map(Entry::variables));
        Self {
            keys: Keys::read(variables.into_iter(), environment),
            own,
            ..Self::default()
        }
    }

    /// Those who share a budget must give it one size, and a key's owner knows it best.
    pub(super) fn adopt_budgets(&mut self, operators: &[Arc<OperatorConfig>]) {
        let budgets = operators.iter().filter_map(|it| it.budget.clone());
        self.budgets = budgets.map(|it| (it.key.clone(), it)).collect();
    }

    pub fn directory(&self) -> &Arc<Directory> {
        self.directory.get_or_init(|| {
            let kept = built_in::entries()
                .iter()
                .filter(|(id, _)| self.own_entry(id).is_none());
            let listings = kept
                .map(|(_, json)| serde_json::from_str::<Summary>(json).expect(TESTED))
                .chain(self.own.iter().map(Entry::summary))
                .map(|summary| summary.into_listing(&self.keys));
            Arc::new(Directory::new(listings.collect()))
        })
    }

    /// The operators that can work with the keys that this process holds.
    pub fn usable_ids(&self) -> Vec<&str> {
        let listings = self.directory().listings().iter();
        let usable = listings.filter(|listing| listing.missing_key.is_none());
        usable.map(|listing| listing.id.as_str()).collect()
    }

    pub fn entry(&self, id: &str) -> Option<Cow<'_, Entry>> {
        if let Some(entry) = self.own_entry(id) {
            return Some(Cow::Borrowed(entry));
        }
        let mut all = built_in::entries().iter();
        let (_, json) = all.find(|(known, _)| known.eq_ignore_ascii_case(id))?;
        Some(Cow::Owned(serde_json::from_str(json).expect(TESTED)))
    }

    fn own_entry(&self, id: &str) -> Option<&Entry> {
        self.own.iter().find(|it| it.id.eq_ignore_ascii_case(id))
    }

    /// The operator that `id` alone configures, and the same one each time.
    /// `None` if the catalog lacks it.
    pub fn operator(&self, id: &str) -> Option<Result<Arc<OperatorConfig>, ConfigError>> {
        let lower_id = id.to_ascii_lowercase();
        let mut made = self
            .operators
            .lock()
            .unwrap_or_else(PoisonError::into_inner);
        if let Some(operator) = made.get(&lower_id) {
            return Some(Ok(operator.clone()));
        }
        let mut operator = match self.entry(id)?.operator(&self.keys) {
            Ok(operator) => operator,
            Err(fault) => return Some(Err(ConfigError(fault.problem))),
        };
        if let Some(budget) = &mut operator.budget
            && let Some(adopted) = self.budgets.get(&budget.key)
        {
            budget.clone_from(adopted);
        }
        Some(Ok(made.entry(lower_id).or_insert(operator.into()).clone()))
    }

    /// `None` unless the entry's licence asks for credit.
    pub fn credit(&self, id: &str) -> Option<Credit> {
        self.entry(id)?.credit()
    }

    /// Those that an entry keeps of its timetable. Empty for all.
    pub fn agencies(&self, id: &str) -> Vec<String> {
        self.entry(id).map_or(Vec::new(), |it| it.agencies.clone())
    }

    /// Where an entry's timetable is. It does not need the feed's key.
    /// `None` if the catalog lacks `id`.
    pub fn gtfs(&self, id: &str) -> Option<Result<Vec<TimetableFile>, ConfigError>> {
        let entry = self.entry(id)?;
        let problem = match entry.timetable_files(&Default::default(), &self.keys) {
            Ok(Ok(files)) if files.is_empty() => format!("the catalog has no timetable for {id}"),
            Ok(Ok(files)) => return Some(Ok(files)),
            Ok(Err(key)) => entry.needs(&key).problem,
            Err(fault) => fault.problem,
        };
        Some(Err(ConfigError(problem)))
    }

    /// Suggests ids for one that is not in the catalog: those of a city of that name, or else those
    /// spelt like it.
    pub fn suggestion(&self, typed: &str) -> String {
        let directory = self.directory();
        let found = Vec::from_iter(directory.search(typed).iter().map(|it| it.id.as_str()));
        match found.len() {
            1..=5 => text::suggest(&found),
            _ => text::did_you_mean(typed, directory.listings().iter().map(|it| it.id.as_str())),
        }
    }

    /// A table with no `url` takes the rest of its keys from the catalog.
    pub(super) fn resolve(
        &self,
        mut table: OperatorTable,
        folder: &Path,
    ) -> Result<OperatorConfig, Fault> {
        Fault::check_id(&table.id)?;
        table.name.take_if(|name| name.trim().is_empty());
        if table.url.is_none() {
            let id = &table.id;
            let Some(entry) = self.entry(id) else {
                let hint = self.suggestion(id);
                let problem = format!("\"{id}\" is not in the catalog, so it needs a `url`{hint}");
                return Err(Fault::new("id", problem));
            };
            entry.complete(&mut table, &self.keys)?;
        }
        table.validate(folder)
    }
}

impl fmt::Debug for Catalog {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Catalog")
            .field("on_demand", &self.on_demand)
            .field("file", &self.file)
            .finish_non_exhaustive()
    }
}
