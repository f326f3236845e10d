//! What to say about the scores of a pretrained model.

use holdout_spec::{Chronos, Date, ModelKind, Results, Status};
use holdout_table::Frequency;

use crate::numbers::format_percent;

/// A smaller relative difference in MAE counts as no difference.
const MIN_GAIN: f64 = 0.005;

/// Warns that a score may be too good, if a pretrained model was scored on dates before its release or on undated rows.
pub fn describe_pretraining_overlap(results: &Results) -> Option<String> {
    results.models.values().find(|model| model.is_pretrained && model.status == Status::Done)?;
    let release = Date::try_from(Chronos::RELEASE_DATE.to_owned()).ok()?;
    let is_undated = results.target.frequency == Frequency::Numbered;
    // Validation periods come before the test set, and are not in the results.
    let may_overlap = is_undated
        || results.rows.resamples > 0
        || results.test.time.first().is_none_or(|first| first.0 < release.0);
    may_overlap.then(|| {
        "Chronos-2 was released in October 2025. If this series is public, the model may have been trained on the \
         earlier values that it is scored on, which would flatter its score."
            .into()
    })
}

/// Compares the backtest of the automatic forecast with and without Chronos-2.
pub fn describe_pretrained_gain(results: &Results) -> Option<String> {
    let get_mae = |is_pretrained: bool| {
        let mut models = results.models.values();
        let model =
            models.find(|model| model.model == ModelKind::Auto && model.is_pretrained == is_pretrained)?;
        Some(model.backtest.as_ref()?.overall.mae)
    };
    let (mae, base_mae) = (get_mae(true)?, get_mae(false)?);
    Some(match (base_mae - mae) / base_mae {
        _ if mae == base_mae => {
            "Chronos-2 was given no weight, because it does not improve forecasts of very short or \
                                 intermittent series."
                .into()
        }
        gain @ MIN_GAIN.. => format!("Adding Chronos-2 lowered the error by {}.", format_percent(gain)),
        gain if gain <= -MIN_GAIN && gain.is_finite() => {
            format!("Adding Chronos-2 raised the error by {}.", format_percent(-gain))
        }
        _ => "Adding Chronos-2 made no difference to the error.".into(),
    })
}
