//! CPU kernels, for operations where burn would make many passes or spend longer on preparing a small product than
//! on computing it.

mod lanes;
mod product;

use burn::backend::Flex;
use burn::backend::flex::FlexTensor;
use burn::tensor::TensorData;

pub use self::lanes::run_fused;
pub use self::product::{Panels, sum_rows};
use crate::Tensor;

/// A tensor whose storage is exactly its values, in row-major order.
struct ContiguousTensor {
    tensor: FlexTensor,
    shape: [usize; 4],
}

impl ContiguousTensor {
    fn from_tensor(tensor: Tensor) -> Self {
        let shape = tensor.dims();
        let tensor = tensor.try_into_primitive::<Flex>().expect("the CPU trainer makes only CPU tensors");
        let is_dense =
            tensor.is_contiguous() && tensor.storage::<f32>().len() == tensor.layout().num_elements();
        Self { tensor: if is_dense { tensor } else { tensor.to_contiguous() }, shape }
    }

    fn new(values: Vec<f32>, shape: [usize; 4]) -> Self {
        Self { tensor: FlexTensor::from_data(TensorData::new(values, shape)), shape }
    }

    fn zeros(shape: [usize; 4]) -> Self {
        Self::new(vec![0.0; shape.iter().product()], shape)
    }

    fn values(&self) -> &[f32] {
        self.tensor.storage()
    }

    fn values_mut(&mut self) -> &mut [f32] {
        self.tensor.storage_mut()
    }

    fn into_tensor(self) -> Tensor {
        Tensor::from_primitive::<Flex>(self.tensor)
    }
}

/// Concatenates on the last axis. It replaces burn's `cat`, whose code is so large that browsers take long to
/// optimise it.
pub fn concat_columns(tensors: Vec<Tensor>) -> Tensor {
    let parts: Vec<ContiguousTensor> = tensors.into_iter().map(ContiguousTensor::from_tensor).collect();
    let ([sets, members, lines, _], mut values) = (parts[0].shape, Vec::new());
    for line in 0..sets * members * lines {
        parts.iter().for_each(|part| values.extend(&part.values()[line * part.shape[3]..][..part.shape[3]]));
    }
    ContiguousTensor::new(values, [sets, members, lines, parts.iter().map(|part| part.shape[3]).sum()])
        .into_tensor()
}

/// Returns the index of the matrix of `set` and `member` in a tensor of this shape. An axis of length 1 is
/// broadcast.
fn get_matrix_index([sets, members, ..]: [usize; 4], set: usize, member: usize) -> usize {
    set.min(sets - 1) * members + member.min(members - 1)
}
