//! What the name, position and options of a column imply about its type.

use crate::{
    ColumnKind,
    read::{
        ReadContext,
        cell::{
            column_names::{suggests_period, suggests_weeks},
            vocabulary::{has_date_word, is_time_name},
        },
    },
};

/// What is known of a column before its cells are read.
pub(super) struct ColumnHint<'a> {
    pub name: &'a str,
    pub requested_kind: Option<ColumnKind>,
    pub is_first: bool,
    pub is_time_name: bool,
    pub has_date_word: bool,
}

impl<'a> ColumnHint<'a> {
    pub fn new(name: &'a str, is_first: bool, context: &ReadContext) -> Self {
        let requested_kind = context.options.types.get(name).copied();
        Self {
            name,
            requested_kind,
            is_first,
            is_time_name: is_time_name(name),
            has_date_word: has_date_word(name),
        }
    }

    /// Whether numbers here might be dates.
    pub fn suggests_dates(&self) -> bool {
        self.is_first || self.allows_numeric_dates() || suggests_weeks(self.name)
    }

    /// Whether numbers here might be spreadsheet serials or Unix time.
    pub fn allows_numeric_dates(&self) -> bool {
        self.is_time_name
            || self.has_date_word
            || self.requested_kind == Some(ColumnKind::Date)
            || suggests_period(self.name)
    }
}
