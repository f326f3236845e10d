//! GPU kernels. Launch overhead dominates a small network's step, so each formula and each product is a single
//! launch.

mod formula;
mod product;

use burn::backend::Wgpu;
use burn::tensor::DType;
use burn_cubecl::kernel::into_contiguous;
use burn_cubecl::tensor::CubeTensor;
use cubecl::server::Handle;

pub use self::formula::run_fused;
pub use self::product::{multiply_matrices, sum_rows};
use crate::Tensor;

/// Converts `tensor` to a contiguous GPU tensor.
fn to_contiguous(tensor: Tensor) -> CubeTensor {
    into_contiguous(tensor.try_into_primitive::<Wgpu>().expect("the GPU trainer makes only GPU tensors"))
}

/// Wraps `buffer` as a tensor on the device of `reference`.
fn wrap_buffer(buffer: Handle, shape: [usize; 4], reference: &CubeTensor) -> CubeTensor {
    CubeTensor::new_contiguous(
        reference.client.clone(),
        reference.device.clone(),
        shape.into(),
        buffer,
        DType::F32,
    )
}

fn allocate_tensor(shape: [usize; 4], reference: &CubeTensor) -> CubeTensor {
    wrap_buffer(reference.client.empty(size_of::<f32>() * shape.iter().product::<usize>()), shape, reference)
}
