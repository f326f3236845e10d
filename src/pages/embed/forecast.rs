//! The embedded quick forecast, of the link's data or of the reader's file.

use holdout_storage::Link;
use holdout_workspace::Route;
use leptos::prelude::*;

use super::toolbar::Toolbar;
use crate::components::data_prompt::LinkPrompt;
use crate::components::files::FileButton;
use crate::components::import::ImportControls;
use crate::context::use_forecaster;
use crate::pages::quick_forecast::{DownloadMenu, QuickForecast};

#[component]
pub fn EmbeddedForecast(link: StoredValue<Link>) -> impl IntoView {
    let forecaster = use_forecaster();
    let accepts_files = link.read_value().embed.as_ref().is_some_and(|embed| embed.takes_files);
    let has_source = Memo::new(move |_| forecaster.source.read().is_some());
    move || {
        if has_source.get() {
            return view! {
                <div class="embed embedded-forecast">
                    <header>
                        <Toolbar link title=forecaster.title page=Route::QuickForecast>
                            {accepts_files.then(|| view! { <FileButton label="Use your own file" /> })}
                            <DownloadMenu />
                        </Toolbar>
                    </header>
                    <QuickForecast />
                </div>
            }
            .into_any();
        }
        view! {
            <main class="embed">
                <LinkPrompt />
                {accepts_files.then(|| view! {
                    <div class="drop-zone">
                        <h1>"Drop a spreadsheet here to forecast it"</h1>
                        <p>"A CSV or Excel file with dates and numbers. It stays on your device."</p>
                        <ImportControls primary=true />
                    </div>
                })}
            </main>
        }
        .into_any()
    }
}
