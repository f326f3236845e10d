//! Infers the frequency of a series from its dates.

use itertools::Itertools;

use super::{
    calendar::Calendar,
    compute_fraction,
    day_of_month::DayOfMonth,
    find_mode,
    frequency::Frequency,
    open_slots::OpenSlots,
    retail::RetailCycle,
    steps::list_steps,
    timestamp::{DAY, HOUR, MINUTE, Timestamp, YEAR},
};

impl Frequency {
    /// The frequency of `times`, which are sorted and distinct.
    pub fn infer(times: &[Timestamp]) -> Frequency {
        let steps = list_steps(times);
        // The lower third, so that many gaps do not hide the step.
        let Some(&step) = steps.get(steps.len() / 3) else { return Frequency::Irregular };
        let candidate = match (step + HOUR) / DAY {
            0 => infer_subdaily(step, &steps),
            day_count => infer_from_days(day_count, times, &steps),
        };
        candidate.filter(|&frequency| fits_calendar(times, frequency)).unwrap_or(Frequency::Irregular)
    }
}

/// A logger's clock may jitter by a tenth of its step.
fn infer_subdaily(step: i64, steps: &[i64]) -> Option<Frequency> {
    if step == HOUR {
        return Some(Frequency::Hourly);
    }
    let median = steps[steps.len() / 2];
    let rounded = (median + MINUTE / 2) / MINUTE * MINUTE;
    let step = if 20 * (median - rounded).abs() <= rounded { rounded } else { median };
    let is_near = |seconds: i64, multiple: i64| 10 * (seconds - multiple * step).abs() <= step;
    let is_regular = steps.len() >= 3
        && compute_fraction(steps, |&seconds| is_near(seconds, 1)) >= 0.6
        && compute_fraction(steps, |&seconds| is_near(seconds, (seconds + step / 2) / step)) >= 0.8;
    (is_regular && step < DAY).then(|| Frequency::from_seconds(step))
}

fn infer_from_days(day_count: i64, times: &[Timestamp], steps: &[i64]) -> Option<Frequency> {
    let modal_step = find_mode(steps.iter().copied());
    let is_fixed = steps.len() >= 4
        && modal_step < YEAR - DAY
        && compute_fraction(steps, |&step| step == modal_step) >= 0.6
        && compute_fraction(steps, |step| step % modal_step == 0) >= 0.8
        && DayOfMonth::infer(times).count_mismatches(times) > 0;
    let has_closed_days = || OpenSlots::infer_weekdays(times).is_some();
    let is_dense = |frequency: Frequency| Calendar::infer(times, frequency).compute_coverage(times) >= 0.8;
    Some(match day_count {
        1 if has_closed_days() => Frequency::BusinessDaily,
        1 => Frequency::Daily,
        2..=4 if times.len() >= 8 && has_closed_days() && is_dense(Frequency::BusinessDaily) => {
            Frequency::BusinessDaily
        }
        6..=8 => Frequency::Weekly,
        27..=36 if is_retail(times) => Frequency::Retail,
        _ if is_fixed => Frequency::from_seconds(modal_step),
        12..=16 if is_semi_monthly(times) => Frequency::SemiMonthly,
        28..=33 => Frequency::Monthly,
        59..=62 if times.len() >= 4 => Frequency::Months(2),
        88..=94 => Frequency::Quarterly,
        120..=123 if times.len() >= 4 => Frequency::Months(4),
        181..=184 => Frequency::Months(6),
        362..=368 => Frequency::Yearly,
        _ => return None,
    })
}

/// The last Friday of each month also has steps of four and five weeks, but is monthly.
fn is_retail(times: &[Timestamp]) -> bool {
    RetailCycle::infer(times).is_some() && DayOfMonth::infer(times).count_mismatches(times) > 0
}

/// A payday that falls on a weekend moves by up to two days.
fn is_semi_monthly(times: &[Timestamp]) -> bool {
    let calendar = Calendar::infer(times, Frequency::SemiMonthly);
    let distance =
        |&time: &Timestamp| (calendar.get_date(calendar.get_period(time)).days() - time.days()).abs();
    times.len() >= 4
        && compute_fraction(times, |time| distance(time) == 0) >= 0.6
        && compute_fraction(times, |time| distance(time) <= 3) >= 0.9
}

fn fits_calendar(times: &[Timestamp], frequency: Frequency) -> bool {
    let calendar = Calendar::infer(times, frequency);
    let shared_count = times.len() - times.iter().map(|&time| calendar.get_period(time)).dedup().count();
    // A download often ends with one more row, for the period under way.
    let max_shared_count = if times.len() < 6 { 0 } else { 1 + times.len() / 50 };
    shared_count <= max_shared_count && calendar.compute_coverage(times) >= 0.1
}
