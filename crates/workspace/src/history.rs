use std::sync::Arc;

use holdout_spec::{ExperimentJson, JsonPath};

/// The undo history: every state of the document.
#[derive(Default)]
pub struct History {
    states: Vec<Arc<ExperimentJson>>,
    index: usize,
    /// The text field that produced the current state, if one did.
    typed_path: Option<JsonPath>,
}

impl History {
    pub fn get_current(&self) -> Arc<ExperimentJson> {
        self.states.get(self.index).cloned().unwrap_or_default()
    }

    /// Makes `document` the current state, and discards the redo states.
    ///
    /// Consecutive pushes with the same `typed_path` are merged into one undo step.
    pub fn push(&mut self, document: ExperimentJson, typed_path: Option<JsonPath>) {
        if *self.get_current() == document {
            return;
        }
        let is_merged = typed_path.is_some() && typed_path == self.typed_path;
        self.states.truncate(self.index + usize::from(!is_merged));
        self.states.push(Arc::new(document));
        (self.index, self.typed_path) = (self.states.len() - 1, typed_path);
    }

    pub fn can_undo(&self) -> bool {
        self.index > 0
    }

    pub fn can_redo(&self) -> bool {
        self.index + 1 < self.states.len()
    }

    pub fn undo(&mut self) {
        (self.index, self.typed_path) = (self.index - usize::from(self.can_undo()), None);
    }

    pub fn redo(&mut self) {
        (self.index, self.typed_path) = (self.index + usize::from(self.can_redo()), None);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Pushes each (value, typed path), where an empty path means an edit that was not typed.
    fn build_history(edits: &[(u64, &str)]) -> History {
        let mut history = History::default();
        for &(value, path) in edits {
            history
                .push(ExperimentJson(value.into()), (!path.is_empty()).then(|| JsonPath::from_dotted(path)));
        }
        history
    }

    fn list_states(history: &History) -> Vec<u64> {
        history.states.iter().map(|state| state.0.as_u64().unwrap()).collect()
    }

    #[test]
    fn undo_and_redo_stop_at_the_ends() {
        let mut history = build_history(&[(1, ""), (2, "")]);
        history.redo();
        assert_eq!(history.get_current().0, 2);
        (0..2).for_each(|_| history.undo());
        assert_eq!(history.get_current().0, 1);
        assert!(history.can_redo() && !history.can_undo());
    }

    #[test]
    fn typing_into_one_field_is_one_step_and_an_unchanged_document_is_none() {
        let history = build_history(&[(1, ""), (2, "title"), (3, "title"), (4, "seed"), (4, ""), (5, "")]);
        assert_eq!(list_states(&history), [1, 3, 4, 5]);
    }

    #[test]
    fn an_edit_after_undo_discards_the_redo_states_and_starts_a_new_step() {
        let mut history = build_history(&[(1, ""), (2, "seed"), (3, "title")]);
        history.undo();
        history.push(ExperimentJson(4.into()), Some(JsonPath::from_dotted("title")));
        assert_eq!(list_states(&history), [1, 2, 4]);
    }
}
