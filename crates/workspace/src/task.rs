use futures::future::{AbortHandle, LocalBoxFuture, abortable};

/// A background task that is aborted, and its workers terminated, when this handle is dropped.
///
/// An effect that returns a `TaskHandle` therefore cancels its previous task.
pub struct TaskHandle(AbortHandle);

impl TaskHandle {
    pub fn spawn(task: impl Future<Output = ()> + 'static) -> Self {
        Self::spawn_boxed(Box::pin(task))
    }

    /// Not generic, so that it is compiled once.
    fn spawn_boxed(task: LocalBoxFuture<'static, ()>) -> Self {
        let (task, handle) = abortable(task);
        reactive_graph::spawn_local(async move { task.await.unwrap_or_default() });
        Self(handle)
    }
}

impl Drop for TaskHandle {
    fn drop(&mut self) {
        self.0.abort();
    }
}
