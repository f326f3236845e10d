//! A small model for tests, which `scripts/chronos_references.py` also builds.

use itertools::Itertools;
use safetensors::Dtype;
use safetensors::tensor::TensorView;

/// Returns values in -0.5..0.5 from a quadratic congruence.
pub fn generate_noise(seed: u64, count: usize) -> Vec<f64> {
    let evaluate = |index: u64| ((index * index % 65_521 * 7_919 + index) % 65_521) as f64 / 65_521.0 - 0.5;
    (seed..).take(count).map(evaluate).collect()
}

/// Returns a checkpoint of two narrow layers with generated weights.
pub fn create_small_checkpoint() -> Vec<u8> {
    let mut shapes = vec![
        ("shared.weight".to_owned(), vec![2, 128]),
        ("encoder.final_layer_norm.weight".into(), vec![128]),
    ];
    for (block, input_size, output_size) in [("input", 48, 128), ("output", 128, 336)] {
        for (layer, shape) in [
            ("hidden", [64, input_size]),
            ("output", [output_size, 64]),
            ("residual", [output_size, input_size]),
        ] {
            shapes.push((format!("{block}_patch_embedding.{layer}_layer.weight"), shape.to_vec()));
            shapes.push((format!("{block}_patch_embedding.{layer}_layer.bias"), vec![shape[0]]));
        }
    }
    for block in 0..2 {
        let mut add = |name: String, shape: &[usize]| {
            shapes.push((format!("encoder.block.{block}.layer.{name}.weight"), shape.to_vec()))
        };
        (0..3).for_each(|layer| add(format!("{layer}.layer_norm"), &[128]));
        for (layer, matrix) in (0..2).cartesian_product(["q", "k", "v", "o"]) {
            add(format!("{layer}.self_attention.{matrix}"), &[128, 128]);
        }
        add("2.mlp.wi".into(), &[64, 128]);
        add("2.mlp.wo".into(), &[128, 64]);
    }
    let generate_bytes = |(name, shape): &(String, Vec<usize>)| {
        let noise = generate_noise(
            name.bytes().fold(0, |hash, byte| (31 * hash + u64::from(byte)) % 50_021),
            shape.iter().product(),
        );
        let to_weight = |noise: f64| if name.contains("norm") { 1.0 + noise } else { 0.2 * noise };
        noise.into_iter().flat_map(|noise| (to_weight(noise) as f32).to_le_bytes()).collect_vec()
    };
    let buffers = shapes.iter().map(generate_bytes).collect_vec();
    let views = shapes.into_iter().zip(&buffers).map(|((name, shape), bytes)| {
        (name, TensorView::new(Dtype::F32, shape, bytes).expect("the buffer has the size of the shape"))
    });
    safetensors::serialize(views, None).expect("the tensors are valid")
}
