//! Statistics for the Data step's summaries and charts. Missing values are skipped.

mod association;
mod summary;

pub use association::{
    ClassMeans, ColumnMeans, Correlations, MAX_CLASSES, compute_class_means, compute_correlation,
    compute_correlations,
};
pub use summary::{Histogram, NumberSummary, Summary, compute_histogram, summarize_column};

fn iter_finite(numbers: &[f64]) -> impl Iterator<Item = f64> + Clone {
    numbers.iter().copied().filter(|number| number.is_finite())
}

fn keep_finite(number: f64) -> Option<f64> {
    number.is_finite().then_some(number)
}
