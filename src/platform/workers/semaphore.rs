use futures::StreamExt;
use futures::channel::mpsc::{UnboundedReceiver, UnboundedSender, unbounded};
use futures::lock::Mutex;

/// Bounds the number of concurrent holders of a [`Permit`].
pub(super) struct Semaphore {
    sender: UnboundedSender<()>,
    receiver: Mutex<UnboundedReceiver<()>>,
}

/// Is returned to its semaphore on drop.
pub(super) struct Permit<'a>(&'a Semaphore);

impl Semaphore {
    pub fn new(permit_count: usize) -> Self {
        let (sender, receiver) = unbounded();
        let semaphore = Self { sender, receiver: Mutex::new(receiver) };
        (0..permit_count).for_each(|_| drop(Permit(&semaphore)));
        semaphore
    }

    pub async fn acquire_permit(&self) -> Permit<'_> {
        self.receiver.lock().await.next().await;
        Permit(self)
    }
}

impl Drop for Permit<'_> {
    fn drop(&mut self) {
        _ = self.0.sender.unbounded_send(());
    }
}
