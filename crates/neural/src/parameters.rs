//! A model's parameters are stored in one list, and its layers hold indices into it.

use itertools::Itertools;

use crate::Tensor;
use crate::batch::DataLoader;
use crate::device::read_tensor;
use crate::group::Group;
use crate::rng::create_initializer;
use crate::weights::Floats;

#[derive(Clone, Copy, PartialEq)]
pub enum ParameterRole {
    Weights,
    Biases,
    /// PyTorch gives an LSTM's gate two biases. They get the same gradient, so their sum moves twice as far.
    TwoBiases,
}

/// The input or output dimension of a layer.
#[derive(Clone, Copy)]
pub enum Dimension {
    Features,
    Hidden(usize),
    Outputs,
}

/// Samples the initial parameters.
pub struct Initializer<'a> {
    pub loader: &'a DataLoader<'a>,
    pub group: &'a Group<'a>,
    pub parameters: Vec<(ParameterRole, Tensor)>,
}

impl Initializer<'_> {
    /// Samples weights and biases from dimension `from` to `to`, uniform in ±1/√(the size of `fan`). Padding is
    /// zero.
    pub fn sample_parameters(&self, stream: usize, [from, to, fan]: [Dimension; 3]) -> [Tensor; 2] {
        let Self { loader, group, .. } = self;
        let [width, height] = [from, to].map(|dimension| match dimension {
            Dimension::Features => loader.max_feature_count(),
            Dimension::Hidden(layer) => group.max_width(layer),
            Dimension::Outputs => loader.output_count(),
        });
        let (sets, members) = (loader.sets.len(), group.members.len());
        let mut biases = vec![0.0; sets * members * height];
        let mut weights = vec![0.0; biases.len() * width];
        let matrices = weights.chunks_mut(height * width).zip(biases.chunks_mut(height));
        for ((set, member), (weights, biases)) in
            loader.sets.iter().cartesian_product(&group.members).zip(matrices)
        {
            let [inputs, units, fan] = [from, to, fan].map(|dimension| match dimension {
                Dimension::Features => loader.get_feature_count(set),
                Dimension::Hidden(layer) => member.hidden_units[layer],
                Dimension::Outputs => loader.output_count(),
            });
            let mut next = create_initializer(set.seed, stream, fan);
            for (line, bias) in weights.chunks_mut(width).zip(biases).take(units) {
                *bias = next();
                line[..inputs].fill_with(&mut next);
            }
        }
        [(weights, width), (biases, 1)]
            .map(|(values, width)| loader.trainer.create_tensor(values, [sets, members, height, width]))
    }

    /// Registers a parameter, and returns its index.
    pub fn register_parameter(&mut self, role: ParameterRole, values: Tensor) -> usize {
        self.parameters.push((role, values));
        self.parameters.len() - 1
    }
}

/// A host copy of a model's parameters: each one's values and shape.
pub struct ParameterValues(Vec<(Vec<f32>, [usize; 4])>);

impl ParameterValues {
    pub async fn read(parameters: &[Tensor]) -> Result<Self, String> {
        let mut values = Vec::new();
        for tensor in parameters {
            values.push((read_tensor(tensor.clone()).await?, tensor.dims()));
        }
        Ok(Self(values))
    }

    /// Returns the unpadded `row_count` × `column_count` matrix of parameter `index` for `set` and `member`.
    pub fn extract_matrix(
        &self,
        index: usize,
        [set, member]: [usize; 2],
        [row_count, column_count]: [usize; 2],
    ) -> Floats {
        let (values, [_, member_count, height, width]) = &self.0[index];
        let rows = values[(set * member_count + member) * height * width..].chunks(*width).take(row_count);
        Floats(rows.flat_map(|row| &row[..column_count]).copied().collect())
    }
}

/// Returns one network's matrix from a parameter index and the matrix's row and column counts.
pub type MatrixExtractor<'a> = &'a dyn Fn(usize, [usize; 2]) -> Floats;

/// By parameter index. None for a parameter that was unused in the step.
pub struct Gradients(pub Vec<Option<Tensor>>);

impl Gradients {
    pub fn accumulate(&mut self, index: usize, gradient: Tensor) {
        self.0[index] = Some(add_optional(self.0[index].take(), gradient));
    }
}

pub fn add_optional(sum: Option<Tensor>, term: Tensor) -> Tensor {
    match sum {
        Some(sum) => sum + term,
        None => term,
    }
}
