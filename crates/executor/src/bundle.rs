//! A zip of the exported scripts and the files that they read.

use std::collections::BTreeSet;
use std::io::{Cursor, Write};

use holdout_features::{Dataset, TimeSeriesTable, derive_table, get_holiday_date};
use holdout_protocol::BundleRequest;
use holdout_spec::{Data, Diagnostic};
use holdout_table::{Column, ColumnKind, Table, Values, escape_csv_formula};
use itertools::Itertools;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

pub fn build_bundle(task: &BundleRequest, table: &Table, dataset: &Dataset) -> Result<Vec<u8>, Diagnostic> {
    let data = collect_data_columns(task, table, dataset)?;
    let predictions =
        task.predictions.iter().map(|(name, values)| Column::new(name, Values::Number(values.clone())));
    let write = || -> Result<_, Box<dyn std::error::Error>> {
        let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
        let options = SimpleFileOptions::DEFAULT.compression_level(Some(1));
        for (name, text) in &task.text_files {
            zip.start_file(name, options)?;
            zip.write_all(text.as_bytes())?;
        }
        zip.start_file("columns.csv", options)?;
        write_column_types(&data, &mut zip)?;
        if !task.holidays.is_empty() {
            zip.start_file("holidays.csv", options)?;
            write_holidays(&task.holidays, &data, std::io::BufWriter::new(&mut zip))?;
        }
        for (name, columns) in [("data.csv", data), ("holdout.csv", predictions.collect())] {
            zip.start_file(name, options)?;
            write_columns(&columns, &mut zip)?;
        }
        if !task.folds.is_empty() {
            zip.start_file("folds.csv", options)?;
            write_folds(task, std::io::BufWriter::new(&mut zip))?;
        }
        Ok(zip.finish()?.into_inner())
    };
    write().map_err(|error| Diagnostic::from_message(format!("The scripts could not be packed: {error}")))
}

fn collect_data_columns(
    task: &BundleRequest,
    table: &Table,
    dataset: &Dataset,
) -> Result<Vec<Column>, Diagnostic> {
    let framing = &task.dataset.framing;
    if !framing.data.is_series() {
        let is_supplied =
            |name: &String| task.dataset.supplied.columns.iter().any(|(column, _)| column == name);
        let is_needed = |name: &String| {
            *name == framing.target.column || dataset.metadata.features.contains(name) || is_supplied(name)
        };
        let table = derive_table(table, &framing.data, &framing.derive)?.table;
        return Ok(table.columns.iter().filter(|column| is_needed(&column.name)).cloned().collect());
    }
    let sheet = match task.is_derived {
        true => TimeSeriesTable::from_table(table, &framing.data, &framing.derive, Some(&framing.target))?,
        false => TimeSeriesTable::from_table(
            table,
            &Data { from: None, ..framing.data.clone() },
            &[],
            Some(&framing.target),
        )?,
    };
    let skipped = sheet.times.partition_point(|&time| time < dataset.metadata.calendar()[0]);
    let list_precomputed = |dataset: &Dataset, suffix: &str| {
        let features = dataset.names.iter().zip(&dataset.features);
        let features =
            features.filter(|(name, _)| task.precomputed_features.iter().any(|other| **other == ***name));
        let columns = features.map(|(name, origin_values)| {
            let mut values = vec![f64::NAN; sheet.times.len()];
            for (period, &value) in dataset.metadata.periods.iter().zip(origin_values.iter()) {
                values[skipped + period] = value;
            }
            Column::new(format!("{name}{suffix}"), Values::Number(values))
        });
        columns.collect_vec()
    };
    let mut precomputed = list_precomputed(dataset, BundleRequest::PRECOMPUTED_SUFFIX);
    if task.uses_forward_fill {
        precomputed.extend(list_precomputed(&dataset.prepare_for_recipe(&[]), BundleRequest::FILLED_SUFFIX));
    }
    let source_columns = sheet
        .to_table()
        .columns
        .into_iter()
        .filter(|column| column.as_numbers().is_some() || column.name == framing.data.time);
    Ok(source_columns.chain(precomputed).collect())
}

/// Like [`escape_csv_formula`], but reversible: a formula that already follows apostrophes gets another.
fn escape_text(text: &str) -> String {
    let unquoted = text.trim_start_matches('\'');
    if escape_csv_formula(unquoted) == unquoted { text.into() } else { format!("'{text}") }
}

fn write_column_types(columns: &[Column], output: impl Write) -> csv::Result<()> {
    let mut writer = csv::Writer::from_writer(output);
    writer.write_record(["name", "type"])?;
    for column in columns {
        let type_name = match column.kind() {
            ColumnKind::Number | ColumnKind::Boolean => "number",
            ColumnKind::Date => "date",
            ColumnKind::Text => "text",
        };
        writer.write_record([escape_text(&column.name).as_str(), type_name])?;
    }
    Ok(writer.flush()?)
}

/// Writes the date of each of `holidays` in every year that occurs in `columns`.
fn write_holidays(holidays: &[String], columns: &[Column], mut output: impl Write) -> std::io::Result<()> {
    let dates = columns.iter().flat_map(|column| match &column.values {
        Values::Date(dates) => dates.as_slice(),
        _ => &[],
    });
    let years: BTreeSet<i64> = dates.flatten().map(|date| date.to_civil().year().into()).collect();
    writeln!(output, "holiday,date")?;
    for (name, &year) in holidays.iter().cartesian_product(&years) {
        if let Some(date) = get_holiday_date(name, year) {
            writeln!(output, "{name},{}", date.to_civil().date())?;
        }
    }
    output.flush()
}

fn write_columns(columns: &[Column], output: impl Write) -> csv::Result<()> {
    let cell = |column: &Column, row: usize| match &column.values {
        _ if row >= column.values.len() => None,
        Values::Boolean(flags) => column.format_cell(row).map(|_| flags[row].to_string()),
        Values::Date(dates) => {
            dates[row].map(|date| date.to_civil().strftime("%Y-%m-%d %H:%M:%S").to_string())
        }
        Values::Text { .. } => column.format_cell(row).map(|text| escape_text(&text)),
        Values::Number(_) => column.format_cell(row),
    };
    let mut writer = csv::Writer::from_writer(output);
    writer.write_record(columns.iter().map(|column| escape_text(&column.name)))?;
    for row in 0..columns.iter().map(|column| column.values.len()).max().unwrap_or(0) {
        writer
            .write_record(columns.iter().map(|column| cell(column, row).unwrap_or_default()).collect_vec())?;
    }
    Ok(writer.flush()?)
}

/// Folds and rows count from 1.
fn write_folds(task: &BundleRequest, mut output: impl Write) -> std::io::Result<()> {
    writeln!(output, "stage,fold,role,row")?;
    for (stage, folds) in &task.folds {
        for (number, fold) in (1..).zip(folds) {
            for (role, rows) in [("train", &fold.train), ("assess", &fold.assess)] {
                rows.iter().try_for_each(|row| writeln!(output, "{stage},{number},{role},{}", row + 1))?;
            }
        }
    }
    output.flush()
}
