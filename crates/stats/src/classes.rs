//! Scores of class probabilities, as R's yardstick defines them. With more than two classes, a score of one
//! class against the rest is averaged over the classes.

use crate::for_each_row;

/// Actual classes and their predicted probabilities.
#[derive(Clone, Copy)]
pub struct ClassPredictions<'a> {
    /// The class index of each row.
    pub actual: &'a [f64],
    /// For each row, the event's probability; or one for each class, if there are more than two.
    pub predicted: &'a [f64],
    pub class_count: usize,
    pub event: usize,
}

impl ClassPredictions<'_> {
    #[inline]
    pub fn get_probability(&self, row: usize, class: usize) -> f64 {
        match self.class_count {
            2 if class == self.event => self.predicted[row],
            2 => 1.0 - self.predicted[row],
            class_count => self.predicted[row * class_count + class],
        }
    }

    /// Returns the predicted class of `row`. With two classes it is `event` if its probability is at least
    /// `threshold`; otherwise it is the first class with the highest probability.
    pub fn predict_class(&self, row: usize, threshold: f64) -> usize {
        if self.class_count == 2 {
            return if self.predicted[row] >= threshold { self.event } else { 1 - self.event };
        }
        let select_more_probable = |best, class| {
            if self.get_probability(row, class) > self.get_probability(row, best) { class } else { best }
        };
        (1..self.class_count).fold(0, select_more_probable)
    }

    pub fn compute_confusion(&self, threshold: f64) -> Confusion {
        let mut counts = vec![vec![0; self.class_count]; self.class_count];
        for_each_row(self.actual.len(), |row| {
            counts[self.actual[row] as usize][self.predict_class(row, threshold)] += 1
        });
        let margins = |class: usize| {
            let predicted_count = counts.iter().map(|row: &Vec<usize>| row[class]).sum();
            [counts[class][class], counts[class].iter().sum(), predicted_count].map(|count| count as f64)
        };
        Confusion { margins: (0..self.class_count).map(margins).collect(), counts, event: self.event }
    }

    /// Returns half the squared distance between the probabilities of `row` and its one-hot actual class. For two
    /// classes that is (y − p)².
    pub fn compute_squared_error(&self, row: usize) -> f64 {
        let residual =
            |class| self.get_probability(row, class) - f64::from(class == self.actual[row] as usize);
        (0..self.class_count).map(|class| residual(class).powi(2)).sum::<f64>() / 2.0
    }

    fn compute_mean_loss(&self, loss: impl Fn(usize) -> f64) -> Option<f64> {
        let (row_count, mut sum) = (self.actual.len(), 0.0);
        for_each_row(row_count, |row| sum += loss(row));
        (row_count > 0).then(|| sum / row_count as f64)
    }

    pub fn compute_brier_score(&self) -> Option<f64> {
        self.compute_mean_loss(|row| self.compute_squared_error(row))
    }

    pub fn compute_log_loss(&self) -> Option<f64> {
        self.compute_mean_loss(|row| self.compute_row_log_loss(row))
    }

    pub fn compute_row_log_loss(&self, row: usize) -> f64 {
        -self.get_probability(row, self.actual[row] as usize).max(f64::EPSILON).ln()
    }

    /// Ranks rows by their probability of `class`. The negatives are the rows of `negative_class`, or of all other
    /// classes if it is `None`.
    pub fn rank_rows(&self, class: usize, negative_class: Option<usize>) -> Ranking {
        // Non-negative floats sort like their bit patterns. Shifting out the sign bit frees the lowest bit for the
        // positive label.
        let mut keys = Vec::with_capacity(self.actual.len());
        for_each_row(self.actual.len(), |row| {
            let actual = self.actual[row] as usize;
            if negative_class.is_none_or(|negative| actual == class || actual == negative) {
                keys.push(self.get_probability(row, class).abs().to_bits() << 1 | u64::from(actual == class));
            }
        });
        keys.sort_unstable_by(|a, b| b.cmp(a));
        let (mut steps, mut true_positives) = (Vec::with_capacity(keys.len()), 0);
        for_each_row(keys.len(), |index| {
            true_positives += keys[index] as u32 & 1;
            if keys.get(index + 1).is_none_or(|next| next >> 1 != keys[index] >> 1) {
                steps.push([index as u32 + 1 - true_positives, true_positives]);
            }
        });
        Ranking { steps }
    }

    /// The areas under the ROC curve and the precision-recall curve. With more than two classes, the first is
    /// Hand and Till's (2001) mean over pairs.
    pub fn compute_curve_areas(&self) -> [Option<f64>; 2] {
        if self.class_count == 2 {
            let ranking = self.rank_rows(self.event, None);
            return [ranking.compute_area(ROC), ranking.compute_area(PRECISION_RECALL)];
        }
        let pairs = (0..self.class_count)
            .flat_map(|a| (0..self.class_count).filter(move |&b| a != b).map(move |b| (a, b)));
        [
            average_defined(pairs.map(|(class, negative_class)| {
                self.rank_rows(class, Some(negative_class)).compute_area(ROC)
            })),
            average_defined(
                (0..self.class_count).map(|class| self.rank_rows(class, None).compute_area(PRECISION_RECALL)),
            ),
        ]
    }
}

fn average_defined(values: impl Iterator<Item = Option<f64>>) -> Option<f64> {
    let defined: Vec<f64> = values.flatten().collect();
    (!defined.is_empty()).then(|| crate::compute_mean(&defined))
}

/// A curve's first point, and the function from (false, true) positive counts and their totals to a point.
type Curve = ((f64, f64), fn([f64; 2], [f64; 2]) -> (f64, f64));

const ROC: Curve = ((0.0, 0.0), |[false_positives, true_positives], totals| {
    (false_positives / totals[0], true_positives / totals[1])
});
const PRECISION_RECALL: Curve = ((0.0, 1.0), |[false_positives, true_positives], totals| {
    (true_positives / totals[1], true_positives / (false_positives + true_positives))
});

/// The cumulative false and true positive counts at each distinct threshold, in descending order.
pub struct Ranking {
    steps: Vec<[u32; 2]>,
}

impl Ranking {
    /// Returns the negative and positive row counts, or `None` if either is 0.
    fn get_totals(&self) -> Option<[f64; 2]> {
        self.steps.last().filter(|totals| !totals.contains(&0)).map(|totals| totals.map(f64::from))
    }

    fn iter_curve(&self, (start, point): Curve) -> impl Iterator<Item = (f64, f64)> {
        self.get_totals().into_iter().flat_map(move |totals| {
            [start]
                .into_iter()
                .chain(self.steps.iter().map(move |counts| point(counts.map(f64::from), totals)))
        })
    }

    fn compute_area(&self, (mut last, point): Curve) -> Option<f64> {
        let (totals, mut area) = (self.get_totals()?, 0.0);
        for_each_row(self.steps.len(), |index| {
            let next = point(self.steps[index].map(f64::from), totals);
            (area, last) = (area + (next.0 - last.0) * (next.1 + last.1) / 2.0, next);
        });
        Some(area)
    }

    /// Yields (1 − specificity, sensitivity) points.
    pub fn iter_roc_curve(&self) -> impl Iterator<Item = (f64, f64)> {
        self.iter_curve(ROC)
    }

    /// Yields (recall, precision) points.
    pub fn iter_precision_recall_curve(&self) -> impl Iterator<Item = (f64, f64)> {
        self.iter_curve(PRECISION_RECALL)
    }
}

pub struct Confusion {
    /// By actual and then by predicted class.
    pub counts: Vec<Vec<usize>>,
    /// For each class: the true positive count, the actual count and the predicted count.
    margins: Vec<[f64; 3]>,
    event: usize,
}

fn compute_ratio(numerator: f64, denominator: f64) -> Option<f64> {
    (denominator > 0.0).then(|| numerator / denominator)
}

impl Confusion {
    /// Builds a matrix from `margins`, which suffice for every score. `counts` is empty.
    pub fn from_margins(margins: &[[f64; 3]], event: usize) -> Self {
        Self { counts: Vec::new(), margins: margins.to_vec(), event }
    }

    fn sum_margins(&self, term: impl Fn([f64; 3]) -> f64) -> f64 {
        self.margins.iter().copied().map(term).sum()
    }

    fn count_rows(&self) -> f64 {
        self.sum_margins(|[_, actual, _]| actual)
    }

    fn average_by_class(&self, score: impl Fn([f64; 3]) -> Option<f64>) -> Option<f64> {
        let classes =
            if self.margins.len() == 2 { self.event..self.event + 1 } else { 0..self.margins.len() };
        average_defined(classes.map(|class| score(self.margins[class])))
    }

    pub fn compute_accuracy(&self) -> Option<f64> {
        compute_ratio(self.sum_margins(|[correct, ..]| correct), self.count_rows())
    }

    pub fn compute_sensitivity(&self) -> Option<f64> {
        self.average_by_class(|[correct, actual, _]| compute_ratio(correct, actual))
    }

    pub fn compute_specificity(&self) -> Option<f64> {
        let row_count = self.count_rows();
        self.average_by_class(|[correct, actual, predicted]| {
            compute_ratio(row_count - actual - predicted + correct, row_count - actual)
        })
    }

    pub fn compute_precision(&self) -> Option<f64> {
        self.average_by_class(|[correct, _, predicted]| compute_ratio(correct, predicted))
    }

    pub fn compute_f1(&self) -> Option<f64> {
        self.average_by_class(|[correct, actual, predicted]| compute_ratio(2.0 * correct, actual + predicted))
    }

    pub fn compute_kappa(&self) -> Option<f64> {
        let chance =
            self.sum_margins(|[_, actual, predicted]| actual * predicted) / self.count_rows().powi(2);
        compute_ratio(self.compute_accuracy()? - chance, 1.0 - chance)
    }
}
