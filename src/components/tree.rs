use holdout_report::TreeNode;
use leptos::prelude::*;

/// The number of levels drawn below the top node. Eight boxes fit side by side.
const VISIBLE_DEPTH: usize = 3;

/// The child indices that lead from the root to a node.
type NodePath = Vec<usize>;

/// A tree as nested lists, which the style sheet lays out from the top down, or on a phone as an outline. It opens on
/// its root, and a deeper branch opens on a click.
#[component]
pub fn TreeDiagram(root: TreeNode, #[prop(into)] label: Signal<String>) -> impl IntoView {
    let (top_path, container) = (RwSignal::new(NodePath::new()), NodeRef::<leptos::html::Div>::new());
    // The clicked button is removed, so the focus moves to the diagram.
    let open_branch = Callback::new(move |path: NodePath| {
        top_path.set(path);
        container.get().map(|element| element.focus());
    });
    let render_branch = move || {
        let path = top_path.get();
        let (mut top, mut conditions) = (&root, Vec::new());
        for &index in &path {
            top = &top.children[index];
            conditions.push(top.condition.as_str());
        }
        let breadcrumb = (!path.is_empty()).then(|| {
            let parent_path = path[..path.len().saturating_sub(VISIBLE_DEPTH)].to_vec();
            let action = if parent_path.is_empty() { "Back to the root" } else { "Back" };
            view! { <p class="caption"><button class="link" on:click=move |_| open_branch.run(parent_path.clone())>{action}</button>" This branch: "{conditions.join("; ")}</p> }
        });
        view! { {breadcrumb}<ul>{render_node(top, path, VISIBLE_DEPTH, open_branch)}</ul> }
    };
    view! { <div class="tree" role="group" aria-label=label tabindex="0" node_ref=container>{render_branch}</div> }
}

/// Counts the boxes at the bottom of the first `depth` levels below `node`.
fn count_columns(node: &TreeNode, depth: usize) -> usize {
    let children = node.children.iter().filter(|_| depth > 0);
    children.map(|child| count_columns(child, depth - 1)).sum::<usize>().max(1)
}

fn render_node(node: &TreeNode, path: NodePath, depth: usize, open_branch: Callback<NodePath>) -> AnyView {
    let render_segment = |&(fraction, colour): &(f64, &'static str)| {
        view! { <span style:width=format!("{:.1}%", 100.0 * fraction) style:background=colour></span> }
    };
    let children = node.children.iter().enumerate().filter(|_| depth > 0);
    let children = children
        .map(|(index, child)| render_node(child, [&path[..], &[index]].concat(), depth - 1, open_branch))
        .collect::<Vec<_>>();
    let expand_button = (children.len() < node.children.len()).then(|| {
        view! { <button class="link" aria-label=format!("Expand {}", node.condition) on:click=move |_| open_branch.run(path.clone())>"Expand"</button> }
    });
    view! {
        <li style:flex-grow=count_columns(node, depth).to_string()>
            <div class="node" class:leaf=node.is_leaf title=node.full_condition.clone()>
                <span>{node.condition.clone()}</span>
                <span class="says"><strong>{node.value.clone()}</strong>" "<small>{node.row_count_text.clone()}</small></span>
                {(!node.bar.is_empty()).then(|| view! { <span class="shares">{node.bar.iter().map(render_segment).collect_view()}</span> })}
                {expand_button}
            </div>
            {(!children.is_empty()).then(|| view! { <ul>{children}</ul> })}
        </li>
    }
    .into_any()
}
