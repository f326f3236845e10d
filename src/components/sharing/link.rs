use holdout_spec::text::format_thousands;
use holdout_storage::{Link, Qr};
use holdout_study::DeviceChoice;
use holdout_workspace::Route;
use leptos::prelude::*;

use super::parts::{CopyableText, to_absolute_url};

/// Mail programs and learning management systems commonly truncate or reject a longer URL.
const MAX_PORTABLE_LINK_LENGTH: usize = 2000;

#[component]
pub fn LinkPane(link: Memo<Link>) -> impl IntoView {
    let url = Memo::new(move |_| to_absolute_url(&Route::Link(link.read().to_text()).to_href()));
    let device = move || if link.read().work.device == DeviceChoice::Gpu { "GPU" } else { "CPU" };
    view! {
        <p class="caption">"The link contains the experiment and opens it on this page. It runs on the "{device}", so that everyone gets the same results."</p>
        <CopyableText label="Link" text=url />
        <LinkLengthWarning url />
        <QrCode url />
    }
}

#[component]
pub fn LinkLengthWarning(#[prop(into)] url: Signal<String>) -> impl IntoView {
    move || {
        let length = Some(url.read().len()).filter(|&length| length > MAX_PORTABLE_LINK_LENGTH)?;
        let text = format!(
            "This link has {} characters. Email programs and course sites may truncate links longer than \
             {}. Send a file instead, or put the data or the file on a web server and link to it there.",
            format_thousands(length),
            format_thousands(MAX_PORTABLE_LINK_LENGTH)
        );
        Some(view! { <p class="banner" role="note">{text}</p> })
    }
}

#[component]
pub fn QrCode(url: Memo<String>) -> impl IntoView {
    move || {
        match Qr::from_text(&url.read()) {
        None => view! { <p class="caption">"This link is too long for a QR code."</p> }.into_any(),
        Some(Qr { size, path }) => {
            view! { <svg class="qr" role="img" aria-label="QR code of the link" viewBox=format!("0 0 {size} {size}")><path d=path></path></svg> }.into_any()
        }
    }
    }
}
