//! Long short-term memory (Hochreiter and Schmidhuber, 1997), as in PyTorch:
//! cell = forget × the cell before + input × candidate, and hidden = output × tanh(cell).
//!
//! The state starts at zero, so the first step needs neither the forget gate nor the recurrent weights.

use holdout_spec::Activation::{Sigmoid, Tanh};

use crate::Tensor;
use crate::activation::activation_backward;
use crate::layers::{Affine, PassContext};
use crate::operand::MatmulOperand;
use crate::parameters::{Dimension, Gradients, Initializer, MatrixExtractor, ParameterRole, add_optional};
use crate::values::Values;
use crate::weights::{GateWeights, LstmWeights};

struct Gate {
    affine: Affine,
    recurrent: usize,
}

pub struct Lstm {
    input: Gate,
    forget: Gate,
    candidate: Gate,
    output: Gate,
}

/// The values of one time step that the backward pass needs.
pub struct StepCache {
    input: Tensor,
    candidate: Tensor,
    output: Tensor,
    cell_tanh: Tensor,
    /// The forget gate and the previous step's state.
    past: Option<(Tensor, State)>,
}

struct State {
    cell: Tensor,
    hidden: MatmulOperand,
}

impl Lstm {
    pub fn new(initializer: &mut Initializer, layer: usize, from: Dimension) -> Self {
        // Dense layers draw from the streams before these.
        let (hidden, first_stream) = (Dimension::Hidden(layer), 64 + 8 * layer);
        let [input, forget, candidate, output] = [0, 2, 4, 6].map(|stream| {
            let [weights, biases] =
                initializer.sample_parameters(first_stream + stream, [from, hidden, hidden]);
            let [recurrent, more_biases] =
                initializer.sample_parameters(first_stream + stream + 1, [hidden, hidden, hidden]);
            let affine = Affine {
                weights: initializer.register_parameter(ParameterRole::Weights, weights),
                biases: initializer.register_parameter(ParameterRole::TwoBiases, biases + more_biases),
            };
            Gate { affine, recurrent: initializer.register_parameter(ParameterRole::Weights, recurrent) }
        });
        Self { input, forget, candidate, output }
    }

    /// The hidden state after each of the `inputs`.
    pub fn forward(&self, inputs: &[MatmulOperand], pass: PassContext) -> (Vec<Tensor>, Vec<StepCache>) {
        let (mut outputs, mut steps, mut state) = (Vec::new(), Vec::new(), None::<State>);
        for (time, signal) in inputs.iter().enumerate() {
            let sums = |gate: &Gate, activation| {
                let weights = &pass.parameters[gate.recurrent];
                let recurrent_term =
                    state.as_ref().map(|previous| previous.hidden.apply_weights(weights, None, pass.trainer));
                let sums = add_optional(recurrent_term, gate.affine.compute_pre_activations(signal, pass));
                if time + 1 == inputs.len() {
                    pass.record_pre_activations(activation, &sums);
                }
                sums
            };
            let (output, forget) =
                (sums(&self.output, Sigmoid), state.as_ref().map(|_| sums(&self.forget, Sigmoid)));
            let [input, candidate, mut cell] = fused!(
                pass.trainer,
                apply_input_gate,
                [sums(&self.input, Sigmoid), sums(&self.candidate, Tanh)]
            );
            let mut past = None;
            if let Some((forget, previous)) = forget.zip(state.take()) {
                let gate;
                [gate, cell] = fused!(pass.trainer, apply_forget_gate, [forget, cell, previous.cell.clone()]);
                past = Some((gate, previous));
            }
            let [output, cell_tanh, hidden] = fused!(pass.trainer, apply_output_gate, [output, cell.clone()]);
            steps.push(StepCache { input, candidate, output, cell_tanh, past });
            outputs.push(hidden.clone());
            state = Some(State { cell, hidden: MatmulOperand::new(hidden) });
        }
        (outputs, steps)
    }

    /// Backpropagates the gradients of the last outputs. Returns those of all inputs if `needs_input_gradients`.
    pub fn backward(
        &self,
        (inputs, steps): (&[MatmulOperand], Vec<StepCache>),
        mut output_gradients: Vec<Tensor>,
        needs_input_gradients: bool,
        pass: PassContext,
        gradients: &mut Gradients,
    ) -> Vec<Tensor> {
        let (mut input_gradients, mut hidden_gradient, mut next_cell_gradient) = (Vec::new(), None, None);
        for (signal, StepCache { input, candidate, output, cell_tanh, past }) in
            inputs.iter().zip(steps).rev()
        {
            let upstream =
                output_gradients.pop().into_iter().chain(hidden_gradient.take()).reduce(|a: Tensor, b| a + b);
            let upstream = upstream.expect("the last output has a gradient");
            let [output_gate_gradient, cell_gradient] =
                fused!(pass.trainer, output_gate_backward, [output, cell_tanh, upstream]);
            let cell_gradient = add_optional(next_cell_gradient.take(), cell_gradient);
            let [input_gate_gradient, candidate_gradient] =
                fused!(pass.trainer, input_gate_backward, [input, candidate, cell_gradient.clone()]);
            let mut gates = vec![
                (&self.input, input_gate_gradient),
                (&self.candidate, candidate_gradient),
                (&self.output, output_gate_gradient),
            ];
            let previous_hidden = past.map(|(forget, previous)| {
                let [forget_gate_gradient, cell_gradient] =
                    fused!(pass.trainer, forget_gate_backward, [forget, cell_gradient, previous.cell]);
                gates.push((&self.forget, forget_gate_gradient));
                next_cell_gradient = Some(cell_gradient);
                previous.hidden
            });
            let mut input_gradient = None;
            for (gate, pre_activation_gradient) in gates {
                let pre_activation_gradient = MatmulOperand::new(pre_activation_gradient);
                gate.affine.accumulate_gradients(signal, &pre_activation_gradient, pass, gradients);
                if needs_input_gradients {
                    input_gradient = Some(add_optional(
                        input_gradient,
                        gate.affine.compute_input_gradient(&pre_activation_gradient, pass),
                    ));
                }
                if let Some(hidden) = &previous_hidden {
                    gradients.accumulate(
                        gate.recurrent,
                        hidden.compute_weight_gradient(&pre_activation_gradient, pass.trainer),
                    );
                    let recurrent_gradient = pre_activation_gradient
                        .compute_input_gradient(&pass.parameters[gate.recurrent], pass.trainer);
                    hidden_gradient = Some(add_optional(hidden_gradient, recurrent_gradient));
                }
            }
            input_gradients.extend(input_gradient);
        }
        input_gradients.reverse();
        input_gradients
    }

    pub fn extract_weights(
        &self,
        extract: MatrixExtractor,
        unit_count: usize,
        input_count: usize,
    ) -> LstmWeights {
        let gates = [&self.input, &self.forget, &self.candidate, &self.output].map(|gate| GateWeights {
            affine: gate.affine.extract_weights(extract, unit_count, input_count),
            recurrent: extract(gate.recurrent, [unit_count, unit_count]),
        });
        LstmWeights { gates }
    }
}

#[inline(always)]
pub fn apply_input_gate<V: Values>([input, candidate]: [V; 2]) -> [V; 3] {
    let (input, candidate) = (input.sigmoid(), candidate.tanh());
    [input.clone(), candidate.clone(), input * candidate]
}

#[inline(always)]
pub fn apply_forget_gate<V: Values>([forget, written, previous_cell]: [V; 3]) -> [V; 2] {
    let forget = forget.sigmoid();
    [forget.clone(), written + forget * previous_cell]
}

#[inline(always)]
pub fn apply_output_gate<V: Values>([output, cell]: [V; 2]) -> [V; 3] {
    let (output, cell_tanh) = (output.sigmoid(), cell.tanh());
    [output.clone(), cell_tanh.clone(), output * cell_tanh]
}

#[inline(always)]
fn input_gate_backward<V: Values>([input, candidate, cell_gradient]: [V; 3]) -> [V; 2] {
    let input_gate_gradient =
        activation_backward(Sigmoid, cell_gradient.clone() * candidate.clone(), input.clone());
    [input_gate_gradient, activation_backward(Tanh, cell_gradient * input, candidate)]
}

#[inline(always)]
fn forget_gate_backward<V: Values>([forget, cell_gradient, previous_cell]: [V; 3]) -> [V; 2] {
    [
        activation_backward(Sigmoid, cell_gradient.clone() * previous_cell, forget.clone()),
        cell_gradient * forget,
    ]
}

#[inline(always)]
fn output_gate_backward<V: Values>([output, cell_tanh, hidden_gradient]: [V; 3]) -> [V; 2] {
    let output_gate_gradient =
        activation_backward(Sigmoid, hidden_gradient.clone() * cell_tanh.clone(), output.clone());
    [output_gate_gradient, activation_backward(Tanh, hidden_gradient * output, cell_tanh)]
}
