//! Loads the pages other than Home, whose code a release build moves to a second WebAssembly module.
//!
//! That module gets all code that only [`render_lazy_page`] reaches. See `xtask/src/split.rs`.

use leptos::prelude::*;
use leptos::wasm_split::SplitLoaderError;
use wasm_bindgen::prelude::*;

use crate::app::{LazyPage, render_lazy_page};
use crate::context::use_router;
use crate::platform::browser::get_error_message;

#[wasm_bindgen]
extern "C" {
    /// Defined in `start.js`. Unlike [`SplitLoaderError`], its error is a sentence that names the cause.
    #[wasm_bindgen(catch, js_name = compileHoldoutPages)]
    async fn compile_module() -> Result<JsValue, JsValue>;
}

type Renderer = fn(LazyPage) -> AnyView;

/// The split point. The attribute makes the function `async`, and links the lazy module on the first call.
#[cfg(not(debug_assertions))]
#[leptos::wasm_split::wasm_split(pages, fallible, wasm_split_path = leptos::wasm_split)]
fn load_renderer() -> Result<Renderer, SplitLoaderError> {
    Ok(render_lazy_page)
}

/// A development build is not split.
#[cfg(debug_assertions)]
async fn load_renderer() -> Result<Renderer, SplitLoaderError> {
    Ok(render_lazy_page)
}

async fn download_renderer() -> Result<Renderer, String> {
    compile_module().await.map_err(get_error_message)?;
    load_renderer().await.map_err(|_| "The browser could not start this page. Reload it to continue.".into())
}

#[derive(Clone)]
enum LoadState {
    Loading,
    Failed(String),
    Loaded(Renderer),
}

#[derive(Clone, Copy)]
pub struct LazyPages {
    state: RwSignal<LoadState>,
}

impl LazyPages {
    /// Starts the download. If it fails, it is retried when the route changes or the browser comes online.
    pub fn new() -> Self {
        let (pages, router) = (Self { state: RwSignal::new(LoadState::Loading) }, use_router());
        pages.start_download();
        window_event_listener(leptos::ev::online, move |_| pages.retry_download());
        Effect::watch(move || router.route.track(), move |_, _, _| pages.retry_download(), false);
        pages
    }

    pub fn is_loaded(self) -> bool {
        matches!(self.state.get(), LoadState::Loaded(_))
    }

    /// Renders `page`, or the state of the download until the module has loaded.
    pub fn render_page(self, page: LazyPage) -> AnyView {
        match self.state.get() {
            LoadState::Loaded(render) => render(page),
            LoadState::Loading => view! { <p id="starting">"Opening…"</p> }.into_any(),
            LoadState::Failed(message) => view! {
                <main class="load-failure">
                    <p class="banner faulty" role="alert">
                        <span>{message}</span>
                        <button on:click=move |_| self.retry_download()>"Try again"</button>
                    </p>
                </main>
            }
            .into_any(),
        }
    }

    fn start_download(self) {
        leptos::task::spawn_local(async move {
            self.state.set(download_renderer().await.map_or_else(LoadState::Failed, LoadState::Loaded));
        });
    }

    fn retry_download(self) {
        if matches!(self.state.get_untracked(), LoadState::Failed(_)) {
            self.state.set(LoadState::Loading);
            self.start_download();
        }
    }
}
