use holdout_table::{Frequency, Timestamp};

use crate::numbers::MISSING_TEXT;
use crate::{CardId, Figure};

/// One panel of a view.
#[derive(Clone, Debug, PartialEq)]
pub struct Card {
    pub id: CardId,
    pub title: String,
    /// Describes what the card shows or how to read it.
    pub caption: String,
    /// Additional explanation, which the page collapses by default.
    pub help: String,
    pub content: Content,
    /// Whether the card spans the full width of the page.
    pub is_wide: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Content {
    Figure(Figure),
    Table(DataTable),
    Sentences(Vec<String>),
    Tree(TreeNode),
}

/// A formatted decision tree node with its descendants.
#[derive(Clone, Debug, PartialEq)]
pub struct TreeNode {
    /// The split condition that leads to this node.
    pub condition: String,
    /// `condition` with a longer list of category levels.
    pub full_condition: String,
    pub value: String,
    /// The bar segments: a length in 0..=1 and a colour each.
    pub bar: Vec<(f64, &'static str)>,
    pub row_count_text: String,
    /// False for a node whose subtree is truncated, although `children` is empty.
    pub is_leaf: bool,
    pub children: Vec<TreeNode>,
}

impl Card {
    pub fn new(id: CardId, title: impl Into<String>, caption: impl Into<String>, content: Content) -> Self {
        Self {
            id,
            title: title.into(),
            caption: caption.into(),
            help: String::new(),
            content,
            is_wide: false,
        }
    }

    pub fn with_full_width(self) -> Self {
        Self { is_wide: true, ..self }
    }

    pub fn as_figure(&self) -> Option<&Figure> {
        if let Content::Figure(figure) = &self.content { Some(figure) } else { None }
    }

    /// Returns the card's table, or the data of its figure.
    pub fn to_table(&self) -> DataTable {
        match &self.content {
            Content::Table(data_table) => data_table.clone(),
            _ => self.as_figure().map(Figure::to_table).unwrap_or_default(),
        }
    }

    /// Creates a placeholder card that shows `reason` for a view without content.
    pub fn empty(reason: &str) -> Self {
        Self::new(CardId::Notice, "", reason, Content::Sentences(Vec::new())).with_full_width()
    }
}

/// A table of formatted cells.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct DataTable {
    pub headings: Vec<Heading>,
    pub rows: Vec<Vec<Cell>>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Heading {
    pub label: String,
    pub is_numeric: bool,
}

impl Heading {
    pub fn text(label: impl Into<String>) -> Self {
        Self { label: label.into(), is_numeric: false }
    }

    pub fn number(label: impl Into<String>) -> Self {
        Self { label: label.into(), is_numeric: true }
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Cell {
    pub text: String,
    /// The sort key. If `None`, the cell sorts by `text`.
    pub value: Option<f64>,
    /// The timestamp that a spreadsheet export writes instead of `text`.
    pub timestamp: Option<Timestamp>,
    /// The named numbers in `text`, if it has several. A spreadsheet export writes one column for each.
    pub parts: Vec<(&'static str, f64)>,
    /// Secondary text shown after `text`.
    pub annotation: String,
    /// The colour of the dot before the text, or of `bar`.
    pub colour: Option<&'static str>,
    /// The length of a bar after the text, from 0 to 1.
    pub bar: Option<f64>,
    /// The heights of a small histogram, from 0 to 1.
    pub sparkline: Vec<f64>,
    pub is_strong: bool,
    /// The (actual, predicted) class indices, or the two model indices, that a click on the cell selects.
    pub selection: Option<(usize, usize)>,
}

impl Cell {
    pub fn text(text: impl Into<String>) -> Self {
        Self { text: text.into(), ..Self::default() }
    }

    pub fn number(value: Option<f64>, format_value: impl Fn(f64) -> String) -> Self {
        let value = value.filter(|value| value.is_finite());
        Self { value, ..Self::text(value.map_or(MISSING_TEXT.into(), format_value)) }
    }

    /// Creates a cell for the range `low` to `high`, sorted by `low`.
    pub fn range(low: f64, high: f64, format_value: impl Fn(f64) -> String) -> Self {
        let cell = Self::number(Some(low), |low| format!("{} to {}", format_value(low), format_value(high)));
        Self { parts: vec![("from", low), ("to", high)], ..cell }
    }

    pub fn count(count: usize) -> Self {
        Self::number(Some(count as f64), |_| holdout_spec::text::format_thousands(count))
    }

    pub fn date(timestamp: Timestamp, frequency: Frequency) -> Self {
        let export_timestamp = (frequency != Frequency::Numbered).then_some(timestamp);
        Self {
            value: Some(timestamp.0 as f64),
            timestamp: export_timestamp,
            ..Self::text(frequency.format_label(timestamp))
        }
    }

    pub fn format_full_text(&self) -> String {
        format!("{} {}", self.text, self.annotation).trim().to_owned()
    }

    pub fn with_emphasis(self, is_strong: bool) -> Self {
        Self { is_strong, ..self }
    }
}

impl DataTable {
    /// Builds a table from (heading, cells) columns.
    pub fn from_columns(columns: Vec<(Heading, Vec<Cell>)>) -> Self {
        let (headings, columns): (Vec<_>, Vec<_>) = columns.into_iter().unzip();
        let mut rows = vec![Vec::new(); columns.first().map_or(0, Vec::len)];
        for column in columns {
            rows.iter_mut().zip(column).for_each(|(row, cell)| row.push(cell));
        }
        Self { headings, rows }
    }

    /// Returns the row indices sorted by `column`. Cells without a value sort last in both directions.
    pub fn sort_row_indices(&self, column: usize, descending: bool) -> Vec<usize> {
        let mut order: Vec<usize> = (0..self.rows.len()).collect();
        order.sort_by(|&a, &b| {
            let (a, b) = (&self.rows[a][column], &self.rows[b][column]);
            let ascending = match (a.value, b.value) {
                (Some(a), Some(b)) => a.total_cmp(&b),
                (None, None) => a.text.to_lowercase().cmp(&b.text.to_lowercase()),
                (a, _) => return a.is_none().cmp(&a.is_some()),
            };
            if descending { ascending.reverse() } else { ascending }
        });
        order
    }
}
