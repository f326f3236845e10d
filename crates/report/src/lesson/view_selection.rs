//! The views that a lesson's step shows.

use std::fmt;

use itertools::Itertools;

use super::title_migration::migrate_title_prefix;
use crate::view_id::ViewId;
use crate::views::{VIEWS, View};
use crate::{Card, CardId};

/// A view that a step can show. Only `Results` needs a run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum LessonView {
    Results(ViewId),
    Target,
    Split,
    Recipe,
    Candidates,
    FalseWinners,
    TrainingStep,
}

impl LessonView {
    pub fn list_all() -> impl Iterator<Item = Self> {
        let others = [
            Self::Target,
            Self::Split,
            Self::Recipe,
            Self::Candidates,
            Self::FalseWinners,
            Self::TrainingStep,
        ];
        VIEWS.iter().map(|view| Self::Results(view.id)).chain(others)
    }

    /// The view's name in lesson files.
    pub fn name(self) -> &'static str {
        match self {
            Self::Results(id) => id.name(),
            Self::Target => "target",
            Self::Split => "split",
            Self::Recipe => "recipe",
            Self::Candidates => "candidates",
            Self::FalseWinners => "false_winners",
            Self::TrainingStep => "training_step",
        }
    }

    pub fn label(self) -> &'static str {
        match self {
            Self::Results(id) => View::from_id(id).label,
            Self::Target => "Target",
            Self::Split => "Split and resampling",
            Self::Recipe => "Recipe",
            Self::Candidates => "Tuning candidates",
            Self::FalseWinners => "Multiple testing (simulation)",
            Self::TrainingStep => "One training step (demonstration)",
        }
    }
}

/// Shows or hides the card `id` in a step's `views`. `available` lists the cards that `view` has. A card that is
/// shown goes last, and hiding the last card removes the view.
pub fn set_card_shown(
    views: &mut Vec<String>,
    view: LessonView,
    available: &[CardId],
    id: CardId,
    is_shown: bool,
) {
    let selection = ViewSelection::parse_all(views).into_iter().find(|selection| selection.view == Ok(view));
    let mut selectors = selection.map(|selection| selection.resolve_selectors(available)).unwrap_or_default();
    selectors.retain(|selector| selector.id != Some(id));
    selectors.extend(is_shown.then(|| CardSelector { id: Some(id), filter: String::new() }));
    let is_of_view = |entry: &String| entry.split('/').next() == Some(view.name());
    let index = views.iter().position(is_of_view).unwrap_or(views.len());
    views.retain(|entry| !is_of_view(entry));
    views.splice(index..index, selectors.iter().map(|selector| format!("{}/{selector}", view.name())));
}

/// Selects cards of one view. It is written `card_id` or `card_id/FILTER`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct CardSelector {
    /// `None` selects every card.
    pub id: Option<CardId>,
    /// Among the cards that share `id`, keeps those whose title contains this text. It is ignored if none does.
    pub filter: String,
}

impl CardSelector {
    /// Parses the part of a `views` entry after `view` and its slash. Any other text is a title prefix.
    fn parse(view: &str, text: &str) -> Vec<Self> {
        let (name, filter) = text.split_once('/').unwrap_or((text, ""));
        match CardId::from_name(name) {
            None if !text.is_empty() => migrate_title_prefix(view, text),
            id => vec![Self { id, filter: filter.to_owned() }],
        }
    }

    /// Returns the indices of the selected `cards`.
    fn select_indices(&self, cards: &[Card]) -> Vec<usize> {
        let filter = self.filter.to_lowercase();
        let indices = cards.iter().positions(|card| self.id.is_none_or(|id| id == card.id));
        indices.max_set_by_key(|&index| cards[index].title.to_lowercase().contains(&filter))
    }
}

impl fmt::Display for CardSelector {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let separator = if self.filter.is_empty() { "" } else { "/" };
        write!(formatter, "{}{separator}{}", self.id.map_or("", CardId::name), self.filter)
    }
}

/// A view, optionally restricted to some of its cards.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ViewSelection {
    /// The error is a name that this release does not know.
    pub view: Result<LessonView, String>,
    pub cards: Vec<CardSelector>,
}

impl ViewSelection {
    /// Parses a step's `views` into one selection per view. An entry is `NAME`, `NAME/card_id`, `NAME/card_id/FILTER`
    /// or, in format-1 lessons, `NAME/TITLE`.
    pub fn parse_all(views: &[String]) -> Vec<Self> {
        let parts = || views.iter().map(|entry| entry.split_once('/').unwrap_or((entry, "")));
        let parse_selectors = |name: &str| {
            parts().filter(|part| part.0 == name).flat_map(|part| CardSelector::parse(name, part.1)).collect()
        };
        parts()
            .map(|part| part.0)
            .unique()
            .map(|name| Self {
                view: LessonView::list_all().find(|view| view.name() == name).ok_or_else(|| name.to_owned()),
                cards: parse_selectors(name),
            })
            .collect()
    }

    /// Returns the selectors that name each displayed card, if the view has cards with the ids `available`.
    pub fn resolve_selectors(&self, available: &[CardId]) -> Vec<CardSelector> {
        let is_available = |selector: &CardSelector| selector.id.is_some_and(|id| available.contains(&id));
        if self.cards.iter().all(|selector| selector.id.is_some()) && self.cards.iter().any(is_available) {
            return self.cards.clone();
        }
        available.iter().map(|&id| CardSelector { id: Some(id), filter: String::new() }).collect()
    }

    /// Returns the selected `cards`, in the order of the selectors. Returns all if none is selected, since the cards
    /// of a view depend on the study.
    pub fn select_cards(&self, cards: Vec<Card>) -> Vec<Card> {
        let indices = self.cards.iter().flat_map(|selector| selector.select_indices(&cards)).unique();
        let selected = indices.map(|index| cards[index].clone()).collect_vec();
        if selected.is_empty() { cards } else { selected }
    }
}

#[test]
fn cards_are_selected_by_id_filter_or_former_title() {
    let select_titles = |entries: &[&str]| {
        let cards = [
            (CardId::ScoreByParameter, "Learning rate"),
            (CardId::ScoreByParameter, "Depth"),
            (CardId::AllCandidates, "Table"),
        ];
        let cards = cards.map(|(id, title)| Card::new(id, title, "", crate::Content::Sentences(Vec::new())));
        let views = entries.iter().map(|entry| entry.to_string()).collect_vec();
        ViewSelection::parse_all(&views)[0]
            .select_cards(cards.into())
            .iter()
            .map(|card| &card.title)
            .join(", ")
    };
    assert_eq!(select_titles(&["tuning"]), "Learning rate, Depth, Table");
    assert_eq!(select_titles(&["tuning/all_candidates", "tuning/score_by_parameter/depth"]), "Table, Depth");
    assert_eq!(select_titles(&["tuning/score_by_parameter/trees"]), "Learning rate, Depth");
    assert_eq!(select_titles(&["tuning/MAE by learning", "tuning/All"]), "Learning rate, Table");
    assert_eq!(select_titles(&["tuning/flexibility"]), "Learning rate, Depth, Table");
}

#[test]
fn showing_and_hiding_cards_writes_their_ids_and_keeps_the_order_of_views() {
    let mut views = vec!["overview".to_owned(), "target".to_owned()];
    let mut set_shown = |id, is_shown| {
        let available = [CardId::Scores, CardId::Roc];
        set_card_shown(&mut views, LessonView::Results(ViewId::Overview), &available, id, is_shown);
        views.join(" ")
    };
    assert_eq!(set_shown(CardId::Scores, false), "overview/roc target");
    assert_eq!(set_shown(CardId::Scores, true), "overview/roc overview/scores target");
    assert_eq!(set_shown(CardId::Roc, false), "overview/scores target");
    assert_eq!(set_shown(CardId::Scores, false), "target");
}
