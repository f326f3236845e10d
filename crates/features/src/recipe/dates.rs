//! Features derived from a date, stored as days since 1970.

use holdout_spec::DatePart;
use holdout_table::{DAY, Timestamp};
use itertools::Itertools;

use super::matrix::Feature;
use crate::dataset::calendar::MONTHS;
use crate::dataset::{FeatureType, get_holiday_date};

const DAYS: [&str; 7] = ["Sun", "Mon", "Tue", "Wed", "Thu", "Fri", "Sat"];

pub fn convert_days_to_timestamp(days: f64) -> Timestamp {
    Timestamp((days * DAY as f64).round() as i64)
}

pub fn derive_date_part(date: &Feature, part: DatePart) -> Feature<'static> {
    let category =
        |names: &[&str]| FeatureType::Category(names.iter().map(|&name| name.to_owned()).collect());
    match part {
        DatePart::Dow => date.derive_feature("dow", category(&DAYS), |days| {
            ((convert_days_to_timestamp(days).weekday() + 1) % 7) as f64
        }),
        DatePart::Weekend => date.derive_feature("weekend", FeatureType::Number, |days| {
            f64::from(convert_days_to_timestamp(days).weekday() > 4)
        }),
        DatePart::Month => date.derive_feature("month", category(&MONTHS), |days| {
            f64::from(convert_days_to_timestamp(days).to_civil().month() - 1)
        }),
        DatePart::Year => date.derive_feature("year", FeatureType::Number, |days| {
            convert_days_to_timestamp(days).to_civil().year().into()
        }),
    }
}

pub fn derive_holiday_flag(date: &Feature, name: &str) -> Feature<'static> {
    let ends = date.values.iter().filter(|value| !value.is_nan()).minmax().into_option();
    let year = |days: &f64| i64::from(convert_days_to_timestamp(*days).to_civil().year());
    let years = ends.into_iter().flat_map(|(first, last)| year(first)..=year(last));
    let days = years.filter_map(|year| get_holiday_date(name, year)).map(Timestamp::days).collect_vec();
    date.derive_feature(name, FeatureType::Number, |value| {
        f64::from(days.binary_search(&convert_days_to_timestamp(value).days()).is_ok())
    })
}
