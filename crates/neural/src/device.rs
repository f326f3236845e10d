use burn::tensor::{Device, TensorData};

use crate::Tensor;

#[derive(Clone, Copy, Debug)]
pub(crate) enum DeviceKind {
    #[cfg(feature = "cpu")]
    Cpu,
    #[cfg(feature = "gpu")]
    Gpu,
}

/// A device to train networks on.
#[derive(Clone, Debug)]
pub struct Trainer {
    device: Device,
    pub(crate) kind: DeviceKind,
    /// Whether networks of different sizes share padded tensors. That is faster on a GPU, which favours few large
    /// operations.
    pub(crate) pads_networks: bool,
}

impl Trainer {
    #[cfg(feature = "cpu")]
    pub fn cpu() -> Self {
        Self { device: Device::flex(), kind: DeviceKind::Cpu, pads_networks: false }
    }

    /// A CPU trainer that pads its networks as the GPU does.
    #[cfg(all(test, feature = "cpu"))]
    pub(crate) fn cpu_with_padding() -> Self {
        Self { pads_networks: true, ..Self::cpu() }
    }

    #[cfg(feature = "gpu")]
    pub async fn gpu() -> Result<Self, String> {
        let device = Device::wgpu_options().init_async().await.map_err(|error| error.to_string())?;
        Ok(Self { device, kind: DeviceKind::Gpu, pads_networks: true })
    }

    #[cfg(feature = "gpu")]
    pub fn is_software(&self) -> bool {
        let name = format!("{:?}", self.device.identity()).to_lowercase();
        ["llvmpipe", "swiftshader", "basic render"].iter().any(|emulator| name.contains(emulator))
    }

    pub fn device(&self) -> &Device {
        &self.device
    }

    pub(crate) fn create_tensor(&self, values: Vec<f32>, shape: [usize; 4]) -> Tensor {
        Tensor::from_data(TensorData::new(values, shape), &self.device)
    }

    pub(crate) fn concat_columns(&self, tensors: Vec<Tensor>) -> Tensor {
        match self.kind {
            #[cfg(feature = "cpu")]
            DeviceKind::Cpu => crate::cpu::concat_columns(tensors),
            #[cfg(feature = "gpu")]
            DeviceKind::Gpu => Tensor::cat(tensors, 3),
        }
    }

    pub(crate) fn sum_rows(&self, tensor: &Tensor) -> Tensor {
        match self.kind {
            #[cfg(feature = "cpu")]
            DeviceKind::Cpu => crate::cpu::sum_rows(tensor),
            #[cfg(feature = "gpu")]
            DeviceKind::Gpu => crate::gpu::sum_rows(tensor),
        }
    }
}

/// Reads `tensor` asynchronously, in row-major order.
pub async fn read_tensor<const D: usize>(tensor: burn::tensor::Tensor<D>) -> Result<Vec<f32>, String> {
    let data = tensor.into_data_async().await.map_err(|error| error.to_string())?;
    Ok(data.iter::<f32>().collect())
}
