//! The sentinel that text columns and their packed form share.

/// The code of a missing cell in a text column.
pub const MISSING_CODE: u32 = u32::MAX;
