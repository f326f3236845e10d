//! Identifies a table after its filter and derivations.

use holdout_spec::{Data, Derivation, ExperimentJson, JsonPath};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

/// A table's key and the preparation to apply to it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TableSpec {
    pub table: u64,
    pub data: Data,
    pub derive: Vec<Derivation>,
}

impl TableSpec {
    /// Uses the valid parts of `document`, so that a table can be explored while the rest is incomplete. `as_read`
    /// omits every option that would change the file's rows or columns.
    pub fn from_document(table: u64, document: &ExperimentJson, as_read: bool) -> Self {
        let diagnostics = document.validate().err().unwrap_or_default();
        let is_valid =
            |path: &JsonPath| !diagnostics.iter().any(|diagnostic| diagnostic.path.starts_with(path));
        let (with_defaults, derive) = (document.with_defaults(), JsonPath::from_dotted("derive"));
        let mut data =
            json!({"source": "", "time": document.get_text("data.time").unwrap_or_default(), "drop": []});
        let mut derivations = Vec::new();
        if !as_read {
            for key in ["filter", "periods", "from", "to", "drop"] {
                let path = JsonPath::from_dotted("data").key(key);
                if let Some(value) = with_defaults.get(&path).filter(|_| is_valid(&path)) {
                    data[key] = value.clone();
                }
            }
            let parse_if_valid = |(index, item): (usize, &Value)| {
                Derivation::deserialize(item).ok().filter(|_| is_valid(&derive.index(index)))
            };
            derivations.extend(with_defaults.get_items(&derive).iter().enumerate().map_while(parse_if_valid));
        }
        let data = Data::deserialize(&data).expect("what passes the checks has the right types");
        Self { table, data, derive: derivations }
    }
}
