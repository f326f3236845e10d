//! Lesson content: template values, view selections, two demonstrations and the submission tables.

mod false_winners;
mod submissions;
mod template_values;
mod title_migration;
mod training_step;
mod view_selection;

pub use false_winners::FalseWinners;
pub use submissions::{SubmissionRow, build_score_table, build_submission_table};
pub use template_values::{TemplateValues, expand_placeholders, list_placeholders};
pub use training_step::TrainingStep;
pub use view_selection::{CardSelector, LessonView, ViewSelection, set_card_shown};
