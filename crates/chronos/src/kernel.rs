//! The CPU's matrix product, which reads int8 or f32 weights in their stored layout.
//!
//! The SIMD lanes hold tokens, and each weight is broadcast to them. An output is summed in the order of its terms,
//! so it does not depend on the other tokens of the batch.

use std::array::from_fn;

use macerator::{Scalar, Simd, Vector, vload_unaligned, vstore_unaligned, with_simd};

use crate::linear::StoredLinear;

/// The number of weight rows that are decoded at once. Every layer's output size is a multiple of it.
const ROW_BLOCK_SIZE: usize = 8;
/// The packed tokens of one block fit in the level 2 cache.
const MAX_BLOCK_VALUES: usize = 150_000;
const MAX_LANE_COUNT: usize = 16;
const CACHE_LINE_SIZE: usize = 64;

/// Applies `layer` to each of the row-major `tokens`, with the widest vectors of this processor.
pub fn apply_linear(layer: &StoredLinear, tokens: &[f32]) -> Vec<f32> {
    let (output_size, input_size) = (layer.biases.len(), layer.weights.shape[1]);
    let lane_count = get_lane_count();
    let panel_width = lane_count * get_max_vector_count(lane_count);
    let block_size = (MAX_BLOCK_VALUES / input_size / panel_width).max(1) * panel_width;
    let mut outputs = vec![0.0; tokens.len() / input_size * output_size];
    let (mut buffer, mut rows) = (Vec::new(), vec![0.0; ROW_BLOCK_SIZE * input_size]);
    for (block, outputs) in
        tokens.chunks(block_size * input_size).zip(outputs.chunks_mut(block_size * output_size))
    {
        let panels = pack_panels(block, input_size, [lane_count, panel_width], &mut buffer);
        for first_row in (0..output_size).step_by(ROW_BLOCK_SIZE) {
            multiply_row_block(layer, first_row, panels, &mut rows, outputs);
        }
    }
    outputs
}

#[with_simd]
fn get_lane_count<S: Simd>() -> usize {
    f32::lanes::<S>()
}

/// Limits a tile to the vector registers. Narrow vectors have no fused multiply-add, which takes a register more.
#[inline(always)]
fn get_max_vector_count(lane_count: usize) -> usize {
    if lane_count > 4 { 3 } else { 2 }
}

/// Transposes each `panel_width` tokens into `buffer`, and pads the last panel with zeros to whole vectors.
fn pack_panels<'a>(
    tokens: &[f32],
    input_size: usize,
    [lane_count, panel_width]: [usize; 2],
    buffer: &'a mut Vec<f32>,
) -> &'a [f32] {
    let length = (tokens.len() / input_size).next_multiple_of(lane_count) * input_size;
    buffer.clear();
    buffer.resize(length + MAX_LANE_COUNT, 0.0);
    let offset = buffer.as_ptr().align_offset(CACHE_LINE_SIZE).min(MAX_LANE_COUNT);
    let panels = &mut buffer[offset..][..length];
    let panel_size = panel_width * input_size;
    for (panel, tokens) in panels.chunks_mut(panel_size).zip(tokens.chunks(panel_size)) {
        let width = panel.len() / input_size;
        for (term, lanes) in panel.chunks_exact_mut(width).enumerate() {
            lanes
                .iter_mut()
                .zip(tokens.chunks_exact(input_size))
                .for_each(|(lane, token)| *lane = token[term]);
        }
    }
    panels
}

/// Computes `ROW_BLOCK_SIZE` outputs of every token in `panels`. `rows` is scratch space for the decoded weights.
#[with_simd]
fn multiply_row_block<S: Simd>(
    layer: &StoredLinear,
    first_row: usize,
    panels: &[f32],
    rows: &mut [f32],
    outputs: &mut [f32],
) {
    let (output_size, input_size, lane_count) =
        (layer.biases.len(), layer.weights.shape[1], f32::lanes::<S>());
    layer.weights.decode_into(first_row * input_size, rows);
    let panel_width = lane_count * get_max_vector_count(lane_count);
    for (panel, outputs) in
        panels.chunks(panel_width * input_size).zip(outputs.chunks_mut(panel_width * output_size))
    {
        let mut sums = [[0.0; 3 * MAX_LANE_COUNT]; ROW_BLOCK_SIZE];
        // AVX-512 has 32 registers, and the others 16.
        match (panel.len() / input_size / lane_count, lane_count) {
            (3, MAX_LANE_COUNT) => multiply_tiles::<S, 8, 3>(rows, panel, &mut sums),
            (2, MAX_LANE_COUNT) => multiply_tiles::<S, 8, 2>(rows, panel, &mut sums),
            (3, _) => multiply_tiles::<S, 4, 3>(rows, panel, &mut sums),
            (2, _) => multiply_tiles::<S, 4, 2>(rows, panel, &mut sums),
            _ => multiply_tiles::<S, 8, 1>(rows, panel, &mut sums),
        }
        let scales = &layer.scales[first_row..][..ROW_BLOCK_SIZE];
        let biases = &layer.biases[first_row..][..ROW_BLOCK_SIZE];
        for (token, output) in outputs.chunks_exact_mut(output_size).enumerate() {
            for (row, value) in output[first_row..][..ROW_BLOCK_SIZE].iter_mut().enumerate() {
                *value = sums[row][token] * scales[row] + biases[row];
            }
        }
    }
}

/// Writes the product of each of `rows` with each token of `panel`, which is `VECTORS` vectors wide.
#[inline(always)]
fn multiply_tiles<S: Simd, const ROWS: usize, const VECTORS: usize>(
    rows: &[f32],
    panel: &[f32],
    sums: &mut [[f32; 3 * MAX_LANE_COUNT]; ROW_BLOCK_SIZE],
) {
    let (lane_count, input_size) = (f32::lanes::<S>(), rows.len() / ROW_BLOCK_SIZE);
    for (rows, sums) in rows.chunks_exact(ROWS * input_size).zip(sums.as_chunks_mut::<ROWS>().0) {
        let rows: [&[f32]; ROWS] = from_fn(|row| &rows[row * input_size..][..input_size]);
        let mut tile: [[Vector<S, f32>; VECTORS]; ROWS] = [[0.0.splat(); VECTORS]; ROWS];
        for (term, lanes) in (0..input_size).zip(panel.chunks_exact(VECTORS * lane_count)) {
            let mut inputs = tile[0];
            for (index, input) in inputs.iter_mut().enumerate() {
                // SAFETY: the slice has as many values as a vector has lanes.
                *input = unsafe { vload_unaligned(lanes[index * lane_count..][..lane_count].as_ptr()) };
            }
            for row in 0..ROWS {
                let weight: Vector<S, f32> = rows[row][term].splat();
                for index in 0..VECTORS {
                    tile[row][index] = weight.mul_add(inputs[index], tile[row][index]);
                }
            }
        }
        for (vectors, sums) in tile.into_iter().zip(sums) {
            for (vector, lanes) in vectors.into_iter().zip(sums.chunks_exact_mut(lane_count)) {
                // SAFETY: as above.
                unsafe { vstore_unaligned(lanes.as_mut_ptr(), vector) };
            }
        }
    }
}
