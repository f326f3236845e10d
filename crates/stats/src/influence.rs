//! Per-row influence values of the areas under the curves. They make a resample's area a sum over its rows, with no
//! further sorting. For the ROC curve they are the components of DeLong and others (1988).

use crate::ClassPredictions;

/// Computes the influence of a negative and of a positive row at each distinct probability, in descending order.
type Slopes = fn(&[[f64; 2]], [f64; 2]) -> Vec<[f64; 2]>;

impl ClassPredictions<'_> {
    /// Returns the derivative of the ROC area of [`Self::compute_curve_areas`] with respect to each row's weight.
    pub fn compute_roc_influence(&self) -> Vec<f64> {
        let classes = 0..self.class_count;
        let pairs =
            classes.clone().flat_map(|a| classes.clone().filter(move |&b| a != b).map(move |b| (a, Some(b))));
        self.compute_influence(pairs, compute_roc_slopes)
    }

    /// Returns the derivative of the precision-recall area with respect to each row's weight.
    pub fn compute_precision_recall_influence(&self) -> Vec<f64> {
        self.compute_influence(
            (0..self.class_count).map(|class| (class, None)),
            compute_precision_recall_slopes,
        )
    }

    fn compute_influence(
        &self,
        curves: impl Iterator<Item = (usize, Option<usize>)>,
        slopes: Slopes,
    ) -> Vec<f64> {
        let (mut influence, mut curve_count) = (vec![0.0; self.actual.len()], 0.0);
        for (class, negative_class) in curves.filter(|curve| self.class_count > 2 || curve.0 == self.event) {
            let is_positive = |row: usize| usize::from(self.actual[row] as usize == class);
            let is_included = |&row: &usize| {
                is_positive(row) == 1
                    || negative_class.is_none_or(|negative| negative == self.actual[row] as usize)
            };
            let key = |row: usize| (!self.get_probability(row, class).abs().to_bits(), row);
            let mut rows: Vec<_> = (0..self.actual.len()).filter(is_included).map(key).collect();
            rows.sort_unstable_by_key(|entry| entry.0);
            let ties = || rows.chunk_by(|a, b| a.0 == b.0);
            let count_labels = |rows: &[(u64, usize)]| {
                let positive_count = rows.iter().map(|entry| is_positive(entry.1)).sum::<usize>();
                [(rows.len() - positive_count) as f64, positive_count as f64]
            };
            let totals = count_labels(&rows);
            if totals.contains(&0.0) {
                continue;
            }
            curve_count += 1.0;
            for (tied, slopes) in ties().zip(slopes(&ties().map(count_labels).collect::<Vec<_>>(), totals)) {
                tied.iter().for_each(|&(_, row)| influence[row] += slopes[is_positive(row)]);
            }
        }
        influence.iter().map(|total| total / f64::max(curve_count, 1.0)).collect()
    }
}

fn compute_roc_slopes(ties: &[[f64; 2]], [negatives, positives]: [f64; 2]) -> Vec<[f64; 2]> {
    let (mut false_positives, mut true_positives, mut area) = (0.0, 0.0, 0.0);
    let mut placements = Vec::with_capacity(ties.len());
    for tie in ties {
        let placement =
            [(true_positives + tie[1] / 2.0) / positives, 1.0 - (false_positives + tie[0] / 2.0) / negatives];
        (false_positives, true_positives, area) =
            (false_positives + tie[0], true_positives + tie[1], area + tie[1] * placement[1] / positives);
        placements.push(placement);
    }
    placements
        .iter()
        .map(|placement| [(placement[0] - area) / negatives, (placement[1] - area) / positives])
        .collect()
}

fn compute_precision_recall_slopes(ties: &[[f64; 2]], [negatives, positives]: [f64; 2]) -> Vec<[f64; 2]> {
    let (mut false_positives, mut true_positives, mut area, mut later_positives) =
        (negatives, positives, 0.0, 0.0);
    // A row affects the precision at the threshold equal to its probability and at every lower threshold.
    let mut precision_effect = [0.0; 2];
    let mut slopes = vec![[0.0; 2]; ties.len()];
    for (tie, slope) in ties.iter().zip(&mut slopes).rev() {
        let (predicted_positives, precision) =
            (false_positives + true_positives, true_positives / (false_positives + true_positives));
        let weight = (tie[1] + later_positives) / (2.0 * positives * predicted_positives);
        precision_effect =
            [precision_effect[0] - weight * precision, precision_effect[1] + weight * (1.0 - precision)];
        (false_positives, true_positives, later_positives) =
            (false_positives - tie[0], true_positives - tie[1], tie[1]);
        let height = precision.midpoint(if false_positives + true_positives > 0.0 {
            true_positives / (false_positives + true_positives)
        } else {
            1.0
        });
        area += tie[1] * height / positives;
        *slope = [precision_effect[0], precision_effect[1] + height / positives];
    }
    slopes.iter().map(|slope| [slope[0], slope[1] - area / positives]).collect()
}
