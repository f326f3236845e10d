use std::array::from_fn;

use wide::f32x4;

use super::{ContiguousTensor, get_matrix_index};
use crate::Tensor;
use crate::values::Values;

impl Values for f32x4 {
    #[inline(always)]
    fn sqrt(self) -> Self {
        f32x4::sqrt(self)
    }

    #[inline(always)]
    fn exp(self) -> Self {
        f32x4::exp(self)
    }

    /// A minimax fit of x·P(x²)/Q(x²), up to where tanh is 1 in single precision.
    #[inline(always)]
    fn tanh(self) -> Self {
        const P: [f32; 4] = [0.134_283_53, 3.552_082_5e-3, 2.155_526_5e-5, 1.471_136_9e-8];
        const Q: [f32; 4] = [0.467_616_8, 2.609_112e-2, 3.378_661_3e-4, 8.321_266e-7];
        let x = self.clamp_min(-8.3).clamp_max(8.3);
        let polynomial = |c: [f32; 4], s: Self| (((s * c[3] + c[2]) * s + c[1]) * s + c[0]) * s + 1.0;
        x * polynomial(P, x * x) / polynomial(Q, x * x)
    }

    #[inline(always)]
    fn clamp_min(self, minimum: f32) -> Self {
        self.fast_max(Self::splat(minimum))
    }

    #[inline(always)]
    fn clamp_max(self, maximum: f32) -> Self {
        self.fast_min(Self::splat(maximum))
    }

    #[inline(always)]
    fn step(self) -> Self {
        self.simd_gt(Self::splat(0.0)) & Self::splat(1.0)
    }
}

/// Applies `formula` elementwise in one pass. The first tensor gives the shape, and each output reuses the buffer
/// of the input at its index if that is uniquely owned.
pub fn run_fused<const SCALARS: usize, const IN: usize, const OUT: usize>(
    tensors: [Tensor; IN],
    formula: impl Fn([f32x4; IN]) -> [f32x4; OUT],
) -> [Tensor; OUT] {
    let inputs = tensors.map(ContiguousTensor::from_tensor);
    let shapes = inputs.each_ref().map(|input| input.shape);
    let [sets, members, units, rows] = shapes[0];
    let lengths: [usize; IN] = from_fn(|index| if index < IN - SCALARS { units * rows } else { SCALARS });
    assert!(shapes.iter().zip(lengths).all(|(shape, length)| shape[2] * shape[3] == length));

    let mut inputs = inputs.map(Some);
    let mut outputs: [ContiguousTensor; OUT] = from_fn(|index| {
        let is_free = |input: &mut ContiguousTensor| input.shape == shapes[0] && input.tensor.is_unique();
        inputs
            .get_mut(index)
            .and_then(|input| input.take_if(is_free))
            .unwrap_or_else(|| ContiguousTensor::zeros(shapes[0]))
    });
    let to = outputs.each_mut().map(|output| output.values_mut().as_mut_ptr());
    let from: [*const f32; IN] = from_fn(|index| {
        inputs[index].as_ref().map_or_else(|| to[index].cast_const(), |input| input.values().as_ptr())
    });
    for set in 0..sets {
        for member in 0..members {
            let start = |index: usize| get_matrix_index(shapes[index], set, member) * lengths[index];
            let from =
                from_fn(|index| from[index].wrapping_add(start(index) + index.saturating_sub(IN - SCALARS)));
            // SAFETY: each pointer is at a scalar or at the start of a matrix of a live tensor, whose length was checked.
            unsafe {
                apply_formula::<SCALARS, IN, OUT>(
                    from,
                    to.map(|pointer| pointer.add(start(0))),
                    units * rows,
                    &formula,
                )
            };
        }
    }
    outputs.map(ContiguousTensor::into_tensor)
}

/// Pointers, because an output may be an input.
///
/// # Safety
/// The last `SCALARS` inputs point at one value, and all the other pointers at `length`.
#[inline(never)]
unsafe fn apply_formula<const SCALARS: usize, const IN: usize, const OUT: usize>(
    from: [*const f32; IN],
    to: [*mut f32; OUT],
    length: usize,
    formula: &impl Fn([f32x4; IN]) -> [f32x4; OUT],
) {
    // SAFETY: no offset from `length` on is read or written.
    unsafe {
        let mut lanes = [f32x4::splat(0.0); IN];
        for index in IN - SCALARS..IN {
            lanes[index] = f32x4::splat(*from[index]);
        }
        for offset in (0..length / 4).map(|quad| 4 * quad) {
            for index in 0..IN - SCALARS {
                lanes[index] = from[index].add(offset).cast::<f32x4>().read_unaligned();
            }
            let results = formula(lanes);
            for index in 0..OUT {
                to[index].add(offset).cast::<f32x4>().write_unaligned(results[index]);
            }
        }
        for offset in length / 4 * 4..length {
            for index in 0..IN - SCALARS {
                lanes[index] = f32x4::splat(*from[index].add(offset));
            }
            let results = formula(lanes);
            for index in 0..OUT {
                *to[index].add(offset) = results[index].to_array()[0];
            }
        }
    }
}
