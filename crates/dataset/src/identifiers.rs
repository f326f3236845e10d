//! Columns that identify rows or subjects, and so must not be learned from.

use holdout_table::names::NameWords;
use holdout_table::{Column, MISSING_CODE, Values};
use itertools::Itertools;
use serde::{Deserialize, Serialize};

/// With fewer rows, distinct values prove nothing.
const MIN_ROW_COUNT: usize = 20;
/// A column with fewer values is a category.
const MIN_SUBJECT_COUNT: usize = 10;
/// An identifier of something unknown, such as `plot_id`, names subjects if they have at most this many rows on average.
const MAX_ROWS_PER_UNKNOWN_SUBJECT: usize = 20;

/// A column such as `patient_id`, in which some values have several rows.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Subjects {
    pub column: String,
    pub count: usize,
}

/// Whether `column` only names the rows.
pub fn is_row_id(column: &Column) -> bool {
    match &column.values {
        Values::Text { levels, codes } => codes.len() >= MIN_ROW_COUNT && levels.len() == codes.len(),
        Values::Number(numbers) => {
            let is_unique =
                || are_integers(numbers) && numbers.iter().map(|number| number.to_bits()).all_unique();
            (numbers.len() >= MIN_ROW_COUNT && is_counter(numbers) && !names_variable(&column.name))
                || (NameWords::new(&column.name).is_identifier() && is_unique())
        }
        _ => false,
    }
}

/// Whether `name` is that of a quantity which an experiment may raise in steps of one. `X` is R's name for row numbers.
fn names_variable(name: &str) -> bool {
    name == "x" || NameWords::new(name).contains_any("t dose age concentration temperature depth distance")
}

/// Whether `numbers` rise by one from row to row. They tell a model how the file was sorted.
pub fn is_counter(numbers: &[f64]) -> bool {
    numbers.iter().tuple_windows().all(|(previous, number)| number - previous == 1.0)
}

fn are_integers(numbers: &[f64]) -> bool {
    numbers.iter().all(|number| number.fract() == 0.0 || number.is_nan())
}

impl Subjects {
    /// Of `columns`, the first that names subjects with repeated rows. A name such as `patient` counts before `plot_id`.
    pub fn find<'a>(columns: impl Iterator<Item = &'a Column>) -> Option<Self> {
        let named = columns.map(|column| (column, NameWords::new(&column.name)));
        let candidates = named.filter(|(_, name)| name.is_subject_name() || name.is_identifier());
        candidates.sorted_by_key(|(_, name)| !name.is_subject_name()).find_map(|(column, name)| {
            let sizes = count_group_sizes(column)?;
            let (count, row_count) = (sizes.len(), sizes.iter().sum::<usize>());
            let is_subject = name.is_subject_name()
                || name.as_slice() == ["id"]
                || row_count <= MAX_ROWS_PER_UNKNOWN_SUBJECT * count;
            let has_repeats =
                20 * (row_count - count) >= row_count && sizes.iter().all(|size| 4 * size <= row_count);
            (is_subject && has_repeats && count >= MIN_SUBJECT_COUNT)
                .then(|| Self { column: column.name.clone(), count })
        })
    }
}

/// The number of rows with each value. `None` unless the column holds text or integers.
fn count_group_sizes(column: &Column) -> Option<Vec<usize>> {
    let keys = match &column.values {
        Values::Text { codes, .. } => {
            codes.iter().filter(|&&code| code != MISSING_CODE).map(|&code| code.into()).collect_vec()
        }
        Values::Number(numbers) if are_integers(numbers) => {
            numbers.iter().filter(|number| !number.is_nan()).map(|&number| number as i64).collect_vec()
        }
        _ => return None,
    };
    Some(keys.into_iter().sorted_unstable().dedup_with_count().map(|(size, _)| size).collect())
}
