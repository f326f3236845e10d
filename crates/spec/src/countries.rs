//! The countries and regions whose public holidays are known. The dates are in `holdout-features`.

use crate::text::format_unknown_name;

/// Lines of a code and an English name, written by `scripts/bundle_holidays.py`.
const COUNTRIES: &str = include_str!("../data/countries.tsv");

/// A country, or a region of one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Country {
    /// By ISO 3166, such as `GB` or `GB-SCT`.
    pub code: &'static str,
    pub name: &'static str,
}

impl Country {
    pub fn is_region(self) -> bool {
        self.code.contains('-')
    }

    /// Such as `Germany` or `Scotland, United Kingdom`.
    pub fn format_name(self) -> String {
        match self.code.split_once('-').and_then(|(code, _)| find_by_code(code)) {
            Some(country) => format!("{}, {}", self.name, country.name),
            None => self.name.to_owned(),
        }
    }
}

/// Lists the countries by code, each followed by its regions.
pub fn list_countries() -> impl Iterator<Item = Country> {
    COUNTRIES.lines().filter_map(|line| line.split_once('\t')).map(|(code, name)| Country { code, name })
}

fn find_by_code(code: &str) -> Option<Country> {
    let code = if code.eq_ignore_ascii_case("UK") { "GB" } else { code };
    list_countries().find(|country| country.code.eq_ignore_ascii_case(code))
}

/// Finds a country or a region by its code or its English name, in either case.
pub fn find_country(text: &str) -> Result<Country, String> {
    let text = text.trim();
    let named = || list_countries().filter(|country| country.name.eq_ignore_ascii_case(text));
    let only_region = || named().next().filter(|_| named().count() == 1);
    let country = find_by_code(text).or_else(|| named().find(|country| !country.is_region()));
    country.or_else(only_region).ok_or_else(|| {
        let Some(country) = text.split_once('-').and_then(|(code, _)| find_by_code(code)) else {
            let names = list_countries().filter(|country| !country.is_region()).map(|country| country.name);
            let message = format_unknown_name("country", text, names);
            return format!("{message} Give a code such as US, DE or GB-SCT.");
        };
        let codes = list_countries().map(|region| region.code).filter(|code| code.starts_with(country.code));
        let codes = codes.collect::<Vec<_>>().join(", ");
        format!("There is no region \"{text}\". The codes for {} are {codes}.", country.name)
    })
}

/// Returns the code of the country in a BCP 47 `locale`, such as `en-GB`. A language alone counts if one country
/// has most of its speakers.
pub fn propose_country(locale: &str) -> Option<String> {
    const LANGUAGE_COUNTRIES: &str = "bg-BG cs-CZ da-DK de-DE el-GR et-EE fi-FI fr-FR he-IL hi-IN hr-HR hu-HU id-ID \
        is-IS it-IT ja-JP ko-KR lt-LT lv-LV nb-NO nl-NL nn-NO no-NO pl-PL ro-RO ru-RU sk-SK sl-SI sv-SE th-TH tr-TR \
        uk-UA vi-VN";
    let mut subtags = locale.split(['-', '_']);
    let language = subtags.next()?;
    // A subtag of one letter starts an extension.
    let region = subtags.take_while(|subtag| subtag.len() > 1).find(|subtag| subtag.len() < 4);
    let code = region.or_else(|| {
        LANGUAGE_COUNTRIES.split(' ').find_map(|pair| pair.strip_prefix(language)?.strip_prefix('-'))
    })?;
    Some(find_by_code(code)?.code.to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_country_is_found_by_code_or_name() {
        let find_code = |text| find_country(text).unwrap().code;
        assert_eq!(
            ["de", "UK", "gb-sct", "Scotland", "Georgia"].map(find_code),
            ["DE", "GB", "GB-SCT", "GB-SCT", "GE"]
        );
        assert_eq!(find_country("GB-SCT").unwrap().format_name(), "Scotland, United Kingdom");
        assert!(find_country("Germny").unwrap_err().contains("Germany"));
        assert!(find_country("GB-XX").unwrap_err().contains("GB-ENG, GB-NIR"));
    }

    #[test]
    fn a_locale_proposes_its_country() {
        for (locale, expected) in
            [("en-GB", "GB"), ("zh-Hant-TW", "TW"), ("ja", "JP"), ("de-u-co-phonebk", "DE")]
        {
            assert_eq!(propose_country(locale).as_deref(), Some(expected));
        }
        assert_eq!(["en", "es-419", ""].map(propose_country), [None, None, None]);
    }
}
