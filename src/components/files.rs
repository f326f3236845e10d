use holdout_storage::ModelFile;
use leptos::ev;
use leptos::prelude::*;
use web_sys::{DragEvent, HtmlInputElement};

/// Decides where chosen and dropped files go.
#[derive(Clone, Copy)]
struct FileDispatcher {
    import_files: Callback<Vec<web_sys::File>>,
    drop_handler: StoredValue<Option<Callback<web_sys::File>>>,
}

impl FileDispatcher {
    /// Passes the first file to `handler`. Imports all of them if there is none, or if its component is unmounted.
    /// A model file is always imported.
    fn dispatch_files(self, list: Option<web_sys::FileList>, handler: Option<Callback<web_sys::File>>) {
        let files: Vec<_> =
            list.iter().flat_map(|list| (0..list.length()).filter_map(|index| list.get(index))).collect();
        let first = files.first().filter(|file| !ModelFile::has_extension(&file.name()));
        if handler.zip(first).and_then(|(handler, file)| handler.try_run(file.clone())).is_none() {
            self.import_files.run(files);
        }
    }
}

/// `import_files` receives the files that no component claims.
pub fn provide_file_dispatcher(import_files: impl Fn(Vec<web_sys::File>) + Send + Sync + 'static) {
    provide_context(FileDispatcher {
        import_files: Callback::new(import_files),
        drop_handler: StoredValue::default(),
    });
}

/// While the calling component is mounted, a dropped file goes to `handler` and is not imported.
pub fn set_drop_handler(handler: impl Fn(web_sys::File) + Send + Sync + 'static) {
    expect_context::<FileDispatcher>().drop_handler.set_value(Some(Callback::new(handler)));
}

/// Opens the file picker. The chosen file goes to `on_file`, or else is imported.
#[component]
pub fn FileButton(
    label: &'static str,
    #[prop(optional)] accept: &'static str,
    #[prop(optional)] primary: bool,
    #[prop(optional)] multiple: bool,
    #[prop(optional)] on_file: Option<Callback<web_sys::File>>,
) -> impl IntoView {
    let dispatcher = expect_context::<FileDispatcher>();
    let on_change = move |event| {
        let input: HtmlInputElement = event_target(&event);
        dispatcher.dispatch_files(input.files(), on_file);
        // Resets the input, so that choosing the same file again fires `change`.
        input.set_value("");
    };
    view! {
        <label class="button" class:primary=primary>
            {label}
            <input class="unseen" type="file" accept=accept multiple=multiple on:change=on_change />
        </label>
    }
}

/// Accepts files dropped anywhere on the page. The browser's default would navigate to the file.
#[component]
pub fn DropAnywhere() -> impl IntoView {
    let dispatcher = expect_context::<FileDispatcher>();
    let is_over = RwSignal::new(false);
    let has_files = |event: &DragEvent| {
        event.data_transfer().is_some_and(|transfer| transfer.types().includes(&"Files".into(), 0))
    };
    window_event_listener(ev::dragover, move |event| {
        if has_files(&event) {
            event.prevent_default();
            is_over.set(true);
        }
    });
    window_event_listener(ev::dragleave, move |event| {
        is_over.set(event.related_target().is_some() && has_files(&event))
    });
    window_event_listener(ev::drop, move |event| {
        is_over.set(false);
        if has_files(&event) {
            event.prevent_default();
            dispatcher.dispatch_files(
                event.data_transfer().and_then(|transfer| transfer.files()),
                dispatcher.drop_handler.get_value(),
            );
        }
    });
    view! { <div class="drop-veil" hidden=move || !is_over.get()>"Drop the file to open it"</div> }
}
