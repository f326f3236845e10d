//! `holdout forecast`

use std::path::PathBuf;

use anyhow::{Result, bail};
use clap::Args;
use holdout_authoring::{AutoForecastOptions, AutoForecastPlan, AutoForecastRequest, is_series};
use holdout_executor::TaskExecutor;
use holdout_report::{export, format_quick_forecast};
use holdout_spec::{Date, Event, FutureValue, Levels, Results, TargetMeasure};
use holdout_table::{Combine, ParsedTable};
use indexmap::IndexMap;

use crate::overrides::{Overrides, append_set_hint, print_assumptions};
use crate::{RunOptions, format_json, input, print_notes, runner};

#[derive(Args)]
pub struct ForecastCommand {
    /// A data file, or example:NAME
    file: PathBuf,
    /// The column to forecast [default: detected]
    #[arg(long)]
    column: Option<String>,
    /// Forecast every numeric column
    #[arg(long, conflicts_with_all = ["column", "experiment"])]
    all: bool,
    /// How many periods to forecast [default: one that suits the data]
    #[arg(long)]
    horizon: Option<usize>,
    /// The column of dates [default: detected]
    #[arg(long)]
    time: Option<String>,
    /// The seasonal period, in rows; 1 means no seasonality [default: inferred from the frequency]
    #[arg(long)]
    season: Option<usize>,
    /// A holiday that may affect the series, such as Easter or ChristmasDay
    #[arg(long, value_delimiter = ',')]
    holiday: Vec<String>,
    /// Use the public holidays of a country or a region, such as US, DE-BY or GB-SCT
    #[arg(long, value_name = "CODE")]
    country: Option<String>,
    /// An event with its past and future dates, such as "Sale=2026-11-27..2026-11-30,2027-11-26"; may be repeated
    #[arg(long, value_name = "NAME=DATES")]
    event: Vec<Event>,
    /// A future value of a column or an event, such as "Price=9.49" or "Promotion=yes@2027-03-01..2027-03-07"; may be repeated
    #[arg(long, value_name = "COLUMN=VALUE[@DATES]")]
    future: Vec<FutureValue>,
    /// Prediction intervals in addition to 80% and 95%, such as 50,99; a fraction such as 0.1 gives a quantile
    #[arg(long, value_delimiter = ',', value_parser = Levels::parse_level)]
    levels: Vec<f64>,
    /// A date whose value is treated as missing
    #[arg(long, value_name = "DATE", value_delimiter = ',', value_parser = parse_date)]
    ignore: Vec<Date>,
    /// Fit one-off outliers, such as a lockdown, like any other value
    #[arg(long)]
    keep_outliers: bool,
    /// Combine the forecast with that of Chronos-2, a pretrained model; the first use downloads its weights
    #[arg(long)]
    pretrained: bool,
    /// Leave out the rows before this date
    #[arg(long, value_name = "DATE", value_parser = parse_date)]
    from: Option<Date>,
    /// How to combine rows with the same date: mean, sum, first, last, min or max
    #[arg(long, value_name = "HOW", value_parser = |name: &str| serde_json::from_value::<Combine>(name.into()))]
    repeats: Option<Combine>,
    /// Whether the values add up to a total: amount or level [default: inferred]
    #[arg(long, value_name = "KIND", value_parser = |name: &str| serde_json::from_value::<TargetMeasure>(name.into()))]
    measure: Option<TargetMeasure>,
    /// Print the forecast as CSV
    #[arg(long, conflicts_with = "json")]
    csv: bool,
    /// Print the experiment instead of running it
    #[arg(long)]
    experiment: bool,
    #[command(flatten)]
    overrides: Overrides,
    #[command(flatten)]
    options: RunOptions,
}

fn parse_date(text: &str) -> Result<Date, String> {
    text.to_owned().try_into()
}

impl ForecastCommand {
    pub fn execute(&self) -> Result<String> {
        let source = self.file.to_string_lossy();
        let (read, periods) = self.overrides.parse_options()?;
        let mut reading = input::read_table(&source, "".as_ref(), &read).map_err(append_set_hint)?;
        if self.column.is_none() && self.time.is_none() && !self.all && !is_series(&reading) {
            let reason = match reading.time {
                Some(_) => "has dates, but its rows are individual cases rather than periods",
                None => "has no dates and does not look like a time series",
            };
            bail!(
                "This table {reason}. Which column do you want to predict? To forecast a column over \
                 time, name it with --column. To predict it from the other columns, make it the target \
                 of an experiment for `holdout run`."
            );
        }
        let mut choices = AutoForecastOptions {
            time: self.time.clone(),
            column: self.column.clone(),
            horizon: self.horizon,
            season: self.season,
            holidays: self.holiday.clone(),
            country: self.country.clone(),
            events: self.event.clone(),
            future: self.future.clone(),
            levels: self.levels.clone(),
            ignored: self.ignore.clone(),
            keeps_outliers: self.keep_outliers,
            pretrained: self.pretrained && (self.experiment || self.obtain_weights()),
            from: self.from,
            measure: self.measure,
            read,
            periods,
            ..AutoForecastOptions::default()
        };
        choices.periods.repeats = self.repeats.or(choices.periods.repeats);
        let mut task = AutoForecastRequest::new(runner::TABLE_KEY, &source, &reading, choices);
        let executor = runner::create_executor(std::mem::take(&mut reading.table));
        let quick =
            executor.plan_auto_forecast(&task).map_err(|diagnostic| append_set_hint(diagnostic.into()))?;
        if self.experiment {
            return Ok(quick.document.to_json());
        }
        if !self.all {
            let mut results = self.run_forecast(&quick, &executor, &reading)?;
            if !task.options.future.is_empty() {
                let options = task.options.without_scenario(quick.horizon);
                let base_plan =
                    executor.plan_auto_forecast(&AutoForecastRequest { options, ..task.clone() })?;
                // The scenario may supply values without which there is no forecast.
                if let Ok(base) = self.run_forecast(&base_plan, &executor, &reading) {
                    task.options.attach_base_forecast(&mut results, &base);
                }
            }
            print_notes(&results.notes);
            print_assumptions(&results.assumptions, true);
            return if self.options.json {
                format_json(&results)
            } else {
                Ok(self.format_results(&[&results]))
            };
        }

        let mut all = IndexMap::new();
        task.options.horizon = Some(quick.horizon);
        for column in &quick.columns {
            task.options.column = Some(column.clone());
            task.options.future =
                self.future.iter().filter(|entry| entry.column != *column).cloned().collect();
            match executor
                .plan_auto_forecast(&task)
                .map_err(Into::into)
                .and_then(|plan| self.run_forecast(&plan, &executor, &reading))
            {
                Ok(results) => drop(all.insert(column, results)),
                Err(error) => print_notes([&format!("{column} was left out. {error}")]),
            }
        }
        let assumptions = all.values().flat_map(|results: &Results| &results.assumptions);
        print_assumptions(assumptions, true);
        if self.options.json {
            format_json(&all)
        } else {
            Ok(self.format_results(&all.values().collect::<Vec<_>>()))
        }
    }

    /// Returns whether Chronos-2's weights are available. Without them, the ordinary forecast is made.
    fn obtain_weights(&self) -> bool {
        let result = self.options.weights.download_if_missing();
        result
            .inspect_err(|error| print_notes([&format!("The forecast was made without Chronos-2. {error}")]))
            .is_ok()
    }

    fn run_forecast(
        &self,
        quick: &AutoForecastPlan,
        executor: &TaskExecutor,
        reading: &ParsedTable,
    ) -> Result<Results> {
        let study = runner::plan_experiment(input::validate_experiment(&quick.document)?, executor)?;
        let reading = ParsedTable { notes: [&reading.notes[..], &quick.notes].concat(), ..reading.clone() };
        let results = runner::run_experiment(study, executor, &reading, &self.options)?;
        Ok(quick.validate_results(results)?)
    }

    fn format_results(&self, all: &[&Results]) -> String {
        match self.csv {
            true => export::format_delimited(&export::export_forecasts(all), b','),
            false => all.iter().map(|results| format_quick_forecast(results)).collect::<Vec<_>>().join("\n"),
        }
    }
}
