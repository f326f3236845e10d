//! Writes `docs/` and the licences as the static pages of the site's `manual` directory. The README's table of pages gives their order.

mod licences;
mod markdown;

use std::path::Path;

use anyhow::{Context, Result};
use html_escape::encode_text;
use xshell::Shell;

use self::markdown::{Heading, Page};
use crate::hooks::FONT_PATH;

const COPIED_FILES: [(&str, &str); 2] = [("public/assets/logo.svg", "logo.svg"), (FONT_PATH, "inter.woff2")];

/// Writes the manual to `output_directory`, and returns the files that the service worker should precache.
pub fn build_manual(shell: &Shell, output_directory: &Path) -> Result<Vec<String>> {
    shell.create_dir(output_directory)?;
    let index = format!("# The Holdout manual\n{}", read_table_of_pages(shell)?);
    let mut pages = vec![Page::new("index", &index)?];
    for path in shell.read_dir("docs")? {
        if let Some(name) = path.file_name().unwrap_or_default().to_string_lossy().strip_suffix(".md") {
            pages.push(Page::new(name, &shell.read_file(&path)?)?);
        }
    }
    let image_directory = shell.create_dir(output_directory.join("images"))?;
    for path in shell.read_dir("docs/images")? {
        shell.copy_file(path, &image_directory)?;
    }
    let index_links = pages[0].links.clone();
    pages[1..]
        .sort_by_key(|page| index_links.iter().position(|link| *link == page.file).unwrap_or(usize::MAX));
    // The licences and the images are larger than all the other pages, so they are cached on first use.
    let mut precached_files: Vec<String> = pages.iter().map(|page| page.file.clone()).collect();
    pages.push(Page::new("licences", &licences::build_markdown(shell)?)?);

    for page in &pages {
        shell.write_file(output_directory.join(&page.file), render_page(page, &pages[1..]))?;
    }
    shell.write_file(
        output_directory.join("style.css"),
        shell.read_file("style/base.css")? + include_str!("page.css"),
    )?;
    for (source, file_name) in COPIED_FILES {
        shell.copy_file(source, output_directory.join(file_name))?;
    }
    precached_files.extend(["style.css", "logo.svg"].map(String::from));
    Ok(precached_files)
}

fn read_table_of_pages(shell: &Shell) -> Result<String> {
    let readme = shell.read_file("README.md")?;
    let (_, section) = readme.split_once("## Manual").context("README.md has no section called Manual")?;
    let rows = section.lines().filter(|line| line.starts_with('|'));
    Ok(rows.map(|row| format!("\n{}", row.replace("(docs/", "("))).collect())
}

fn render_page(page: &Page, pages: &[Page]) -> String {
    let render_section = |heading: &Heading| {
        format!(r##"<li><a href="#{}">{}</a></li>"##, heading.id, encode_text(&heading.text))
    };
    let render_entry = |entry: &Page| {
        let (file, title) = (&entry.file, encode_text(&entry.title));
        if *file != page.file {
            return format!(r#"<li><a href="{file}">{title}</a></li>"#);
        }
        let sections: String = entry.sections.iter().map(render_section).collect();
        format!(r#"<li><a href="{file}" aria-current="page">{title}</a><ul>{sections}</ul></li>"#)
    };
    format!(
        include_str!("page.html"),
        title = encode_text(&page.title),
        contents = pages.iter().map(render_entry).collect::<String>(),
        body = page.html
    )
}
