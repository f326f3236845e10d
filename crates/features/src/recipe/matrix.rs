use std::borrow::Cow;
use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use holdout_dataset::{DatasetMetadata, Rows};
use holdout_models::logistic::Design;
use holdout_spec::Diagnostic;
use holdout_spec::text::{format_thousands, pluralize};

use super::values::FeatureValues;
use crate::dataset::{Dataset, FeatureType};

/// Features times rows, after any step.
const MAX_VALUES: usize = 100_000_000;
const MAX_FEATURES: usize = 30_000;

/// A subset of rows of the features. Contiguous rows are borrowed until a step changes them.
#[derive(Clone)]
pub struct FeatureMatrix<'a> {
    /// Names the rows in messages. Without it they are numbered.
    metadata: Option<&'a DatasetMetadata>,
    pub(super) rows: Rows,
    pub features: Vec<Feature<'a>>,
    /// The names that earlier steps removed. Naming one again is not an error, as removal can vary by fold.
    pub removed: Vec<Arc<str>>,
}

#[derive(Clone)]
pub struct Feature<'a> {
    pub name: Arc<str>,
    pub values: FeatureValues<'a>,
    pub feature_type: FeatureType,
    /// False if it is known to have no missing value, which skips the scan.
    pub may_have_missing: bool,
    /// The index of the dataset's feature that it derives from; `None` if it derives from several.
    pub source: Option<usize>,
}

impl Feature<'_> {
    pub fn has_missing(&self) -> bool {
        self.may_have_missing && holdout_stats::has_missing(&self.values)
    }

    /// Empty unless it is a category.
    pub fn levels(&self) -> &[String] {
        if let FeatureType::Category(levels) = &self.feature_type { levels } else { &[] }
    }

    /// Maps each value with `function` into a new feature. Missing values stay missing.
    pub fn derive_feature(
        &self,
        suffix: &str,
        feature_type: FeatureType,
        function: impl Fn(f64) -> f64,
    ) -> Feature<'static> {
        let values = self.values.iter().map(|&value| if value.is_nan() { value } else { function(value) });
        self.with_derived_values(suffix, feature_type, values.collect())
    }

    pub(super) fn with_derived_values(
        &self,
        suffix: &str,
        feature_type: FeatureType,
        values: FeatureValues<'static>,
    ) -> Feature<'static> {
        let name = format!("{}_{suffix}", self.name).into();
        Feature { name, values, feature_type, may_have_missing: self.may_have_missing, source: self.source }
    }
}

impl<'a> FeatureMatrix<'a> {
    pub fn new(dataset: &'a Dataset, rows: &Rows) -> Self {
        let feature = |index: usize| Feature {
            name: dataset.names[index].clone(),
            values: FeatureValues::Numbers(rows.select_values(&dataset.features[index])),
            feature_type: dataset.feature_types[index].clone(),
            may_have_missing: dataset.has_missing[index],
            source: Some(index),
        };
        Self {
            metadata: Some(&dataset.metadata),
            features: (0..dataset.names.len()).map(feature).collect(),
            rows: rows.clone(),
            removed: dataset.excluded.clone(),
        }
    }

    pub fn without_features(rows: &Rows) -> Self {
        Self { metadata: None, rows: rows.clone(), features: Vec::new(), removed: Vec::new() }
    }

    pub fn with_labels(self, metadata: &'a DatasetMetadata) -> Self {
        Self { metadata: Some(metadata), ..self }
    }

    /// `values` has one value for each row.
    pub fn push_feature(&mut self, name: &Arc<str>, feature_type: &FeatureType, values: Cow<'a, [f64]>) {
        self.features.push(Feature {
            name: name.clone(),
            may_have_missing: holdout_stats::has_missing(&values),
            values: FeatureValues::Numbers(values),
            feature_type: feature_type.clone(),
            source: Some(self.features.len()),
        });
    }

    /// Keeps exactly the features `names`, in that order.
    pub fn reorder_features(&mut self, names: &[Arc<str>]) -> Result<(), Diagnostic> {
        let mut features: HashMap<_, _> =
            self.features.drain(..).map(|feature| (feature.name.clone(), feature)).collect();
        for name in names {
            let missing = || Diagnostic::from_message(format!("The data is missing the feature \"{name}\"."));
            self.features.push(features.remove(name).ok_or_else(missing)?);
        }
        Ok(())
    }

    pub fn list_names(&self) -> Vec<Arc<str>> {
        self.features.iter().map(|feature| feature.name.clone()).collect()
    }

    pub fn is_empty(&self) -> bool {
        self.rows.is_empty()
    }

    pub fn len(&self) -> usize {
        self.rows.len()
    }

    pub fn rows(&self) -> &Rows {
        &self.rows
    }

    pub fn get_columns(&self) -> Vec<&[f64]> {
        self.features.iter().map(|feature| &*feature.values).collect()
    }

    pub fn to_design(&self) -> Design<'_> {
        Design::new(self.len(), self.features.iter().map(|feature| feature.values.as_term()))
    }

    pub fn select_columns(&self, columns: &[usize]) -> Vec<&[f64]> {
        columns.iter().map(|&column| &*self.features[column].values).collect()
    }

    pub fn count_missing(&self) -> usize {
        self.features.iter().flat_map(|feature| feature.values.iter()).filter(|value| value.is_nan()).count()
    }

    /// `columns` must be in ascending order.
    pub fn remove_columns(&mut self, columns: &[usize]) {
        let mut position = 0..;
        let is_named =
            |_: &mut Feature| position.next().is_some_and(|column| columns.binary_search(&column).is_ok());
        self.removed.extend(self.features.extract_if(.., is_named).map(|feature| feature.name));
    }

    /// Returns an error if `additional` more features would exceed a worker's memory limit.
    pub fn check_capacity(&self, additional: usize) -> Result<(), Diagnostic> {
        let (features, max_features) =
            (self.features.len() + additional, MAX_FEATURES.min(MAX_VALUES / self.len().max(1)));
        match features <= max_features {
            true => Ok(()),
            false => Err(Diagnostic::from_message(format!(
                "This creates {}, but the limit for this many rows is {}.",
                pluralize(features, "feature"),
                format_thousands(max_features)
            ))),
        }
    }

    /// Appends `new_features`. A duplicate name gets a numeric suffix.
    pub fn extend(&mut self, new_features: Vec<Feature<'a>>) {
        let mut used_names: HashSet<Arc<str>> =
            self.features.iter().map(|feature| feature.name.clone()).collect();
        for mut feature in new_features {
            let numbered = (2..).map(|number| Arc::from(format!("{}_{number}", feature.name)));
            let name = [feature.name.clone()]
                .into_iter()
                .chain(numbered)
                .find(|name| used_names.insert(name.clone()));
            feature.name = name.unwrap_or_default();
            self.features.push(feature);
        }
    }

    pub fn format_row_label(&self, row: usize) -> String {
        let row = self.rows.get_row(row);
        self.metadata.map_or_else(|| format!("row {}", row + 1), |metadata| metadata.format_row_label(row))
    }
}
