#!/usr/bin/env python3
"""Rebuilds the tables of public holidays from PyPI's `holidays`, which has to be installed. Run it from the
project's root. crates/features/src/dataset/public_holidays.rs describes the format."""

import gzip
import re
import warnings
from collections import Counter, defaultdict
from datetime import date
from itertools import pairwise
from pathlib import Path

import holidays

YEARS = range(1970, 2061)
EPOCH = date(1970, 1, 1)
COUNTRIES_PATH = Path("crates/spec/data/countries.tsv")
HOLIDAYS_PATH = Path("crates/features/data/public_holidays.tsv.gz")
# The regions of these countries set major holidays, such as Easter Monday. Without a region, they get the
# holidays that more than half of their regions have.
FEDERAL_COUNTRIES = {"AU", "CA", "CH", "ES", "GB"}

Holidays = set[tuple[str, date]]


def normalize_name(name: str) -> str:
    """Gives observed and estimated dates the name of their holiday."""
    name = re.sub(
        r"\s*\((observed|estimated|observed, estimated|in lieu|substitute day)\)", "", name, flags=re.IGNORECASE
    )
    name = name.removeprefix("Alternative holiday for ")
    return "Substituted day off" if re.search(r"substituted from|\d+/\d+/\d+", name) else name


def load_holidays(country: str, region: str | None = None) -> Holidays:
    calendar = holidays.country_holidays(country, subdiv=region, years=YEARS, language="en_US")
    return {(normalize_name(name), day) for day in calendar for name in calendar.get_list(day)}


def load_country(country: str, regions: list[str]) -> list[tuple[str, str, Holidays]]:
    """Returns the code, the name and the holidays of the country and of each of its regions."""
    calendar = holidays.country_holidays(country)
    name = re.match(r"\s*(.*?) [Hh]olidays", type(calendar).__mro__[1].__doc__)[1].removesuffix(" (the)")
    region_names = {}
    for alias, region in calendar.subdivisions_aliases.items():
        # An alias in capitals is another code.
        if not alias.isupper():
            region_names.setdefault(region, alias)
    regional = {region: load_holidays(country, region) for region in regions}
    national = load_holidays(country)
    if country in FEDERAL_COUNTRIES:
        counts = Counter(holiday for entries in regional.values() for holiday in entries)
        national_days = {day for _, day in national}
        national |= {
            entry for entry, count in counts.items() if 2 * count > len(regions) and entry[1] not in national_days
        }
    return [(country, name, national)] + [
        (f"{country}-{region}", region_names.get(region, region), entries) for region, entries in regional.items()
    ]


def main() -> None:
    warnings.simplefilter("ignore")
    countries, calendars, sequences = [], [], {}
    for country, regions in sorted(holidays.list_supported_countries(include_aliases=False).items()):
        for code, name, entries in load_country(country, regions):
            if not entries:
                continue
            days_by_name = defaultdict(list)
            for holiday, day in sorted(entries, key=lambda entry: entry[::-1]):
                days_by_name[holiday].append((day - EPOCH).days)
            fields = [code]
            for holiday, days in days_by_name.items():
                differences = " ".join(str(later - earlier) for earlier, later in pairwise([0, *days]))
                fields += [holiday, str(sequences.setdefault(differences, len(sequences)))]
            countries.append(f"{code}\t{name}\n")
            calendars.append("\t".join(fields))
    COUNTRIES_PATH.write_text("".join(countries), encoding="utf-8")
    text = "\n".join(calendars) + "\n\n" + "\n".join(sequences)
    HOLIDAYS_PATH.write_bytes(gzip.compress(text.encode(), mtime=0))


if __name__ == "__main__":
    main()
