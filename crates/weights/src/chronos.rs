//! The manifest of `amazon/chronos-2`.

use crate::manifest::{Manifest, Shard, TensorSpec};

/// Each encoder block is two shards, its attention layers and its feed-forward layer. The last shard has the rest.
pub static CHRONOS_2: Manifest = Manifest {
    name: "Chronos-2",
    directory_name: "chronos-2",
    repository: "amazon/chronos-2",
    publisher: "Amazon",
    licence: "Apache-2.0",
    licence_url: "https://www.apache.org/licenses/LICENSE-2.0",
    hub_size: 477_930_472,
    hub_sha256: "ddcda3c7508bf2528087723e98a20707cc04b7f370ae275a9fd88078ddba4f42",
    shards: &SHARDS,
    list_tensors,
};

#[rustfmt::skip]
static SHARDS: [Shard; 25] = [
    Shard::new(19_816..18_900_328, 4_751_400, "ecdc549b411fecd01ddb3a04ea3a0d523db889ffed5f39ceeae845b7d65082a6"),
    Shard::new(18_900_328..37_777_768, 4_737_568, "3a3fa060751c6f538e8fa29bd2e3d7459d4904fe9d42d4bc130867072f40da10"),
    Shard::new(37_777_768..56_658_280, 4_751_400, "c8619ec27150578db472693adde82dfb2a81167b041011637c4496ca2c1aaeea"),
    Shard::new(56_658_280..75_535_720, 4_737_568, "5f19acd39a78743d07bdf62cbc5b599ba705e214eb6ca3794f02ee4cf70bf40f"),
    Shard::new(75_535_720..94_416_232, 4_751_424, "080a3937f01da0ff45af6b2ee89ad68eab049f249b4b3f0dc49b105f2e0852f2"),
    Shard::new(94_416_232..113_293_672, 4_737_568, "2b70e2c4ece9b8f2e8de012c90343b237705a54c64153983b5ddcc85898efe00"),
    Shard::new(113_293_672..132_174_184, 4_751_424, "267eb3094fd9c6593441cef61d63a2bee920880743786a79e98cc1d0af58bbbd"),
    Shard::new(132_174_184..151_051_624, 4_737_568, "297116d8476898691f40316576b27777939307330e31538fa6ac9dadb8895620"),
    Shard::new(151_051_624..169_932_136, 4_751_400, "63bb8ffd75c385be124f1929a0d9b67450a921a7de33547327c5a6165734502d"),
    Shard::new(169_932_136..188_809_576, 4_737_568, "e5655f07a413516aa344bbd7ccd9bce287d0d42131e8f652bc1a58de224e895e"),
    Shard::new(188_809_576..207_690_088, 4_751_400, "64fbdadddb03c0d568710bf8ab57d916ec03d1b883ee3014047b7230db893a21"),
    Shard::new(207_690_088..226_567_528, 4_737_568, "a00bf1b7683183555ef1dcf95eaea95dd8421c0c758c08a9254fb1b455039267"),
    Shard::new(226_567_528..245_448_040, 4_751_400, "312f91406f8d3c3f80be50790812f2d9fa5443043f21ca83f262e3737710c36a"),
    Shard::new(245_448_040..264_325_480, 4_737_568, "4adc7c40be507eb7d4996cbd7026ec4c0791f01d446b656ddff64794b093bc50"),
    Shard::new(264_325_480..283_205_992, 4_751_400, "647c7e82ddba35316d3e9b2a10ed8fff26630d512a3d44c2cb2b312541eeb392"),
    Shard::new(283_205_992..302_083_432, 4_737_568, "8ac519c6147f00068ad852cbc13bad71a15a0bb8f5091fe5e49d93791c141735"),
    Shard::new(302_083_432..320_963_944, 4_751_400, "c6b6fe34e34d8dc20fa74abea45e37e8beca9d1788428112bd2b57d511af0275"),
    Shard::new(320_963_944..339_841_384, 4_737_568, "4d633fd73d9d71c386aa8bfd654c042e402fbd764457c6b4709b0bac0327da4e"),
    Shard::new(339_841_384..358_721_896, 4_751_400, "d213ba1db8eb21918b3f10b5e504e4dea35854dd8d71f6992c06e81c9ffbe42d"),
    Shard::new(358_721_896..377_599_336, 4_737_568, "140ae3add6d92326c963c1a5be3208822af5e61af9336b102f19b3862a6c6d7a"),
    Shard::new(377_599_336..396_479_848, 4_751_400, "42603a47de86f1cea721123746023b3e1451a08127b90329f758dcd876af52c0"),
    Shard::new(396_479_848..415_357_288, 4_737_568, "651fb8c64133bbfb49513267bba66c40c85c0bf01636c36e7f1b6c5c67f9c6a9"),
    Shard::new(415_357_288..434_237_800, 4_751_400, "930225b31867b05aa260dc4a65aa0a4f4e33e74539058ee0935fb9be7cc4de54"),
    Shard::new(434_237_800..453_115_240, 4_737_568, "40d9af06ac1a8654b4dbf88c2af3bfa110509ed63950d40d96e0c4ddf048bc5d"),
    Shard::new(453_115_240..477_930_472, 6_271_344, "32483182657847034adb2c1180e086496a03199fa8a9245b158ee360806da037"),
];

/// The hub's file sorts its tensors by name, so block 10 follows block 1.
const BLOCK_ORDER: [usize; 12] = [0, 1, 10, 11, 2, 3, 4, 5, 6, 7, 8, 9];
const MODEL_WIDTH: usize = 768;
const HIDDEN_WIDTH: usize = 3072;
/// The time, the value and the mask of each of a patch's 16 steps.
const INPUT_WIDTH: usize = 3 * 16;
/// 21 quantiles of each of a patch's 16 steps.
const OUTPUT_WIDTH: usize = 21 * 16;

fn list_tensors(shard_index: usize) -> Vec<TensorSpec> {
    let mut tensors = Vec::new();
    let mut add_tensor = |name: String, shape: &[usize]| {
        let is_quantized = shape.len() == 2 && name != "shared.weight";
        tensors.push(TensorSpec { name, shape: shape.into(), is_quantized });
    };
    match BLOCK_ORDER.get(shard_index / 2) {
        Some(block) if shard_index.is_multiple_of(2) => {
            for layer in 0..2 {
                let prefix = format!("encoder.block.{block}.layer.{layer}");
                add_tensor(format!("{prefix}.layer_norm.weight"), &[MODEL_WIDTH]);
                for projection in ["k", "o", "q", "v"] {
                    add_tensor(format!("{prefix}.self_attention.{projection}.weight"), &[MODEL_WIDTH; 2]);
                }
            }
        }
        Some(block) => {
            let prefix = format!("encoder.block.{block}.layer.2");
            add_tensor(format!("{prefix}.layer_norm.weight"), &[MODEL_WIDTH]);
            add_tensor(format!("{prefix}.mlp.wi.weight"), &[HIDDEN_WIDTH, MODEL_WIDTH]);
            add_tensor(format!("{prefix}.mlp.wo.weight"), &[MODEL_WIDTH, HIDDEN_WIDTH]);
        }
        None => {
            add_tensor("encoder.final_layer_norm.weight".into(), &[MODEL_WIDTH]);
            for (side, input_width, output_width) in
                [("input", INPUT_WIDTH, MODEL_WIDTH), ("output", MODEL_WIDTH, OUTPUT_WIDTH)]
            {
                for (layer, shape) in [
                    ("hidden", [HIDDEN_WIDTH, input_width]),
                    ("output", [output_width, HIDDEN_WIDTH]),
                    ("residual", [output_width, input_width]),
                ] {
                    add_tensor(format!("{side}_patch_embedding.{layer}_layer.bias"), &shape[..1]);
                    add_tensor(format!("{side}_patch_embedding.{layer}_layer.weight"), &shape);
                }
            }
            add_tensor("shared.weight".into(), &[2, MODEL_WIDTH]);
        }
    }
    tensors
}
