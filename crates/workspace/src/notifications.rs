use futures::StreamExt;
use futures::channel::mpsc::{UnboundedSender, unbounded};
use holdout_spec::Diagnostic;
use reactive_graph::owner::StoredValue;
use reactive_graph::prelude::*;
use reactive_graph::signal::{ReadSignal, WriteSignal, signal};
use reactive_graph::spawn_local;
use serde_json::Value;

/// An ambiguous read option of a file that is being imported. Dropping every clone cancels the import.
#[derive(Clone)]
pub struct ReadPrompt {
    pub source: String,
    /// Holds the option's path and its possible values.
    pub diagnostic: Diagnostic,
    sender: UnboundedSender<Value>,
}

impl ReadPrompt {
    pub fn submit_answer(&self, value: Value) {
        _ = self.sender.unbounded_send(value);
    }
}

/// The alert and the modal prompt, which every page shows.
#[derive(Clone, Copy)]
pub struct Notifications {
    /// An error that belongs to no field, such as a file that could not be opened.
    pub alert: ReadSignal<Option<String>>,
    set_alert: WriteSignal<Option<String>>,
    pub prompt: ReadSignal<Option<ReadPrompt>>,
    set_prompt: WriteSignal<Option<ReadPrompt>>,
    dismissal_count: StoredValue<usize>,
}

impl Notifications {
    pub(crate) fn new() -> Self {
        let ((alert, set_alert), (prompt, set_prompt)) = (signal(None), signal(None));
        Self { alert, set_alert, prompt, set_prompt, dismissal_count: StoredValue::default() }
    }

    pub fn show_alert(self, message: impl Into<String>) {
        self.set_alert.set(Some(message.into()));
    }

    pub fn dismiss_alert(self) {
        self.set_alert.set(None);
    }

    pub fn dismiss_prompt(self) {
        self.set_prompt.set(None);
    }

    /// Returns the number of prompts that have ended without an answer.
    pub(crate) fn get_dismissal_count(self) -> usize {
        self.dismissal_count.get_value()
    }

    /// Shows a prompt for `diagnostic`, and returns the answer, or `None` if the prompt is dismissed.
    pub(crate) async fn request_answer(self, source: &str, diagnostic: Diagnostic) -> Option<Value> {
        let (sender, mut receiver) = unbounded();
        self.set_prompt.set(Some(ReadPrompt { source: source.to_owned(), diagnostic, sender }));
        let Some(answer) = receiver.next().await else {
            *self.dismissal_count.write_value() += 1;
            return None;
        };
        self.dismiss_prompt();
        Some(answer)
    }

    /// Spawns `task`, and shows its error as the alert.
    pub fn spawn_with_alert(self, task: impl Future<Output = Result<(), Diagnostic>> + 'static) {
        spawn_local(async move {
            self.dismiss_alert();
            if let Err(diagnostic) = task.await {
                self.show_alert(diagnostic.message);
            }
        });
    }

    /// Spawns the import `task`, and shows its error prefixed with `name`. Cancels an import that awaits an answer.
    pub fn spawn_import(self, name: String, task: impl Future<Output = Result<(), Diagnostic>> + 'static) {
        self.dismiss_alert();
        self.dismiss_prompt();
        spawn_local(async move {
            if let Err(diagnostic) = task.await {
                self.show_alert(format!("{name}: {}", diagnostic.message));
            }
        });
    }
}
