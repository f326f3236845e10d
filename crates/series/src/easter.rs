/// Returns the number of days from 22 March to Easter Sunday, by the Gregorian computus in Meeus's *Astronomical
/// Algorithms*.
pub fn compute_easter_offset(year: i64) -> i64 {
    let (golden, century, rest) = (year % 19, year / 100, year % 100);
    let moon = (19 * golden + century - century / 4 - (century - (century + 8) / 25 + 1) / 3 + 15) % 30;
    let to_sunday = (32 + 2 * (century % 4) + 2 * (rest / 4) - moon - rest % 4) % 7;
    moon + to_sunday - 7 * ((golden + 11 * moon + 22 * to_sunday) / 451)
}
