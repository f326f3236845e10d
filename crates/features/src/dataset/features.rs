use std::collections::HashSet;

use holdout_spec::text::{format_list, format_thousands, pluralize};
use holdout_spec::{Aggregate, DatasetSpec, Diagnostic, Feature, JsonPath, RegressorKind, Selection};
use holdout_table::Timestamp;
use itertools::Itertools;

use super::calendar::{CalendarTerm, build_dummy_terms, build_fourier_terms};
use super::carried::{CarriedValues, carry_forward};
use super::events::EventColumn;
use super::leakage::is_exact_copy;
use super::rolling::compute_rolling;
use super::time_series_table::{NumericColumn, TimeSeriesTable};

const MAX_FEATURES: usize = 25_000;
/// Features times rows: 480 MB, which a worker can hold in addition to a fit's copy.
const MAX_VALUES: usize = 60_000_000;

/// A covariate that is known in advance, in each period up to the end of the forecast.
#[derive(Clone)]
pub struct KnownCovariate {
    pub name: String,
    pub kind: RegressorKind,
    pub values: Vec<f64>,
}

/// The features by name, before any is computed.
pub struct FeaturePlan<'a> {
    sheet: &'a TimeSeriesTable,
    features: Vec<(String, FeatureSource<'a>)>,
}

#[derive(Clone, Copy)]
enum FeatureSource<'a> {
    /// A lag is a window of length 1.
    Window {
        column: &'a NumericColumn,
        stat: Aggregate,
        window: usize,
        lag: usize,
        multiply: f64,
    },
    Change {
        column: &'a NumericColumn,
        window: usize,
    },
    Future(FutureCovariate<'a>),
}

/// A covariate whose value is known before its period.
#[derive(Clone, Copy)]
enum FutureCovariate<'a> {
    Indicator(Timestamp),
    Column(&'a NumericColumn),
    Event(&'a EventColumn),
    Calendar(CalendarTerm),
}

impl FutureCovariate<'_> {
    fn evaluate(self, sheet: &TimeSeriesTable, period: usize) -> f64 {
        let time = sheet.get_time(period);
        match self {
            Self::Indicator(date) => f64::from(sheet.calendar.contains(time, date)),
            Self::Column(column) => column.values.get(period).copied().unwrap_or(f64::NAN),
            Self::Calendar(term) => term.evaluate(sheet, period),
            Self::Event(event) => event.column.values[period],
        }
    }
}

impl<'a> FeaturePlan<'a> {
    pub fn new(
        sheet: &'a TimeSeriesTable,
        framing: &DatasetSpec,
        notes: &mut Vec<String>,
    ) -> Result<Self, Diagnostic> {
        let default_features =
            [Feature::Lag { columns: Selection::Named(vec![framing.target.column.clone()]), lags: vec![1] }];
        let mut features = Vec::new();
        let mut used_names = HashSet::new();
        let mut skipped: Vec<&String> = Vec::new();
        for (index, feature) in framing.features.as_deref().unwrap_or(&default_features).iter().enumerate() {
            let path = JsonPath::from_dotted("features").index(index);
            if let Feature::Lag { columns, .. }
            | Feature::Rolling { columns, .. }
            | Feature::Change { columns, .. } = feature
            {
                skipped.extend(
                    sheet
                        .non_numeric_columns
                        .iter()
                        .map(|other| &other.name)
                        .filter(|name| columns.contains(name)),
                );
            }
            if matches!(feature, Feature::Known { columns } if columns.contains(&framing.target.column)) {
                return Err(path.key("columns").to_diagnostic(
                    "The target cannot be known in advance, because it is the column being forecast.",
                ));
            }
            for (mut name, source) in list_sources(sheet, feature, index, &path)? {
                if let Feature::Rolling { lag, .. } = feature
                    && framing.is_repeated_window(index)
                    && used_names.contains(&name)
                {
                    name = format!("{name}_lag{lag}");
                }
                if !used_names.insert(name.clone()) {
                    return Err(path.to_diagnostic(format!(
                        "This creates a second feature called \"{name}\". Remove or rename one of them."
                    )));
                }
                features.push((name, source));
                if features.len() > MAX_FEATURES {
                    return Err(path.to_diagnostic(format!(
                        "The limit is {} features.",
                        format_thousands(MAX_FEATURES)
                    )));
                }
            }
        }
        if !skipped.is_empty() {
            notes.push(format!(
                "No features were created from {}, because only numeric columns can be used.",
                format_list(skipped.iter().unique())
            ));
        }
        Ok(Self { sheet, features })
    }

    /// The first period with enough history for every lag and window.
    pub fn count_warm_up_periods(&self) -> usize {
        let needed = self.features.iter().map(|(_, source)| match *source {
            FeatureSource::Window { column, window, lag, .. } => column.start + (lag - 1) + (window - 1),
            FeatureSource::Change { column, window } => column.start + window,
            FeatureSource::Future(_) => 0,
        });
        needed.max().unwrap_or(0)
    }

    pub fn list_source_columns(&self) -> Vec<String> {
        let column = |(name, source): &(String, FeatureSource)| match source {
            FeatureSource::Window { column, .. } | FeatureSource::Change { column, .. } => {
                column.name.clone()
            }
            FeatureSource::Future(_) => name.clone(),
        };
        self.features.iter().map(column).collect()
    }

    pub fn check_size(&self, row_count: usize) -> Result<(), Diagnostic> {
        if self.features.len().saturating_mul(row_count) > MAX_VALUES {
            return Err(JsonPath::from_dotted("features").to_diagnostic(format!(
                "{} on {} exceed the limit of {} values. Use fewer columns or lags.",
                pluralize(self.features.len(), "feature"),
                pluralize(row_count, "row"),
                format_thousands(MAX_VALUES),
            )));
        }
        Ok(())
    }

    /// The future covariates in each of the first `period_count` periods.
    pub fn compute_future_covariates(&self, period_count: usize) -> Vec<KnownCovariate> {
        let column = |(name, source): &(String, FeatureSource)| {
            let FeatureSource::Future(covariate) = source else { return None };
            let kind = match covariate {
                FutureCovariate::Event(event) => event.kind,
                _ => RegressorKind::Covariate,
            };
            let values = (0..period_count).map(|period| covariate.evaluate(self.sheet, period)).collect();
            Some(KnownCovariate { name: name.clone(), kind, values })
        };
        self.features.iter().filter_map(column).collect()
    }

    /// Returns the feature names, their values at `origins`, and the forward-filled replacements of missing values.
    pub fn build(
        self,
        origins: &[usize],
        horizon: usize,
        notes: &mut Vec<String>,
    ) -> (Vec<String>, Vec<Vec<f64>>, Vec<CarriedValues>) {
        let (mut features, mut carried) = (Vec::new(), Vec::new());
        for (feature, (name, source)) in self.features.iter().enumerate() {
            let values = source.compute(self.sheet, origins, horizon);
            if let (FeatureSource::Future(FutureCovariate::Indicator(time)), false) =
                (source, values.contains(&1.0))
            {
                notes.push(format!("The indicator {name} is always 0, because {time} is never forecast."));
            }
            if let Some(column) = source.get_column().filter(|_| holdout_stats::has_missing(&values)) {
                let filled = NumericColumn {
                    name: String::new(),
                    values: carry_forward(&column.values),
                    quantity: Default::default(),
                    ..*column
                };
                let replacements =
                    source.with_column(&filled).compute(self.sheet, origins, horizon).into_iter().enumerate();
                let cells = replacements
                    .filter(|&(row, value)| values[row].is_nan() && !value.is_nan())
                    .collect_vec();
                carried.extend((!cells.is_empty()).then_some(CarriedValues { feature, cells }));
            }
            features.push(values);
        }
        (self.features.into_iter().map(|(name, _)| name).collect(), features, carried)
    }

    /// Removes the lags that at `origins` are an exact multiple of `target`, unless `is_kept` holds for their name
    /// or their column. Returns the name and the column of each.
    pub fn remove_copies(
        &mut self,
        origins: &[usize],
        horizon: usize,
        target: &[f64],
        is_kept: impl Fn(&str) -> bool,
    ) -> Vec<(String, String)> {
        let sheet = self.sheet;
        let copies = self.features.extract_if(.., |(name, source)| match *source {
            FeatureSource::Window { column, window: 1, .. } => {
                !is_kept(&column.name)
                    && !is_kept(name)
                    && is_exact_copy(&source.compute(sheet, origins, horizon), target)
            }
            _ => false,
        });
        copies.filter_map(|(name, source)| Some((name, source.get_column()?.name.clone()))).collect()
    }
}

impl<'a> FeatureSource<'a> {
    fn get_column(self) -> Option<&'a NumericColumn> {
        match self {
            Self::Window { column, .. }
            | Self::Change { column, .. }
            | Self::Future(FutureCovariate::Column(column)) => Some(column),
            Self::Future(_) => None,
        }
    }

    fn with_column(mut self, other: &'a NumericColumn) -> Self {
        if let Self::Window { column, .. }
        | Self::Change { column, .. }
        | Self::Future(FutureCovariate::Column(column)) = &mut self
        {
            *column = other;
        }
        self
    }

    fn compute(self, sheet: &TimeSeriesTable, origins: &[usize], horizon: usize) -> Vec<f64> {
        match self {
            Self::Window { column, stat, window, lag, multiply } => {
                let values = compute_rolling(&column.values, window, stat, multiply);
                origins.iter().map(|origin| values[origin + 1 - lag]).collect()
            }
            Self::Change { column, window } => {
                origins.iter().map(|&origin| column.values[origin] - column.values[origin - window]).collect()
            }
            Self::Future(covariate) => {
                origins.iter().map(|origin| covariate.evaluate(sheet, origin + horizon)).collect()
            }
        }
    }
}

type FeatureSources<'a, 'b> = Box<dyn Iterator<Item = (String, FeatureSource<'a>)> + 'b>;

fn list_sources<'a: 'b, 'b>(
    sheet: &'a TimeSeriesTable,
    feature: &'b Feature,
    feature_index: usize,
    path: &JsonPath,
) -> Result<FeatureSources<'a, 'b>, Diagnostic> {
    let selected = |selection: &'b Selection| match selection
        .find_unmatched(sheet.columns.iter().map(|column| column.name.as_str()))
    {
        Some(name) => Err(sheet.create_missing_column_error(name, &path.key("columns"))),
        None => Ok(sheet.columns.iter().filter(|column| selection.contains(&column.name))),
    };
    let from_calendar_terms =
        |terms: Result<Vec<(String, CalendarTerm)>, String>| -> Result<FeatureSources<'a, 'b>, Diagnostic> {
            let terms = terms.map_err(|message| path.to_diagnostic(message))?.into_iter();
            Ok(Box::new(
                terms.map(|(name, term)| (name, FeatureSource::Future(FutureCovariate::Calendar(term)))),
            ))
        };
    Ok(match feature {
        Feature::Columns { .. } => unreachable!("a series takes no plain columns"),
        Feature::Lag { columns, lags } => {
            Box::new(selected(columns)?.cartesian_product(lags).map(|(column, &lag)| {
                let source =
                    FeatureSource::Window { column, stat: Aggregate::Last, window: 1, lag, multiply: 1.0 };
                (format!("{}_lag{lag}", column.name), source)
            }))
        }
        &Feature::Rolling { ref columns, stat, ref windows, lag, multiply } => {
            if stat == Aggregate::Sd && windows.contains(&1) {
                return Err(path
                    .key("windows")
                    .to_diagnostic("A standard deviation needs a window of at least 2."));
            }
            let stat_name = format!("{stat:?}").to_lowercase();
            Box::new(selected(columns)?.cartesian_product(windows).map(move |(column, &window)| {
                (
                    format!("{}_{stat_name}{window}", column.name),
                    FeatureSource::Window { column, stat, window, lag, multiply },
                )
            }))
        }
        Feature::Change { columns, windows } => {
            Box::new(selected(columns)?.cartesian_product(windows).map(|(column, &window)| {
                (format!("{}_change{window}", column.name), FeatureSource::Change { column, window })
            }))
        }
        Feature::Calendar { parts } => from_calendar_terms(build_dummy_terms(sheet, parts))?,
        &Feature::Fourier { period, order } => {
            from_calendar_terms(build_fourier_terms(sheet, period, order))?
        }
        Feature::Indicator { name, time } => {
            let name = name.clone().unwrap_or_else(|| format!("is_{}", String::from(*time)));
            Box::new([(name, FeatureSource::Future(FutureCovariate::Indicator(time.0)))].into_iter())
        }
        Feature::Known { columns } => {
            let columns: Vec<_> =
                columns.iter().map(|name| sheet.find_column(name, &path.key("columns"))).try_collect()?;
            Box::new(
                columns.into_iter().map(|column| {
                    (column.name.clone(), FeatureSource::Future(FutureCovariate::Column(column)))
                }),
            )
        }
        Feature::Holiday { .. } | Feature::Event(_) => {
            let events = sheet.events.iter().filter(move |event| event.feature_index == feature_index);
            Box::new(events.map(|event| {
                (event.column.name.clone(), FeatureSource::Future(FutureCovariate::Event(event)))
            }))
        }
        Feature::Future(_) => Box::new(std::iter::empty()),
    })
}
