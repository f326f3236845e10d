use holdout_spec::Activation;

use crate::values::Values;

#[inline(always)]
pub fn apply_activation<V: Values>(activation: Activation, pre_activation: V) -> V {
    match activation {
        Activation::Relu => pre_activation.clamp_min(0.0),
        Activation::Tanh => pre_activation.tanh(),
        Activation::Sigmoid => pre_activation.sigmoid(),
        Activation::Elu => {
            pre_activation.clone().clamp_min(0.0) + (pre_activation.clamp_max(0.0).exp() + -1.0)
        }
        Activation::Linear => pre_activation,
    }
}

/// Returns the gradient of a unit's pre-activation from the `gradient` of its `output`.
#[inline(always)]
pub fn activation_backward<V: Values>(activation: Activation, gradient: V, output: V) -> V {
    match activation {
        Activation::Relu => gradient * output.step(),
        Activation::Tanh => gradient * output.squared().one_minus(),
        Activation::Sigmoid => gradient * output.clone() * output.one_minus(),
        Activation::Elu => gradient * (output.clamp_max(0.0) + 1.0),
        Activation::Linear => gradient,
    }
}
