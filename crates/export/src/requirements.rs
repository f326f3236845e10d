//! The files that list the packages of a script, with the versions on which it is tested.

use itertools::Itertools;

use crate::Language;

/// Lines of `NAME OLDEST NEWEST MARKER`. A script needs a package if it contains the marker.
const PYTHON_PACKAGES: &str = include_str!("python/packages.txt");
const R_PACKAGES: &str = include_str!("r/packages.txt");

/// Returns the content of `language.requirements_file_name()` for `script`.
pub fn format_requirements(script: &str, language: Language) -> String {
    let lines = language.select(R_PACKAGES, PYTHON_PACKAGES).lines().filter(|line| !line.starts_with('#'));
    let mut packages = lines.filter_map(|line| line.splitn(4, ' ').collect_tuple::<(_, _, _, _)>());
    let Some((name, oldest, newest, _)) = packages.next() else { return String::new() };
    let header = format!(
        "# The packages of {}. Install them with: {}\n# Each line has the oldest and, in its comment, the newest tested \
         version. {name} is tested at {oldest} and {newest}.\n",
        language.file_name(),
        language.install_command(),
    );
    let used = packages.filter(|(.., marker)| script.contains(marker));
    match language {
        Language::Python => {
            header + &used.map(|(name, oldest, newest, _)| format!("{name}>={oldest}  # {newest}\n")).join("")
        }
        Language::R => {
            let versions = used
                .map(|(name, oldest, newest, _)| {
                    format!("versions[\"{name}\"] <- \"{oldest}\"  # {newest}\n")
                })
                .join("");
            format!("{header}versions <- character()\n{versions}\n{}", include_str!("r/install.R"))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lists_only_the_packages_that_a_script_uses() {
        let script = "import numpy as np\nfrom sklearn import metrics\n";
        let requirements = format_requirements(script, Language::Python);
        let names = requirements.lines().filter_map(|line| Some(line.split_once(">=")?.0)).collect_vec();
        assert_eq!(names, ["numpy", "scikit-learn"]);

        let requirements = format_requirements("library(tidymodels)\nset_engine(\"ranger\")", Language::R);
        assert!(requirements.contains("versions[\"ranger\"] <- ") && !requirements.contains("xgboost"));
    }
}
