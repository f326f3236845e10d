//! Random numbers that depend only on a training set's seed and the position in the network. A network therefore
//! initialises and trains the same on any device and in any job.

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

/// Returns a generator of each unit's bias followed by its weights, unit by unit: uniform in ±1/√`fan`, as in
/// PyTorch.
pub fn create_initializer(seed: u64, stream: usize, fan: usize) -> impl FnMut() -> f32 {
    let mut generator = Pcg64Mcg::seed_from_u64(seed.wrapping_add(stream as u64));
    let bound = 1.0 / (fan.max(1) as f32).sqrt();
    move || (2.0 * generator.random::<f32>() - 1.0) * bound
}

/// Returns the order of `count` examples in `epoch`.
pub fn shuffle_indices(count: usize, seed: u64, epoch: usize) -> Vec<usize> {
    let (key, mut order) = (derive_key(seed, &[epoch]), Vec::from_iter(0..count));
    for last in 1..count {
        let draw = u64::from(mix_bits(key.wrapping_add(last as u32)));
        order.swap(last, ((draw * (last as u64 + 1)) >> 32) as usize);
    }
    order
}

/// Returns the order in which `epoch` trains on `count` examples. A single batch is not shuffled.
pub fn order_training_examples(count: usize, batch_size: usize, seed: u64, epoch: usize) -> Vec<usize> {
    if count > batch_size { shuffle_indices(count, seed, epoch) } else { (0..count).collect() }
}

/// Fills `mask`, unit by unit, with 0 where a unit is dropped for a row and with 1 / (1 − `rate`) elsewhere.
pub fn fill_dropout_mask(mask: &mut [f32], rows: usize, rate: f64, seed: u64, position: [usize; 4]) {
    let key = derive_key(seed, &position);
    let (threshold, keep_scale) = ((rate * f64::from(u32::MAX)) as u32, (1.0 / (1.0 - rate)) as f32);
    for (unit, line) in mask.chunks_mut(rows).enumerate() {
        let first = key.wrapping_add((unit as u32) << 20);
        for (row, cell) in line.iter_mut().enumerate() {
            *cell = if mix_bits(first.wrapping_add(row as u32)) >= threshold { keep_scale } else { 0.0 };
        }
    }
}

fn derive_key(seed: u64, position: &[usize]) -> u32 {
    position
        .iter()
        .fold(mix_bits(seed as u32) ^ (seed >> 32) as u32, |key, &part| mix_bits(key ^ part as u32))
}

/// After MurmurHash3's finalizer. Unlike a generator it has no state, so the loop above vectorises.
#[inline]
fn mix_bits(value: u32) -> u32 {
    let value = (value ^ (value >> 16)).wrapping_add(0x9e37_79b9).wrapping_mul(0x85eb_ca6b);
    let value = (value ^ (value >> 13)).wrapping_mul(0xc2b2_ae35);
    value ^ (value >> 16)
}

#[cfg(test)]
mod tests {
    #[test]
    fn dropout_zeroes_its_rate_and_keeps_the_mean() {
        let (mut mask, mut next) = (vec![0.0; 20_000], vec![0.0; 20_000]);
        super::fill_dropout_mask(&mut mask, 20, 0.3, 7, [1, 0, 0, 0]);
        super::fill_dropout_mask(&mut next, 20, 0.3, 7, [1, 1, 0, 0]);
        let fraction = |count: usize| count as f32 / 20_000.0;
        assert!((fraction(mask.iter().filter(|value| **value == 0.0).count()) - 0.3).abs() < 0.01);
        assert!((mask.iter().sum::<f32>() / 20_000.0 - 1.0).abs() < 0.02);
        let in_both = mask.iter().zip(&next).filter(|(a, b)| **a == 0.0 && **b == 0.0).count();
        assert!((fraction(in_both) - 0.09).abs() < 0.01);
    }
}
