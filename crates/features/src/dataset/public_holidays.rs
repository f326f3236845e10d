//! Public holidays by country, from the tables that `scripts/bundle_holidays.py` makes of the `holidays` package.
//!
//! The file has two parts with an empty line between them. In the first, a line holds a country's code and then, for
//! each holiday, its name and the index of a line of the second part, all separated by tabs. A line of the second
//! part holds the differences between a holiday's consecutive days, counted from 1 January 1970.

use std::ops::RangeInclusive;

use holdout_spec::{Country, DateRange};
use itertools::Itertools;

const TABLES: &[u8] = include_bytes!("../../data/public_holidays.tsv.gz");
pub const HOLIDAY_YEARS: RangeInclusive<i16> = 1970..=2060;

/// Returns the name and the days of each public holiday of `country`. Observed days belong to their holiday.
pub fn load_public_holidays(country: Country) -> Vec<(String, Vec<DateRange>)> {
    let text =
        std::io::read_to_string(flate2::read::GzDecoder::new(TABLES)).expect("the tables are valid gzip");
    let (calendars, sequences) = text.split_once("\n\n").expect("the tables have two parts");
    let sequences = sequences.lines().collect_vec();
    let decode_days = |index: &str| {
        let differences = sequences[index.parse::<usize>().expect("an index is a number")].split(' ');
        let days = differences.scan(0, |day, difference| {
            *day += difference.parse::<i64>().expect("a difference is a number");
            Some(DateRange::from_day(*day))
        });
        days.collect()
    };
    let line = calendars.lines().find_map(|line| line.strip_prefix(country.code)?.strip_prefix('\t'));
    let fields = line.expect("every listed country has holidays").split('\t');
    fields.tuples().map(|(name, index)| (name.to_owned(), decode_days(index))).collect()
}

#[cfg(test)]
mod tests {
    use holdout_spec::{find_country, list_countries};

    use super::*;

    fn list_days(code: &str, year: i16) -> String {
        let holidays = load_public_holidays(find_country(code).unwrap());
        let days = holidays.iter().flat_map(|(_, days)| days).map(|day| day.start.to_civil());
        days.filter(|day| day.year() == year).map(|day| day.strftime("%m-%d").to_string()).sorted().join(" ")
    }

    /// The bank holidays of 2022 as gov.uk lists them, with the weekend days for which they substitute.
    #[test]
    fn england_and_scotland_have_their_own_bank_holidays() {
        assert_eq!(
            list_days("GB-ENG", 2022),
            "01-01 01-03 04-15 04-18 05-02 06-02 06-03 08-29 09-19 12-25 12-26 12-27"
        );
        assert_eq!(
            list_days("GB-SCT", 2022),
            "01-01 01-02 01-03 01-04 04-15 05-02 06-02 06-03 08-01 09-19 11-30 12-25 12-26 12-27"
        );
        assert_eq!(list_days("GB", 2022), list_days("GB-ENG", 2022));
    }

    #[test]
    fn an_observed_day_belongs_to_its_holiday() {
        let holidays = load_public_holidays(find_country("US").unwrap());
        let (_, days) = holidays.iter().find(|(name, _)| name == "Independence Day").unwrap();
        assert!(["2021-07-04", "2021-07-05"].iter().all(|day| days.contains(&day.parse().unwrap())));
    }

    #[test]
    fn the_tables_hold_exactly_the_listed_countries() {
        let text = std::io::read_to_string(flate2::read::GzDecoder::new(TABLES)).unwrap();
        let codes = text.lines().map_while(|line| Some(line.split_once('\t')?.0));
        itertools::assert_equal(codes, list_countries().map(|country| country.code));
    }
}
