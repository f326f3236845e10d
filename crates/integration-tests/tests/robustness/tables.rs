//! Small edge-case tables, as CSV.

use holdout_table::Timestamp;
use itertools::Itertools;

use super::random::TestRng;

const ODD_TEXTS: [&str; 16] = [
    "a b",
    "*",
    "y_lag1",
    "intercept",
    "other",
    "unknown",
    "PC1",
    "<b>&amp;",
    "=1+1",
    "it's \"so\"",
    "two\nlines",
    "日本語",
    "İß🙂",
    "[x].y$",
    "back\\slash`",
    "all",
];

/// The first two columns are `date` and `y`.
pub fn generate_table(rng: &mut TestRng) -> String {
    let rows = rng.choose(&[1, 2, 3, 4, 6, 9, 14, 25, 25, 40, 40, 40, 70, 70, 130]);
    let mut columns =
        vec![("date".to_owned(), generate_dates(rng, rows)), ("y".to_owned(), generate_column(rng, rows))];
    for number in 0..rng.random_index(6) {
        let name = if rng.random_bool(0.3) { rng.choose(&ODD_TEXTS).into() } else { format!("x{number}") };
        let cells = match rng.random_index(12) {
            0 => rng.choose(&columns).1,
            1 => generate_dates(rng, rows),
            _ => generate_column(rng, rows),
        };
        columns.push((name, cells));
    }
    if rng.random_bool(0.3) {
        let roles = &["train", "train", "test", "validation"][..3 + rng.random_index(2)];
        columns.push(("set".into(), (0..rows).map(|_| rng.choose(roles).into()).collect()));
    }
    let quoted = |cell: &String| format!("\"{}\"", cell.replace('"', "\"\""));
    let mut lines =
        (0..rows).map(|row| columns.iter().map(|column| quoted(&column.1[row])).join(",")).collect_vec();
    match rng.random_index(12) {
        0 => lines.extend_from_within(..),
        1 => lines.reverse(),
        2 => lines.retain(|_| rng.random_bool(0.8)),
        _ => {}
    }
    format!("{}\n{}\n", columns.iter().map(|column| quoted(&column.0)).join(","), lines.join("\n"))
}

fn generate_dates(rng: &mut TestRng, rows: usize) -> Vec<String> {
    let (calendar, year) = (rng.random_index(9), rng.choose(&[2019, 2019, 2019, 1969, 1000, 9990]));
    let start = Timestamp::from_ymd(year, 1, 1).unwrap().0;
    let date = |row: i64| match calendar {
        0 => Some(Timestamp(start + row * 3600)),
        1 => Some(Timestamp(start + row * 86_400)),
        2 => Some(Timestamp(start + (row + row / 5 * 2 + 6) * 86_400)),
        3 => Some(Timestamp(start + row * 7 * 86_400)),
        4 => Some(Timestamp(start + row * row * 1000)),
        _ => {
            let months = row * [12, 3, 1, 1][calendar - 5];
            Timestamp::from_ymd(year + months / 12, months % 12 + 1, 1)
        }
    };
    (0..rows as i64).map(|row| date(row).map_or(String::new(), |date| date.to_string())).collect()
}

fn generate_column(rng: &mut TestRng, rows: usize) -> Vec<String> {
    let mut cells =
        if rng.random_bool(0.75) { generate_numbers(rng, rows) } else { generate_classes(rng, rows) };
    let row_index = rng.random_index(rows);
    match rng.random_index(24) {
        0 => cells.fill(String::new()),
        1 => cells[..row_index].fill(String::new()),
        2 => cells[row_index..].fill(String::new()),
        3 | 4 => cells.iter_mut().filter(|_| rng.random_bool(0.2)).for_each(String::clear),
        5 => cells[row_index] = rng.choose(&["Infinity", "-1e999", "1.7e308", "-9e49", "5e-324", "0"]).into(),
        _ => {}
    }
    cells
}

fn generate_numbers(rng: &mut TestRng, rows: usize) -> Vec<String> {
    let unit = if rng.random_bool(0.2) {
        rng.choose(&[1e305, 1e48, 1e48, 1e30, 1e-30, 1e-160, 1e-320])
    } else {
        1.0
    };
    let shape = rng.random_index(13);
    let value = |row: usize| {
        let (time, noise) = (row as f64, rng.random_fraction() - 0.5);
        let value = match shape {
            0 => 7.0,
            1 => 0.0,
            2 => time,
            3 => f64::from(noise > 0.0),
            4 => (10.0 * noise - 2.0).round().max(0.0),
            5 => 1e15 + noise,
            6 => f64::from(2 * row > rows),
            7 => (40.0 * noise).exp2() / 1e6,
            8 | 9 => noise,
            _ => 20.0 + time / 4.0 + 3.0 * (time * std::f64::consts::TAU / 12.0).sin() + noise,
        };
        format!("{:e}", (value * unit).min(f64::MAX))
    };
    (0..rows).map(value).collect()
}

fn generate_classes(rng: &mut TestRng, rows: usize) -> Vec<String> {
    let kind = rng.random_index(8);
    let class = |row: usize| match kind {
        0 => "only".into(),
        1 => format!("case {row}"),
        2 => rng.choose(&ODD_TEXTS).into(),
        3 => if row + 1 == rows { "rare" } else { "usual" }.into(),
        4 => rng.choose(&["true", "false"]).into(),
        5 => rng.choose(&["no", "yes"]).into(),
        _ => rng.choose(&["red", "green", "blue"]).into(),
    };
    (0..rows).map(class).collect()
}
