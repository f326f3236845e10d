//! How the views are grouped above the results.

use super::View;
use crate::view_id::ViewId;

pub struct Tab {
    pub label: &'static str,
    /// The manual page that documents this tab.
    pub manual: &'static str,
    views: &'static [ViewId],
}

pub static TABS: &[Tab] = &[
    Tab { label: "Overview", manual: "workbench", views: &[ViewId::Overview] },
    Tab {
        label: "Forecasts",
        manual: "forecasting",
        views: &[ViewId::Forecasts, ViewId::Outlook, ViewId::Horizons, ViewId::Volatility],
    },
    Tab {
        label: "Predictions",
        manual: "tables",
        views: &[ViewId::Confusion, ViewId::Probabilities, ViewId::Predictions, ViewId::Fit, ViewId::Predict],
    },
    Tab { label: "Significance", manual: "comparing", views: &[ViewId::Tests, ViewId::Folds] },
    Tab { label: "Tuning", manual: "tuning", views: &[ViewId::Tuning, ViewId::Search] },
    Tab { label: "Training", manual: "networks", views: &[ViewId::Training] },
    Tab {
        label: "Explain",
        manual: "explaining",
        views: &[
            ViewId::Importance,
            ViewId::Dependence,
            ViewId::Shapley,
            ViewId::Selection,
            ViewId::Coefficients,
            ViewId::Trees,
        ],
    },
    Tab { label: "Notes", manual: "workbench", views: &[ViewId::Notes] },
];

impl Tab {
    pub fn contains_view(&self, view: ViewId) -> bool {
        self.views.contains(&view)
    }

    pub fn iter_views(&self) -> impl Iterator<Item = &'static View> {
        self.views.iter().map(|&id| View::from_id(id))
    }
}

#[test]
fn every_view_has_one_tab_and_is_found_by_its_id_and_name() {
    for view in super::VIEWS {
        assert_eq!(TABS.iter().filter(|tab| tab.contains_view(view.id)).count(), 1, "{:?}", view.id);
        assert_eq!(View::from_id(view.id).id, view.id);
        assert_eq!(View::from_name(view.id.name()).map(|found| found.id), Some(view.id));
    }
}
