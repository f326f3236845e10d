use crate::{Bootstrap, compute_mean};

/// The model confidence set of Hansen, Lunde and Nason (2011), by their range statistic. Gives a p-value for
/// each model's `losses`. At any level, the set holds the models whose p-value reaches that level.
pub fn compute_model_confidence_set(losses: &[Vec<f64>], bootstrap: Bootstrap, horizon: usize) -> Vec<f64> {
    let (model_count, row_count) = (losses.len(), losses[0].len() as f64);
    let means: Vec<f64> = losses.iter().map(|model_losses| compute_mean(model_losses)).collect();
    let centred: Vec<Vec<f64>> = losses
        .iter()
        .zip(&means)
        .map(|(model_losses, mean)| model_losses.iter().map(|loss| (loss - mean) / row_count).collect())
        .collect();
    let sums = bootstrap.resample_sums(&centred);
    let draws: Vec<Vec<f64>> =
        (0..model_count).map(|model| sums.iter().map(|resample| resample[model]).collect()).collect();
    let absolute_differences =
        |a: usize, b: usize| draws[a].iter().zip(&draws[b]).map(|(a, b)| (a - b).abs());
    let standard_error = |a, b| {
        (absolute_differences(a, b).map(|difference| difference * difference).sum::<f64>()
            / bootstrap.resample_count as f64)
            .sqrt()
    };
    let standard_errors: Vec<Vec<f64>> =
        (0..model_count).map(|a| (0..model_count).map(|b| standard_error(a, b)).collect()).collect();
    let t_statistic = |a: usize, b: usize| {
        if means[a] == means[b] { 0.0 } else { (means[a] - means[b]) / standard_errors[a][b] }
    };

    // The elimination order does not depend on the resamples.
    let (mut remaining, mut eliminated): (Vec<usize>, Vec<(usize, f64)>) =
        ((0..model_count).collect(), Vec::new());
    let range = |remaining: &[usize], model| {
        remaining.iter().map(|&other| t_statistic(model, other)).fold(0.0, f64::max)
    };
    while let Some(worst) =
        remaining.iter().map(|&model| (model, range(&remaining, model))).max_by(|a, b| a.1.total_cmp(&b.1))
    {
        remaining.retain(|&model| model != worst.0);
        eliminated.push(worst);
    }

    // Each resample's range statistic is therefore accumulated in reverse elimination order, visiting every pair
    // once.
    let (mut ranges, mut p_values) = (vec![0.0_f64; bootstrap.resample_count], vec![0.0; model_count]);
    for (step, &(model, statistic)) in eliminated.iter().enumerate().rev() {
        for &(other, _) in eliminated[step + 1..].iter().filter(|entry| standard_errors[model][entry.0] > 0.0)
        {
            let error = standard_errors[model][other];
            ranges
                .iter_mut()
                .zip(absolute_differences(model, other))
                .for_each(|(range, difference)| *range = range.max(difference / error));
        }
        let statistic = if horizon > 1 {
            correct_for_block_count(statistic, row_count / bootstrap.block_length as f64)
        } else {
            statistic
        };
        p_values[model] = ranges.iter().filter(|&&resampled_range| resampled_range >= statistic).count()
            as f64
            / bootstrap.resample_count as f64;
    }
    eliminated.iter().fold(0.0_f64, |floor, &(model, _)| {
        p_values[model] = p_values[model].max(floor);
        p_values[model]
    });
    p_values
}

/// Small-sample correction for overlapping forecasts, whose few long blocks give a noisy, downward-biased standard
/// error. Treats `statistic` as Student's t on `block_count` blocks and returns the normal deviate with the same
/// tail probability (Wallace, 1959), because the resamples are approximately normal.
fn correct_for_block_count(statistic: f64, block_count: f64) -> f64 {
    ((block_count - 1.5).max(0.5) * (statistic * statistic / block_count).ln_1p()).sqrt()
}
