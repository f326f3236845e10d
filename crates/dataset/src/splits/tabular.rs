//! Splits tabular rows into a test set and resamples, as R's rsample does.

use holdout_spec::text::{format_list, format_thousands, pluralize};
use holdout_spec::{Diagnostic, Experiment, JsonPath, Resampling, Split, SplitColumn};
use holdout_table::MISSING_CODE;
use itertools::Itertools;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

use super::fold::{Fold, Folds, MIN_TRAINING_ROWS, resolve_row_count};
use crate::metadata::{CategoricalColumn, DatasetMetadata};
use crate::rows::Rows;

const MAX_LEAVE_ONE_OUT_ROWS: usize = 3000;
const MAX_FOLDS: usize = 1000;
/// Limit on rows × resamples.
const MAX_RESAMPLED_ROWS: usize = 40_000_000;
/// The number of training rows on which each candidate's in-sample score is computed.
const IN_SAMPLE_ROW_COUNT: usize = 2000;

pub struct Splitter<'a> {
    metadata: &'a DatasetMetadata,
    generator: Pcg64Mcg,
}

pub fn build_folds(experiment: &Experiment, metadata: &DatasetMetadata) -> Result<Folds, Diagnostic> {
    let mut splitter = Splitter::new(metadata, experiment.seed);
    let (usable, split) = (metadata.target.len(), &experiment.split);
    let (all, labels) = (Rows::from(0..usable), splitter.get_labels(split.get_split_column()));
    let mut resamples = Vec::new();
    let (test, path) = match (split, labels) {
        (Split::Column { column }, Some(labels)) => {
            let path = JsonPath::from_dotted("split.column");
            let roles = labels.names.iter().map(|name| name.to_lowercase()).collect_vec();
            let has_role = |role: &str| {
                let is_match = roles.iter().map(|name| name == role).collect_vec();
                move |row: usize| is_match[labels.codes[row] as usize]
            };
            let invalid_roles =
                roles.iter().filter(|role| !["train", "test", "validation"].contains(&role.as_str()));
            let invalid_roles = invalid_roles
                .map(|role| format!("\"{role}\""))
                .chain(labels.has_missing(&all).then(|| "empty cells".into()));
            if let invalid_roles @ [_, ..] = &invalid_roles.collect_vec()[..] {
                return Err(path.to_diagnostic(format!(
                    "\"{column}\" may contain only train, test and validation, but it contains {}.",
                    format_list(invalid_roles)
                )));
            }
            let test = split_rows(&all, has_role("test"));
            if roles.iter().any(|role| role == "validation") {
                resamples.push(split_rows(&test.train, has_role("validation")));
            }
            (test, path)
        }
        (&Split::Group { test, .. }, Some(labels)) => {
            let (mut is_test, mut remaining_count) = (vec![false; usable], resolve_row_count(test, usable));
            for group in splitter.shuffle_groups(&all, labels) {
                // A group joins the test set if that brings the set closer to the requested size.
                if 2 * remaining_count >= group.len() || remaining_count == resolve_row_count(test, usable) {
                    group.iter().for_each(|&row| is_test[row] = true);
                    remaining_count = remaining_count.saturating_sub(group.len());
                }
            }
            (split_rows(&all, |row| is_test[row]), JsonPath::from_dotted("split.test"))
        }
        (&(Split::Random { test, .. } | Split::Group { test, .. } | Split::Time { test, .. }), _) => {
            (splitter.build_holdout_fold(&all, test, labels), JsonPath::from_dotted("split.test"))
        }
        (Split::Column { .. }, None) => unreachable!("an outline has the labels of every key"),
        (Split::All, _) => unreachable!("nothing is dealt where every row is a test row"),
    };
    check_fold_sizes(&test, &path)?;

    let mut inner = Vec::new();
    if let Some(resampling) = &experiment.resampling {
        resamples = splitter.build_resamples(&test.train, resampling)?;
        if let &Resampling::Nested { inner: v, .. } = resampling {
            let strata = splitter.get_labels(resampling.get_split_column());
            for outer in &resamples {
                inner.extend(splitter.build_vfolds(&outer.train, v, strata, "resampling.inner")?);
            }
        }
    }
    resamples
        .iter()
        .chain(&inner)
        .try_for_each(|fold| check_fold_sizes(fold, &JsonPath::from_dotted("resampling")))?;
    let grid_size = metadata.prediction_grid().map_or(0, |grid| grid.point_count());
    Ok(Folds {
        test_rows: test.assess.clone(),
        training_rows: test.train.len(),
        possible_resamples: resamples.len(),
        last: test.with_assess((usable..usable + grid_size).into()),
        in_sample: resamples
            .last()
            .map(|fold| fold.with_assess(fold.train.sample_evenly(IN_SAMPLE_ROW_COUNT))),
        test: vec![test],
        resamples,
        inner,
    })
}

fn split_rows(rows: &Rows, is_assessed: impl Fn(usize) -> bool) -> Fold {
    let (train, assess) = rows.partition(is_assessed);
    Fold::new_unordered(train, assess)
}

fn check_fold_sizes(fold: &Fold, path: &JsonPath) -> Result<(), Diagnostic> {
    let (train, assess) = (fold.train.len(), fold.assess.len());
    if train >= MIN_TRAINING_ROWS && assess > 0 {
        return Ok(());
    }
    Err(path.to_diagnostic(format!(
        "This leaves {} for training and {} for evaluation. At least {MIN_TRAINING_ROWS} training rows \
         and 1 evaluation row are needed.",
        pluralize(train, "row"),
        format_thousands(assess)
    )))
}

impl<'a> Splitter<'a> {
    pub fn new(metadata: &'a DatasetMetadata, seed: u64) -> Self {
        Self { metadata, generator: Pcg64Mcg::seed_from_u64(seed) }
    }

    fn get_labels(&self, key: Option<SplitColumn>) -> Option<&'a CategoricalColumn> {
        self.metadata.labels.get(&key?.field)
    }

    /// Shuffles `rows` and sorts them by stratum, so that evenly spaced indices form a stratified sample.
    fn shuffle_rows(&mut self, rows: &Rows, strata: Option<&CategoricalColumn>) -> Vec<usize> {
        let mut order = rows.iter().collect_vec();
        order.shuffle(&mut self.generator);
        if let Some(strata) = strata {
            order.sort_by_key(|&row| strata.codes[row]);
        }
        order
    }

    /// Returns the rows of each group, with the groups shuffled. A row with a missing label is a group by itself.
    fn shuffle_groups(&mut self, rows: &Rows, labels: &CategoricalColumn) -> Vec<Vec<usize>> {
        let mut groups = vec![Vec::new(); labels.names.len()];
        for row in rows.iter() {
            match labels.codes[row] {
                MISSING_CODE => groups.push(vec![row]),
                code => groups[code as usize].push(row),
            }
        }
        groups.retain(|group| !group.is_empty());
        groups.shuffle(&mut self.generator);
        groups
    }

    fn build_holdout_fold(&mut self, rows: &Rows, size: f64, strata: Option<&CategoricalColumn>) -> Fold {
        let (order, holdout_count) =
            (self.shuffle_rows(rows, strata), resolve_row_count(size, rows.len()).min(rows.len()) as u64);
        let mut is_assessed = vec![false; rows.span().end];
        (0..holdout_count).for_each(|index| {
            is_assessed[order[((2 * index + 1) * order.len() as u64 / (2 * holdout_count)) as usize]] = true;
        });
        split_rows(rows, |row| is_assessed[row])
    }

    fn build_vfolds(
        &mut self,
        rows: &Rows,
        v: usize,
        strata: Option<&CategoricalColumn>,
        field: &str,
    ) -> Result<Vec<Fold>, Diagnostic> {
        if v > rows.len() {
            return Err(JsonPath::from_dotted(field).to_diagnostic(format!(
                "{} are too few for {v} folds. Use fewer folds.",
                pluralize(rows.len(), "training row")
            )));
        }
        let mut fold_by_row = vec![0; rows.span().end];
        self.shuffle_rows(rows, strata)
            .into_iter()
            .enumerate()
            .for_each(|(index, row)| fold_by_row[row] = index % v);
        Ok((0..v).map(|fold| split_rows(rows, |row| fold_by_row[row] == fold)).collect())
    }

    pub fn build_resamples(&mut self, rows: &Rows, resampling: &Resampling) -> Result<Vec<Fold>, Diagnostic> {
        let labels = self.get_labels(resampling.get_split_column());
        let resamples = match *resampling {
            Resampling::Vfold { v, repeats, .. } => v * repeats,
            Resampling::Nested { v, inner, .. } => v * (inner + 1),
            Resampling::GroupVfold { v, .. } | Resampling::Bootstrap { times: v, .. } => v,
            Resampling::Column { .. } => labels.map_or(0, |labels| labels.names.len().min(MAX_FOLDS + 1)),
            _ => 1,
        };
        if resamples.saturating_mul(rows.len()) > MAX_RESAMPLED_ROWS {
            return Err(JsonPath::from_dotted("resampling").to_diagnostic(format!(
                "{} of {} are too many. The limit for this table is {}.",
                pluralize(resamples, "resample"),
                pluralize(rows.len(), "row"),
                format_thousands(MAX_RESAMPLED_ROWS / rows.len())
            )));
        }
        match (resampling, labels) {
            (&Resampling::Vfold { v, repeats, .. }, strata) => (0..repeats)
                .map(|_| self.build_vfolds(rows, v, strata, "resampling.v"))
                .flatten_ok()
                .collect(),
            (&Resampling::Nested { v, .. }, strata) => self.build_vfolds(rows, v, strata, "resampling.v"),
            (&Resampling::Validation { size, .. }, strata) => {
                Ok(vec![self.build_holdout_fold(rows, size, strata)])
            }
            (Resampling::Loo, _) if rows.len() > MAX_LEAVE_ONE_OUT_ROWS => {
                Err(JsonPath::from_dotted("resampling.kind").to_diagnostic(format!(
                    "Leave-one-out is limited to {} training rows, but there are {}. Use cross-validation instead.",
                    format_thousands(MAX_LEAVE_ONE_OUT_ROWS),
                    format_thousands(rows.len())
                )))
            }
            (Resampling::Loo, _) => {
                Ok(rows.iter().map(|left_out| split_rows(rows, |row| row == left_out)).collect())
            }
            (&Resampling::Bootstrap { times, .. }, strata) => {
                let order = self.shuffle_rows(rows, strata);
                let is_same_stratum =
                    |&a: &usize, &b: &usize| strata.is_none_or(|labels| labels.codes[a] == labels.codes[b]);
                Ok((0..times)
                    .map(|_| self.draw_bootstrap_fold(rows, order.chunk_by(is_same_stratum)))
                    .collect())
            }
            (&Resampling::GroupVfold { v, .. }, Some(labels)) => {
                let groups = self.shuffle_groups(rows, labels);
                if v > groups.len() {
                    let message = format!(
                        "The training set has {}, which is too few for {v} folds. Use fewer folds.",
                        pluralize(groups.len(), "group")
                    );
                    return Err(JsonPath::from_dotted("resampling.v").to_diagnostic(message));
                }
                let mut fold_by_row = vec![0; rows.span().end];
                groups
                    .iter()
                    .enumerate()
                    .for_each(|(index, group)| group.iter().for_each(|&row| fold_by_row[row] = index % v));
                Ok((0..v).map(|fold| split_rows(rows, |row| fold_by_row[row] == fold)).collect())
            }
            (Resampling::Column { column }, Some(labels)) => {
                let mut is_used = vec![false; labels.names.len()];
                for &code in rows.select_values(&labels.codes).iter() {
                    if code != MISSING_CODE {
                        is_used[code as usize] = true;
                    }
                }
                let used = is_used.into_iter().positions(|is_fold_used| is_fold_used).collect_vec();
                if labels.has_missing(rows) || !(2..=MAX_FOLDS).contains(&used.len()) {
                    let message = format!(
                        "\"{column}\" must assign every training row to a fold, and define between 2 and {} folds.",
                        format_thousands(MAX_FOLDS)
                    );
                    return Err(JsonPath::from_dotted("resampling.column").to_diagnostic(message));
                }
                Ok(used
                    .into_iter()
                    .map(|fold| split_rows(rows, |row| labels.codes[row] as usize == fold))
                    .collect())
            }
            _ => unreachable!("a table is not resampled by time, and an outline has the labels of every key"),
        }
    }

    fn draw_bootstrap_fold<'b>(&mut self, rows: &Rows, strata: impl Iterator<Item = &'b [usize]>) -> Fold {
        let mut draws = vec![0; rows.span().end];
        for stratum in strata {
            (0..stratum.len()).for_each(|_| {
                draws[stratum[self.generator.random_range(0..stratum.len() as u32) as usize]] += 1;
            });
        }
        Fold::new_unordered(
            rows.iter().flat_map(|row| std::iter::repeat_n(row, draws[row])).collect(),
            rows.iter().filter(|&row| draws[row] == 0).collect(),
        )
    }
}
