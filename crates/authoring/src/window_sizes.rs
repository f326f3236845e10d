//! Fits the horizon, the windows and the resamples of an experiment to a shorter file.

use holdout_spec::{ExperimentJson, JsonPath, Resampling};
use serde_json::{Value, json};

/// The horizon is the question that the experiment answers, so it changes only if the file is shorter than this many
/// horizons: one lacks targets, one is purged before the test set, one before the validation set, and one remains.
const MIN_HORIZONS_PER_FILE: usize = 4;
/// Time folds whose first training set would be smaller are replaced with a rolling origin.
const MIN_FIRST_FOLD_ROWS: usize = 4;

/// The paths of the row counts, each with the divisor of the available rows that gives its maximum.
const WINDOW_DIVISORS: [(&str, usize); 5] = [
    ("split.test", 5),
    ("resampling.assess", 10),
    ("split.window", 2),
    ("resampling.window", 2),
    ("resampling.initial", 2),
];

/// Shortens the windows of `document` that would not fit into `row_count` rows.
pub(crate) fn shrink_windows(document: &mut ExperimentJson, row_count: usize) {
    let horizon = JsonPath::from_dotted("target.horizon")
        .find_mut(&mut document.0)
        .map_or(1, |horizon| clamp_lengths(horizon, row_count / MIN_HORIZONS_PER_FILE));
    // A window takes at most a third of the rows that a long horizon leaves, so that some remain to train on.
    let unpurged_count = row_count.saturating_sub((MIN_HORIZONS_PER_FILE - 1) * horizon);
    let max_window = (unpurged_count / 3).max(2).min(row_count / 5);
    let mut lookback = 0;
    for feature in document.0.get_mut("features").and_then(Value::as_array_mut).into_iter().flatten() {
        for (key, max_length) in [("windows", max_window), ("lags", usize::MAX)] {
            lookback =
                lookback.max(feature.get_mut(key).map_or(0, |lengths| clamp_lengths(lengths, max_length)));
        }
    }
    let purged_count = horizon.saturating_sub(1);
    let origin_count = row_count.saturating_sub(purged_count.saturating_add(lookback));
    let (test_path, is_series) =
        (JsonPath::from_dotted("split.test"), document.get_text("data.time").is_some());
    let test_size = document.with_defaults().get(&test_path).and_then(Value::as_f64).unwrap_or(0.0);
    let is_test_fraction = is_series && test_size < 1.0;

    let mut counts = WINDOW_DIVISORS.map(|(keys, _)| {
        document.get(&JsonPath::from_dotted(keys)).and_then(Value::as_u64).unwrap_or(0) as usize
    });
    if is_test_fraction {
        counts[0] = (test_size * origin_count as f64).ceil() as usize;
    }
    let training_count = counts[2..].iter().fold(row_count / 4, |largest, &count| largest.max(count));
    let required_count = counts[0].saturating_add(counts[1]).saturating_add(training_count);
    if required_count > origin_count.saturating_sub(2 * purged_count).min(row_count - row_count / 10) {
        let available_count = row_count.saturating_sub(3 * purged_count);
        for (index, (keys, divisor)) in WINDOW_DIVISORS.into_iter().enumerate() {
            let max_count = (available_count / divisor).max(1);
            if counts[index] > max_count {
                counts[index] = max_count;
                // A fraction remains a fraction, because a control may have limits in that unit.
                let percent = (100 * max_count / origin_count.max(1)).clamp(1, 50);
                let size = if index == 0 && is_test_fraction {
                    json!(percent as f64 / 100.0)
                } else {
                    json!(max_count)
                };
                document.set(&JsonPath::from_dotted(keys), Some(size));
            }
        }
    }
    if purged_count > 0 {
        fit_resamples(
            document,
            origin_count.saturating_sub(counts[0].saturating_add(purged_count)),
            purged_count,
        );
    }
}

/// Clamps the number or the list of numbers `lengths` to `max_length`, and returns the largest.
fn clamp_lengths(lengths: &mut Value, max_length: usize) -> usize {
    if let Value::Array(items) = lengths {
        let largest = items.iter_mut().map(|length| clamp_lengths(length, max_length)).max();
        items.dedup();
        return largest.unwrap_or(0);
    }
    let length = lengths.as_u64().unwrap_or(0);
    let clamped = length.min(max_length.max(1) as u64);
    if clamped < length {
        *lengths = clamped.into();
    }
    clamped as usize
}

/// Moves the first validation set later if purging `purged_count` rows would leave it too few rows to train on.
fn fit_resamples(document: &mut ExperimentJson, training_count: usize, purged_count: usize) {
    let Ok(experiment) = document.validate() else { return };
    let available_count = training_count.saturating_sub(purged_count);
    let initial = (available_count / 2).max(2);
    match experiment.resampling {
        Some(Resampling::TimeFolds { v })
            if training_count / (v + 1) < purged_count + MIN_FIRST_FOLD_ROWS =>
        {
            let assess = (available_count / 2 / v).max(1);
            document.0["resampling"] =
                json!({"kind": "rolling", "initial": initial, "assess": assess, "step": assess});
        }
        Some(Resampling::Rolling { window: None, initial: None, assess, .. })
            if training_count / 2 + assess > available_count =>
        {
            document.set(&JsonPath::from_dotted("resampling.initial"), Some(initial.into()));
        }
        _ => {}
    }
}
