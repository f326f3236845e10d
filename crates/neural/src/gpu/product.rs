//! Matrix products and row sums.

use burn::backend::Wgpu;
use cubecl::calculate_cube_count_elemwise;
use cubecl::prelude::*;

use super::{allocate_tensor, to_contiguous};

/// The threads per side of a cube, and the number of terms loaded at a time.
const SIDE: usize = 16;
/// The rows and columns of a product tile that each thread computes.
const LINES: usize = 2;
const COLUMNS: usize = 4;
const TILE_LINES: usize = LINES * SIDE;
const TILE_COLUMNS: usize = COLUMNS * SIDE;

/// The dimensions of one matrix product.
#[derive(Clone, Copy, CubeType, CubeLaunch)]
struct Sizes {
    lines: usize,
    terms: usize,
    columns: usize,
}

/// Returns `left` × `right` + `biases`. `transposed` says which of the two operands are transposed.
pub fn multiply_matrices(
    left: &crate::Tensor,
    right: &crate::Tensor,
    transposed: [bool; 2],
    biases: Option<&crate::Tensor>,
) -> crate::Tensor {
    let orient = |[.., height, width]: [usize; 4], is_transposed| {
        if is_transposed { (width, height) } else { (height, width) }
    };
    let ([sets, members, ..], [_, right_members, ..]) = (left.dims(), right.dims());
    let ((lines, terms), (_, columns)) =
        (orient(left.dims(), transposed[0]), orient(right.dims(), transposed[1]));
    assert!(right_members == members || !transposed[0], "only a tall matrix can share its right factor");
    let inputs = Vec::from_iter([left, right].into_iter().chain(biases).cloned().map(to_contiguous));
    let product = allocate_tensor([sets, members, lines, columns], &inputs[0]);
    // Members that read the same inputs are one tall matrix.
    let (matrices, lines) = (sets * right_members, lines * members / right_members);
    let (tiles, threads) = (lines.div_ceil(TILE_LINES) * columns.div_ceil(TILE_COLUMNS), SIDE * SIDE);
    multiply_kernel::launch(
        &product.client,
        calculate_cube_count_elemwise(&product.client, matrices * tiles, CubeDim::new_1d(1)),
        CubeDim::new_1d(threads as u32),
        inputs.into_iter().map(|input| input.into_buffer_arg()).collect(),
        product.clone().into_buffer_arg(),
        matrices,
        SizesLaunch::new(lines, terms, columns),
        transposed[0],
        transposed[1],
    );
    crate::Tensor::from_primitive::<Wgpu>(product)
}

/// The inputs are the two factors, and perhaps the biases.
#[cube(launch)]
fn multiply_kernel(
    inputs: &Sequence<Box<[f32]>>,
    product: &mut [f32],
    matrices: usize,
    sizes: Sizes,
    #[comptime] is_left_transposed: bool,
    #[comptime] is_right_transposed: bool,
) {
    let (down, across) = (sizes.lines.div_ceil(TILE_LINES), sizes.columns.div_ceil(TILE_COLUMNS));
    // A surplus cube repeats the last matrix's work, because all threads must reach each barrier.
    let matrix = min(CUBE_POS / across / down, matrices - 1);
    let (top, first) = (CUBE_POS / across % down * TILE_LINES, CUBE_POS % across * TILE_COLUMNS);
    let (y, x) = (UNIT_POS as usize / SIDE, UNIT_POS as usize % SIDE);

    let mut lefts = Shared::<[f32]>::new_slice(SIDE * (TILE_LINES + 1));
    let mut rights = Shared::<[f32]>::new_slice(SIDE * (TILE_COLUMNS + 1));
    let mut sums = Array::<f32>::new(LINES * COLUMNS);
    #[unroll]
    for index in 0..LINES * COLUMNS {
        sums[index] = 0.0;
    }
    for block in 0..sizes.terms.div_ceil(SIDE) {
        let (start, terms) = (block * SIDE, sizes.terms);
        load_tile(&inputs[0], &mut lefts, matrix, top, sizes.lines, start, terms, LINES, !is_left_transposed);
        load_tile(
            &inputs[1],
            &mut rights,
            matrix,
            first,
            sizes.columns,
            start,
            terms,
            COLUMNS,
            is_right_transposed,
        );
        sync_cube();
        for term in 0..SIDE {
            #[unroll]
            for line in 0..LINES {
                let left = lefts[term * (TILE_LINES + 1) + line * SIDE + y];
                #[unroll]
                for column in 0..COLUMNS {
                    sums[line * COLUMNS + column] +=
                        left * rights[term * (TILE_COLUMNS + 1) + column * SIDE + x];
                }
            }
        }
        sync_cube();
    }
    #[unroll]
    for index in 0..LINES * COLUMNS {
        let (line, column) = (top + index / COLUMNS * SIDE + y, first + index % COLUMNS * SIDE + x);
        if line < sizes.lines && column < sizes.columns {
            let mut sum = sums[index];
            if comptime![inputs.len() > 2] {
                sum += inputs[2][matrix * sizes.lines + line];
            }
            product[(matrix * sizes.lines + line) * sizes.columns + column] = sum;
        }
    }
}

/// Copies a block of terms of an operand's rows or columns, of which there are `vector_count`, to `tile`,
/// term-major and zero-padded. Adjacent threads read adjacent values. One padding element per term avoids
/// shared-memory bank conflicts.
#[cube]
#[expect(clippy::too_many_arguments, reason = "a kernel's arguments are plain numbers")]
fn load_tile(
    factor: &[f32],
    tile: &mut [f32],
    matrix: usize,
    first_vector: usize,
    vector_count: usize,
    first_term: usize,
    terms: usize,
    #[comptime] parts: usize,
    #[comptime] are_terms_contiguous: bool,
) {
    let (y, x) = (UNIT_POS as usize / SIDE, UNIT_POS as usize % SIDE);
    #[unroll]
    for part in 0..parts {
        let tile_vector = part * SIDE + if are_terms_contiguous { y } else { x };
        let tile_term = if are_terms_contiguous { x } else { y };
        let (vector, term) = (first_vector + tile_vector, first_term + tile_term);
        let mut value = 0.0f32;
        if vector < vector_count && term < terms {
            let within =
                if are_terms_contiguous { vector * terms + term } else { term * vector_count + vector };
            value = factor[matrix * vector_count * terms + within];
        }
        tile[tile_term * (parts * SIDE + 1) + tile_vector] = value;
    }
}

const THREADS_PER_ROW: usize = 64;

/// Returns the sum of each row, as a column.
pub fn sum_rows(tensor: &crate::Tensor) -> crate::Tensor {
    let ([sets, members, lines, rows], values) = (tensor.dims(), to_contiguous(tensor.clone()));
    let (sums, count) = (allocate_tensor([sets, members, lines, 1], &values), sets * members * lines);
    sum_rows_kernel::launch(
        &sums.client,
        calculate_cube_count_elemwise(&sums.client, count, CubeDim::new_1d(1)),
        CubeDim::new_1d(THREADS_PER_ROW as u32),
        values.into_buffer_arg(),
        sums.clone().into_buffer_arg(),
        count,
        rows,
    );
    crate::Tensor::from_primitive::<Wgpu>(sums)
}

/// Uses one cube per row.
#[cube(launch)]
fn sum_rows_kernel(values: &[f32], sums: &mut [f32], lines: usize, rows: usize) {
    let (line, thread) = (min(CUBE_POS, lines - 1), UNIT_POS as usize);
    let mut parts = Shared::<[f32]>::new_slice(THREADS_PER_ROW);
    let mut sum = 0.0f32;
    for row in range_stepped(thread, rows, THREADS_PER_ROW) {
        sum += values[line * rows + row];
    }
    parts[thread] = sum;
    sync_cube();
    if thread == 0 {
        for other in 1..THREADS_PER_ROW {
            sum += parts[other];
        }
        sums[line] = sum;
    }
}
