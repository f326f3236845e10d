//! A formula is run once on [`Traced`] values, which record its operations. A kernel is compiled from that trace.

use std::array::from_fn;
use std::cell::RefCell;
use std::ops::{Add, Div, Mul, Sub};
use std::rc::Rc;

use burn::backend::Wgpu;
use cubecl::calculate_cube_count_elemwise;
use cubecl::prelude::*;

use super::{allocate_tensor, to_contiguous, wrap_buffer};
use crate::values::Values;

/// WebGPU binds a buffer only from a multiple of this many values.
const ALIGNMENT: usize = 64;

/// The first three variants read an input. The others operate on the results of earlier steps.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Step {
    PerMember(usize),
    /// An input with one matrix that is broadcast to all members.
    Shared(usize),
    /// The input, the index of the scalar, and the number of scalars per member.
    Scalar(usize, usize, usize),
    /// The bits of an `f32`.
    Constant(u32),
    Unary(Unary, usize),
    Binary(Binary, usize, usize),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Unary {
    Sqrt,
    Exp,
    Tanh,
    IsPositive,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Binary {
    Add,
    Sub,
    Mul,
    Div,
    Max,
    Min,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct Program {
    steps: Vec<Step>,
    results: Vec<usize>,
}

/// The index of a step's result, and the shared trace.
#[derive(Clone)]
pub struct Traced(usize, Rc<RefCell<Vec<Step>>>);

impl Traced {
    fn record_step(&self, step: Step) -> Self {
        self.1.borrow_mut().push(step);
        Self(self.1.borrow().len() - 1, self.1.clone())
    }

    fn apply_unary(self, operation: Unary) -> Self {
        self.record_step(Step::Unary(operation, self.0))
    }

    fn apply_binary(self, operation: Binary, other: Self) -> Self {
        self.record_step(Step::Binary(operation, self.0, other.0))
    }

    fn apply_binary_constant(self, operation: Binary, number: f32) -> Self {
        let constant = self.record_step(Step::Constant(number.to_bits()));
        self.apply_binary(operation, constant)
    }
}

macro_rules! operators {
    ($($name:ident $method:ident $other:ty: $how:ident),*) => {$(
        impl $name<$other> for Traced {
            type Output = Self;

            fn $method(self, other: $other) -> Self {
                self.$how(Binary::$name, other)
            }
        }
    )*};
}

operators!(Add add Traced: apply_binary, Sub sub Traced: apply_binary, Mul mul Traced: apply_binary, Div div Traced: apply_binary);
operators!(Add add f32: apply_binary_constant, Mul mul f32: apply_binary_constant);

impl Values for Traced {
    fn sqrt(self) -> Self {
        self.apply_unary(Unary::Sqrt)
    }

    fn exp(self) -> Self {
        self.apply_unary(Unary::Exp)
    }

    /// Some GPUs overflow on the way to a tanh that is 1 in single precision.
    fn tanh(self) -> Self {
        self.clamp_min(-10.0).clamp_max(10.0).apply_unary(Unary::Tanh)
    }

    fn clamp_min(self, minimum: f32) -> Self {
        self.apply_binary_constant(Binary::Max, minimum)
    }

    fn clamp_max(self, maximum: f32) -> Self {
        self.apply_binary_constant(Binary::Min, maximum)
    }

    fn step(self) -> Self {
        self.apply_unary(Unary::IsPositive)
    }
}

/// The first tensor gives the shape. The outputs share a buffer, as a kernel may bind only eight.
pub fn run_fused<const SCALARS: usize, const IN: usize, const OUT: usize>(
    tensors: [crate::Tensor; IN],
    formula: impl FnOnce([Traced; IN]) -> [Traced; OUT],
) -> [crate::Tensor; OUT] {
    let (shape, matrix_count) = (tensors[0].dims(), IN - SCALARS);
    let start = Traced(0, Rc::default());
    let results = formula(from_fn(|index| {
        start.record_step(match index.checked_sub(matrix_count) {
            Some(scalar_index) => Step::Scalar(matrix_count, scalar_index, SCALARS),
            None if tensors[index].dims() == shape => Step::PerMember(index),
            None => {
                assert_eq!(
                    tensors[index].dims(),
                    [shape[0], 1, shape[2], shape[3]],
                    "a tensor is broadcast only along the member axis"
                );
                Step::Shared(index)
            }
        })
    }));
    let program = Program { steps: start.1.take(), results: results.iter().map(|traced| traced.0).collect() };
    let mut outputs =
        launch_program(tensors.into_iter().take(matrix_count + 1).collect(), program).into_iter();
    from_fn(|_| outputs.next().expect("each result has its output"))
}

fn launch_program(tensors: Vec<crate::Tensor>, program: Program) -> Vec<crate::Tensor> {
    let shape @ [sets, members, units, rows] = tensors[0].dims();
    let (inputs, count) =
        (Vec::from_iter(tensors.into_iter().map(to_contiguous)), sets * members * units * rows);
    let (results, stride) = (program.results.len(), count.next_multiple_of(ALIGNMENT));
    let (outputs, threads) = (allocate_tensor([1, 1, results, stride], &inputs[0]), CubeDim::new_1d(256));
    evaluate_program::launch(
        &outputs.client,
        calculate_cube_count_elemwise(&outputs.client, count, threads),
        threads,
        inputs.into_iter().map(|input| input.into_buffer_arg()).collect(),
        outputs.clone().into_buffer_arg(),
        count,
        members,
        units * rows,
        stride,
        program,
    );
    let bytes = |outputs: usize| (outputs * stride * size_of::<f32>()) as u64;
    let output = |index: usize| {
        let part = outputs.handle.clone().offset_start(bytes(index)).offset_end(bytes(results - index - 1));
        crate::Tensor::from_primitive::<Wgpu>(wrap_buffer(part, shape, &outputs))
    };
    (0..results).map(output).collect()
}

/// `size` is that of one matrix, and `stride` the distance between the outputs.
#[cube(launch)]
#[allow(clippy::needless_range_loop, reason = "only a range can be unrolled")]
fn evaluate_program(
    inputs: &Sequence<Box<[f32]>>,
    outputs: &mut [f32],
    count: usize,
    members: usize,
    size: usize,
    stride: usize,
    #[comptime] program: Program,
) {
    let position = ABSOLUTE_POS;
    if position >= count {
        terminate!();
    }
    let mut values = Sequence::<f32>::new();
    #[unroll]
    for index in 0..program.steps.len() {
        let step = comptime![program.steps[index]];
        let value = match step {
            Step::PerMember(input) => inputs[input][position],
            Step::Shared(input) => inputs[input][position / size / members * size + position % size],
            Step::Scalar(input, scalar_index, scalars) => {
                inputs[input][position / size * scalars + scalar_index]
            }
            Step::Constant(bits) => f32::new(comptime![f32::from_bits(bits)]),
            Step::Unary(operation, a) => apply_unary(values[a], operation),
            Step::Binary(operation, a, b) => apply_binary(values[a], values[b], operation),
        };
        values.push(value);
    }
    #[unroll]
    for index in 0..program.results.len() {
        outputs[index * stride + position] = values[comptime![program.results[index]]];
    }
}

#[cube]
fn apply_unary(a: f32, #[comptime] operation: Unary) -> f32 {
    match operation {
        Unary::Sqrt => a.sqrt(),
        Unary::Exp => a.exp(),
        Unary::Tanh => a.tanh(),
        Unary::IsPositive => f32::cast_from(a > 0.0),
    }
}

#[cube]
fn apply_binary(a: f32, b: f32, #[comptime] operation: Binary) -> f32 {
    match operation {
        Binary::Add => a + b,
        Binary::Sub => a - b,
        Binary::Mul => a * b,
        Binary::Div => a / b,
        Binary::Max => max(a, b),
        Binary::Min => min(a, b),
    }
}
