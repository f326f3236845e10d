//! A table written in a random style reads back the same, and no damage to a file causes a panic.

use holdout_table::{Column, Series, TimeOptions, Timestamp, Values, inspect_table};
use proptest::{
    collection::vec,
    prelude::*,
    sample::select,
    test_runner::{Config, RngSeed},
};

use super::*;

#[derive(Clone, Debug)]
struct Style {
    separator: &'static str,
    line_end: &'static str,
    quote_all: bool,
    /// The decimal mark and the thousands mark.
    marks: (&'static str, &'static str),
    /// What stands before and after a negative number.
    minus: (&'static str, &'static str),
    currency: &'static str,
    missing: &'static str,
    date: &'static str,
    title: &'static str,
    footer: &'static str,
    newest_first: bool,
    utf16: bool,
}

prop_compose! {
    fn style()(
        separator in select(&[",", ";", "\t", "|", ", "][..]),
        line_end in select(&["\n", "\r\n", "\r"][..]),
        marks in select(&[(".", ""), (".", ","), (",", ""), (",", "."), (",", "\u{a0}"), (".", "'")][..]),
        minus in select(&[("-", ""), ("−", ""), ("(", ")")][..]),
        currency in select(&["", "$", "€"][..]),
        missing in select(&["", "NA", ".", "n/a", "-", "#N/A"][..]),
        date in select(&["%F", "%d/%m/%Y", "%-m/%-d/%Y", "%d.%m.%y", "%b %-d, %Y", "%d-%b-%y", "%Y%m", "%YM%m", "%B %Y", "%F 00:00:00"][..]),
        title in select(&["", "Sales report\n", "Sales, 2020\n\n", "Source: a shop\nExported 2024-05-01\n\n"][..]),
        footer in select(&["", "\n", "\nNote: provisional, may change\n", "Total\n"][..]),
        [quote_all, newest_first, utf16] in any::<[bool; 3]>(),
    ) -> Style {
        Style { separator, line_end, quote_all, marks, minus, currency, missing, date, title, footer, newest_first, utf16 }
    }
}

/// Two amounts in cents, and a label.
type Record = (i64, Option<i64>, &'static str);

fn generate_records() -> impl Strategy<Value = Vec<Record>> {
    let cents = || prop_oneof![-99_999..99_999_i64, -999_999_999..999_999_999_i64];
    let label = select(&["north", "Zürich", "a, b; c", "say \"hi\"", "two\nlines"][..]);
    vec((cents(), proptest::option::weighted(0.8, cents()), label), 14..40)
}

fn get_month(row: usize) -> Timestamp {
    Timestamp::from_ymd(1999 + row as i64 / 12, row as i64 % 12 + 1, 1).unwrap()
}

impl Style {
    fn format_amount(&self, cents: i64) -> String {
        let integer_part = (cents.abs() / 100).to_string();
        let groups: Vec<_> = integer_part.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect();
        let (before, after) = if cents < 0 { self.minus } else { ("", "") };
        format!(
            "{before}{}{}{}{:02}{after}",
            self.currency,
            groups.join(self.marks.1),
            self.marks.0,
            cents.abs() % 100
        )
    }

    fn format_line(&self, cells: [&str; 4]) -> String {
        let needs_quotes =
            |cell: &str| self.quote_all || cell.contains(['"', '\n']) || cell.contains(&self.separator[..1]);
        let quote = |cell: &str| {
            if needs_quotes(cell) { format!("\"{}\"", cell.replace('"', "\"\"")) } else { cell.to_owned() }
        };
        cells.map(quote).join(self.separator) + self.line_end
    }

    fn write_file(&self, records: &[Record]) -> Vec<u8> {
        let line = |(row, &(sales, costs, label)): (usize, &Record)| {
            let costs = costs.map_or(self.missing.to_owned(), |cents| self.format_amount(cents));
            self.format_line([
                &get_month(row).to_civil().strftime(self.date).to_string(),
                &self.format_amount(sales),
                &costs,
                label,
            ])
        };
        let mut lines: Vec<String> = records.iter().enumerate().map(line).collect();
        if self.newest_first {
            lines.reverse();
        }
        let [title, footer] = [self.title, self.footer].map(|text| text.replace('\n', self.line_end));
        let text = title + &self.format_line(["when", "sales", "costs", "place"]) + &lines.concat() + &footer;
        if self.utf16 {
            format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()
        } else {
            text.into_bytes()
        }
    }
}

/// Generates files of cells that exercise the reader's different code paths.
fn generate_fuzz_file() -> impl Strategy<Value = String> {
    let cells = "||||1|2|13|2020|2021|2022|202001|1.234|1,5|-|NA|x|é|Total|date|Year|Month|hour|Jan|Q1|Q2|Q3|Q4|2020-01|2020-02|\
        2020-03|1/2/20|2020-01-01 10:00|10:00|9999-12-31|\"|(|$|%|1e999|# |transform|true|2020/21|５";
    let row = vec(select(cells.split('|').collect::<Vec<_>>()), 1..6).prop_map(|cells| cells.join(";"));
    vec(row, 0..9).prop_map(|rows| rows.join("\n"))
}

fn generate_options() -> impl Strategy<Value = Value> {
    let numbered = (select(&["header_line", "header_rows", "first_line", "last_line", "table"][..]), 0..6);
    let shaped = select(&["plain", "across", "grid", "long"][..]).prop_map(|shape| ("shape", json!(shape)));
    vec(prop_oneof![numbered.prop_map(|(key, number)| (key, json!(number))), shaped], 0..3)
        .prop_map(Value::from_iter)
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn a_table_reads_back_the_same_in_any_style(records in generate_records(), style in style()) {
        let parsed = read_file(style.write_file(&records));
        let series = Series::new(&parsed.table, "when", &TimeOptions::default()).unwrap();
        let amounts = |cents: fn(&Record) -> Option<i64>| {
            Values::Number(records.iter().map(|record| cents(record).map_or(f64::NAN, |cents| cents as f64 / 100.0)).collect())
        };
        let columns = vec![
            Column::new("sales", amounts(|record| Some(record.0))),
            Column::new("costs", amounts(|record| record.1)),
            Column::new("place", Values::from_text(records.iter().map(|record| Some(record.2)))),
        ];
        let without_units = series.table.columns.iter().map(|column| Column { unit: None, ..column.clone() });
        prop_assert_eq!(Table { columns: without_units.collect() }, Table { columns });
        prop_assert_eq!(series.times, (0..records.len()).map(get_month).collect::<Vec<_>>());
        prop_assert_eq!(parsed.parse_failures, []);
    }

    #[test]
    fn any_text_gives_a_sound_table_or_a_message(file in generate_fuzz_file(), options in generate_options()) {
        match try_read_with_options(file, options) {
            Ok(parsed) => {
                let table = &parsed.table;
                prop_assert!(table.row_count() > 0 && table.columns.iter().all(|column| column.values.len() == table.row_count()));
                prop_assert_eq!(inspect_table(&parsed, &TimeOptions::default()).columns.len(), table.columns.len());
            }
            Err(error) => prop_assert!(error.message.ends_with('.')),
        }
    }
}
