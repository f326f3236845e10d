//! Valid files, experiments and links, mutated at random.

use std::io::{Cursor, Read, Write};

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use flate2::Compression;
use flate2::write::{GzEncoder, ZlibEncoder};
use holdout_authoring::TableSpec;
use holdout_estimators::NoopHost;
use holdout_executor::TaskExecutor;
use holdout_protocol::WorkbookRequest;
use holdout_spec::{ExperimentJson, JsonPath, Segment};
use holdout_storage::{Lesson, LessonLink, Link, bind_controls, list_available_controls};
use holdout_study::generate_candidates;
use holdout_table::{ReadOptions, Spreadsheet, SpreadsheetCell, Timestamp, inspect_table};
use serde_json::{Value, json};
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipArchive, ZipWriter};

use super::harness::TestHarness;
use super::random::{PrintOnPanic, TestRng, assert_some_pass, run_seeded_cases};
use super::{experiments, tables};

const FILES: [&str; 12] = [
    "Sales\n\ndate,a,b\n,kg,%\n2024-01,1,4%\n2024-02,(2),5%\n2024-03,$3,NA\nTotal,6,15\n\nSource: a shop\n",
    "sep=;\nDatum;Wert\n31.01.24;1.234,5\n29.02.24;2,5\n31.03.24;-\n",
    "country,code,2019,2020,2021\nA,a,1,2,3\nB,b,4,..,6\n",
    "Year,Jan,Feb,Mar,Apr,May,Jun,Jul,Aug,Sep,Oct,Nov,Dec\n2020,1,2,3,4,5,6,7,8,9,10,11,12\n2021,1,2,3,,,,,,,,,\n",
    "date,series,value\n2020Q1,a,1\n2020Q1,b,2\n2020Q2,a,3\n2020Q2,b,4\n2020Q3,a,5\n",
    "year,month,day,hour,y\n2020,1,31,22,1\n2020,1,31,23,2\n2020,2,1,0,3\n",
    "sasdate,A,B\nTransform:,5,2\n1/1/1959,1,2\n2/1/1959,3,4\n3/1/1959,5,6\n",
    "Title,GDP\n2019,1\n2020,2\n2019 Q1,1\n2019 Q2,2\n2019 JAN,1\n2019 FEB,2\n2019 MAR,3\n",
    "t\tx\n2024-03-10T01:00:00-05:00\t1e3\n2024-03-10T03:00:00-04:00\t2\n10 March 2024 4:00 PM\t3\n",
    "| a | b |\n|---|---|\n| x | true |\n| \"y, z\" | false |\n",
    "  week   n\n 2020-W52  1\n 2020-W53  2\n 2021-W01  3\n",
    ",Men,,Women,\nage,n,%,n,%\n9,1,2,3,4\n\nday,x\n20240101,1\n20240102,2\n20240103,3\n20240104,4\n",
];

const TOKENS: [&str; 28] = [
    ",",
    ";",
    "\t",
    "\n",
    "\n\n",
    "\r",
    "\"",
    " ",
    "-",
    ".",
    "/",
    ":",
    "0",
    "13",
    "9999",
    "4294967296",
    "99999999999999999999",
    "1e999",
    "é",
    "−",
    "🙂",
    "İ",
    "\u{feff}",
    "\0",
    "Q5",
    "Feb",
    "Total",
    "date",
];

const SHEET: &str = r#"<office:document-content><office:body><office:spreadsheet><table:table table:name="S">
<table:table-row><table:table-cell office:value-type="string"><text:p>a<text:s text:c="2"/>b</text:p></table:table-cell></table:table-row>
<table:table-row table:number-rows-repeated="2"><table:table-cell table:number-columns-repeated="1" office:value-type="float" office:value="2.5"></table:table-cell></table:table-row>
</table:table></office:spreadsheet></office:body></office:document-content>"#;

fn mutate_bytes(rng: &mut TestRng, bytes: &[u8]) -> Vec<u8> {
    let mut bytes = bytes.to_vec();
    for _ in 0..rng.choose(&[1, 1, 2, 3, 8]) {
        let start = rng.random_index(bytes.len() + 1);
        let longest = rng.choose(&[1, 4, 40]);
        let span = start..bytes.len().min(start + 1 + rng.random_index(longest));
        match rng.random_index(12) {
            0 => bytes.truncate(start),
            1 | 2 => drop(bytes.drain(span)),
            3 | 4 => bytes[span].iter_mut().take(1).for_each(|byte| *byte = rng.random_index(256) as u8),
            5 | 6 => {
                let (copy, offset) = (bytes[span].to_vec(), rng.random_index(bytes.len() + 1));
                bytes.splice(offset..offset, copy);
            }
            7 | 8 => drop(bytes.splice(span, rng.choose(&TOKENS).bytes())),
            _ => drop(bytes.splice(start..start, rng.choose(&TOKENS).bytes())),
        }
    }
    bytes
}

pub fn create_gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

pub fn create_zip<'a>(members: impl IntoIterator<Item = (&'a str, &'a [u8])>) -> Vec<u8> {
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    let options = SimpleFileOptions::default().compression_method(CompressionMethod::Stored);
    for (name, bytes) in members {
        archive.start_file(name, options).unwrap();
        archive.write_all(bytes).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

pub fn create_ods(content: &[u8]) -> Vec<u8> {
    create_zip([
        ("mimetype", &b"application/vnd.oasis.opendocument.spreadsheet"[..]),
        ("META-INF/manifest.xml", b"<manifest:manifest/>"),
        ("content.xml", content),
    ])
}

/// A small xlsx file, with each member's bytes mapped by `change(name, bytes)`.
pub fn create_xlsx(mut change: impl FnMut(&str, Vec<u8>) -> Vec<u8>) -> Vec<u8> {
    use SpreadsheetCell::{Date, Number, Text};
    let row = |day: i64| vec![Date(Timestamp(day * 86_400)), Number(day as f64)];
    let rows = vec![vec![Text("day".into()), Text("n".into())], row(1), row(2), row(3)];
    let request = WorkbookRequest(Spreadsheet { rows });
    let bytes = futures::executor::block_on(TaskExecutor::default().run(&request, &NoopHost)).unwrap();
    let mut archive = ZipArchive::new(Cursor::new(bytes)).unwrap();
    let mut member = |index| {
        let (mut member, mut bytes) = (archive.by_index(index).ok()?, Vec::new());
        member.read_to_end(&mut bytes).unwrap();
        let name = member.name().unwrap().into_owned();
        Some((change(&name, bytes), name))
    };
    let members: Vec<_> = (0..).map_while(&mut member).collect();
    create_zip(members.iter().map(|(bytes, name)| (name.as_str(), &bytes[..])))
}

fn generate_file(rng: &mut TestRng) -> Vec<u8> {
    let text = rng.choose(&FILES).as_bytes();
    match rng.random_index(20) {
        0 => mutate_bytes(rng, &create_gzip(text)),
        1 => mutate_bytes(rng, &create_zip([("a.csv", text)])),
        2 => create_ods(&mutate_bytes(rng, SHEET.as_bytes())),
        3 | 4 => {
            let part =
                rng.choose(&["sheet1.xml", "sheet1.xml", "Strings.xml", "styles.xml", "book.xml", "rels"]);
            create_xlsx(|name, bytes| if name.ends_with(part) { mutate_bytes(rng, &bytes) } else { bytes })
        }
        5 => {
            let table = tables::generate_table(rng);
            mutate_bytes(rng, table.as_bytes())
        }
        _ => mutate_bytes(rng, text),
    }
}

fn generate_read_options(rng: &mut TestRng) -> ReadOptions {
    let all = json!({
        "separator": rng.choose(&["comma", "space", "none"]), "table": 1 + rng.random_index(2),
        "header_line": rng.random_index(6), "header_rows": 1 + rng.random_index(4), "first_line": 1 + rng.random_index(6),
        "last_line": 1 + rng.random_index(8), "long_rows": rng.choose(&["skip", "keep"]), "decimal": "comma",
        "date_order": rng.choose(&["day_first", "month_first", "year_first"]), "last_year": rng.choose(&[100, 9999]),
        "shape": rng.choose(&["plain", "across", "grid", "long"]), "series": [rng.choose(&["series", "code", "date"])],
        "stacked": rng.choose(&["yearly", "hourly"]), "missing": ["1"], "encoding": "utf-16le",
        "types": {rng.choose(&["date", "a", "x", "year"]): rng.choose(&["text", "number", "date", "boolean"])},
    });
    let Value::Object(mut options) = all else { unreachable!() };
    let chance = rng.choose(&[0.0, 0.1, 0.2]);
    options.retain(|_, _| rng.random_bool(chance));
    serde_json::from_value(options.into()).unwrap()
}

#[test]
fn a_damaged_file_gives_a_table_or_a_message() {
    let case = |rng: &mut TestRng| {
        let (file, options) = (generate_file(rng), generate_read_options(rng));
        let _input = PrintOnPanic(format!("b\"{}\" with {}", file.escape_ascii(), json!(options)));
        let Ok(TestHarness { reading, .. }) = TestHarness::new(file, &options) else { return false };
        let rows = reading.table.row_count();
        assert!(rows > 0 && reading.table.columns.iter().all(|column| column.values.len() == rows));
        let frequency = rng.choose(&[None, None, Some("weekly"), Some("yearly"), Some("business_daily")]);
        let periods = serde_json::from_value(json!({"frequency": frequency, "repeats": "sum"})).unwrap();
        assert!(!inspect_table(&reading, &periods).to_string().is_empty());
        true
    };
    assert_some_pass(&run_seeded_cases(4000, case), 0.3);
}

fn list_paths(value: &Value, path: JsonPath) -> Vec<JsonPath> {
    let inner: Vec<_> = match value {
        Value::Object(object) => {
            object.iter().flat_map(|(key, child)| list_paths(child, path.key(key))).collect()
        }
        Value::Array(items) => {
            (0..).zip(items).flat_map(|(index, child)| list_paths(child, path.index(index))).collect()
        }
        _ => Vec::new(),
    };
    inner.into_iter().chain([path]).collect()
}

/// Replaces a few values of `root` with others of any JSON type.
fn mutate_json(rng: &mut TestRng, mut root: Value) -> Value {
    let replacements = json!([
        null, true, 0, -1, 0.5, 1e308, u64::MAX, "", "all", "features", "1-3", "row 0", [], [[]], [null], [1, 0],
        ["", "*"], {}, {"values": []}, {"values": [[], {}]}, {"range": [1, "features"]}, {"range": 1},
        {"range": [1e-320, 1], "scale": "log"}, {"kind": "regular"}, {"model": "combination"},
    ]);
    for _ in 0..=rng.random_index(3) {
        let all = list_paths(&root, JsonPath::default());
        let other = rng.choose(&all).find(&root).cloned().filter(|_| rng.random_bool(0.3));
        let replacement = other.unwrap_or_else(|| rng.choose(replacements.as_array().unwrap()));
        *rng.choose(&all).find_mut(&mut root).unwrap() = replacement;
    }
    root
}

/// Does what the page does with any experiment that it opens. Returns whether `document` is valid.
fn open_experiment(rng: &mut TestRng, document: &ExperimentJson) -> bool {
    drop((
        TableSpec::from_document(0, document, false),
        holdout_report::summaries::summarise_recipe(document),
    ));
    drop(holdout_report::describe_changes(&document.with_defaults(), document));
    assert!(document.to_json().starts_with('{'));
    let path = rng.choose(&list_paths(&document.0, JsonPath::default()));
    if matches!(path.0.last(), Some(Segment::Key(_))) {
        document.clone().set(&path, Some(1.into()));
    }
    let Ok(experiment) = document.validate() else { return false };
    drop([true, false].map(|has_classes| experiment.resolve_defaults(has_classes)));
    experiment.models.iter().all(|entry| generate_candidates(entry, 1).is_ok())
}

#[test]
fn a_damaged_experiment_gives_candidates_or_a_message() {
    let case = |rng: &mut TestRng| {
        let table = TestHarness::new("date,y,x\n2024-01,1,a\n2024-02,2,b\n", &Default::default())
            .unwrap()
            .reading
            .table;
        let valid = match rng.random_bool(0.5) {
            true => experiments::generate_experiment(rng, &table).0,
            false => rng.choose(&holdout_examples::EXAMPLES.iter().collect::<Vec<_>>()).build_quick_study().0,
        };
        let text = match rng.random_bool(0.8) {
            true => mutate_json(rng, valid).to_string(),
            false => String::from_utf8_lossy(&mutate_bytes(rng, valid.to_string().as_bytes())).into_owned(),
        };
        let _input = PrintOnPanic(text.clone());
        ExperimentJson::parse(&text).is_ok_and(|document| open_experiment(rng, &document))
    };
    assert_some_pass(&run_seeded_cases(2000, case), 0.02);
}

pub fn encode_link(message: &[u8]) -> String {
    let mut encoder = ZlibEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(message).unwrap();
    format!("1.{}", BASE64_URL_SAFE_NO_PAD.encode(encoder.finish().unwrap()))
}

#[test]
fn a_damaged_link_opens_or_gives_a_message() {
    let case = |rng: &mut TestRng| {
        let valid = rng.choose(&[
            include_str!("../../../storage/tests/samples/link-1.txt"),
            include_str!("../../../storage/tests/samples/lesson-link-1.txt"),
        ]);
        let packed = BASE64_URL_SAFE_NO_PAD.decode(&valid.trim()[2..]).unwrap();
        let mut message = Vec::new();
        flate2::read::ZlibDecoder::new(&packed[..]).read_to_end(&mut message).unwrap();
        // The checksum rejects nearly all mutations of the text, so most cases mutate the decompressed message.
        let text = match rng.random_index(8) {
            0 => String::from_utf8_lossy(&mutate_bytes(rng, valid.as_bytes())).into_owned(),
            _ => encode_link(&mutate_bytes(rng, &message)),
        };
        let _input = PrintOnPanic(text.clone());
        let link = Link::from_text(&text).map(|link| {
            open_experiment(rng, &link.work.experiment);
            let controls = link.embed.map(|embed| embed.controls).unwrap_or_default();
            assert!(bind_controls(&link.work.experiment, &controls).len() <= controls.len());
        });
        link.is_ok() | LessonLink::from_text(&text).map(|link| open_lesson(rng, &link.lesson)).is_ok()
    };
    assert_some_pass(&run_seeded_cases(1000, case), 0.02);
}

fn open_lesson(rng: &mut TestRng, lesson: &Lesson) {
    for step in 0..lesson.steps.len() {
        let document = lesson.build_step_document(step);
        open_experiment(rng, &document);
        drop((
            list_available_controls(&document, None),
            lesson.steps[step].format_heading(step),
            lesson.build_answer_document(step, 0),
        ));
    }
}

#[test]
fn a_damaged_lesson_opens_or_gives_a_message() {
    let case = |rng: &mut TestRng| {
        let valid =
            serde_json::from_str(include_str!("../../../storage/tests/samples/lesson-1.json")).unwrap();
        let text = mutate_json(rng, valid).to_string();
        let _input = PrintOnPanic(text.clone());
        Lesson::parse(&text).map(|lesson| open_lesson(rng, &lesson)).is_ok()
    };
    assert_some_pass(&run_seeded_cases(300, case), 0.1);
}
