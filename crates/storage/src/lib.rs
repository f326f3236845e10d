//! The formats that users store and share. Every later release must read whatever a release has written, without
//! loss: `tests/samples` holds one file of each kind, and a new field needs a default.

mod control;
mod envelope;
mod lesson;
mod link;
mod model_file;
mod project;
mod qr;
mod question;
mod snippet;
mod submission;
mod wording;

pub use control::{Control, ControlBinding, bind_controls, list_available_controls};
pub use envelope::VersionedFormat;
pub use lesson::{Lesson, LessonLink, LessonStep, OpenedLesson, RemovedItem};
pub use link::{Embed, Link, LinkedData};
pub use model_file::ModelFile;
pub use project::{Project, StoredLocalState, StoredRun, StoredWorkspace, Workspace};
pub use qr::Qr;
pub use question::{Answer, Question};
pub use snippet::build_embed_snippet;
pub use submission::{
    Attempt, CollectedSubmission, DatasetChoice, Score, StepEdit, Submission, SubmissionStep, SuppliedFile,
};
pub use wording::is_replaced_wording;

/// The format version of links, project files, model files, stored workspaces, lessons and submissions.
pub const VERSION: u32 = 1;

fn check_version(kind: &str, version: &str) -> Result<(), String> {
    match version.parse::<u32>() {
        Ok(VERSION) => Ok(()),
        Ok(version) if version > VERSION => Err(format!(
            "This {kind} uses format version {version}, but this release of Holdout reads version \
             {VERSION}. Reload the page to get a newer release."
        )),
        _ => Err(format!("This is not a Holdout {kind}.")),
    }
}
