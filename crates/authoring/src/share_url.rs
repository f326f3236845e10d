//! Rewrites the links that GitHub, Google Sheets and Dropbox give out. Those lead to web pages without CORS.

use itertools::Itertools;

/// The address of the file behind a share link.
#[derive(Debug, PartialEq)]
pub struct DirectUrl<'a> {
    pub url: String,
    pub service_name: &'static str,
    /// The file's name, if the link contains one.
    pub file_name: Option<&'a str>,
}

impl<'a> DirectUrl<'a> {
    /// Returns `None` if `share_url` is not a share link of a known service.
    pub fn from_share_url(share_url: &'a str) -> Option<Self> {
        let address = share_url.strip_prefix("https://").or_else(|| share_url.strip_prefix("http://"))?;
        let (address, parameters) = address.split_once(['?', '#']).unwrap_or((address, ""));
        let mut parameters = parameters.split(['?', '#', '&']).filter(|parameter| !parameter.is_empty());
        let (host, path) = address.trim_end_matches('/').split_once('/')?;
        let mut segments = path.split('/').collect_vec();
        let host = host.to_ascii_lowercase();
        // `u/N` selects one of the signed-in Google accounts.
        if matches!(segments[..], ["spreadsheets", "u", _, ..]) {
            segments.drain(1..3);
        }
        let (service_name, url, file_name) = match (host.trim_start_matches("www."), &segments[..]) {
            ("github.com", [owner, repository, "blob" | "raw", file_path @ ..]) => (
                "GitHub",
                format!("raw.githubusercontent.com/{owner}/{repository}/{}", file_path.join("/")),
                Some(*file_path.last()?),
            ),
            ("gist.github.com", [_, _]) => ("GitHub", format!("gist.githubusercontent.com/{path}/raw"), None),
            ("gist.github.com", [_, _, "raw", file_path @ ..]) => {
                ("GitHub", format!("gist.githubusercontent.com/{path}"), file_path.last().copied())
            }
            ("dropbox.com", ["s", _, file_name] | ["scl", "fi", _, file_name]) => {
                // `dl` and `raw` select a view on dropbox.com. Other parameters, such as `rlkey`, grant access.
                let query =
                    parameters.filter(|pair| !pair.starts_with("dl=") && !pair.starts_with("raw=")).join("&");
                let url = format!("dl.dropboxusercontent.com/{path}?{query}");
                ("Dropbox", url.trim_end_matches('?').to_owned(), Some(*file_name))
            }
            ("docs.google.com", ["spreadsheets", "d", document_path @ ..]) => {
                let endpoint = match document_path {
                    ["e", id, "pubhtml", ..] => format!("e/{id}/pub?output=csv"),
                    [id] | [id, "edit" | "view" | "preview" | "htmlview"] => {
                        format!("{id}/export?format=csv")
                    }
                    _ => return None,
                };
                // The last `gid` is the one in the fragment, which follows the open sheet.
                let sheet = parameters.rfind(|pair| pair.starts_with("gid=")).map(|pair| format!("&{pair}"));
                let url = format!("docs.google.com/spreadsheets/d/{endpoint}{}", sheet.unwrap_or_default());
                ("Google Sheets", url, None)
            }
            _ => return None,
        };
        Some(Self { url: format!("https://{url}"), service_name, file_name })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::get_source_title;

    #[test]
    fn share_links_become_direct_urls() {
        let cases = [
            (
                "github.com/o/r/blob/main/data/a.csv?plain=1#L3",
                "raw.githubusercontent.com/o/r/main/data/a.csv",
            ),
            (
                "github.com/o/r/raw/refs/heads/main/a.csv",
                "raw.githubusercontent.com/o/r/refs/heads/main/a.csv",
            ),
            ("gist.github.com/o/12ab#file-a-csv", "gist.githubusercontent.com/o/12ab/raw"),
            ("gist.github.com/o/12ab/raw/34cd/a.csv", "gist.githubusercontent.com/o/12ab/raw/34cd/a.csv"),
            ("www.dropbox.com/s/k/a.csv?dl=0", "dl.dropboxusercontent.com/s/k/a.csv"),
            (
                "www.dropbox.com/scl/fi/k/a.xlsx?rlkey=r&st=s&dl=0",
                "dl.dropboxusercontent.com/scl/fi/k/a.xlsx?rlkey=r&st=s",
            ),
            (
                "docs.google.com/spreadsheets/d/ID/edit?usp=sharing",
                "docs.google.com/spreadsheets/d/ID/export?format=csv",
            ),
            (
                "docs.google.com/spreadsheets/u/1/d/ID/edit?gid=0#gid=7",
                "docs.google.com/spreadsheets/d/ID/export?format=csv&gid=7",
            ),
            (
                "docs.google.com/spreadsheets/d/e/ID/pubhtml?gid=7&single=true",
                "docs.google.com/spreadsheets/d/e/ID/pub?output=csv&gid=7",
            ),
        ];
        for (share_url, expected) in cases {
            let share_url = format!("https://{share_url}");
            assert_eq!(DirectUrl::from_share_url(&share_url).unwrap().url, format!("https://{expected}"));
        }
    }

    #[test]
    fn other_urls_are_unchanged() {
        let urls = [
            "https://raw.githubusercontent.com/o/r/main/a.csv",
            "https://github.com/o/r/blob",
            "https://github.com.example.test/o/r/blob/main/a.csv",
            "https://example.test/github.com/o/r/blob/main/a.csv",
            "https://docs.google.com/spreadsheets/d/ID/export?format=xlsx",
            "https://docs.google.com/spreadsheets/d/e/ID/pub?output=csv",
            "https://www.dropbox.com/scl/fo/k/directory?rlkey=r",
            "./github.com/o/r/blob/main/a.csv",
        ];
        for url in urls {
            assert_eq!(DirectUrl::from_share_url(url), None, "{url}");
        }
    }

    #[test]
    fn the_title_of_a_share_link_has_no_parameters() {
        assert_eq!(get_source_title("https://www.dropbox.com/scl/fi/k/a.csv?rlkey=r&dl=0"), "a.csv");
        assert_eq!(get_source_title("https://docs.google.com/spreadsheets/d/ID/edit#gid=0"), "Google Sheets");
    }
}
