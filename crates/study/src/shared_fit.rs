//! Groups the candidates that can be read from one fit.

use holdout_codec::hash_value;
use holdout_spec::{ModelParams, Workflow};
use indexmap::IndexMap;

/// Candidates whose predictions are all read from one fit.
pub struct SharedFitGroup {
    /// The indices of the candidates.
    pub members: Vec<usize>,
    /// The fit that covers them all.
    pub model: ModelParams,
}

pub fn group_by_shared_fit<'a>(workflows: impl IntoIterator<Item = &'a Workflow>) -> Vec<SharedFitGroup> {
    let mut groups: IndexMap<u64, SharedFitGroup> = IndexMap::new();
    for (position, Workflow { recipe, model, .. }) in workflows.into_iter().enumerate() {
        let group = groups.entry(hash_value(&(recipe, model.shared_fit_key())));
        let group = group.or_insert_with(|| SharedFitGroup { members: Vec::new(), model: model.clone() });
        group.members.push(position);
        group.model = group.model.clone().merge_for_shared_fit(model);
    }
    groups.into_values().collect()
}
