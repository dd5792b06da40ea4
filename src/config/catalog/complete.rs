//! Fills in an operator's table from its entry, and puts each key on its own requests.

use linewatch_core::transit::{MissingKey, Zone};

use super::entry::Entry;
use super::keys::{Key, Keys, SentIn};
use crate::config::alert_feeds::Urls;
use crate::config::error::Fault;
use crate::config::format::Format;
use crate::config::location::Location;
use crate::config::operator::{OperatorConfig, OperatorTable};
use crate::config::secret::SecretUrl;
use crate::config::timetable_file::TimetableFile;
use crate::config::trip_feed::{self, Headers, TripFeed, Written};

/// The inner error is the key that is not set.
type WithKey<T> = Result<Result<T, MissingKey>, Fault>;

impl Entry {
    /// The operator that its id alone configures.
    pub(super) fn operator(&self, keys: &Keys) -> Result<OperatorConfig, Fault> {
        let mut table = OperatorTable {
            id: self.id.clone(),
            ..OperatorTable::default()
        };
        self.complete(&mut table, keys)?;
        table.validate(&self.folder)
    }

    /// Fills in what `table` leaves out. A key is needed only for the parts that come from here.
    pub(super) fn complete(&self, table: &mut OperatorTable, keys: &Keys) -> Result<(), Fault> {
        // Before the alerts, whose key joins the table's headers and is not for the others.
        if table.gtfs.is_none() {
            match self.timetable_files(&table.headers, keys)? {
                Ok(files) => table.from_catalog.timetable_files = files,
                Err(key) => table.from_catalog.missing_gtfs_key = Some(key),
            }
        }
        let has_timetable = match &table.gtfs {
            Some(written) => !written.is_blank(),
            None => !table.from_catalog.timetable_files.is_empty(),
        };
        let lacks_gtfs_key = table.from_catalog.missing_gtfs_key.is_some();
        if table.trip_updates.is_none() && (has_timetable || lacks_gtfs_key) {
            let from_catalog = &mut table.from_catalog;
            match self.trip_feeds(&table.headers, keys)? {
                Ok(feeds) if has_timetable => from_catalog.trip_feeds = feeds,
                Ok(feeds) if feeds.is_empty() => {}
                Ok(_) => from_catalog.missing_trip_key = from_catalog.missing_gtfs_key.clone(),
                Err(key) => from_catalog.missing_trip_key = Some(key),
            }
        }
        self.add_alerts(table, keys)?;
        self.add_settings(table)
    }

    /// `own` are the headers that the configuration gives beside the id.
    pub(super) fn timetable_files(
        &self,
        own: &Headers,
        keys: &Keys,
    ) -> WithKey<Vec<TimetableFile>> {
        let all = merged(own, &self.headers);
        let mut files = Vec::new();
        for mut location in self.locations("gtfs", &self.gtfs)? {
            let mut headers = trip_feed::shared_headers(&location, &self.main_urls()?, &all);
            if let Err(key) = self.add_key(&self.gtfs_key, &mut location, &mut headers, keys)? {
                return Ok(Err(key));
            }
            files.push(TimetableFile { location, headers });
        }
        Ok(Ok(files))
    }

    fn trip_feeds(&self, own: &Headers, keys: &Keys) -> WithKey<Vec<TripFeed>> {
        let mut feeds = Vec::new();
        for mut location in self.locations("trip_updates", &self.trip_updates)? {
            let shared = trip_feed::shared_headers(&location, &self.main_urls()?, own);
            let mut headers = merged(&shared, &self.headers);
            if let Err(key) = self.add_key(&self.trip_key, &mut location, &mut headers, keys)? {
                return Ok(Err(key));
            }
            feeds.push(TripFeed { location, headers });
        }
        Ok(Ok(feeds))
    }

    /// With no alerts, the operator cannot do without its other keys.
    fn add_alerts(&self, table: &mut OperatorTable, keys: &Keys) -> Result<(), Fault> {
        let from_catalog = &mut table.from_catalog;
        if !self.has_alerts() {
            let lacking = from_catalog.missing_trip_key.as_ref();
            if let Some(key) = lacking.or(from_catalog.missing_gtfs_key.as_ref()) {
                return Err(self.needs(key));
            }
        }
        table.headers = merged(&table.headers, &self.headers);
        if let Some(key) = &self.key
            && let SentIn::Header(name) = &key.sent_in
            && !trip_feed::has_header(&table.headers, name)
        {
            from_catalog.key_header = Some(name.clone());
        }
        let mut urls = Vec::new();
        for url in &self.url.0 {
            let mut location = Location::Url(url.clone());
            let added = self.add_key(&self.key, &mut location, &mut table.headers, keys)?;
            added.map_err(|key| self.needs(&key))?;
            urls.extend(location.url().cloned());
        }
        table.url = Some(Urls(urls));
        Ok(())
    }

    fn add_settings(&self, table: &mut OperatorTable) -> Result<(), Fault> {
        if let (None, Some(name)) = (&table.timezone, &self.timezone) {
            let zone = name.parse::<Zone>();
            table.timezone = Some(zone.map_err(|why| Fault::new("timezone", why))?);
        }
        let takes_mapping = matches!(table.format, None | Some(Format::Auto | Format::Json));
        if table.mapping.is_none() && takes_mapping {
            table.mapping = self.mapping.clone();
            table.format = table.format.or(self.format);
        }
        table.name.get_or_insert_with(|| self.name.clone());
        fill(&mut table.language, &self.language);
        fill(&mut table.interval, &self.interval);
        fill(&mut table.trip_interval, &self.trip_interval);
        fill(&mut table.timeout, &self.timeout);
        fill(&mut table.max_size, &self.max_size);
        fill(&mut table.budget, &self.budget);
        fill(&mut table.licence, &self.licence);
        fill(&mut table.credit, &self.credit);
        table.agencies.get_or_insert_with(|| self.agencies.clone());
        table.drop.extend(self.drop.iter().cloned());
        table.from_catalog.limits_pace = self.interval.is_some();
        Ok(())
    }

    /// A header that is there already stands in for the key.
    fn add_key(
        &self,
        key: &Option<Key>,
        location: &mut Location,
        headers: &mut Headers,
        keys: &Keys,
    ) -> WithKey<()> {
        let (Some(key), Location::Url(url)) = (key, location) else {
            return Ok(Ok(()));
        };
        if matches!(&key.sent_in, SentIn::Header(name) if trip_feed::has_header(headers, name)) {
            return Ok(Ok(()));
        }
        let Some(value) = keys.value(key)? else {
            return Ok(Err(MissingKey {
                variable: key.variable.clone(),
                url: self.key_url.clone(),
            }));
        };
        match &key.sent_in {
            SentIn::Header(name) => _ = headers.insert(name.clone(), value),
            SentIn::Query(name) => *url = url.with_parameter(name, &value),
        }
        Ok(Ok(()))
    }

    pub(super) fn needs(&self, key: &MissingKey) -> Fault {
        let name = &key.variable;
        let mut advice = format!("set the environment variable {name}, or {name}_FILE");
        if let Some(url) = &key.url {
            advice += &format!(". Ask for one at {url}");
        }
        Fault::new("id", format!("{} needs an API key; {advice}", self.id))
    }

    fn locations(&self, key: &str, written: &Option<Written>) -> Result<Vec<Location>, Fault> {
        match written {
            Some(written) => written.locations(key, &self.folder),
            None => Ok(Vec::new()),
        }
    }

    /// The URLs whose hosts the configuration's `headers` are meant for.
    fn main_urls(&self) -> Result<Vec<SecretUrl>, Fault> {
        if self.has_alerts() {
            return Ok(self.url.0.clone());
        }
        let feeds = self.locations("trip_updates", &self.trip_updates)?;
        Ok(feeds.iter().filter_map(Location::url).cloned().collect())
    }
}

fn fill<T: Clone>(own: &mut Option<T>, default: &Option<T>) {
    if own.is_none() {
        own.clone_from(default);
    }
}

/// `own`, and those of `defaults` that it lacks.
fn merged(own: &Headers, defaults: &Headers) -> Headers {
    let mut headers = defaults.clone();
    headers.retain(|name, _| !trip_feed::has_header(own, name));
    headers.extend(own.clone());
    headers
}
