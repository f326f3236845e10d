//! Compact, lossless serialisation of a column. Most numbers in a file have few digits, and a table is copied
//! several times between workers.
//!
//! The format is the value count followed by blocks. A block holds its minimum and each value's offset from it
//! (frame-of-reference encoding).

use std::borrow::Cow;

use serde::{Deserializer, Serializer, de::Error};

use crate::MISSING_CODE;

const BLOCK_SIZE: usize = 1024;

fn serialize_blocks<T, S: Serializer>(
    values: &[T],
    pack: fn(&[T], &mut Vec<u8>),
    serializer: S,
) -> Result<S::Ok, S::Error> {
    let mut bytes = Vec::with_capacity(2 * values.len() + 64);
    bytes.extend((values.len() as u32).to_le_bytes());
    values.chunks(BLOCK_SIZE).for_each(|block| pack(block, &mut bytes));
    serializer.serialize_bytes(&bytes)
}

fn deserialize_blocks<'de, T: Copy + Default, D: Deserializer<'de>>(
    unpack: fn(&mut &[u8], &mut [T]) -> Option<()>,
    deserializer: D,
) -> Result<Vec<T>, D::Error> {
    let bytes: Cow<[u8]> = serde_bytes::deserialize(deserializer)?;
    let values = || {
        let mut rest = &bytes[..];
        let count = u32::from_le_bytes(take_bytes(&mut rest)?) as usize;
        let (mut values, mut block) = (Vec::with_capacity(count.min(rest.len())), [T::default(); BLOCK_SIZE]);
        while values.len() < count {
            let block = &mut block[..BLOCK_SIZE.min(count - values.len())];
            unpack(&mut rest, block)?;
            values.extend_from_slice(block);
        }
        Some(values)
    };
    values().ok_or_else(|| D::Error::custom("a column's bytes are truncated"))
}

fn take_bytes<const N: usize>(bytes: &mut &[u8]) -> Option<[u8; N]> {
    bytes.split_off(..N)?.try_into().ok()
}

pub mod codes {
    use super::*;

    pub fn serialize<S: Serializer>(codes: &[u32], serializer: S) -> Result<S::Ok, S::Error> {
        serialize_blocks(codes, pack_block, serializer)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<u32>, D::Error> {
        deserialize_blocks(unpack_block, deserializer)
    }

    /// The maximum offset of each byte width encodes a missing value.
    #[inline(never)]
    pub(super) fn pack_block(codes: &[u32], bytes: &mut Vec<u8>) {
        let minimum = codes.iter().fold(MISSING_CODE, |minimum, &code| minimum.min(code));
        let end = codes.iter().fold(0, |end: u32, &code| end.max(code.wrapping_add(1)));
        let span = end.saturating_sub(minimum);
        let offsets = codes.iter().map(|&code| if code == MISSING_CODE { code } else { code - minimum });
        bytes.extend(minimum.to_le_bytes());
        if span <= u8::MAX.into() {
            bytes.push(1);
            bytes.extend(offsets.map(|offset| offset as u8));
        } else if span <= u16::MAX.into() {
            bytes.push(2);
            bytes.extend(offsets.flat_map(|offset| (offset as u16).to_le_bytes()));
        } else {
            bytes.push(4);
            bytes.extend_from_slice(bytemuck::cast_slice(codes));
        }
    }

    #[inline(never)]
    pub(super) fn unpack_block(bytes: &mut &[u8], codes: &mut [u32]) -> Option<()> {
        let (minimum, [width]) = (u32::from_le_bytes(take_bytes(bytes)?), take_bytes(bytes)?);
        let bytes = bytes.split_off(..codes.len() * usize::from(width))?;
        let code = |offset: u32, max_offset: u32| {
            if offset == max_offset { MISSING_CODE } else { minimum.wrapping_add(offset) }
        };
        match width {
            1 => {
                for index in 0..codes.len() {
                    codes[index] = code(bytes[index].into(), u8::MAX.into());
                }
            }
            2 => {
                let pairs = bytes.as_chunks().0;
                for index in 0..codes.len() {
                    codes[index] = code(u16::from_le_bytes(pairs[index]).into(), u16::MAX.into());
                }
            }
            4 => bytemuck::cast_slice_mut(codes).copy_from_slice(bytes),
            _ => return None,
        }
        Some(())
    }
}

/// The packed lengths of the levels, and their concatenation. A column of IDs has millions.
pub mod levels {
    use serde::{Deserialize, Serialize};

    use super::*;

    #[derive(Serialize, Deserialize)]
    struct PackedLevels<'a> {
        #[serde(with = "codes")]
        lengths: Vec<u32>,
        #[serde(borrow)]
        text: Cow<'a, str>,
    }

    pub fn serialize<S: Serializer>(levels: &[String], serializer: S) -> Result<S::Ok, S::Error> {
        let lengths = levels.iter().map(|level| level.len() as u32).collect();
        PackedLevels { lengths, text: levels.concat().into() }.serialize(serializer)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<String>, D::Error> {
        let PackedLevels { lengths, text } = PackedLevels::deserialize(deserializer)?;
        let (mut levels, mut rest) = (Vec::with_capacity(lengths.len()), &*text);
        for length in lengths {
            let parts = rest.split_at_checked(length as usize);
            let (level, tail) =
                parts.ok_or_else(|| D::Error::custom("a level's length does not match its text"))?;
            levels.push(level.to_owned());
            rest = tail;
        }
        Ok(levels)
    }
}

/// A block of numbers is stored as its decimal count followed by integer codes, or as raw `f64` values if no count
/// is exact.
pub mod numbers {
    use holdout_stats::ROUNDING_CONSTANT;

    use super::*;

    const POWERS: [f64; 8] = [1.0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7];
    /// The code of 0.
    const ZERO_CODE: u32 = 1 << 31;

    pub fn serialize<S: Serializer>(numbers: &[f64], serializer: S) -> Result<S::Ok, S::Error> {
        serialize_blocks(numbers, pack_block, serializer)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<f64>, D::Error> {
        deserialize_blocks(unpack_block, deserializer)
    }

    #[inline(always)]
    fn decode_number(code: u32, power: f64) -> f64 {
        let number = f64::from((code ^ ZERO_CODE) as i32) / power;
        if code == MISSING_CODE { f64::NAN } else { number }
    }

    /// Writes `numbers` times `power` to `codes`. Returns whether decoding reproduces them exactly.
    #[inline(never)]
    fn encode_numbers(numbers: &[f64], power: f64, codes: &mut [u32]) -> bool {
        let mut is_exact = true;
        for (code, &number) in codes.iter_mut().zip(numbers) {
            let integer = (number * power + ROUNDING_CONSTANT).to_bits() as u32 ^ ZERO_CODE;
            *code = if number.is_nan() { MISSING_CODE } else { integer };
            is_exact &= number.is_nan() | (decode_number(integer, power).to_bits() == number.to_bits());
        }
        is_exact
    }

    fn pack_block(numbers: &[f64], bytes: &mut Vec<u8>) {
        let (codes, first) = (&mut [0; BLOCK_SIZE][..numbers.len()], &numbers[..numbers.len().min(32)]);
        let decimals = POWERS
            .iter()
            .position(|&power| encode_numbers(first, power, codes) && encode_numbers(numbers, power, codes));
        bytes.push(decimals.unwrap_or(POWERS.len()) as u8);
        match decimals {
            Some(_) => codes::pack_block(codes, bytes),
            None => bytes.extend_from_slice(bytemuck::cast_slice(numbers)),
        }
    }

    #[inline(never)]
    fn unpack_block(bytes: &mut &[u8], numbers: &mut [f64]) -> Option<()> {
        let [decimals] = take_bytes(bytes)?;
        let Some(&power) = POWERS.get(usize::from(decimals)) else {
            let raw_bytes = bytes.split_off(..size_of_val(numbers))?;
            bytemuck::cast_slice_mut(numbers).copy_from_slice(raw_bytes);
            return Some(());
        };
        let codes = &mut [0; BLOCK_SIZE][..numbers.len()];
        codes::unpack_block(bytes, codes)?;
        for index in 0..numbers.len() {
            numbers[index] = decode_number(codes[index], power);
        }
        Some(())
    }
}

#[cfg(test)]
mod tests {
    use crate::{MISSING_CODE, Values};

    fn round_trip(values: &Values) -> (Values, usize) {
        let bytes = rmp_serde::to_vec(values).unwrap();
        (rmp_serde::from_slice(&bytes).unwrap(), bytes.len())
    }

    #[test]
    fn numbers_round_trip_exactly_and_short_ones_take_few_bytes() {
        let edges =
            [-0.0, f64::INFINITY, 2_147_483_647.0, -2_147_483_648.0, 4e9, 1e-300, 0.1 + 0.2, f64::NAN];
        for (span, power, width) in
            [(1, 1.0, 1), (255, 1.0, 1), (256, 10.0, 2), (65_535, 1e3, 2), (65_536, 1e7, 4)]
        {
            let number =
                |row: i32| f64::from(if row % 2 == 0 { span - 1 } else { row / 2 % 7 % span } - 3) / power;
            let ordinary: Vec<f64> =
                (0..2500).map(|row| if row % 9 == 5 { f64::NAN } else { number(row) }).collect();
            assert!(round_trip(&Values::Number(ordinary.clone())).1 < 2500 * width + 64);
            for edge in edges {
                let numbers = [&ordinary[..], &[edge]].concat();
                let Values::Number(decoded) = round_trip(&Values::Number(numbers.clone())).0 else {
                    panic!()
                };
                assert!(
                    decoded
                        .iter()
                        .map(|value| value.to_bits())
                        .eq(numbers.iter().map(|value| value.to_bits())),
                    "{edge}"
                );
            }
        }
    }

    #[test]
    fn codes_round_trip_with_missing_values() {
        for codes in [
            vec![],
            vec![MISSING_CODE],
            vec![0, 254, MISSING_CODE],
            vec![3, 258],
            vec![0, 65_535, MISSING_CODE],
        ] {
            let values = Values::Text { levels: ["", "Köln", "x"].map(String::from).into(), codes };
            assert_eq!(round_trip(&values).0, values);
        }
    }
}
