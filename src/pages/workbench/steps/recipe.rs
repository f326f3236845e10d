use holdout_spec::JsonPath;
use holdout_spec::schema::STEPS;
use leptos::prelude::*;

use super::preview::Preview;
use crate::components::recipe_preview::RecipePreview;
use crate::forms::{FieldBinding, FieldErrors, ItemList};

#[component]
pub fn Recipe() -> impl IntoView {
    let (binding, open) = (FieldBinding::new(JsonPath::from_dotted("recipe")), RwSignal::new(None::<usize>));
    view! {
        <div class="forms">
            <section class="card"><h2>"Steps, in order"</h2><ItemList binding union_schema=&STEPS open /><FieldErrors binding /></section>
        </div>
        <Preview><RecipePreview open /></Preview>
    }
}
