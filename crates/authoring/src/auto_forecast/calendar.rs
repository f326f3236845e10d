//! The holidays, events and scenario of a quick forecast.

use holdout_spec::text::format_unknown_name;
use holdout_spec::{Country, DateRange, Diagnostic, Event, Feature, find_country};
use holdout_table::{Assumption, Frequency};
use indexmap::IndexMap;
use serde_json::{Value, json};

use super::options::{AutoForecastOptions, NO_COUNTRY};

impl AutoForecastOptions {
    /// Adds the days from `first_day` to `last_day`, which are ISO dates, to the event `name`. An empty `last_day`
    /// means a single day.
    pub fn add_event_dates(&mut self, name: &str, first_day: &str, last_day: &str) -> Result<(), String> {
        let dates: DateRange = match (name, first_day, last_day) {
            ("", ..) => return Err("Enter a name for the event.".into()),
            (_, "", _) => return Err("Enter the first day of the event.".into()),
            (.., "") => first_day.parse()?,
            _ => format!("{first_day}..{last_day}").parse()?,
        };
        match self.events.iter_mut().find(|event| event.name == name) {
            Some(event) if event.dates.contains(&dates) => {}
            Some(event) => event.dates.push(dates),
            None => self.events.push(Event { name: name.into(), dates: vec![dates] }),
        }
        Ok(())
    }

    /// Removes `dates` from the event `name`. Without any dates, the event and its scenario are removed too.
    pub fn remove_event_dates(&mut self, name: &str, dates: &DateRange) {
        for event in self.events.iter_mut().filter(|event| event.name == name) {
            event.dates.retain(|other| other != dates);
        }
        self.events.retain(|event| !event.dates.is_empty());
        if self.events.iter().all(|event| event.name != name) {
            self.clear_future_values(name);
        }
    }

    /// Returns the country whose public holidays are used. A proposal applies to weekly or finer data; in longer
    /// periods nearly every holiday is part of the seasonality.
    pub(super) fn resolve_country(&self, frequency: Frequency) -> Result<Option<Country>, Diagnostic> {
        match self.country.as_deref() {
            Some(NO_COUNTRY) => Ok(None),
            Some(country) => find_country(country).map(Some).map_err(Diagnostic::from_message),
            None => {
                let proposal = self.proposed_country.as_deref().filter(|_| frequency <= Frequency::Weekly);
                Ok(proposal.and_then(|code| find_country(code).ok()))
            }
        }
    }

    /// Returns the assumption that `country` is the right one, unless the user chose it.
    pub(super) fn describe_proposal(&self, country: Country) -> Option<Assumption> {
        let text = format!("Public holidays: {}, based on the browser's language", country.format_name());
        self.country
            .is_none()
            .then(|| Assumption::new(text).with_change("Use no public holidays", &["country"], NO_COUNTRY))
    }

    /// Checks that each future value names one of `covariates` or an event.
    pub(super) fn check_future_columns(&self, target: &str, covariates: &[&str]) -> Result<(), Diagnostic> {
        let names = || covariates.iter().copied().chain(self.events.iter().map(|event| event.name.as_str()));
        // The dataset checks the names of holidays.
        let has_holidays =
            !self.holidays.is_empty() || self.country.is_some() || self.proposed_country.is_some();
        for column in self.future.iter().map(|entry| entry.column.as_str()) {
            if column == target {
                let message =
                    format!("\"{column}\" is the column to forecast, so its future values cannot be set.");
                return Err(Diagnostic::from_message(message));
            }
            if !has_holidays && !names().any(|name| name == column) {
                return Err(Diagnostic::from_message(format_unknown_name(
                    "column or event",
                    column,
                    names(),
                )));
            }
        }
        Ok(())
    }

    /// Builds the `holiday`, `event` and `future` features. Events of one name are merged.
    pub(super) fn build_calendar_features(&self, country: Option<Country>) -> Vec<Value> {
        let mut features = Vec::new();
        if country.is_some() || !self.holidays.is_empty() {
            let mut feature = json!({"kind": "holiday"});
            if let Some(country) = country {
                feature["country"] = country.code.into();
            }
            if !self.holidays.is_empty() {
                feature["holidays"] = json!(self.holidays);
            }
            features.push(feature);
        }
        let mut events = IndexMap::<&str, Vec<_>>::new();
        for event in &self.events {
            events.entry(&event.name).or_default().extend_from_slice(&event.dates);
        }
        let events =
            events.into_iter().map(|(name, dates)| Feature::Event(Event { name: name.into(), dates }));
        let scenario = self.future.iter().cloned().map(Feature::Future);
        features.extend(events.chain(scenario).map(|feature| json!(feature)));
        features
    }
}
