use holdout_storage::LessonStep;
use holdout_workspace::LessonStore;
use leptos::prelude::*;

/// Reads and writes one step of the open draft.
#[derive(Clone, Copy)]
pub struct StepBinding {
    pub store: LessonStore,
    pub step: usize,
}

impl StepBinding {
    pub fn read<T: Default>(self, select: impl FnOnce(&LessonStep) -> T) -> T {
        self.store.lesson.read().steps.get(self.step).map(select).unwrap_or_default()
    }

    pub fn edit(self, change: impl FnOnce(&mut LessonStep)) {
        self.store.edit_step(self.step, change);
    }
}
