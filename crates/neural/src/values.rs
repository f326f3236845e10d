//! Elementwise formulas are written once, over [`Values`]. The GPU runs each as one kernel, and the CPU as one
//! four-lane SIMD pass.

use std::ops::{Add, Div, Mul, Sub};

pub trait Values:
    Clone
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Add<f32, Output = Self>
    + Mul<f32, Output = Self>
{
    fn sqrt(self) -> Self;
    fn exp(self) -> Self;
    fn tanh(self) -> Self;
    fn clamp_min(self, minimum: f32) -> Self;
    fn clamp_max(self, maximum: f32) -> Self;
    /// 1 above zero, and otherwise 0.
    fn step(self) -> Self;

    #[inline(always)]
    fn sigmoid(self) -> Self {
        (self * 0.5).tanh() * 0.5 + 0.5
    }

    #[inline(always)]
    fn one_minus(self) -> Self {
        self * -1.0 + 1.0
    }

    #[inline(always)]
    fn squared(self) -> Self {
        self.clone() * self
    }

    #[inline(always)]
    fn sign(self) -> Self {
        self.clone().step() - (self * -1.0).step()
    }
}

/// Runs `formula` on an array of tensors, which may be broadcast along the member axis. The last `scalars` of them
/// are copies of one tensor with that many numbers per member, and each copy stands for one of those numbers.
macro_rules! fused {
    ($trainer:expr, $formula:expr, $tensors:expr) => {
        fused!($trainer, $formula, $tensors, scalars = 0)
    };
    ($trainer:expr, $formula:expr, $tensors:expr, scalars = $scalars:literal) => {
        match $trainer.kind {
            #[cfg(feature = "cpu")]
            $crate::device::DeviceKind::Cpu => $crate::cpu::run_fused::<$scalars, _, _>($tensors, $formula),
            #[cfg(feature = "gpu")]
            $crate::device::DeviceKind::Gpu => $crate::gpu::run_fused::<$scalars, _, _>($tensors, $formula),
        }
    };
}
