use holdout_report::lesson::ViewSelection;
use holdout_report::{Card, CardId, Content};
use leptos::prelude::*;

use super::chart::Chart;
use super::data_table::DataTableView;
use super::export_menu::ExportMenu;
use super::tree::TreeDiagram;

/// Receives the id and title of each card of a view, including those that a lesson does not select.
#[derive(Clone, Copy)]
pub struct CardObserver(pub Callback<Vec<(CardId, String)>>);

/// Cards are keyed by index, so that an update redraws a chart in place and preserves a table's sort order.
#[component]
pub fn Cards(#[prop(into)] cards: Signal<Vec<Card>>) -> impl IntoView {
    if let Some(CardObserver(on_cards)) = use_context() {
        Effect::new(move || {
            on_cards.run(cards.get().into_iter().map(|card| (card.id, card.title)).collect())
        });
    }
    // A lesson may ask for only some of them.
    let selection = use_context::<ViewSelection>();
    let cards = Memo::new(move |_| {
        selection.iter().fold(cards.get(), |cards, selection| selection.select_cards(cards))
    });
    let card =
        move |index: usize| view! { <CardView card=Memo::new(move |_| cards.read().get(index).cloned()) /> };
    view! { <div class="cards"><For each=move || 0..cards.read().len() key=|index| *index children=card /></div> }
}

fn derive_text(card: Memo<Option<Card>>, select: fn(&Card) -> &String) -> Signal<String> {
    Signal::derive(move || card.read().as_ref().map(select).cloned().unwrap_or_default())
}

#[component]
pub fn CardView(card: Memo<Option<Card>>) -> impl IntoView {
    let (title, caption, help) = (
        derive_text(card, |card| &card.title),
        derive_text(card, |card| &card.caption),
        derive_text(card, |card| &card.help),
    );
    let shows_help = RwSignal::new(false);
    let render_help = move || {
        view! {
            " "<button class="link" aria-expanded=move || shows_help.get().to_string() on:click=move |_| shows_help.update(|is_open| *is_open = !*is_open)>"How to read it"</button>
            " "{move || shows_help.get().then(|| help.get())}
        }
    };
    let has_help = Memo::new(move |_| !help.read().is_empty());
    view! {
        <section class="card" data-card=move || card.read().as_ref().map(|card| card.id.name()) class:wide=move || card.read().as_ref().is_some_and(|card| card.is_wide) hidden=move || card.read().is_none()>
            <h2 hidden=move || title.read().is_empty()>{title}</h2>
            <p class="caption" hidden=move || caption.read().is_empty()>{caption}{move || has_help.get().then(render_help)}</p>
            <CardContent card />
        </section>
    }
}

/// The body of a card, below its title and caption.
#[component]
pub fn CardContent(card: Memo<Option<Card>>) -> impl IntoView {
    let label = derive_text(card, |card| &card.title);
    let figure = Memo::new(move |_| card.read().as_ref()?.as_figure().cloned());
    let shows_table = RwSignal::new(false);
    let data_table = Memo::new(move |_| {
        let card = card.read();
        card.as_ref()
            .filter(|card| card.as_figure().is_none() || shows_table.get())
            .map(Card::to_table)
            .unwrap_or_default()
    });
    let extremes = move || {
        let sentence = shows_table.get().then(|| figure.read().as_ref()?.describe_range())??;
        Some(view! { <p class="caption">{sentence}</p> })
    };
    let sentences = move || match &card.read().as_ref()?.content {
        Content::Sentences(all) if !all.is_empty() => Some(
            view! { <ul class="sentences">{all.iter().map(|sentence| view! { <li>{sentence.clone()}</li> }).collect_view()}</ul> },
        ),
        _ => None,
    };
    let tree = Memo::new(move |_| match &card.read().as_ref()?.content {
        Content::Tree(root) => Some(root.clone()),
        _ => None,
    });
    view! {
        <Show when=move || figure.read().is_some() || !data_table.read().headings.is_empty()><ExportMenu card shows_table /></Show>
        <Show when=move || figure.read().is_some()><Chart figure label /></Show>
        {extremes}
        <Show when=move || !data_table.read().headings.is_empty()><DataTableView data_table label /></Show>
        {sentences}
        {move || tree.get().map(|root| view! { <TreeDiagram root label /> })}
    }
}
