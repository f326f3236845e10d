//! Initialises, lists and replaces a module's parameters.

use burn::module::{Module, ModuleMapper, ModuleVisitor, Param};
use burn::nn::Linear;
use burn::tensor::{Device, Tensor, TensorData};
use holdout_neural::create_initializer;

/// Draws initial weights on the host. A device's own generator is shared by all the fits that run on it.
pub struct Initializer<'a> {
    pub device: &'a Device,
    seed: u64,
    stream: usize,
}

impl<'a> Initializer<'a> {
    pub fn new(device: &'a Device, seed: u64) -> Self {
        Self { device, seed, stream: 0 }
    }

    /// Returns `count` values that are uniform in ±1/√`fan`.
    pub fn draw_values(&mut self, count: usize, fan: usize) -> Vec<f32> {
        self.stream += 1;
        std::iter::repeat_with(create_initializer(self.seed, self.stream, fan)).take(count).collect()
    }

    pub fn create_parameter<const D: usize>(&self, values: Vec<f32>, shape: [usize; D]) -> Param<Tensor<D>> {
        Param::from_tensor(Tensor::from_data(TensorData::new(values, shape), self.device))
    }

    pub fn draw_parameter<const D: usize>(&mut self, shape: [usize; D], fan: usize) -> Param<Tensor<D>> {
        let values = self.draw_values(shape.iter().product(), fan);
        self.create_parameter(values, shape)
    }

    /// Returns a layer without a bias.
    pub fn create_projection(&mut self, input_size: usize, output_size: usize) -> Linear {
        Linear { weight: self.draw_parameter([input_size, output_size], input_size), bias: None }
    }

    pub fn create_linear(&mut self, input_size: usize, output_size: usize) -> Linear {
        let bias = Some(self.draw_parameter([output_size], input_size));
        Linear { bias, ..self.create_projection(input_size, output_size) }
    }
}

/// Returns the flattened parameters of `module`, without autodiff, in the order of its fields.
pub fn list_parameters(module: &impl Module) -> Vec<Tensor<1>> {
    struct Collector(Vec<Tensor<1>>);

    impl ModuleVisitor for Collector {
        fn visit_float<const D: usize>(&mut self, parameter: &Param<Tensor<D>>) {
            self.0.push(parameter.val().without_autodiff().reshape([-1]));
        }
    }

    let mut collector = Collector(Vec::new());
    module.visit(&mut collector);
    collector.0
}

/// The inverse of [`list_parameters`]. `values` must have the lengths that it returns.
pub fn replace_parameters<M: Module>(module: M, values: Vec<Tensor<1>>) -> M {
    struct Replacer(std::vec::IntoIter<Tensor<1>>);

    impl ModuleMapper for Replacer {
        fn map_float<const D: usize>(&mut self, parameter: Param<Tensor<D>>) -> Param<Tensor<D>> {
            let values = self.0.next().expect("`values` has a tensor for each parameter");
            Param::from_tensor(values.reshape(parameter.val().dims()))
        }
    }

    module.map(&mut Replacer(values.into_iter()))
}
