//! A short cell packed into two 64-bit words, so that it is compared and parsed without a loop (SWAR).

const MAX_CELL_BYTES: usize = 15;

/// The cell's bytes, zero padding, and its length in the last byte.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct ShortCell([u64; 2]);

const fn broadcast_byte(byte: u8) -> u64 {
    u64::from_ne_bytes([byte; 8])
}

impl ShortCell {
    /// Packs the first `length` of `bytes`. `None` if `length` exceeds `MAX_CELL_BYTES` or `bytes` is shorter than
    /// 16.
    #[inline]
    pub fn new(bytes: &[u8], length: usize) -> Option<Self> {
        const MASKS: [[u64; 2]; MAX_CELL_BYTES + 1] = {
            let (mut masks, mut length) = ([[0; 2]; MAX_CELL_BYTES + 1], 0);
            while length <= MAX_CELL_BYTES {
                let mask = (1_u128 << (8 * length)) - 1;
                masks[length] = [mask as u64, (mask >> 64) as u64];
                length += 1;
            }
            masks
        };
        let (&[low, high], words) = (MASKS.get(length)?, bytes.first_chunk::<16>()?.as_chunks().0);
        let [first, second] = [u64::from_le_bytes(words[0]), u64::from_le_bytes(words[1])];
        Some(Self([first & low, second & high | (length as u64) << 56]))
    }

    /// Multiplicative hash. Use its high bits, which are the well-mixed ones.
    #[inline]
    pub fn compute_hash(self, salt: u32) -> u64 {
        let mix = |word: u64| word.wrapping_mul(0x9e37_79b9_7f4a_7c15);
        mix(self.0[0] ^ mix(self.0[1] ^ u64::from(salt)).rotate_left(32))
    }

    /// Equals `number::parse_unformatted` for up to eight digits, or seven and a point. The digits and the power of
    /// ten are both exact, so their quotient is correctly rounded (Clinger, 1990).
    #[inline]
    pub fn parse_number(self, allows_point: bool) -> Option<f64> {
        const POINT: u8 = b'.' ^ b'0';
        const POWERS: [f64; 8] = [1.0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7];
        let [low, high] = self.0;
        let is_negative = low as u8 == b'-';
        let word = if is_negative { low >> 8 | high << 56 } else { low } ^ broadcast_byte(b'0');
        let length = (high >> 56) as u32 - u32::from(is_negative);
        // Shift left to pad with leading zeros.
        let digits = word.wrapping_shl(64_u32.wrapping_sub(8 * length));
        let non_digits = (digits.wrapping_add(broadcast_byte(0x76)) | digits) >> 7 & broadcast_byte(1);
        // A typical number passes every check, so the branches are well predicted.
        let is_valid = (1..=8).contains(&length)
            && non_digits.count_ones() <= u32::from(allows_point)
            && (digits ^ broadcast_byte(POINT)) & (non_digits * 0xff) == 0
            && word as u8 <= 9
            // A code such as 007.
            && word & 0xf0ff != 0;
        let before_point = non_digits.wrapping_sub(u64::from(non_digits != 0));
        let digits = (digits & before_point) << 8 | digits & !(before_point | (non_digits * 0xff));
        // Combine adjacent digits into groups of 2, 4 and 8.
        let pairs = digits.wrapping_mul(10).wrapping_add(digits >> 8) & 0x00ff_00ff_00ff_00ff;
        let fours = (pairs * 100 + (pairs >> 16)) & 0x0000_ffff_0000_ffff;
        let mantissa = (fours * 10_000 + (fours >> 32)) as i32;
        let magnitude = f64::from(mantissa) / POWERS[non_digits.leading_zeros() as usize / 8 % 8];
        is_valid.then_some(f64::from_bits(magnitude.to_bits() | u64::from(is_negative) << 63))
    }
}

#[cfg(test)]
mod tests {
    use itertools::Itertools;

    use super::super::number::parse_unformatted;
    use super::*;

    fn parse_short_cell(cell: &str, allows_point: bool) -> Option<f64> {
        ShortCell::new(format!("{cell},{}", "7".repeat(16)).as_bytes(), cell.len())?
            .parse_number(allows_point)
    }

    #[test]
    fn parsing_matches_fast_float_or_returns_none() {
        let tails =
            (0..6).flat_map(|length| vec!["09.-:é".chars(); length].into_iter().multi_cartesian_product());
        for (head, tail) in ["", "-", "1234", "-0.5", "98.76"].into_iter().cartesian_product(tails) {
            let cell = head.to_owned() + &String::from_iter(tail);
            if let Some(number) = parse_short_cell(&cell, true) {
                assert_eq!(Some(number.to_bits()), parse_unformatted(&cell).map(f64::to_bits), "{cell}");
                assert_eq!(parse_short_cell(&cell, false).is_none(), cell.contains('.'), "{cell}");
            }
        }
    }

    #[test]
    fn common_numbers_are_parsed() {
        for cell in ["0", "7", "-3", "0.25", "-0.123456", "99999999", "1011.9"] {
            assert_eq!(parse_short_cell(cell, true), cell.parse().ok(), "{cell}");
        }
    }
}
