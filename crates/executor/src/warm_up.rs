//! JIT warm-up. A browser optimises a WebAssembly function only after it has run for a while, and only for its next
//! call. Without a warm-up, the first large file would be read by unoptimised code.

use std::io::{Read, Write};

use flate2::Compression;
use flate2::read::GzEncoder;

pub fn warm_up_reader() {
    let mut rows = Vec::new();
    for row in 0..1000_usize {
        let (word, draw) = (["north", "south", "east"][row % 3], row * 7919 % 1009);
        let (year, month) = (1900 + row / 12, row % 12 + 1);
        let _ = writeln!(rows, "{year}-{month:02}-01,{word},{draw},{}.{draw},NA,{word},{row},0.5", row % 97);
    }
    let file = [b"date,a,b,c,d,e,f,g\n".as_slice(), &rows.repeat(10)].concat();
    let mut packed = Vec::new();
    let _ = GzEncoder::new(file.as_slice(), Compression::fast()).read_to_end(&mut packed);
    for _ in 0..3 {
        let _ = std::hint::black_box(holdout_table::read_table(&packed, &Default::default(), &mut |_| {}));
    }
}
