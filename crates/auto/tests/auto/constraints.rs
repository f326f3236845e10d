use holdout_series::RegressorKind;
use jiff::civil::Date;

use crate::common::{Case, WEEKDAY_FACTORS, generate_noise, get_weekday};

const MONTH_FACTORS: [f64; 12] = [0.8, 0.75, 0.85, 0.9, 0.95, 0.9, 0.9, 1.0, 1.05, 1.1, 1.4, 2.1];

fn compute_monthly_sales(_: usize, date: Date) -> f64 {
    1000.0 * MONTH_FACTORS[date.month() as usize - 1]
}

fn list_ignored_slots(case: &Case) -> Vec<usize> {
    let length = case.count_history();
    case.fit_history(length).unwrap().summarise(&case.to_series(length)).ignored_slots
}

#[test]
fn closed_sundays_and_christmas_are_zero_also_under_a_promotion() {
    // The short history has the classical members.
    for length in [60, 1080] {
        let promotions: Vec<f64> =
            (0..length + 28).map(|index| f64::from(index % 17 < 5 || index > length)).collect();
        let get_expected = |index: usize, date: Date| {
            let is_closed = get_weekday(date) == 6 || (date.month(), date.day()) == (12, 25);
            if is_closed {
                0.0
            } else {
                500.0 * WEEKDAY_FACTORS[get_weekday(date)] + 200.0 * promotions[index]
            }
        };
        let mut case =
            Case::new_daily(length, |index, date, noise| get_expected(index, date) * (1.0 + 0.02 * noise));
        case.regressors = vec![("promotion", RegressorKind::Covariate, promotions.clone())];
        case.assert_forecast(0.08, get_expected);
        let forecast = case.run_forecast();
        assert!(forecast.steps.iter().all(|step| (step.value == 0.0) == (step.quantiles == [0.0; 4])));
        let sum: f64 = forecast.steps.iter().map(|step| step.value).sum();
        assert!((forecast.total.value - sum).abs() < 1e-6);
    }
}

#[test]
fn a_flag_that_has_always_closed_the_series_gives_zero() {
    let is_open: Vec<f64> = generate_noise(5, 328).iter().map(|&noise| f64::from(noise > -1.0)).collect();
    let get_expected = |index: usize, date: Date| is_open[index] * 500.0 * WEEKDAY_FACTORS[get_weekday(date)];
    let mut case =
        Case::new_daily(300, |index, date, noise| get_expected(index, date) * (1.0 + 0.02 * noise));
    case.regressors = vec![("open", RegressorKind::Covariate, is_open.clone())];
    assert!(is_open[300..].contains(&0.0));
    case.assert_forecast(0.05, get_expected);
}

#[test]
fn scattered_zeros_close_no_day() {
    for length in [200, 500, 1100] {
        let case = Case::new_daily(length, |_, _, noise| (noise + 0.3).max(0.0).ceil());
        assert!(case.run_forecast().steps.iter().all(|step| step.value > 0.0), "{length}");
    }
}

#[test]
fn the_total_of_sporadic_orders_is_their_expected_sum() {
    // The probability that a standard normal variate exceeds 0.524 is 0.3, and that it exceeds -1.036 is 0.85.
    for (threshold, probability) in [(0.524, 0.3), (-1.036, 0.85)] {
        let total =
            Case::new_daily(900, |_, _, noise| 60.0 * f64::from(noise > threshold)).run_forecast().total;
        assert!((total.value / (28.0 * 60.0 * probability) - 1.0).abs() < 0.2, "{total:?}");
    }
}

#[test]
fn a_lockdown_and_a_typing_error_are_no_season() {
    for (slots, factor) in [(38..42, 0.1), (40..41, 10.0), (49..50, 10.0)] {
        let mut case = Case::new_monthly(50, |index, date, noise| {
            compute_monthly_sales(index, date)
                * (1.0 + 0.02 * noise)
                * if slots.contains(&index) { factor } else { 1.0 }
        });
        case.assert_forecast(0.08, compute_monthly_sales);
        assert_eq!(list_ignored_slots(&case), Vec::from_iter(slots));
        case.ignores_outliers = false;
        assert_eq!(list_ignored_slots(&case), []);
    }
}

#[test]
fn seasonal_peaks_growth_and_level_shifts_are_no_outliers() {
    let shapes: [fn(usize) -> f64; 4] = [
        |index| if index % 12 == 11 { 5.0 } else { 1.0 },
        |index| 1.15_f64.powi(index as i32),
        |index| if index < 17 { 1.0 } else { 4.0 },
        |index| if index < 22 { 1.0 } else { 0.2 },
    ];
    for (shape, length) in shapes.into_iter().flat_map(|shape| [18, 24, 30, 60].map(|length| (shape, length)))
    {
        let case = Case::new_monthly(length, |index, date, noise| {
            compute_monthly_sales(index, date) * shape(index) * (1.0 + 0.03 * noise)
        });
        assert_eq!(list_ignored_slots(&case), [], "{length} values, the last about {}", shape(length - 1));
    }
}

#[test]
fn twenty_three_months_show_december() {
    Case::new_monthly(23, |index, date, noise| compute_monthly_sales(index, date) * (1.0 + 0.02 * noise))
        .assert_forecast(0.1, compute_monthly_sales);
    Case::new_monthly(23, |_, _, noise| 1000.0 + 50.0 * noise).assert_forecast(0.06, |_, _| 1000.0);
}

#[test]
fn a_single_december_peak_is_a_season_and_a_single_peak_in_june_is_not() {
    for (length, month, expected_factor) in [(23, 12, 1.6), (17, 6, 1.0)] {
        let get_value =
            |date: Date, factor: f64| if date.month() == month { 1000.0 * factor } else { 1000.0 };
        Case::new_monthly(length, |_, date, noise| get_value(date, 1.6) + 10.0 * noise)
            .assert_forecast(0.12, |_, date| get_value(date, expected_factor));
    }
}

#[test]
fn a_steady_running_total_has_the_interval_of_its_increments() {
    let noise = generate_noise(9, 428);
    let case =
        Case::new_daily(400, |index, _, _| noise[..=index].iter().map(|noise| 100.0 + 7.0 * noise).sum());
    let last = case.run_forecast().steps.remove(27);
    // The sum of 28 increments has the standard deviation 7 × √28, and an 80% interval of 2.563 times that.
    assert!((0.7..1.8).contains(&((last.quantiles[2] - last.quantiles[1]) / 95.0)), "{last:?}");
    assert!((last.value - case.values[399] - 2800.0).abs() < 60.0, "{last:?}");
}

#[test]
fn a_percentage_stays_within_100() {
    let mut case = Case::new_monthly(60, |index, _, noise| 61.0 + 0.63 * index as f64 + 0.3 * noise);
    assert!(case.run_forecast().steps[11].value > 103.0);
    case.is_percentage = true;
    assert!(case.run_forecast().steps.iter().all(|step| step.quantiles[3] <= 100.0 && step.value > 97.0));
}

#[test]
fn a_running_total_never_falls() {
    let increments: Vec<f64> = generate_noise(7, 228)
        .iter()
        .enumerate()
        .map(|(index, noise)| ((200.0 - index as f64) / 4.0 + 2.0 * noise).max(0.0).round())
        .collect();
    let case = Case::new_daily(200, |index, _, _| increments[..=index].iter().sum());
    let lower_bounds = case.run_forecast().steps.into_iter().map(|step| step.quantiles[0]);
    assert!(std::iter::once(case.values[199]).chain(lower_bounds).is_sorted());
}
