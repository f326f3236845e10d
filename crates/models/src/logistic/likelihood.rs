//! The mean log loss and its derivatives. Rows are processed in cache-sized blocks. Numeric columns are
//! standardised as they are read. Dummies stay 0 and 1, and their sums are centred and scaled at the end.
//!
//! Browsers switch to optimised code only between calls, so each loop over a block is a separate function.

use faer::{Mat, MatRef};
use holdout_stats::dot;

use super::binary::convert_binary_scores;
use super::design::{Category, Design};
use crate::Scaling;
use crate::algebra::{add_weighted_columns, compute_lower_gram};

pub(super) const BLOCK_ROWS: usize = 1000;

/// The parameter vector has one set per modelled class: its intercept, then its slopes.
#[derive(Clone, Copy)]
pub(super) struct Likelihood<'a> {
    pub design: &'a Design<'a>,
    pub scalings: &'a [Scaling],
    /// Each row's class, as an index into the classes that are present.
    pub labels: &'a [usize],
    pub class_count: usize,
    /// 1 if the first class is the reference and has no parameters, else 0.
    pub reference_count: usize,
}

pub(super) struct LossDerivatives {
    pub loss: f64,
    pub gradient: Vec<f64>,
    pub hessian: Option<Mat<f64>>,
}

/// A block of consecutive rows. Each buffer is column-major.
#[derive(Default)]
struct Block {
    start: usize,
    size: usize,
    /// A column of ones, followed by the scaled numeric columns.
    numbers: Vec<f64>,
    /// One column per parameter set.
    scores: Vec<f64>,
    weighted: Vec<f64>,
}

impl Likelihood<'_> {
    pub fn parameters_per_set(&self) -> usize {
        self.design.term_count + 1
    }

    pub fn set_count(&self) -> usize {
        self.class_count - self.reference_count
    }

    /// Iterates over the index, within a parameter set, of each numeric column of a block.
    fn iter_numeric_indices(&self) -> impl Iterator<Item = usize> + Clone {
        [0].into_iter().chain(self.design.numbers.iter().map(|numeric_term| numeric_term.0 + 1))
    }

    /// Iterates over every dummy in every set: the intercept's parameter index, the dummy's parameter index, and
    /// its scaling.
    fn iter_dummies(&self) -> impl Iterator<Item = (usize, usize, Scaling)> {
        (0..self.set_count()).map(|set| set * self.parameters_per_set()).flat_map(move |intercept| {
            let dummies = self.design.categories.iter().flat_map(Category::iter_dummies);
            dummies.map(move |(_, term)| (intercept, intercept + 1 + term, self.scalings[term]))
        })
    }

    /// Returns the parameters that give the same scores on unscaled 0/1 dummies.
    fn unscale_dummy_parameters(&self, parameters: &[f64]) -> Vec<f64> {
        let mut unscaled = parameters.to_vec();
        for (intercept, index, Scaling { mean, factor }) in self.iter_dummies() {
            unscaled[index] *= factor;
            unscaled[intercept] -= unscaled[index] * mean;
        }
        unscaled
    }

    /// Converts sums over 0/1 dummies to sums over scaled dummies.
    fn scale_dummy_sums(&self, sums: &mut [f64]) {
        for (intercept, index, Scaling { mean, factor }) in self.iter_dummies() {
            sums[index] = (sums[index] - mean * sums[intercept]) * factor;
        }
    }

    fn for_each_block(&self, parameters: &[f64], visit: &mut dyn FnMut(&mut Block)) {
        let (unscaled, mut block) = (self.unscale_dummy_parameters(parameters), Block::default());
        let numeric_parameters = unscaled
            .chunks(self.parameters_per_set())
            .flat_map(|set| self.iter_numeric_indices().map(|index| set[index]));
        let numeric_parameters: Vec<f64> = numeric_parameters.collect();
        for start in (0..self.labels.len()).step_by(BLOCK_ROWS) {
            (block.start, block.size) = (start, BLOCK_ROWS.min(self.labels.len() - start));
            self.score_block(&mut block, &numeric_parameters, &unscaled);
            visit(&mut block);
        }
    }

    #[inline(never)]
    fn score_block(
        &self,
        Block { start, size, numbers, scores, .. }: &mut Block,
        numeric_parameters: &[f64],
        unscaled: &[f64],
    ) {
        let columns = self.design.numbers.len() + 1;
        numbers.resize(*size * columns, 1.0);
        for ((term, values), scaled) in self.design.numbers.iter().zip(numbers[*size..].chunks_mut(*size)) {
            scale_column(&values[*start..], self.scalings[*term], scaled);
        }
        scores.clear();
        scores.resize(*size * self.set_count(), 0.0);
        for (set, scores) in scores.chunks_mut(*size).enumerate() {
            add_weighted_columns(scores, &numeric_parameters[set * columns..][..columns], numbers);
            let slopes = &unscaled[set * self.parameters_per_set() + 1..];
            self.design.categories.iter().for_each(|category| category.add_slopes(scores, *start, slopes));
        }
    }

    pub fn evaluate_loss(&self, parameters: &[f64], with_hessian: bool) -> LossDerivatives {
        let (count, rows) = (parameters.len(), self.labels.len() as f64);
        let (mut loss, mut gradient) = (0.0, vec![0.0; count]);
        let mut hessian = with_hessian.then(|| Mat::zeros(count, count));
        self.for_each_block(parameters, &mut |block| {
            loss += self.convert_to_probabilities(block);
            if let Some(hessian) = &mut hessian {
                self.add_hessian(hessian, block);
            }
            self.subtract_labels(block);
            self.add_gradient(&mut gradient, block);
        });
        gradient.iter_mut().for_each(|partial| *partial /= rows);
        self.scale_dummy_sums(&mut gradient);
        let hessian = hessian.map(|lower| {
            let mut symmetric = Mat::from_fn(count, count, |a, b| lower[(a.max(b), a.min(b))] / rows);
            for _ in 0..if self.design.categories.is_empty() { 0 } else { 2 } {
                (0..count).for_each(|column| self.scale_dummy_sums(symmetric.col_as_slice_mut(column)));
                symmetric = symmetric.transpose().to_owned();
            }
            symmetric
        });
        LossDerivatives { loss: loss / rows, gradient, hessian }
    }

    /// Returns a function that gives each row's contribution to the directional derivative of the mean log
    /// likelihood.
    pub fn build_influence_function(&self, parameters: &[f64]) -> impl Fn(&[f64]) -> Vec<f64> {
        let (rows, mut residuals) = (self.labels.len(), Vec::new());
        self.for_each_block(parameters, &mut |block| {
            self.convert_to_probabilities(block);
            self.subtract_labels(block);
            residuals.push(block.scores.clone());
        });
        move |direction| {
            let mut contributions = vec![0.0; rows];
            self.for_each_block(direction, &mut |block| {
                for (index, (residual, score_change)) in
                    residuals[block.start / BLOCK_ROWS].iter().zip(&block.scores).enumerate()
                {
                    contributions[block.start + index % block.size] -= residual * score_change / rows as f64;
                }
            });
            contributions
        }
    }

    /// Converts the scores of `block` to probabilities, and returns the sum of the rows' losses.
    fn convert_to_probabilities(&self, block: &mut Block) -> f64 {
        let labels = &self.labels[block.start..][..block.size];
        if self.set_count() == 1 {
            convert_binary_scores(&mut block.scores, labels)
        } else {
            self.convert_multiclass_scores(&mut block.scores, labels)
        }
    }

    #[inline(never)]
    fn convert_multiclass_scores(&self, scores: &mut [f64], labels: &[usize]) -> f64 {
        let (size, mut loss) = (labels.len(), 0.0);
        for (row, &label) in labels.iter().enumerate() {
            let indices = || (row..size * self.set_count()).step_by(size);
            let max_score = indices()
                .map(|index| scores[index])
                .fold(if self.reference_count == 1 { 0.0 } else { f64::MIN }, f64::max);
            loss += max_score
                - label.checked_sub(self.reference_count).map_or(0.0, |set| scores[set * size + row]);
            indices().for_each(|index| scores[index] = (scores[index] - max_score).exp());
            let sum = indices().map(|index| scores[index]).sum::<f64>()
                + if self.reference_count == 1 { (-max_score).exp() } else { 0.0 };
            indices().for_each(|index| scores[index] /= sum);
            loss += sum.ln();
        }
        loss
    }

    /// Converts the probabilities of `block` to residuals: the probability minus the class indicator.
    #[inline(never)]
    fn subtract_labels(&self, block: &mut Block) {
        for (class, probabilities) in (self.reference_count..).zip(block.scores.chunks_mut(block.size)) {
            let labels = &self.labels[block.start..];
            probabilities
                .iter_mut()
                .zip(labels)
                .for_each(|(probability, &label)| *probability -= f64::from(label == class));
        }
    }

    #[inline(never)]
    fn add_gradient(&self, gradient: &mut [f64], block: &Block) {
        for (residuals, gradient) in
            block.scores.chunks(block.size).zip(gradient.chunks_mut(self.parameters_per_set()))
        {
            for (index, column) in self.iter_numeric_indices().zip(block.numbers.chunks(block.size)) {
                gradient[index] += dot(residuals, column);
            }
            for category in &self.design.categories {
                let sums = category.sum_by_code(block.start, [residuals]);
                category.iter_dummies().for_each(|(code, term)| gradient[term + 1] += sums[code][0]);
            }
        }
    }

    /// Adds to the lower triangle of `hessian`. The block of classes a and b is Xᵀ diag(pₐ(δₐᵦ − pᵦ)) X.
    fn add_hessian(&self, hessian: &mut Mat<f64>, block: &mut Block) {
        let (width, size) = (self.parameters_per_set(), block.size);
        for (a, b) in (0..self.set_count()).flat_map(|a| (0..=a).map(move |b| (a, b))) {
            let probabilities = block.scores[a * size..][..size].iter().zip(&block.scores[b * size..]);
            let root_weights: Vec<f64> =
                probabilities.map(|(p, q)| (p * if a == b { 1.0 - q } else { *q }).sqrt()).collect();
            self.visit_weighted_products(block, &root_weights, &mut |one, other, sum| {
                let (high, low) = (one.max(other), one.min(other));
                hessian[(a * width + high, b * width + low)] += if a == b { sum } else { -sum };
                if a != b && high != low {
                    hessian[(a * width + low, b * width + high)] -= sum;
                }
            });
        }
    }

    /// Calls `add` once per pair of parameter indices in a set, with the inner product of their columns weighted by
    /// the squares of `root_weights`.
    #[inline(never)]
    fn visit_weighted_products(
        &self,
        block: &mut Block,
        root_weights: &[f64],
        add: &mut dyn FnMut(usize, usize, f64),
    ) {
        let (size, indices) = (block.size, Vec::from_iter(self.iter_numeric_indices()));
        block.weighted.clone_from(&block.numbers);
        apply_row_weights(&mut block.weighted, root_weights);
        let gram =
            compute_lower_gram(MatRef::from_column_major_slice(&block.weighted, size, indices.len()), 1.0);
        for (column, &other) in indices.iter().enumerate() {
            (column..indices.len()).for_each(|row| add(indices[row], other, gram[(row, column)]));
        }
        let categories = &self.design.categories;
        if !categories.is_empty() {
            apply_row_weights(&mut block.weighted, root_weights);
        }
        let columns = Vec::from_iter(block.weighted.chunks(size));
        for (index, category) in categories.iter().enumerate() {
            for (chunk_indices, columns) in indices.chunks(4).zip(columns.chunks(4)) {
                let chunk = std::array::from_fn::<_, 4, _>(|offset| columns[offset.min(columns.len() - 1)]);
                let sums = category.sum_by_code(block.start, chunk);
                for (code, term) in category.iter_dummies() {
                    chunk_indices
                        .iter()
                        .zip(sums[code])
                        .for_each(|(&parameter_index, sum)| add(term + 1, parameter_index, sum));
                    // A dummy equals its square.
                    if chunk_indices[0] == 0 {
                        add(term + 1, term + 1, sums[code][0]);
                    }
                }
            }
            for other in &categories[..index] {
                let sums = category.sum_by_code_pair(other, block.start, columns[0]);
                for (code, term) in category.iter_dummies() {
                    let sums = &sums[code * other.term_indices.len()..];
                    other
                        .iter_dummies()
                        .for_each(|(code, other_term)| add(term + 1, other_term + 1, sums[code]));
                }
            }
        }
    }
}

#[inline(never)]
fn scale_column(values: &[f64], Scaling { mean, factor }: Scaling, scaled: &mut [f64]) {
    scaled.iter_mut().zip(values).for_each(|(scaled, value)| *scaled = (value - mean) * factor);
}

#[inline(never)]
fn apply_row_weights(columns: &mut [f64], weights: &[f64]) {
    for column in columns.chunks_mut(weights.len()) {
        column.iter_mut().zip(weights).for_each(|(value, weight)| *value *= weight);
    }
}
