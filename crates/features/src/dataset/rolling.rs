use holdout_spec::Aggregate;

/// At each row, `multiply` times the aggregate of the `window` values that end there; NaN if one is missing.
///
/// Every window is a suffix of one block of `window` rows and a prefix of the next. Merging the two takes constant
/// time and, unlike a running sum, accumulates no rounding error.
pub fn compute_rolling(values: &[f64], window: usize, aggregate: Aggregate, multiply: f64) -> Vec<f64> {
    if aggregate == Aggregate::Last {
        return values.iter().map(|value| value * multiply).collect();
    }
    let mut result = Vec::with_capacity(values.len());
    let mut previous_suffixes: Vec<Summary> = Vec::new();
    for block in values.chunks(window) {
        let mut prefix = Summary::default();
        for (offset, &value) in block.iter().enumerate() {
            prefix = prefix.merge(Summary::from_value(value));
            let window_summary = match window - offset - 1 {
                0 => Some(prefix),
                earlier => previous_suffixes.get(earlier - 1).map(|end| end.merge(prefix)),
            };
            result
                .push(window_summary.map_or(f64::NAN, |summary| summary.get_aggregate(aggregate) * multiply));
        }
        let grow = |end: &mut Summary, &value: &f64| {
            *end = end.merge(Summary::from_value(value));
            Some(*end)
        };
        previous_suffixes = block.iter().rev().scan(Summary::default(), grow).collect();
    }
    result
}

#[derive(Clone, Copy, Default)]
struct Summary {
    count: f64,
    sum: f64,
    mean: f64,
    squares: f64,
}

impl Summary {
    fn from_value(value: f64) -> Self {
        Self { count: 1.0, sum: value, mean: value, squares: 0.0 }
    }

    /// Chan, Golub and LeVeque (1979).
    fn merge(self, other: Self) -> Self {
        let (count, mean_difference) = (self.count + other.count, other.mean - self.mean);
        Self {
            count,
            sum: self.sum + other.sum,
            mean: self.mean + mean_difference * (other.count / count),
            squares: self.squares
                + other.squares
                + mean_difference * mean_difference * self.count * other.count / count,
        }
    }

    fn get_aggregate(self, aggregate: Aggregate) -> f64 {
        match aggregate {
            Aggregate::Sum | Aggregate::Last => self.sum,
            Aggregate::Mean => self.sum / self.count,
            Aggregate::Sd => (self.squares / (self.count - 1.0)).sqrt(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn matches_rolling_in_pandas() {
        let values = [1.0, 4.0, 2.0, 8.0, f64::NAN, 3.0, 3.0, 3.0, 9.0];
        let rounded = |aggregate| format!("{:.4?}", compute_rolling(&values, 3, aggregate, 1.0));
        assert_eq!(rounded(Aggregate::Sum), "[NaN, NaN, 7.0000, 14.0000, NaN, NaN, NaN, 9.0000, 15.0000]");
        assert_eq!(rounded(Aggregate::Mean), "[NaN, NaN, 2.3333, 4.6667, NaN, NaN, NaN, 3.0000, 5.0000]");
        assert_eq!(rounded(Aggregate::Sd), "[NaN, NaN, 1.5275, 3.0551, NaN, NaN, NaN, 0.0000, 3.4641]");
    }
}
