use crate::device::DeviceKind;
use crate::{Tensor, Trainer};

/// The right operand of matrix products: a layer's inputs, or the gradient of its pre-activations.
pub struct MatmulOperand {
    values: Tensor,
    /// The packed values, and their packed transpose.
    #[cfg(feature = "cpu")]
    panels: [std::cell::OnceCell<crate::cpu::Panels>; 2],
}

impl MatmulOperand {
    pub fn new(values: Tensor) -> Self {
        Self {
            values,
            #[cfg(feature = "cpu")]
            panels: Default::default(),
        }
    }

    pub fn values(&self) -> &Tensor {
        &self.values
    }

    /// Returns `weights` × `self` + `biases`.
    pub fn apply_weights(&self, weights: &Tensor, biases: Option<&Tensor>, trainer: &Trainer) -> Tensor {
        self.multiply_left(weights, [false, false], biases, trainer)
    }

    /// Returns the gradient of the weights that map `self` to the pre-activations.
    pub fn compute_weight_gradient(
        &self,
        pre_activation_gradient: &MatmulOperand,
        trainer: &Trainer,
    ) -> Tensor {
        self.multiply_left(&pre_activation_gradient.values, [false, true], None, trainer)
    }

    /// Returns the gradient of the inputs, where `self` is the gradient of the pre-activations.
    pub fn compute_input_gradient(&self, weights: &Tensor, trainer: &Trainer) -> Tensor {
        self.multiply_left(weights, [true, false], None, trainer)
    }

    /// `transposed` says which of the two operands are transposed.
    fn multiply_left(
        &self,
        left: &Tensor,
        transposed: [bool; 2],
        biases: Option<&Tensor>,
        trainer: &Trainer,
    ) -> Tensor {
        match trainer.kind {
            #[cfg(feature = "cpu")]
            DeviceKind::Cpu => self.panels[usize::from(transposed[1])]
                .get_or_init(|| crate::cpu::Panels::new(&self.values, transposed[1]))
                .multiply_left(left, transposed[0], biases),
            #[cfg(feature = "gpu")]
            DeviceKind::Gpu => crate::gpu::multiply_matrices(left, &self.values, transposed, biases),
        }
    }
}
