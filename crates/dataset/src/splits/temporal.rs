//! Splits the forecast origins of a time series into a test set and resamples, and purges each boundary.

use std::ops::Range;

use holdout_spec::text::{format_thousands, pluralize};
use holdout_spec::{Diagnostic, JsonPath, Refit, Resampling, Split};

use super::fold::{Fold, Folds, MIN_TRAINING_ROWS, resolve_row_count};
use crate::rows::Rows;

/// Applies separately to the test refits and to the windows of a rolling origin.
const MAX_WINDOWS: usize = 200_000;

/// The period of each origin, and the number of periods until its target is known.
struct Purge<'a> {
    periods: &'a [usize],
    purge_gap: usize,
}

impl Purge<'_> {
    /// Builds a fold that trains on the last `window` rows whose targets are known at the first origin of `assess`.
    fn build_fold(&self, assess: Range<usize>, window: Option<usize>) -> Fold {
        let origin = self.periods[assess.start];
        let end = self.periods.partition_point(|period| period + self.purge_gap <= origin);
        Fold::new_chronological(window.map_or(0, |window| end.saturating_sub(window))..end, assess)
    }
}

pub(super) fn split_by_time(
    periods: &[usize],
    horizon: usize,
    split: &Split,
    resampling: Option<&Resampling>,
) -> Result<Folds, Diagnostic> {
    let &Split::Time { test, refit, window, every, purge, step } = split else {
        unreachable!("a series is split by time")
    };
    let purge = Purge { periods, purge_gap: if purge { horizon } else { 1 } };
    let usable = periods.len();
    let held_out = resolve_row_count(test, usable);
    let test_rows = usable.saturating_sub(held_out)..usable;
    let training_rows =
        if test_rows.is_empty() { 0 } else { purge.build_fold(test_rows.clone(), None).train.len() };
    if training_rows < MIN_TRAINING_ROWS {
        let horizon_advice = if horizon > 1 && 2 * horizon > usable {
            format!(", forecast fewer than {} periods ahead", format_thousands(horizon))
        } else {
            String::new()
        };
        return Err(JsonPath::from_dotted("split.test").to_diagnostic(format!(
            "Holding out {} of {} leaves {} for training. Hold out fewer rows{horizon_advice}, or use more data.",
            format_thousands(held_out),
            pluralize(usable, "usable row"),
            format_thousands(training_rows),
        )));
    }
    if let Some(window) = window {
        check_window(window, training_rows, "before the test set", JsonPath::from_dotted("split.window"))?;
    }
    let mut test = match refit {
        Refit::Never => vec![purge.build_fold(test_rows.clone(), window)],
        _ => {
            let every = every.unwrap_or(1);
            check_window_count(test_rows.len().div_ceil(every), "split.every", "Refit less often")?;
            test_rows
                .clone()
                .step_by(every)
                .map(|row| purge.build_fold(row..usable.min(row + every), window))
                .collect()
        }
    };
    let mut test_rows = Rows::from(test_rows);
    if let Some(step @ 2..) = step {
        let thin_rows = |rows: &Rows| -> Rows {
            rows.iter().filter(|row| (usable - 1 - row).is_multiple_of(step)).collect()
        };
        test.iter_mut().for_each(|fold| fold.assess = thin_rows(&fold.assess));
        test.retain(|fold| !fold.assess.is_empty());
        test_rows = thin_rows(&test_rows);
    }
    let (resamples, possible_resamples) = resampling
        .map_or(Ok((Vec::new(), 0)), |resampling| build_time_resamples(&purge, training_rows, resampling))?;
    let last =
        Fold::new_chronological(window.map_or(0, |window| usable - window)..usable, usable..usable + 1);
    Ok(Folds {
        test_rows,
        inner: Vec::new(),
        in_sample: None,
        training_rows,
        test,
        resamples,
        last,
        possible_resamples,
    })
}

/// Returns the resamples, and their count before the `last` option limits them.
fn build_time_resamples(
    purge: &Purge,
    rows: usize,
    resampling: &Resampling,
) -> Result<(Vec<Fold>, usize), Diagnostic> {
    match *resampling {
        Resampling::Rolling { window, initial, assess, step, last } => {
            let path =
                JsonPath::from_dotted("resampling").key(if initial.is_some() { "initial" } else { "window" });
            if assess >= rows {
                let message =
                    format!("Training and validation together have only {}.", pluralize(rows, "row"));
                return Err(JsonPath::from_dotted("resampling.assess").to_diagnostic(message));
            }
            let min_train_size = window.or(initial).unwrap_or((rows / 2).max(MIN_TRAINING_ROWS));
            let max_train_size = purge.build_fold(rows - assess..rows, None).train.len();
            check_window(min_train_size, max_train_size, "before the last validation rows", path)?;
            let fold = |start: usize| purge.build_fold(start..start + assess, window);
            let first = purge
                .periods
                .partition_point(|&origin| origin < purge.periods[min_train_size - 1] + purge.purge_gap);
            let starts = (first..rows - assess + 1).step_by(step);
            let (possible_count, kept_count) = (starts.len(), starts.len().min(last.unwrap_or(usize::MAX)));
            check_window_count(
                kept_count,
                "resampling.last",
                "Use only the latest windows, or put more rows between origins",
            )?;
            Ok((starts.skip(possible_count - kept_count).map(fold).collect(), possible_count))
        }
        Resampling::TimeFolds { v } => {
            let size = rows / (v + 1);
            let blocks = (1..=v).rev().map(|back| rows - back * size..rows - (back - 1) * size);
            if size == 0
                || blocks.clone().any(|block| purge.build_fold(block, None).train.len() < MIN_TRAINING_ROWS)
            {
                let message = format!(
                    "{} are too few for {v} folds. Use fewer folds.",
                    pluralize(rows, "training row")
                );
                return Err(JsonPath::from_dotted("resampling.v").to_diagnostic(message));
            }
            Ok((blocks.map(|block| purge.build_fold(block, None)).collect(), v))
        }
        _ => unreachable!("a series is resampled by time"),
    }
}

fn check_window_count(windows: usize, field: &str, advice: &str) -> Result<(), Diagnostic> {
    if windows <= MAX_WINDOWS {
        return Ok(());
    }
    let (windows, limit) = (format_thousands(windows), format_thousands(MAX_WINDOWS));
    Err(JsonPath::from_dotted(field)
        .to_diagnostic(format!("This makes {windows} windows, but the limit is {limit}. {advice}.")))
}

fn check_window(window: usize, available: usize, location: &str, path: JsonPath) -> Result<(), Diagnostic> {
    if window < MIN_TRAINING_ROWS {
        Err(path.to_diagnostic(format!("A window needs at least {MIN_TRAINING_ROWS} rows.")))
    } else if window > available {
        let (window, available) = (pluralize(window, "row"), format_thousands(available));
        Err(path.to_diagnostic(format!(
            "A window of {window} is too long, because only {available} come {location}. Use a shorter window."
        )))
    } else {
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn create_split(test: f64, refit: Refit, window: Option<usize>, purge: bool) -> Split {
        Split::Time { test, refit, window, every: None, purge, step: None }
    }

    fn list_spans(folds: &[Fold]) -> Vec<(Range<usize>, Range<usize>)> {
        folds.iter().map(|fold| (fold.train.span(), fold.assess.span())).collect()
    }

    fn create_periods(count: usize) -> Vec<usize> {
        (0..count).collect()
    }

    #[test]
    fn time_folds_match_scikit_learns_time_series_split() {
        let resampling = Some(&Resampling::TimeFolds { v: 3 });
        let folds =
            split_by_time(&create_periods(30), 1, &create_split(0.1, Refit::Never, None, true), resampling)
                .unwrap();
        assert_eq!(list_spans(&folds.test), [(0..27, 27..30)]);
        assert_eq!(list_spans(&folds.resamples), [(0..9, 9..15), (0..15, 15..21), (0..21, 21..27)]);
    }

    #[test]
    fn every_boundary_is_purged_and_a_window_counts_what_is_left() {
        let rolling =
            Resampling::Rolling { window: Some(5), initial: None, assess: 2, step: 3, last: Some(2) };
        let folds = split_by_time(
            &create_periods(20),
            3,
            &create_split(2.0, Refit::Rolling, Some(6), true),
            Some(&rolling),
        )
        .unwrap();
        assert_eq!(list_spans(&folds.test), [(10..16, 18..19), (11..17, 19..20)]);
        assert_eq!(list_spans(&folds.resamples), [(3..8, 10..12), (6..11, 13..15)]);
        assert_eq!(folds.possible_resamples, 3);
    }

    #[test]
    fn purging_counts_periods_not_rows_and_can_be_turned_off() {
        let with_a_gap = [0, 1, 2, 3, 4, 7, 8];
        let first_fit = |periods: &[usize], purge| {
            split_by_time(periods, 3, &create_split(2.0, Refit::Expanding, None, purge), None).unwrap().test
                [0]
            .train
            .span()
        };
        assert_eq!(first_fit(&with_a_gap, true), 0..5);
        assert_eq!(first_fit(&create_periods(7), true), 0..3);
        assert_eq!(first_fit(&create_periods(7), false), 0..5);
    }

    #[test]
    fn a_step_keeps_evenly_spaced_test_origins_that_end_at_the_last() {
        let split = Split::Time {
            test: 10.0,
            refit: Refit::Expanding,
            window: None,
            every: Some(3),
            purge: true,
            step: Some(4),
        };
        let folds = split_by_time(&create_periods(30), 1, &split, None).unwrap();
        assert_eq!(Vec::from_iter(folds.test_rows.iter()), [21, 25, 29]);
        assert_eq!(list_spans(&folds.test), [(0..20, 21..22), (0..23, 25..26), (0..29, 29..30)]);
    }

    #[test]
    fn a_window_that_does_not_fit_is_named() {
        let diagnostic =
            split_by_time(&create_periods(20), 1, &create_split(5.0, Refit::Rolling, Some(16), true), None)
                .unwrap_err();
        assert_eq!(
            diagnostic.to_string(),
            "split.window: A window of 16 rows is too long, because only 15 come before the test set. Use a shorter window."
        );
    }
}
