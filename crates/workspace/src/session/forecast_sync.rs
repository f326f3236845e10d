//! Switches between the quick forecast and the Data step, and carries edits from the latter to the former.

use std::sync::Arc;

use holdout_authoring::AutoForecastOptions;
use holdout_spec::ExperimentJson;
use reactive_graph::effect::Effect;
use reactive_graph::prelude::*;

use super::Session;
use crate::{Route, Step};

/// The setting in which a study keeps the options of the quick forecast that it was created from.
const FORECAST_OPTIONS_KEY: &str = "forecast_options";

impl Session {
    /// Opens the quick forecast's experiment `document` at the Data step. The forecast stays open and linked to it.
    pub fn explore_forecast_data(self, document: ExperimentJson) {
        self.replace_study(document);
        let options = serde_json::to_value(self.forecaster.options.get_untracked()).ok();
        self.runner.local_state.set_setting(FORECAST_OPTIONS_KEY, options);
        self.linked_ids.set_value(Some((self.forecast_id.get_untracked(), self.study_id.get_untracked())));
        self.router.navigate(&Step::Data.to_route());
    }

    /// The options of a new quick forecast. Links and saved work keep the country that was proposed to their author.
    pub(crate) fn create_forecast_options(self) -> AutoForecastOptions {
        let proposed_country = holdout_spec::propose_country(&self.browser.get_value().get_locale());
        let pretrained = self.browser.get_value().prefers_pretrained();
        AutoForecastOptions { proposed_country, pretrained, ..AutoForecastOptions::default() }
    }

    fn is_forecast_linked(self) -> bool {
        self.linked_ids.get_value() == Some((self.forecast_id.get_untracked(), self.study_id.get_untracked()))
    }

    pub(super) fn sync_forecast_with_data_step(self) {
        Effect::new(move |previous: Option<(bool, Arc<ExperimentJson>)>| {
            let (is_linked, document) = (self.is_forecast_linked(), self.editor.document.get());
            let is_data_edited = |(was_linked, previous): (bool, Arc<ExperimentJson>)| {
                was_linked && ["data", "derive"].iter().any(|&key| previous.0[key] != document.0[key])
            };
            if is_linked && previous.is_some_and(is_data_edited) {
                self.forecaster.update_options(|options| options.adopt_data_step(&document));
            }
            (is_linked, document)
        });
    }

    /// Navigates to the quick forecast of the study's data, with the settings of the Data step.
    pub fn forecast_study_data(self) {
        if !self.is_forecast_linked() {
            let document = self.editor.document.get_untracked();
            // A reload closes the linked forecast, but the study still has its options.
            let saved_options = self.runner.local_state.get_setting(FORECAST_OPTIONS_KEY);
            let mut options = saved_options
                .and_then(|options| serde_json::from_value(options).ok())
                .unwrap_or_else(|| self.create_forecast_options());
            options.adopt_data_step(&document);
            options.column =
                document.get_text("target.column").filter(|_| options.time.is_some()).map(str::to_owned);
            let source = document.get_text("data.source").unwrap_or_default();
            self.open_forecast(source, document.get_text("title").unwrap_or(source), options);
        }
        self.router.navigate(&Route::QuickForecast);
    }
}
