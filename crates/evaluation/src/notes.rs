//! Notes on the comparisons with baselines.

use holdout_spec::Comparisons;
use holdout_spec::text::format_list;
use indexmap::IndexMap;

pub fn list_comparison_notes(comparisons: &Comparisons) -> Vec<String> {
    let mut pairs_by_remark: IndexMap<&str, Vec<String>> = IndexMap::new();
    for (model, against) in comparisons {
        for (baseline, remark) in
            against.iter().filter_map(|(name, comparison)| Some((name, comparison.warning.as_ref()?)))
        {
            pairs_by_remark.entry(remark).or_default().push(format!("{model} against {baseline}"));
        }
    }
    pairs_by_remark.into_iter().map(|(remark, pairs)| format!("{}: {remark}", format_list(pairs))).collect()
}
