//! Linear layers, which hold nearly all of the weights and of the work.

use burn::tensor::{Device, Tensor, TensorData};

use crate::checkpoint::{Checkpoint, StoredTensor};

/// Where a network runs.
pub enum Backend {
    #[cfg(feature = "cpu")]
    Cpu,
    #[cfg(feature = "gpu")]
    Gpu(Device),
}

impl Backend {
    pub fn create_tensor<const RANK: usize>(&self, values: Vec<f32>, shape: [usize; RANK]) -> Tensor<RANK> {
        let device: &Device = match self {
            #[cfg(feature = "cpu")]
            Self::Cpu => &Device::flex(),
            #[cfg(feature = "gpu")]
            Self::Gpu(device) => device,
        };
        Tensor::from_data(TensorData::new(values, shape), device)
    }
}

/// Output `i` is `scales[i]` times the product of the input with row `i` of `weights`, plus `biases[i]`.
pub struct StoredLinear {
    pub weights: StoredTensor,
    pub scales: Vec<f32>,
    pub biases: Vec<f32>,
}

#[allow(clippy::large_enum_variant, reason = "a network has about 130 layers, all of one variant")]
pub enum Linear {
    /// The weights stay in their stored form, since int8 takes a quarter of the memory of burn's tensors.
    #[cfg(feature = "cpu")]
    Cpu(StoredLinear),
    #[cfg(feature = "gpu")]
    Gpu { weights: Tensor<2>, biases: Tensor<2> },
}

impl Linear {
    pub fn load(checkpoint: &Checkpoint, name: &str, backend: &Backend) -> Result<Self, String> {
        let weights = checkpoint.get_tensor(&format!("{name}.weight"))?.clone();
        let read_vector = |suffix: &str, default: f32| {
            let tensor = checkpoint.find_tensor(&format!("{name}.{suffix}"));
            tensor.map_or_else(|| vec![default; weights.shape[0]], StoredTensor::to_values)
        };
        let stored = StoredLinear {
            scales: read_vector("weight.scale", 1.0),
            biases: read_vector("bias", 0.0),
            weights,
        };
        Ok(match backend {
            #[cfg(feature = "cpu")]
            Backend::Cpu => Self::Cpu(stored),
            #[cfg(feature = "gpu")]
            Backend::Gpu(_) => {
                let (output_size, input_size) = (stored.weights.shape[0], stored.weights.shape[1]);
                let mut values = stored.weights.to_values();
                for (row, scale) in values.chunks_mut(input_size).zip(&stored.scales) {
                    row.iter_mut().for_each(|value| *value *= scale);
                }
                Self::Gpu {
                    weights: backend.create_tensor(values, [output_size, input_size]).transpose(),
                    biases: backend.create_tensor(stored.biases, [1, output_size]),
                }
            }
        })
    }

    /// Maps the last axis of `input`.
    pub fn forward(&self, input: Tensor<3>) -> Tensor<3> {
        let [series_count, token_count, input_size] = input.dims();
        match self {
            #[cfg(feature = "cpu")]
            Self::Cpu(stored) => {
                let input =
                    input.try_into_primitive::<burn::backend::Flex>().expect("the input is on the CPU");
                let input = input.to_contiguous();
                let rows = &input.storage::<f32>()[..series_count * token_count * input_size];
                let output = crate::kernel::apply_linear(stored, rows);
                Backend::Cpu.create_tensor(output, [series_count, token_count, stored.biases.len()])
            }
            #[cfg(feature = "gpu")]
            Self::Gpu { weights, biases } => {
                let output = input.reshape([series_count * token_count, input_size]).matmul(weights.clone());
                (output + biases.clone()).reshape([series_count, token_count, biases.dims()[1]])
            }
        }
    }
}
