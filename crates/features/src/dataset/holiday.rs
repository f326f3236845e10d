use holdout_series::compute_easter_offset;
use holdout_table::{DAY, Timestamp};

const MONDAY: i64 = 0;
const THURSDAY: i64 = 3;

/// The date in `year` of the schema's holiday `name`.
pub fn get_holiday_date(name: &str, year: i64) -> Option<Timestamp> {
    let on = |month, day| Timestamp::from_ymd(year, month, day);
    let plus = |date: Option<Timestamp>, days: i64| Some(Timestamp(date?.0 + days * DAY));
    let first_from = |month, day, weekday: i64| {
        plus(on(month, day), (weekday - on(month, day)?.weekday() as i64).rem_euclid(7))
    };
    let easter = |days| plus(on(3, 22), compute_easter_offset(year) + days);
    match name {
        "NewYearsDay" => on(1, 1),
        "AshWednesday" => easter(-46),
        "PalmSunday" => easter(-7),
        "GoodFriday" => easter(-2),
        "Easter" => easter(0),
        "EasterMonday" => easter(1),
        "LaborDay" => on(5, 1),
        "Ascension" => easter(39),
        "PentecostMonday" => easter(50),
        "USMemorialDay" => first_from(5, 25, MONDAY),
        "USIndependenceDay" => on(7, 4),
        "USLaborDay" => first_from(9, 1, MONDAY),
        "AllSouls" => on(11, 2),
        "USThanksgivingDay" => first_from(11, 22, THURSDAY),
        "BlackFriday" => plus(first_from(11, 22, THURSDAY), 1),
        "ChristmasEve" => on(12, 24),
        "ChristmasDay" => on(12, 25),
        "BoxingDay" => on(12, 26),
        "NewYearsEve" => on(12, 31),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use holdout_spec::schema::HOLIDAYS;

    use super::*;

    #[test]
    fn moving_holidays_match_dateutil_and_pandas() {
        let day = |name, year| get_holiday_date(name, year).unwrap().to_string();
        assert_eq!(
            [1954, 2008, 2024, 2038].map(|year| day("Easter", year)),
            ["1954-04-18", "2008-03-23", "2024-03-31", "2038-04-25"]
        );
        assert_eq!(
            ["USMemorialDay", "USLaborDay", "USThanksgivingDay"].map(|name| day(name, 2024)),
            ["2024-05-27", "2024-09-02", "2024-11-28"]
        );
    }

    #[test]
    fn every_holiday_of_the_schema_has_a_date() {
        assert!(HOLIDAYS.iter().all(|choice| get_holiday_date(choice.name, 2030).is_some()));
    }
}
