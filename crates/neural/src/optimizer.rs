//! Adam (Kingma and Ba, 2015) and SGD with momentum, with PyTorch's constants and conventions.

use std::array::from_fn;

use holdout_spec::{Network, Optimizer};
use itertools::{Itertools, izip};

use crate::parameters::{Gradients, ParameterRole};
use crate::values::Values;
use crate::{Tensor, Trainer};

const MEAN_DECAY: f64 = 0.9;
const SQUARE_DECAY: f64 = 0.999;
const EPSILON: f64 = 1e-8;

pub struct OptimizerState<'a> {
    members: &'a [&'a Network],
    roles: Vec<ParameterRole>,
    /// For each parameter that has been updated, Adam's first and second moment estimates, or SGD's velocity.
    states: Vec<Vec<Tensor>>,
    /// The step count of each training set.
    steps_taken: Vec<i32>,
}

impl<'a> OptimizerState<'a> {
    pub fn new(members: &'a [&'a Network], set_count: usize, roles: Vec<ParameterRole>) -> Self {
        Self { members, states: vec![Vec::new(); roles.len()], roles, steps_taken: vec![0; set_count] }
    }

    /// Takes one step for each training set whose entry in `counts` is positive. The other sets' parameters are
    /// unchanged.
    pub fn apply_gradients(
        &mut self,
        parameters: Vec<Tensor>,
        gradients: Gradients,
        counts: &[usize],
        trainer: &Trainer,
    ) -> Vec<Tensor> {
        let (settings, optimizer) = (self.build_step_settings(counts, trainer), self.members[0].optimizer);
        let updated = izip!(parameters, gradients.0, &self.roles, &mut self.states).map(
            |(value, gradient, role, state)| {
                let Some(gradient) = gradient else { return value };
                let role_factors = match role {
                    ParameterRole::Weights => [1.0, 1.0],
                    ParameterRole::Biases => [1.0, 0.0],
                    ParameterRole::TwoBiases => [2.0, 0.0],
                };
                let ([rate, decay, other, is_active], mut pop_state) =
                    (from_fn(|_| settings.clone()), || state.pop().unwrap_or_else(|| value.zeros_like()));
                if optimizer == Optimizer::Adam {
                    let (square, mean) = (pop_state(), pop_state());
                    let operands = [value, mean, square, gradient, rate, decay, other, is_active];
                    let [value, mean, square] = fused!(
                        trainer,
                        move |operands| apply_adam(operands, role_factors),
                        operands,
                        scalars = 4
                    );
                    state.extend([mean, square]);
                    value
                } else {
                    let velocity = pop_state();
                    let operands = [value, velocity, gradient, rate, decay, other, is_active];
                    let [value, velocity] = fused!(
                        trainer,
                        move |operands| apply_sgd(operands, role_factors),
                        operands,
                        scalars = 4
                    );
                    state.push(velocity);
                    value
                }
            },
        );
        updated.collect()
    }

    /// Returns, for each training set and member: the step size, the weight decay, Adam's epsilon or SGD's
    /// momentum, and 1 if it is updated. The step size and epsilon include Adam's bias corrections.
    fn build_step_settings(&mut self, counts: &[usize], trainer: &Trainer) -> Tensor {
        let mut settings = Vec::new();
        for (taken, &count) in self.steps_taken.iter_mut().zip(counts) {
            *taken = taken.saturating_add((count > 0).into());
            let bias_correction = |decay: f64| 1.0 - decay.powi((*taken).max(1));
            let (mean, root, is_active) =
                (bias_correction(MEAN_DECAY), bias_correction(SQUARE_DECAY).sqrt(), f64::from(count > 0));
            settings.extend(self.members.iter().map(|member| {
                let (correction, other) = match member.optimizer {
                    Optimizer::Adam => (root / mean, EPSILON * root),
                    Optimizer::Sgd => (1.0, member.momentum),
                };
                [member.learn_rate * correction * is_active, 2.0 * member.penalty, other, is_active]
            }));
        }
        let settings = settings.as_flattened().iter().map(|&setting| setting as f32).collect_vec();
        trainer.create_tensor(settings, [counts.len(), self.members.len(), 1, 4])
    }
}

#[inline(always)]
fn apply_adam<V: Values>(
    [value, mean, square, gradient, rate, decay, epsilon, is_active]: [V; 8],
    [rate_factor, decay_factor]: [f32; 2],
) -> [V; 3] {
    let gradient = gradient + value.clone() * (decay * decay_factor);
    let mean = mean.clone() + (gradient.clone() - mean) * (is_active.clone() * (1.0 - MEAN_DECAY) as f32);
    let square = square.clone() + (gradient.squared() - square) * (is_active * (1.0 - SQUARE_DECAY) as f32);
    [value - mean.clone() * (rate * rate_factor) / (square.clone().sqrt() + epsilon), mean, square]
}

#[inline(always)]
fn apply_sgd<V: Values>(
    [value, velocity, gradient, rate, decay, momentum, is_active]: [V; 7],
    [rate_factor, decay_factor]: [f32; 2],
) -> [V; 2] {
    let gradient = gradient + value.clone() * (decay * decay_factor);
    let velocity = velocity.clone() + (gradient - velocity * momentum.one_minus()) * is_active;
    [value - velocity.clone() * (rate * rate_factor), velocity]
}
