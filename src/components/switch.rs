use leptos::prelude::*;

/// The horizontal padding of a button, in characters.
const BUTTON_PADDING: usize = 3;

/// Buttons of which one is pressed. Each option is a value and its label.
#[component]
pub fn Switch<T: Clone + PartialEq + Send + Sync + 'static>(
    label: &'static str,
    options: Vec<(T, String)>,
    #[prop(into)] value: Signal<T>,
    #[prop(into)] pick: Callback<(T,)>,
    /// If the buttons would be wider than this many characters, a dropdown replaces them.
    #[prop(optional)]
    max_width: Option<usize>,
) -> impl IntoView {
    let (values, texts): (Vec<T>, Vec<String>) = options.into_iter().unzip();
    let offered = values.clone();
    let pressed = move || offered.iter().position(|option| *option == *value.read());
    let width: usize = texts.iter().map(|text| text.chars().count() + BUTTON_PADDING).sum();
    let render = if texts.len() > 1 && max_width.is_some_and(|max_width| width > max_width) {
        render_dropdown
    } else {
        render_buttons
    };
    render(
        label,
        texts,
        Signal::derive(pressed),
        Callback::new(move |index: usize| pick.run((values[index].clone(),))),
    )
}

/// The non-generic part of `Switch`, which is compiled once.
fn render_buttons(
    label: &'static str,
    texts: Vec<String>,
    pressed: Signal<Option<usize>>,
    pick: Callback<usize>,
) -> AnyView {
    let button = |(index, text): (usize, String)| {
        view! { <button aria-pressed=move || (pressed.get() == Some(index)).to_string() on:click=move |_| pick.run(index)>{text}</button> }
    };
    view! { <div class="switch" role="group" aria-label=label>{texts.into_iter().enumerate().map(button).collect_view()}</div> }.into_any()
}

fn render_dropdown(
    label: &'static str,
    texts: Vec<String>,
    selected: Signal<Option<usize>>,
    pick: Callback<usize>,
) -> AnyView {
    let render_option = |(index, text): (usize, String)| {
        view! { <option value=index prop:selected=move || selected.get() == Some(index)>{text}</option> }
    };
    view! {
        <select class="dropdown" aria-label=label title=label on:change=move |event| event_target_value(&event).parse().into_iter().for_each(|index| pick.run(index))>
            {texts.into_iter().enumerate().map(render_option).collect_view()}
        </select>
    }
    .into_any()
}
