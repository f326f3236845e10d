//! Features and a target for each usable forecast origin. A feature reads no value after its origin.

pub(crate) mod calendar;
mod carried;
mod categorical;
mod covariates;
mod derive;
mod events;
mod external_forecasts;
mod extremes;
mod features;
mod formula;
mod holiday;
mod known_columns;
mod leakage;
mod public_holidays;
mod quantity;
mod rolling;
mod row_filter;
mod scenario;
mod season_slots;
mod skipped;
mod storage;
mod tabular;
mod time_series_table;
mod unfinished;

use std::sync::Arc;

use holdout_codec::hash_value;
use holdout_dataset::{DatasetMetadata, DatasetRequest, RowIndex, TimeIndex};
use holdout_spec::text::{format_list, pluralize};
use holdout_spec::{Aggregate, Diagnostic, JsonPath, Levels};
use holdout_table::{Column, Table, Values};
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use self::carried::CarriedValues;
use self::categorical::encode_target;
use self::external_forecasts::ForecastColumns;
use self::features::FeaturePlan;
use self::leakage::{describe_exclusion, is_exact_copy, is_kept_by_name};
use self::rolling::compute_rolling;
use self::skipped::SkippedPeriods;
use self::tabular::build_tabular_dataset;

pub use self::carried::carry_forward;
pub use self::categorical::convert_to_numbers;
pub use self::covariates::CovariateColumn;
pub use self::extremes::has_extremes;
pub use self::features::KnownCovariate;
pub use self::holiday::get_holiday_date;
pub use self::row_filter::DerivedTable;
pub use self::season_slots::SeasonSlots;
pub use self::storage::FeatureStorage;
pub use self::tabular::{derive_table, find_column};
pub use self::time_series_table::{TimeSeriesTable, create_series};
pub use self::unfinished::drop_unfinished_period;

/// What a feature's numbers stand for.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FeatureType {
    Number,
    /// Days since 1970.
    Date,
    /// Indices into these levels.
    Category(Arc<[String]>),
}

impl FeatureType {
    /// Returns the type as a saved model stores it. In a category, a level that `codes` lack loses its name, and an
    /// appended level stands for every unknown one.
    pub fn to_training_levels(&self, codes: &[f64]) -> Self {
        let Self::Category(levels) = self else { return self.clone() };
        let counts = holdout_stats::count_codes(codes);
        // The steps `other` and `unknown` pool levels under these names.
        let is_kept = |code: usize, name: &str| {
            counts.get(code).is_some_and(|&count| count > 0) || ["other", "unknown"].contains(&name)
        };
        let names = levels
            .iter()
            .enumerate()
            .map(|(code, name)| if is_kept(code, name) { name.clone() } else { String::new() });
        Self::Category(names.chain([String::new()]).collect())
    }
}

#[derive(Clone)]
pub struct Dataset {
    pub metadata: DatasetMetadata,
    pub names: Vec<Arc<str>>,
    /// The source column of each feature, or else the feature's name.
    pub source_columns: Vec<String>,
    /// The periods of the usable origins, and then the last known one, from which the future is forecast.
    pub origins: Vec<usize>,
    /// One value of each feature for each origin.
    pub features: Vec<FeatureStorage>,
    pub feature_types: Vec<FeatureType>,
    skipped: SkippedPeriods,
    pub has_missing: Vec<bool>,
    carried: Arc<[CarriedValues]>,
    /// Features and columns that no model receives, although a recipe may name them.
    pub excluded: Vec<Arc<str>>,
    /// The seasonal position of each period of `metadata.calendar`.
    pub season_slots: SeasonSlots,
    /// The target's column in each period, multiplied but not aggregated.
    pub values: Vec<f64>,
    pub aggregate: Aggregate,
    /// The factor that `values` include.
    pub multiplier: f64,
    /// The future covariates in each period of `metadata.calendar`.
    pub regressors: Vec<KnownCovariate>,
    /// The request's `covariate_columns`.
    pub covariates: Vec<CovariateColumn>,
    /// Whether the seasonal periods come from `target.seasons`.
    pub has_given_seasons: bool,
    pub levels: Levels,
    /// The external forecasts, one value of each for each row.
    pub external_forecasts: ForecastColumns,
}

impl Dataset {
    pub fn new(table: &Arc<Table>, spec: &DatasetRequest) -> Result<Self, Diagnostic> {
        let dataset = if spec.framing.data.is_series() {
            Self::from_series(table, spec)
        } else {
            build_tabular_dataset(table, spec)
        }?;
        dataset.check_extremes(&spec.framing.target.column)?;
        Ok(dataset)
    }

    fn from_series(table: &Table, spec: &DatasetRequest) -> Result<Self, Diagnostic> {
        let DatasetRequest { framing, target_lag_count: own_values, .. } = spec;
        let (target, horizon, max_horizon) =
            (&framing.target, spec.horizon, framing.target.largest_horizon());
        let mut sheet = TimeSeriesTable::new(table, framing)?;
        if spec.supplied.tests_all {
            sheet.prepend_empty_periods(max_horizon);
        }
        let supplied =
            ForecastColumns::new(spec, |name, path| Ok(sheet.find_column(name, path)?.values.clone()))?;
        let column = sheet.find_column(&target.column, &JsonPath::from_dotted("target.column"))?;
        if target.aggregate == Aggregate::Sd && horizon < 2 {
            return Err(JsonPath::from_dotted("target.horizon")
                .to_diagnostic("A standard deviation needs at least 2 periods."));
        }
        let span = |horizon| if target.aggregate == Aggregate::Last { 1 } else { horizon };
        let series_at =
            |horizon| compute_rolling(&column.values, span(horizon), target.aggregate, target.multiply);
        let (latest, values) =
            (series_at(horizon), compute_rolling(&column.values, 1, Aggregate::Last, target.multiply));
        // The longest span contains the others, so a value that it has exists at every horizon.
        let longest = series_at(max_horizon);
        let target_lag_start =
            if *own_values > 0 { column.start + span(max_horizon) + own_values - 2 } else { 0 };
        let target_start =
            (column.start + span(max_horizon) - 1).saturating_sub(target.horizons[0].max(span(max_horizon)));

        let measure = target.measure.unwrap_or_else(|| column.infer_measure());
        let target_unit = column.quantity.unit.clone().filter(|_| target.multiply == 1.0);

        let mut notes = std::mem::take(&mut sheet.notes);
        let mut assumptions = sheet.assumptions.clone();
        let mut plan = FeaturePlan::new(&sheet, framing, &mut notes)?;
        let first = plan.count_warm_up_periods().max(target_lag_start).max(target_start);
        let observed_length = values.iter().rposition(|value| !value.is_nan()).map_or(0, |last| last + 1);
        let has_target_lags = |origin: usize| (0..*own_values).all(|lag| !longest[origin - lag].is_nan());
        let is_usable = |&origin: &usize| {
            let mut ends = target.horizons.iter().filter(|&&end_horizon| end_horizon >= span(max_horizon));
            ends.all(|horizon| !longest[origin + horizon].is_nan()) && has_target_lags(origin)
        };
        let (mut periods, left_out): (Vec<usize>, Vec<usize>) =
            (first..observed_length.saturating_sub(max_horizon)).partition(is_usable);
        if periods.is_empty() {
            return Err(create_no_origins_error(
                &sheet,
                &target.column,
                observed_length,
                first + max_horizon,
            ));
        }
        if !left_out.is_empty() {
            notes.push(format!(
                "{} left out for every model, because {} is missing in that period or just before it: {}.",
                pluralize(left_out.len(), "forecast") + if left_out.len() == 1 { " was" } else { " were" },
                target.column,
                format_list(left_out.iter().map(|origin| sheet.format_row_label(origin + horizon))),
            ));
        }

        assumptions.extend(supplied.retain_complete_rows(
            spec,
            &mut periods,
            &target.horizons,
            &mut notes,
        )?);

        let is_extendable = horizon == max_horizon && target.aggregate == Aggregate::Last;
        let end = observed_length + target.ahead.filter(|_| is_extendable).unwrap_or(0).max(horizon);
        plan.check_size(end)?;
        let regressors = plan.compute_future_covariates(end);
        let unknown = regressors.iter().find_map(|KnownCovariate { name, values, .. }| {
            let period = (observed_length..end).find(|&period| values[period].is_nan())?;
            Some(format!(
                "\"{name}\" has no value for {}. Add rows with its future values and an empty target",
                sheet.format_row_label(period)
            ))
        });
        let overflows =
            (observed_length..end).any(|period| sheet.get_time(period) <= sheet.get_time(period - 1));
        let unknown = unknown.or(overflows.then(|| "its dates would pass the year 9999".into()));
        let lacks_external_forecast =
            spec.supplied.tests_all && !supplied.has_value_at(observed_length - 1 + horizon);
        let unknown = unknown
            .or(lacks_external_forecast.then(|| "the file's forecasts end with its actual values".into()));
        let dead_end = unknown.or((!has_target_lags(observed_length - 1))
            .then(|| format!("some of the latest values of {} are missing", target.column)));
        let seasons = match &target.seasons[..] {
            [] => sheet.calendar.list_seasons(),
            given => Some(given.iter().copied().filter(|&season| season > 1).sorted().collect()),
        };
        let aggregate = target.aggregate;

        let origins = [&periods[..], &[observed_length - 1]].concat();
        let unit = if target.r#as == Some(holdout_spec::TargetKind::Number) { target.multiply } else { 1.0 };
        let supplied = supplied.select_rows(&origins, horizon, unit);
        let shift_origins = |offset: usize| periods.iter().map(move |origin| origin + offset);
        let is_kept = |name: &str| name == target.column || is_kept_by_name(spec, name);
        let target = shift_origins(horizon).map(|period| latest[period]).collect_vec();
        let removed = plan.remove_copies(&periods, horizon, &target, is_kept);
        assumptions.extend(
            removed
                .iter()
                .map(|(_, column)| describe_exclusion(spec, column, "a shifted copy of the target")),
        );
        let made_of = plan.list_source_columns();
        let mut skipped = SkippedPeriods::from_origins(first, &origins);
        let (names, mut features, carried) =
            plan.build(&[&origins[..], &skipped.periods].concat(), horizon, &mut notes);
        skipped.features = features.iter_mut().map(|values| values.split_off(origins.len())).collect();
        let follows_calendar =
            seasons.iter().flatten().any(|&season| sheet.is_calendar_season(season as f64));
        let times = (0..end).map(|period| sheet.get_time(period)).collect_vec();
        let season_slots =
            if follows_calendar { SeasonSlots::new(&sheet.calendar, &times) } else { SeasonSlots::default() };
        let copies = names
            .iter()
            .zip(&features)
            .filter(|(_, values)| is_exact_copy(values, &target))
            .map(|(name, _)| name);
        if let copies @ [_, ..] = &copies.collect_vec()[..] {
            notes.push(format!(
                "The target is an exact copy of {}. Check that the file does not contain future values there.",
                format_list(copies)
            ));
        }
        let (target, classes) = encode_target(&Column::new("", Values::Number(target)), &framing.target)?;
        let metadata = DatasetMetadata {
            classes,
            labels: Default::default(),

            key: hash_value(&(spec.table, framing, horizon, &periods, &removed)),
            carried_features: carried.iter().map(|carried| names[carried.feature].clone()).collect(),
            subjects: None,
            assumptions,
            frequency: sheet.frequency,
            horizon,
            row_index: RowIndex::Temporal(TimeIndex {
                origins: shift_origins(0).map(|period| sheet.times[period]).collect(),
                times: shift_origins(horizon).map(|period| sheet.times[period]).collect(),
                latest: shift_origins(0).map(|period| latest[period]).collect(),
                series: latest[..observed_length].to_vec(),
                calendar: times,
                seasons,
                measure,
                unit: target_unit,
                covariate_units: sheet.list_covariate_units(framing),
                forecast_unavailable_reason: dead_end,
            }),
            features: names.clone(),
            target,
            periods,
            notes,
        };
        let has_gaps = features.iter().map(|values| holdout_stats::has_missing(values)).collect();
        let names = names.into_iter().map(Arc::from).collect();
        Ok(Self {
            feature_types: vec![FeatureType::Number; features.len()],
            metadata,
            names,
            source_columns: made_of,
            origins,
            features: features.into_iter().map(FeatureStorage::Owned).collect(),
            has_missing: has_gaps,
            carried: carried.into(),
            excluded: removed.iter().map(|(name, _)| name.as_str().into()).collect(),
            season_slots,
            skipped,
            values,
            aggregate,
            multiplier: framing.target.multiply,
            regressors,
            covariates: spec
                .covariate_columns
                .iter()
                .map(|name| sheet.extract_covariate(name))
                .try_collect()?,
            has_given_seasons: !framing.target.seasons.is_empty(),
            levels: framing.target.levels.clone(),
            external_forecasts: supplied,
        })
    }

    /// Returns the target's last known value at `row`, or NaN for tabular data.
    pub fn get_latest_target(&self, row: usize) -> f64 {
        self.origins.get(row).map_or(f64::NAN, |&origin| self.metadata.series()[origin])
    }
}

fn create_no_origins_error(
    sheet: &TimeSeriesTable,
    column: &str,
    observed_length: usize,
    required_length: usize,
) -> Diagnostic {
    let rows = pluralize(sheet.times.len(), "row");
    JsonPath::from_dotted("target.column").to_diagnostic(match observed_length {
        0 => format!("\"{column}\" has no values to forecast in its {rows}."),
        _ if observed_length <= required_length => {
            format!("The lags, windows and horizon use up all {rows} of \"{column}\". Shorten them.")
        }
        _ => format!(
            "\"{column}\" has too many missing values: no period has both a target value and the earlier values needed to forecast it."
        ),
    })
}
