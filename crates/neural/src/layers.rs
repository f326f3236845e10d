//! Affine maps and dense layers, with their forward and backward passes.

use std::cell::RefCell;

use holdout_spec::Activation;

use crate::activation::{activation_backward, apply_activation};
use crate::operand::MatmulOperand;
use crate::parameters::{Dimension, Gradients, Initializer, MatrixExtractor, ParameterRole};
use crate::weights::AffineWeights;
use crate::{Tensor, Trainer};

/// The context of a forward or backward pass.
#[derive(Clone, Copy)]
pub struct PassContext<'a> {
    pub trainer: &'a Trainer,
    pub parameters: &'a [Tensor],
    /// Collects a layer's pre-activations and their activation functions.
    pub probe: Option<&'a RefCell<Vec<(Activation, Tensor)>>>,
}

impl PassContext<'_> {
    pub fn record_pre_activations(self, activation: Activation, pre_activations: &Tensor) {
        if let Some(probe) = self.probe {
            probe.borrow_mut().push((activation, pre_activations.clone()));
        }
    }
}

/// The parameter indices of a weight matrix and its biases.
pub struct Affine {
    pub weights: usize,
    pub biases: usize,
}

impl Affine {
    pub fn compute_pre_activations(&self, input: &MatmulOperand, pass: PassContext) -> Tensor {
        input.apply_weights(&pass.parameters[self.weights], Some(&pass.parameters[self.biases]), pass.trainer)
    }

    pub fn accumulate_gradients(
        &self,
        input: &MatmulOperand,
        pre_activation_gradient: &MatmulOperand,
        pass: PassContext,
        gradients: &mut Gradients,
    ) {
        gradients
            .accumulate(self.weights, input.compute_weight_gradient(pre_activation_gradient, pass.trainer));
        gradients.accumulate(self.biases, pass.trainer.sum_rows(pre_activation_gradient.values()));
    }

    pub fn compute_input_gradient(
        &self,
        pre_activation_gradient: &MatmulOperand,
        pass: PassContext,
    ) -> Tensor {
        pre_activation_gradient.compute_input_gradient(&pass.parameters[self.weights], pass.trainer)
    }

    pub fn extract_weights(
        &self,
        extract: MatrixExtractor,
        unit_count: usize,
        input_count: usize,
    ) -> AffineWeights {
        AffineWeights {
            weights: extract(self.weights, [unit_count, input_count]),
            biases: extract(self.biases, [unit_count, 1]),
        }
    }
}

pub struct Dense {
    pub affine: Affine,
    pub activation: Activation,
}

impl Dense {
    pub fn new(
        initializer: &mut Initializer,
        layer: usize,
        [from, to]: [Dimension; 2],
        activation: Activation,
    ) -> Self {
        let [weights, biases] = initializer.sample_parameters(layer, [from, to, from]);
        let affine = Affine {
            weights: initializer.register_parameter(ParameterRole::Weights, weights),
            biases: initializer.register_parameter(ParameterRole::Biases, biases),
        };
        Self { affine, activation }
    }

    pub fn forward(&self, input: &MatmulOperand, pass: PassContext) -> Tensor {
        let (pre_activations, activation) =
            (self.affine.compute_pre_activations(input, pass), self.activation);
        pass.record_pre_activations(activation, &pre_activations);
        if activation == Activation::Linear {
            return pre_activations;
        }
        let [output] =
            fused!(pass.trainer, move |[sum]| [apply_activation(activation, sum)], [pre_activations]);
        output
    }

    /// Returns the gradient of the pre-activations from the `gradient` of `output`.
    pub fn backward(&self, gradient: Tensor, output: Tensor, pass: PassContext) -> MatmulOperand {
        let activation = self.activation;
        if activation == Activation::Linear {
            return MatmulOperand::new(gradient);
        }
        let [pre_activation_gradient] = fused!(
            pass.trainer,
            move |[gradient, output]| [activation_backward(activation, gradient, output)],
            [gradient, output]
        );
        MatmulOperand::new(pre_activation_gradient)
    }
}
