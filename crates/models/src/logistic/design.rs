//! The design matrix of a logistic regression. A categorical feature's dummies can be stored as level codes: only
//! one is nonzero per row, so they cost one operation per row regardless of their number.

use std::borrow::Cow;

use holdout_stats::Moments;

use crate::algebra::add_scaled;

/// One feature's values. None may be missing.
#[derive(Clone, Copy)]
pub enum Term<'a> {
    Numbers(&'a [f64]),
    /// 1 in the rows whose code equals `code`, otherwise 0.
    Dummy {
        codes: &'a [u16],
        code: u16,
    },
}

#[derive(Clone)]
pub struct Design<'a> {
    pub(super) row_count: usize,
    pub(super) term_count: usize,
    /// Each numeric column with its term index.
    pub(super) numbers: Vec<(usize, Cow<'a, [f64]>)>,
    pub(super) categories: Vec<Category<'a>>,
}

#[derive(Clone)]
pub(super) struct Category<'a> {
    pub codes: Cow<'a, [u16]>,
    /// The term index of each code's dummy.
    pub term_indices: Vec<Option<usize>>,
}

impl Category<'_> {
    /// Iterates over the code and the term index of each dummy.
    pub fn iter_dummies(&self) -> impl Iterator<Item = (usize, usize)> {
        self.term_indices.iter().enumerate().filter_map(|(code, term_index)| Some((code, (*term_index)?)))
    }

    /// Adds the slope of each row's level to its score. The rows begin at `start`.
    #[inline(never)]
    pub fn add_slopes(&self, scores: &mut [f64], start: usize, slopes: &[f64]) {
        let by_code: Vec<f64> =
            self.term_indices.iter().map(|term| term.map_or(0.0, |term_index| slopes[term_index])).collect();
        scores
            .iter_mut()
            .zip(&self.codes[start..])
            .for_each(|(score, &code)| *score += by_code[usize::from(code)]);
    }

    /// Sums `columns` by code. Their rows begin at `start`.
    #[inline(never)]
    pub fn sum_by_code<const N: usize>(&self, start: usize, columns: [&[f64]; N]) -> Vec<[f64; N]> {
        let codes = &self.codes[start..][..columns[0].len()];
        let columns = columns.map(|column| &column[..codes.len()]);
        // Adjacent rows often share a code, so four accumulators per code break the dependency chain.
        let mut sums = vec![[[0.0; N]; 4]; self.term_indices.len()];
        for (row, &code) in codes.iter().enumerate() {
            let sums = &mut sums[usize::from(code)][row % 4];
            for column in 0..N {
                sums[column] += columns[column][row];
            }
        }
        sums.iter()
            .map(|[a, b, c, d]| {
                std::array::from_fn(|column| (a[column] + b[column]) + (c[column] + d[column]))
            })
            .collect()
    }

    /// Sums `column` by pair of codes, indexed by this category's code first and `other`'s second.
    #[inline(never)]
    pub fn sum_by_code_pair(&self, other: &Self, start: usize, column: &[f64]) -> Vec<f64> {
        let mut sums = vec![0.0; self.term_indices.len() * other.term_indices.len()];
        for ((&code, &other_code), value) in self.codes[start..].iter().zip(&other.codes[start..]).zip(column)
        {
            sums[usize::from(code) * other.term_indices.len() + usize::from(other_code)] += value;
        }
        sums
    }

    #[inline(never)]
    fn count_codes(&self) -> Vec<usize> {
        let mut counts = vec![0; self.term_indices.len()];
        self.codes.iter().for_each(|&code| counts[usize::from(code)] += 1);
        counts
    }
}

impl<'a> Design<'a> {
    pub fn new(rows: usize, terms: impl IntoIterator<Item = Term<'a>>) -> Self {
        let mut design = Self { row_count: rows, term_count: 0, numbers: Vec::new(), categories: Vec::new() };
        for (term_index, term) in terms.into_iter().enumerate() {
            design.term_count += 1;
            match term {
                Term::Numbers(values) => design.numbers.push((term_index, values.into())),
                Term::Dummy { codes, code } => design.add_dummy(term_index, codes, code.into()),
            }
        }
        design
    }

    /// Converts each dummy that is 1 in most rows to a numeric column. Centring its sums would lose the precision
    /// needed to detect collinearity.
    pub(super) fn densify_majority_dummies(&mut self) {
        for category in &mut self.categories {
            let majority_code = category.count_codes().iter().position(|&count| 2 * count > self.row_count);
            if let Some((code, term_index)) =
                majority_code.and_then(|code| Some((code, category.term_indices[code].take()?)))
            {
                let values = category.codes.iter().map(|&row_code| f64::from(usize::from(row_code) == code));
                self.numbers.push((term_index, values.collect()));
            }
        }
    }

    fn add_dummy(&mut self, term_index: usize, codes: &'a [u16], code: usize) {
        if !self.categories.last().is_some_and(|last| std::ptr::eq(&*last.codes, codes)) {
            let term_indices =
                vec![
                    None;
                    usize::from(codes.iter().fold(0, |max_code, &row_code| row_code.max(max_code))) + 1
                ];
            self.categories.push(Category { codes: codes.into(), term_indices });
        }
        if let Some(Category { term_indices, .. }) = self.categories.last_mut() {
            term_indices.resize(term_indices.len().max(code + 1), None);
            term_indices[code] = Some(term_index);
        }
    }

    fn map_terms<T: Clone>(
        &self,
        map_numeric: impl Fn(&[f64]) -> T,
        map_dummy: impl Fn(usize) -> T,
    ) -> Vec<T> {
        let mut results = vec![map_dummy(0); self.term_count];
        self.numbers.iter().for_each(|(term_index, values)| results[*term_index] = map_numeric(values));
        for category in &self.categories {
            let counts = category.count_codes();
            category
                .iter_dummies()
                .for_each(|(code, term_index)| results[term_index] = map_dummy(counts[code]));
        }
        results
    }

    pub(super) fn compute_moments(&self) -> Vec<Moments> {
        self.map_terms(Moments::from_values, |ones| {
            let mean = ones as f64 / self.row_count as f64;
            Moments { count: self.row_count, mean, sum_of_squares: ones as f64 * (1.0 - mean) }
        })
    }

    /// Returns the number of nonzero rows of each term.
    pub(super) fn count_nonzeros(&self) -> Vec<usize> {
        self.map_terms(|values| values.iter().filter(|&&value| value != 0.0).count(), |ones| ones)
    }

    /// Returns every `stride`th row.
    pub(super) fn subsample_rows(&self, stride: usize) -> Design<'static> {
        let numbers = |(term_index, values): &(usize, Cow<[f64]>)| {
            (*term_index, values.iter().copied().step_by(stride).collect())
        };
        let category = |category: &Category| Category {
            codes: category.codes.iter().copied().step_by(stride).collect(),
            term_indices: category.term_indices.clone(),
        };
        Design {
            row_count: self.row_count.div_ceil(stride),
            term_count: self.term_count,
            numbers: self.numbers.iter().map(numbers).collect(),
            categories: self.categories.iter().map(category).collect(),
        }
    }

    /// Adds to the `scores` of the rows from `start` on each term times its slope.
    #[inline(never)]
    pub(super) fn add_slopes(&self, scores: &mut [f64], start: usize, slopes: &[f64]) {
        self.numbers
            .iter()
            .for_each(|(term_index, values)| add_scaled(scores, slopes[*term_index], &values[start..]));
        self.categories.iter().for_each(|category| category.add_slopes(scores, start, slopes));
    }
}
