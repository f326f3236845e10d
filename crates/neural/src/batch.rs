//! Examples as tensors, zero-padded to a common size.

use std::cell::OnceCell;
use std::rc::Rc;

use itertools::Itertools;

use crate::operand::MatmulOperand;
use crate::rng::order_training_examples;
use crate::{Examples, Tensor, Trainer, TrainingJob, TrainingSet};

/// A batch of examples from each training set.
pub struct Batch {
    /// One tensor per sequence step, shaped `[set, 1, features, rows]`.
    pub inputs: Rc<[MatmulOperand]>,
    /// The target value, or a one-hot encoding of the class.
    pub target: Tensor,
    /// The reciprocal of the set's number of examples in the batch, and 0 for padding.
    pub row_weights: Tensor,
    /// The number of examples of each training set.
    pub counts: Vec<usize>,
    pub row_count: usize,
}

/// Writes a training set's matrix for the given example indices.
type MatrixWriter<'a> = &'a dyn Fn(&TrainingSet, &[usize], &mut [f32]);

/// Builds batches for the training sets that are trained together.
pub struct DataLoader<'a> {
    pub trainer: &'a Trainer,
    pub job: &'a TrainingJob,
    pub sets: &'a [TrainingSet],
    full_batch: OnceCell<Rc<Batch>>,
}

impl<'a> DataLoader<'a> {
    pub fn new(trainer: &'a Trainer, job: &'a TrainingJob, sets: &'a [TrainingSet]) -> Self {
        Self { trainer, job, sets, full_batch: OnceCell::new() }
    }

    pub fn get_feature_count(&self, set: &TrainingSet) -> usize {
        self.job.inputs[set.inputs].feature_count
    }

    pub fn max_feature_count(&self) -> usize {
        self.sets.iter().map(|set| self.get_feature_count(set)).fold(1, usize::max)
    }

    pub fn output_count(&self) -> usize {
        self.job.class_count.unwrap_or(1)
    }

    pub fn max_example_count(&self, part: fn(&TrainingSet) -> &Examples) -> usize {
        self.sets.iter().map(|set| part(set).example_count()).max().unwrap_or(0)
    }

    /// Iterates over the batches of `epoch`. A set with fewer examples is empty in the last batches.
    pub fn iter_training_batches(&self, epoch: usize, size: usize) -> impl Iterator<Item = Rc<Batch>> {
        let max_count = self.max_example_count(|set| &set.train);
        let order =
            |set: &TrainingSet| order_training_examples(set.train.example_count(), size, set.seed, epoch);
        let orders = self.sets.iter().map(order).collect_vec();
        (0..max_count).step_by(size.max(1)).map(move |start| {
            let batch = || Rc::new(self.build_batch(|set| &set.train, &orders, start, size));
            if size >= max_count { self.full_batch.get_or_init(batch).clone() } else { batch() }
        })
    }

    /// Iterates over the examples of `part` in order, in batches of `size`.
    pub fn iter_batches(
        &self,
        part: fn(&TrainingSet) -> &Examples,
        size: usize,
    ) -> impl Iterator<Item = Batch> {
        let orders = self.sets.iter().map(|set| (0..part(set).example_count()).collect_vec()).collect_vec();
        (0..self.max_example_count(part))
            .step_by(size)
            .map(move |start| self.build_batch(part, &orders, start, size))
    }

    /// Returns a batch of at most `size` evenly spaced training examples.
    pub fn sample_evenly(&self, size: usize) -> Batch {
        let order = |count: usize| (0..count).step_by(count.div_ceil(size).max(1)).collect_vec();
        self.build_batch(
            |set| &set.train,
            &self.sets.iter().map(|set| order(set.train.example_count())).collect_vec(),
            0,
            size,
        )
    }

    fn build_batch(
        &self,
        part: fn(&TrainingSet) -> &Examples,
        orders: &[Vec<usize>],
        start: usize,
        size: usize,
    ) -> Batch {
        let chosen = orders
            .iter()
            .map(|order| &order[start.min(order.len())..(start + size).min(order.len())])
            .collect_vec();
        let counts = chosen.iter().map(|examples| examples.len()).collect_vec();
        // Padded to a multiple of the SIMD width.
        let rows = counts.iter().copied().fold(1, usize::max).next_multiple_of(4);
        let tensor = |lines: usize, write: MatrixWriter| {
            let mut values = vec![0.0; self.sets.len() * lines * rows];
            for ((set, examples), matrix) in
                self.sets.iter().zip(&chosen).zip(values.chunks_mut(lines * rows))
            {
                write(set, examples, matrix);
            }
            self.trainer.create_tensor(values, [self.sets.len(), 1, lines, rows])
        };
        let steps = self.job.networks[0].sequence_length();
        let at_step = |step: usize| {
            MatmulOperand::new(tensor(self.max_feature_count(), &|set, examples, matrix| {
                let (inputs, input_rows) = (&self.job.inputs[set.inputs], &part(set).rows);
                let length = inputs.values.0.len() / inputs.feature_count.max(1);
                for (line, feature) in matrix.chunks_mut(rows).zip(inputs.values.0.chunks(length.max(1))) {
                    for (cell, example) in line.iter_mut().zip(examples) {
                        *cell = feature[input_rows[example * steps + step] as usize];
                    }
                }
            }))
        };
        let target = tensor(self.output_count(), &|set, examples, matrix| {
            for (row, &example) in examples.iter().enumerate() {
                match (part(set).target.0[example], self.job.class_count) {
                    (class, Some(_)) => matrix[class as usize * rows + row] = 1.0,
                    (number, None) => matrix[row] = number,
                }
            }
        });
        let row_weights =
            tensor(1, &|_, examples, line| line[..examples.len()].fill(1.0 / examples.len() as f32));
        Batch { inputs: (0..steps).map(at_step).collect(), target, row_weights, counts, row_count: rows }
    }
}
