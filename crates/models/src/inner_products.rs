//! Inner products of two matrices' columns, on wasm's two-lane f64 SIMD vectors.
//!
//! Under Node.js 26 this is 1.3 to 2.5 times as fast as faer for Gram matrices of 10 to 700 columns, and about 8%
//! slower for a product with one column.

use faer::{Mat, MatRef};
use wide::f64x2;

/// Columns per side of a tile. Its nine accumulators and their operands fit in the registers available to wasm.
const TILE_SIZE: usize = 3;
/// Rows per block, chosen so that a tile's columns stay in the L1 cache.
const BLOCK_ROWS: usize = 512;

/// `scale` × `left`ᵀ × `right`, or with `is_lower` its lower triangle. Columns have to be contiguous.
pub fn compute_inner_products(left: MatRef<f64>, right: MatRef<f64>, scale: f64, is_lower: bool) -> Mat<f64> {
    let mut sums = Mat::zeros(left.ncols(), right.ncols());
    for first in (0..left.nrows()).step_by(BLOCK_ROWS) {
        let rows = BLOCK_ROWS.min(left.nrows() - first);
        let [left, right] = [left, right].map(|matrix| {
            let columns = matrix.subrows(first, rows).try_as_col_major().expect("the columns are contiguous");
            (0..columns.ncols()).map(|index| columns.col(index).as_slice()).collect::<Vec<_>>()
        });
        for (start, right) in (0..).step_by(TILE_SIZE).zip(right.chunks(TILE_SIZE)) {
            let top = if is_lower { start } else { 0 };
            for (top, left) in (top..).step_by(TILE_SIZE).zip(left[top..].chunks(TILE_SIZE)) {
                for (column, products) in (start..).zip(&multiply_tile(left, right)[..right.len()]) {
                    let cells =
                        (top..).zip(&products[..left.len()]).filter(|cell| !is_lower || cell.0 >= column);
                    cells.for_each(|(row, product)| sums[(row, column)] += scale * product);
                }
            }
        }
    }
    sums
}

/// Pads `side` to `TILE_SIZE` columns by repeating its last column.
fn pad_columns<'a>(side: &[&'a [f64]], rows: usize) -> [&'a [f64]; TILE_SIZE] {
    [&side[0][..rows], &side[side.len() / 2][..rows], &side[side.len() - 1][..rows]]
}

fn as_pairs(column: &[f64]) -> &[[f64; 2]] {
    column.as_chunks().0
}

/// Returns the inner products of one tile, indexed by the column of `right` first. It uses `for` loops because a
/// closure that is not inlined spills the accumulators to memory.
#[inline(never)]
fn multiply_tile(left: &[&[f64]], right: &[&[f64]]) -> [[f64; TILE_SIZE]; TILE_SIZE] {
    let rows = left[0].len();
    let (left, right) = (pad_columns(left, rows), pad_columns(right, rows));
    let [a, b, c] = [as_pairs(left[0]), as_pairs(left[1]), as_pairs(left[2])];
    let [x, y, z] = [as_pairs(right[0]), as_pairs(right[1]), as_pairs(right[2])];
    let mut sums = [[f64x2::ZERO; TILE_SIZE]; TILE_SIZE];
    for index in 0..a.len() {
        let left_pairs =
            [f64x2::from_array(a[index]), f64x2::from_array(b[index]), f64x2::from_array(c[index])];
        let right_pairs = [x[index], y[index], z[index]];
        for column in 0..TILE_SIZE {
            for row in 0..TILE_SIZE {
                sums[column][row] += left_pairs[row] * f64x2::from_array(right_pairs[column]);
            }
        }
    }
    let last_product = |left_column: &[f64], right_column: &[f64]| {
        if rows % 2 == 1 { left_column[rows - 1] * right_column[rows - 1] } else { 0.0 }
    };
    let mut products = [[0.0; TILE_SIZE]; TILE_SIZE];
    for column in 0..TILE_SIZE {
        for row in 0..TILE_SIZE {
            products[column][row] = sums[column][row].reduce_add() + last_product(left[row], right[column]);
        }
    }
    products
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn inner_products_match_faer() {
        let matrix = |rows, columns, shift| {
            Mat::from_fn(rows, columns, |a, b| ((a * 7 + b * 13 + shift) as f64).sin())
        };
        for (rows, wide, narrow) in [(0, 2, 1), (1, 1, 1), (6, 3, 0), (7, 8, 4), (1101, 10, 5)] {
            let (left, right) = (matrix(rows, wide, 0), matrix(rows, narrow, 5));
            let actual = compute_inner_products(left.as_ref(), right.as_ref(), 0.5, false);
            assert!((actual - 0.5 * (left.transpose() * &right)).norm_max() < 1e-10);
            let full_gram = left.transpose() * &left;
            let lower = Mat::from_fn(wide, wide, |a, b| if a >= b { full_gram[(a, b)] } else { 0.0 });
            assert!(
                (compute_inner_products(left.as_ref(), left.as_ref(), 1.0, true) - lower).norm_max() < 1e-10
            );
        }
    }
}
