use std::f64::consts::TAU;

use holdout_series::RegressorKind;
use jiff::ToSpan;
use jiff::civil::Date;

use crate::common::{Case, WEEKDAY_FACTORS, generate_noise, get_weekday};

fn compute_sales(date: Date) -> f64 {
    500.0 * WEEKDAY_FACTORS[get_weekday(date)]
}

#[test]
fn a_trend_and_a_weekly_pattern_continue() {
    let get_expected = |index: usize, date: Date| compute_sales(date) + 0.5 * index as f64;
    Case::new_daily(900, |index, date, noise| get_expected(index, date) + 5.0 * noise)
        .assert_forecast(0.015, get_expected);
}

#[test]
fn an_hourly_profile_differs_at_weekends() {
    let get_expected = |index: usize, date: Date| {
        let peak_hour = if get_weekday(date) < 5 { 8.0 } else { 14.0 };
        100.0 + 80.0 * (-((index % 24) as f64 - peak_hour).powi(2) / 8.0).exp()
    };
    // The origin is a Thursday night.
    let case = Case::new(1.hour(), &[24, 168, 8766], 24 * 74, 48, |index, date, noise| {
        get_expected(index, date) + 4.0 * noise
    });
    case.assert_forecast(0.06, get_expected);
}

#[test]
fn weekly_data_follows_the_year() {
    let get_expected =
        |_: usize, date: Date| 200.0 + 80.0 * (TAU * f64::from(date.day_of_year()) / 365.25).sin();
    Case::new(1.week(), &[52], 260, 13, |index, date, noise| get_expected(index, date) + 4.0 * noise)
        .assert_forecast(0.05, get_expected);
}

#[test]
fn a_spike_on_the_first_of_the_month_is_learned() {
    let get_expected = |_: usize, date: Date| compute_sales(date) * if date.day() == 1 { 3.0 } else { 1.0 };
    Case::new_daily(500, |index, date, noise| get_expected(index, date) * (1.0 + 0.03 * noise))
        .assert_forecast(0.1, get_expected);
}

#[test]
fn a_dip_on_the_last_monday_of_may_is_learned_without_a_calendar() {
    let is_holiday = |date: Date| date.month() == 5 && date.day() > 24 && get_weekday(date) == 0;
    let get_expected = |_: usize, date: Date| compute_sales(date) * if is_holiday(date) { 0.4 } else { 1.0 };
    Case::new_daily(1230, |index, date, noise| get_expected(index, date) * (1.0 + 0.03 * noise))
        .assert_forecast(0.12, get_expected);
}

#[test]
fn a_one_off_dip_in_daily_data_does_not_recur() {
    let case = Case::new_daily(1150, |index, date, noise| {
        compute_sales(date) * (1.0 + 0.03 * noise) * if (790..850).contains(&index) { 0.2 } else { 1.0 }
    });
    case.assert_forecast(0.08, |_, date| compute_sales(date));
}

#[test]
fn a_recent_level_shift_persists_and_a_last_typing_error_does_not() {
    for (start, factor, expected_factor) in [(680, 1.6, 1.6), (690, 0.6, 0.6), (699, 10.0, 1.0)] {
        let case = Case::new_daily(700, |index, date, noise| {
            compute_sales(date) * (1.0 + 0.02 * noise) * if index >= start { factor } else { 1.0 }
        });
        case.assert_forecast(0.15, |_, date| expected_factor * compute_sales(date));
    }
}

#[test]
fn covariates_act_multiplicatively_and_nonlinearly() {
    let temperatures: Vec<f64> =
        generate_noise(1, 728).iter().map(|noise| 18.0 + 6.0 * noise.clamp(-2.0, 2.0)).collect();
    let promotions: Vec<f64> = (0..728).map(|index| f64::from(index % 23 < 4)).collect();
    let get_expected = |index: usize, date: Date| {
        compute_sales(date)
            * (1.0 + 0.4 * promotions[index])
            * (0.003 * (temperatures[index] - 18.0).powi(2)).exp()
    };
    let mut case =
        Case::new_daily(700, |index, date, noise| get_expected(index, date) * (1.0 + 0.02 * noise));
    case.regressors = vec![
        ("temperature", RegressorKind::Covariate, temperatures.clone()),
        ("promotion", RegressorKind::Covariate, promotions.clone()),
        ("noise", RegressorKind::Covariate, generate_noise(2, 728)),
    ];
    case.assert_forecast(0.08, get_expected);

    let summary = case.fit_history(700).unwrap().summarise(&case.to_series(700));
    let effect = summary.effects.iter().find(|effect| effect.name == "promotion").unwrap();
    // 40% of a mean day of about 550.
    assert!((190.0..250.0).contains(&effect.estimate), "{effect:?}");
    assert_eq!(summary.unused_regressors.iter().map(|(name, _)| name).collect::<Vec<_>>(), ["noise"]);
}

#[test]
fn a_public_holiday_that_has_not_occurred_yet_gets_the_effect_of_the_others() {
    let days = [("First", 30), ("Second", 94), ("Third", 150), ("Fourth", 211)];
    let get_expected = |index: usize, date: Date| {
        compute_sales(date) * if days.iter().any(|day| day.1 == index) { 0.5 } else { 1.0 }
    };
    let mut case =
        Case::new_daily(200, |index, date, noise| get_expected(index, date) * (1.0 + 0.02 * noise));
    case.regressors = days
        .map(|(name, day)| {
            (name, RegressorKind::PublicHoliday, (0..228).map(|index| f64::from(index == day)).collect())
        })
        .into();
    case.assert_forecast(0.15, get_expected);
}

/// The 80% interval of normal noise is 2 × 1.2816 standard deviations wide.
const NORMAL_WIDTH: f64 = 2.563;

fn list_widths(case: &Case) -> Vec<f64> {
    case.run_forecast().steps.iter().map(|step| step.quantiles[2] - step.quantiles[1]).collect()
}

#[test]
fn intervals_of_independent_noise_do_not_grow_with_the_step() {
    let case = Case::new_daily(1461, |index, _, noise| {
        15.0 - 8.0 * (TAU * index as f64 / 365.25).cos() + 2.0 * noise
    });
    for width in list_widths(&case) {
        assert!((0.8..1.3).contains(&(width / (2.0 * NORMAL_WIDTH))), "{width}");
    }
    let total = case.run_forecast().total;
    let ratio = (total.quantiles[2] - total.quantiles[1]) / (2.0 * 28_f64.sqrt() * NORMAL_WIDTH);
    assert!((0.8..2.0).contains(&ratio), "{ratio}");
}

#[test]
fn intervals_of_a_random_walk_grow_with_the_square_root_of_the_step() {
    let increments = generate_noise(3, 2028);
    let case = Case::new_daily(2000, |index, _, _| increments[..=index].iter().sum());
    for (step, width) in (1..).zip(list_widths(&case)) {
        assert!(
            (0.7..1.35).contains(&(width / (NORMAL_WIDTH * f64::from(step).sqrt()))),
            "step {step}: {width}"
        );
    }
}

#[test]
fn skewed_values_get_asymmetric_intervals_and_a_total_of_means() {
    // A log-normal variate with σ = 0.8 has the median 100, the mean 137.7, and the deciles 35.9 and 278.8.
    let forecast = Case::new_daily(1400, |_, _, noise| 100.0 * (0.8 * noise).exp()).run_forecast();
    let step = &forecast.steps[13];
    for (actual, expected) in [
        (step.quantiles[1], 35.9),
        (step.value, 100.0),
        (step.quantiles[2], 278.8),
        (forecast.total.value, 28.0 * 137.7),
    ] {
        assert!((actual / expected - 1.0).abs() < 0.3, "{actual}, expected {expected}");
    }
}
