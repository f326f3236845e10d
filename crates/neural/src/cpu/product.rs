//! Matrix products. The right operand is packed once and reused in every epoch. Each value is summed in term order,
//! so it is bit-identical regardless of stacking and padding.

use std::array::from_fn;

use wide::f32x4;

use super::{ContiguousTensor, get_matrix_index};
use crate::Tensor;

/// The maximum SIMD vectors across a panel. Two rows of accumulators then use half of the 16 registers available to
/// wasm.
const MAX_PANEL_VECTORS: usize = 4;

/// The matrices of a tensor, packed into column panels that are each stored row-major.
pub struct Panels {
    vectors: Vec<f32x4>,
    shape: [usize; 4],
}

/// A left operand, or its transpose.
#[derive(Clone, Copy)]
struct LeftOperand<'a> {
    values: &'a [f32],
    line_step: usize,
    term_step: usize,
    /// The initial value of each row's sums. Empty means zero.
    biases: &'a [f32],
}

impl Panels {
    /// Packs `tensor`, or its transpose if `is_transposed`.
    pub fn new(tensor: &Tensor, is_transposed: bool) -> Self {
        let dense = ContiguousTensor::from_tensor(tensor.clone());
        let [sets, members, height, width] = dense.shape;
        let (terms, columns) = if is_transposed { (width, height) } else { (height, width) };
        let across = columns.div_ceil(4);
        let mut vectors = vec![f32x4::splat(0.0); sets * members * terms * across];
        let matrices = dense.values().chunks(height * width).zip(vectors.chunks_mut(terms * across));
        for (matrix, panels) in matrices {
            for (number, panel) in panels.chunks_mut(terms * MAX_PANEL_VECTORS).enumerate() {
                let first = 4 * MAX_PANEL_VECTORS * number;
                if is_transposed {
                    pack_transposed_panel(panel, &matrix[first * width..], width);
                } else {
                    pack_panel(panel, matrix, width, first);
                }
            }
        }
        Self { vectors, shape: [sets, members, terms, columns] }
    }

    /// Returns `left` × `self` + `biases`, with `left` transposed if `is_transposed`.
    pub fn multiply_left(&self, left: &Tensor, is_transposed: bool, biases: Option<&Tensor>) -> Tensor {
        let (left, biases) =
            (ContiguousTensor::from_tensor(left.clone()), biases.cloned().map(ContiguousTensor::from_tensor));
        let ([sets, members, height, width], [.., terms, columns]) = (left.shape, self.shape);
        let (lines, line_step, term_step) =
            if is_transposed { (width, 1, width) } else { (height, width, 1) };
        assert_eq!(lines * terms, height * width, "the factors fit each other");
        let (size, mut product) =
            (terms * columns.div_ceil(4), ContiguousTensor::zeros([sets, members, lines, columns]));
        let matrices =
            product.values_mut().chunks_mut(lines * columns).zip(left.values().chunks(height * width));
        for (index, (sums, values)) in matrices.enumerate() {
            let biases = biases.as_ref().map_or(&[][..], |tensor| &tensor.values()[index * lines..][..lines]);
            let left = LeftOperand { values, line_step, term_step, biases };
            let panels = &self.vectors
                [get_matrix_index(self.shape, index / members, index % members) * size..][..size];
            for (number, panel) in panels.chunks(terms * MAX_PANEL_VECTORS).enumerate() {
                let first = 4 * MAX_PANEL_VECTORS * number;
                match panel.len() / terms {
                    1 => multiply_panel::<4, 1>(left, panel, sums, columns, first),
                    2 => multiply_panel::<4, 2>(left, panel, sums, columns, first),
                    3 => multiply_panel::<2, 3>(left, panel, sums, columns, first),
                    _ => multiply_panel::<2, MAX_PANEL_VECTORS>(left, panel, sums, columns, first),
                }
            }
        }
        product.into_tensor()
    }
}

/// Loads the first four values, padded with zeros.
#[inline(always)]
fn load_vector(values: &[f32]) -> f32x4 {
    f32x4::from_array(
        values.first_chunk().copied().unwrap_or_else(|| from_fn(|index| *values.get(index).unwrap_or(&0.0))),
    )
}

#[inline(never)]
fn pack_panel(panel: &mut [f32x4], matrix: &[f32], width: usize, first: usize) {
    let across = (width - first).div_ceil(4).min(MAX_PANEL_VECTORS);
    for (vectors, line) in panel.chunks_exact_mut(across).zip(matrix.chunks_exact(width)) {
        vectors
            .iter_mut()
            .enumerate()
            .for_each(|(index, vector)| *vector = load_vector(&line[first + 4 * index..]));
    }
}

#[inline(never)]
fn pack_transposed_panel(panel: &mut [f32x4], lines: &[f32], width: usize) {
    let across = panel.len() / width;
    for (column, block) in lines.chunks(4 * width).take(across).enumerate() {
        for start in (0..width).step_by(4) {
            let square = from_fn(|line| load_vector(block.get(line * width + start..).unwrap_or_default()));
            for (term, vector) in (start..width).zip(f32x4::transpose(square)) {
                panel[term * across + column] = vector;
            }
        }
    }
}

/// Computes the columns of `sums` from `first` on for one panel. It is a separate function because browsers switch
/// to optimised code only between calls.
#[inline(never)]
fn multiply_panel<const LINES: usize, const ACROSS: usize>(
    left: LeftOperand,
    panel: &[f32x4],
    sums: &mut [f32],
    columns: usize,
    first: usize,
) {
    let (panel, lines) = (panel.as_chunks::<ACROSS>().0, sums.len() / columns);
    assert!((lines - 1) * left.line_step + (panel.len() - 1) * left.term_step < left.values.len());
    let mut store = |line: usize, vectors: [f32x4; ACROSS]| {
        let cells = &mut sums[line * columns..][first..columns];
        match cells.as_chunks_mut::<4>().0.first_chunk_mut::<ACROSS>() {
            Some(chunk) => *chunk = vectors.map(f32x4::to_array),
            None => cells.copy_from_slice(&vectors.map(f32x4::to_array).as_flattened()[..cells.len()]),
        }
    };
    for line in (0..lines / LINES).map(|index| index * LINES) {
        // SAFETY: the last term of the last line lies within `left`, as asserted above.
        let tile = unsafe { multiply_tile::<LINES, ACROSS>(left, panel, line) };
        (0..LINES).for_each(|offset| store(line + offset, tile[offset]));
    }
    for line in lines / LINES * LINES..lines {
        // SAFETY: as above.
        store(line, unsafe { multiply_tile::<1, ACROSS>(left, panel, line) }[0]);
    }
}

/// # Safety
/// `left` has `LINES` lines from `line` on, each with a term for every line of `panel`.
#[inline(always)]
unsafe fn multiply_tile<const LINES: usize, const ACROSS: usize>(
    left: LeftOperand,
    panel: &[[f32x4; ACROSS]],
    line: usize,
) -> [[f32x4; ACROSS]; LINES] {
    let mut sums = from_fn(|offset| [f32x4::splat(*left.biases.get(line + offset).unwrap_or(&0.0)); ACROSS]);
    let mut position = line * left.line_step;
    for vectors in panel {
        // SAFETY: guaranteed by the caller.
        let factors: [f32x4; LINES] = from_fn(|offset| {
            f32x4::splat(unsafe { *left.values.get_unchecked(position + offset * left.line_step) })
        });
        for (column, &vector) in vectors.iter().enumerate() {
            for (sums, factor) in sums.iter_mut().zip(factors) {
                sums[column] += factor * vector;
            }
        }
        position += left.term_step;
    }
    sums
}

/// Returns the sum of each row, as a column.
pub fn sum_rows(tensor: &Tensor) -> Tensor {
    let dense = ContiguousTensor::from_tensor(tensor.clone());
    let [sets, members, lines, rows] = dense.shape;
    let sum = |line: &[f32]| {
        let [a, b, c, d] =
            line.chunks(4).fold(f32x4::splat(0.0), |sum, chunk| sum + load_vector(chunk)).to_array();
        (a + b) + (c + d)
    };
    ContiguousTensor::new(dense.values().chunks(rows).map(sum).collect(), [sets, members, lines, 1])
        .into_tensor()
}
