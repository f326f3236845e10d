//! Reads the cells of one sheet into a grid, in which each row has its index in the sheet.

use std::collections::BTreeMap;

use calamine::{Data, Dimensions, Reader, Sheets, Style, Xlsx};
use foldhash::HashSet;
use itertools::Itertools;

use super::{
    Position, Workbook,
    cell_text::{format_cell, format_number},
    currencies::find_currencies,
    formula_cells::FormulaCells,
    open_document::read_cell_attributes,
};
use crate::{
    PercentCells, ReadError,
    read::{
        ReadContext,
        assumptions::create_assumption,
        cell::number::convert_to_percent,
        grid::{Grid, check_size},
        source::create_corruption_error,
    },
};

pub(super) struct Sheet {
    pub grid: Grid<'static>,
    pub formulas: FormulaCells,
    /// The cells that are formatted as percentages.
    pub percent_cells: HashSet<Position>,
    /// The merged regions of an OpenDocument sheet. calamine reads those of the other formats on request.
    pub merges: Vec<Dimensions>,
}

/// The text of `number`, which is a fraction if `is_percent`.
pub(super) fn format_value(number: f64, is_percent: bool) -> String {
    if is_percent { format_number(convert_to_percent(number)) + "%" } else { format_number(number) }
}

/// Reads the first `row_limit` rows of the sheet `name`.
pub(super) fn read_sheet(
    workbook: &mut Workbook,
    name: &str,
    row_limit: usize,
    context: &mut ReadContext,
) -> Result<Sheet, ReadError> {
    let (mut percent_cells, merges) = match &mut workbook.sheets {
        _ if row_limit < usize::MAX => Default::default(),
        Sheets::Xlsx(xlsx) => {
            context.currencies = find_currencies(xlsx, name)?;
            (find_percent_cells(xlsx, name)?, Vec::new())
        }
        Sheets::Ods(_) => read_cell_attributes(workbook, name),
        _ => Default::default(),
    };
    if context.options.percent_cells == Some(PercentCells::Fraction) {
        percent_cells.clear();
    }
    let (mut writer, mut formulas, mut has_percents) = (GridWriter::new(), FormulaCells::default(), false);
    let mut write = |position: Position, value: &Data| match value {
        Data::Float(number) if percent_cells.contains(&position) => {
            has_percents = true;
            writer.write_cell(position, &format_value(*number, true))
        }
        _ => writer.write_cell(position, &format_cell(value)),
    };
    if let Sheets::Xlsx(xlsx) = &mut workbook.sheets {
        // Cell by cell: a whole range would fill the memory when one stray cell lies far away.
        let mut cells = xlsx.worksheet_cells_reader(name).map_err(create_corruption_error)?;
        while let Some(cell) = cells
            .next_cell_with_formula()
            .map_err(create_corruption_error)?
            .filter(|cell| (cell.pos.0 as usize) < row_limit)
        {
            let (position, value) = ((cell.pos.0 as usize, cell.pos.1 as usize), cell.value.into());
            write(position, &value)?;
            if let Some(formula) = cell.formula {
                formulas.add_formula(position, formula, &value);
            }
        }
    } else {
        let values = workbook.sheets.worksheet_range(name).map_err(create_corruption_error)?;
        let get_position = |start: Option<(u32, u32)>, row: usize, column: usize| {
            start.map_or((row, column), |(top, left)| (top as usize + row, left as usize + column))
        };
        let cells = values
            .used_cells()
            .map(|(row, column, value)| (get_position(values.start(), row, column), value));
        cells
            .take_while(|((row, _), _)| *row < row_limit)
            .try_for_each(|(position, value)| write(position, value))?;
        let texts = workbook.sheets.worksheet_formula(name).unwrap_or_default();
        for (row, column, formula) in texts.used_cells() {
            let (row, column) = get_position(texts.start(), row, column);
            let value = values.get_value((row as u32, column as u32)).unwrap_or(&Data::Empty);
            formulas.add_formula((row, column), formula.clone(), value);
        }
    }
    if has_percents {
        let text = "Cells formatted as percentages are read as shown, so 3% is 3";
        context.add_assumption(create_assumption(text, "Read 3% as 0.03", "percent_cells", "fraction"));
    }
    Ok(Sheet { grid: writer.into_grid()?, formulas, percent_cells, merges })
}

fn is_percent_style(style: &Style) -> bool {
    // A percent sign in quotes, or after a backslash, is a literal that does not scale the number.
    let scales =
        |code: &str| code.replace("\\%", "").split('"').step_by(2).any(|unquoted| unquoted.contains('%'));
    style.number_format.as_ref().is_some_and(|format| scales(&format.format_code))
}

/// calamine gives either the style or the formula of a cell, so a workbook with a percent style needs this extra pass.
fn find_percent_cells(
    xlsx: &mut Xlsx<std::io::Cursor<&[u8]>>,
    name: &str,
) -> Result<HashSet<Position>, ReadError> {
    let mut cells = xlsx.worksheet_cells_reader(name).map_err(create_corruption_error)?;
    let style_ids = cells.styles().iter().positions(is_percent_style).collect_vec();
    let mut positions = HashSet::default();
    while !style_ids.is_empty()
        && let Some((row, column, style_id)) = cells.next_style_id().map_err(create_corruption_error)?
    {
        positions.extend(style_ids.contains(&style_id).then_some((row as usize, column as usize)));
    }
    Ok(positions)
}

/// The text at `position`, which is empty outside `grid`.
pub(super) fn get_cell<'a>(grid: &'a Grid, (row, column): Position) -> &'a str {
    if row < grid.len() { grid.get_row(row).get_cell(column) } else { "" }
}

/// A copy of `grid` with the text of `replacements` in their positions.
pub(super) fn replace_cells(
    grid: Grid<'static>,
    replacements: &BTreeMap<Position, String>,
) -> Result<Grid<'static>, ReadError> {
    if replacements.is_empty() {
        return Ok(grid);
    }
    let positions =
        (0..grid.len()).flat_map(|row| (0..grid.get_row(row).len()).map(move |column| (row, column)));
    let mut writer = GridWriter::new();
    for position in positions.merge(replacements.keys().copied()).dedup() {
        writer.write_cell(
            position,
            replacements.get(&position).map_or(get_cell(&grid, position), String::as_str),
        )?;
    }
    writer.into_grid()
}

/// Builds a grid from cells in row-major order.
struct GridWriter {
    grid: Grid<'static>,
    line: usize,
    column: usize,
}

impl GridWriter {
    fn new() -> Self {
        Self { grid: Grid::new(), line: 0, column: 0 }
    }

    fn write_cell(&mut self, (row, column): Position, text: &str) -> Result<(), ReadError> {
        if text.is_empty() {
            return Ok(());
        }
        check_size(row, column, 0)?;
        while self.line <= row {
            if self.line > 0 {
                self.grid.end_row(self.line)?;
            }
            (self.line, self.column) = (self.line + 1, 0);
        }
        (self.column..column).for_each(|_| self.grid.push_cell(""));
        self.grid.push_cell(text);
        self.column = column + 1;
        Ok(())
    }

    fn into_grid(mut self) -> Result<Grid<'static>, ReadError> {
        if self.line > 0 {
            self.grid.end_row(self.line)?;
        }
        Ok(self.grid)
    }
}
