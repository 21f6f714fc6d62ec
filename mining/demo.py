"""Made-up headlines with planted themes and bursts, for the demo and as ground truth for tests."""

from dataclasses import dataclass
from datetime import date
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from mining.errors import InputError

FIRST_DAY, LAST_DAY = date(2022, 1, 1), date(2023, 12, 31)
REPEAT_SHARE = 0.05
BURST_SHARE = 0.2  # of all headlines on a burst's days


class Burst(NamedTuple):
    """A story whose phrase occurs on these days and on no others."""

    phrase: str
    first_day: date
    last_day: date


BURSTS = (
    Burst("bullion heist", date(2022, 6, 6), date(2022, 6, 19)),
    Burst("crypto meltdown", date(2022, 11, 7), date(2022, 11, 20)),
    Burst("volcanic ash", date(2023, 7, 10), date(2023, 7, 23)),
)
"""The first belongs to the first theme, and so on."""


@dataclass(frozen=True)
class _Theme:
    """A headline takes one comma-separated choice from each field."""

    name: str
    subjects: str
    verbs: str
    objects: str
    settings: str


_THEMES = (
    _Theme(
        "crime",
        "police, detectives, prosecutors, police officers, court judges, fraud police, undercover detectives, jurors",
        "investigate, question, charge, arrest, hunt, jail, identify, clear",
        "robbery suspect, murder suspect, drug gang, burglary gang, fraud suspect, escaped prisoner, armed robber",
        "after police raid, before court trial, at bail hearing, over stolen jewellery, as witnesses testify in court",
    ),
    _Theme(
        "markets",
        "investors, traders, fund managers, bank investors, bond traders, market analysts, shareholders, brokers",
        "buy, sell, dump, favour, upgrade, downgrade, snap up, shun",
        "bank shares, mining shares, blue chip stocks, retail stocks, treasury bonds, dollar futures, growth stocks",
        "as markets rally, after strong profits, on inflation fears, as interest rates rise, amid market losses",
    ),
    _Theme(
        "weather",
        "storms, flash floods, severe storms, gale winds, heavy rains, hail storms, floods, cyclone winds",
        "batter, lash, swamp, threaten, damage, spare, drench, isolate",
        "coastal towns, river towns, coastal homes, valley villages, riverside homes, beach suburbs, island villages",
        "as rain continues, after weather warning, as rivers peak, in wild weather, as forecasters track cold front",
    ),
    _Theme(
        "football",
        "league champions, cup holders, league leaders, football underdogs, young strikers, football veterans",
        "beat, thrash, edge, stun, outplay, hold, lose to, draw with",
        "derby rivals, league rivals, cup favourites, football giants, title rivals, relegated club, promoted club",
        "in cup final, with late goal, in penalty shootout, in thrilling match, with brilliant goal, in season opener",
    ),
    _Theme(
        "health",
        "doctors, nurses, hospital doctors, surgeons, health clinics, hospitals, pharmacists, hospital nurses",
        "treat, screen, vaccinate, help, monitor, diagnose, discharge, save",
        "cancer patients, flu patients, heart patients, diabetes sufferers, elderly patients, measles cases",
        "with promising therapy, as infections spread, in crowded wards, with free vaccine, amid medicine shortage",
    ),
    _Theme(
        "elections",
        "voters, senators, opposition parties, election candidates, ministers, coalition parties, swing voters",
        "debate, reject, endorse, attack, support, defend, vote on, split over",
        "election pledge, tax bill, referendum bill, voting reform, senate reform, campaign promise, cabinet reshuffle",
        "in parliament, as election nears, after poor polls, on campaign trail, before senate vote, in tight ballot",
    ),
    _Theme(
        "farming",
        "farmers, grain growers, dairy farmers, graziers, fruit growers, sheep farmers, cattle graziers, farm groups",
        "expect, celebrate, fear for, insure, export, count on, worry about, auction",
        "wheat harvest, barley crop, cattle herds, wool clip, grape harvest, cotton crop, bumper harvest, dairy herds",
        "as drought bites, after irrigation cuts, despite dry paddocks, as fertiliser costs soar, on family farms",
    ),
    _Theme(
        "technology",
        "software firms, tech startups, chip makers, app developers, tech firms, software engineers, phone makers",
        "unveil, release, patch, redesign, recall, improve, preview, abandon",
        "smartphone app, cloud software, laptop chip, web browser, encryption software, gaming app, cloud platform",
        "after data breach, for mobile users, with faster processors, to protect user data, as hackers strike online",
    ),
    _Theme(
        "education",
        "teachers, school principals, students, universities, primary schools, parents, lecturers, school boards",
        "criticise, praise, adopt, rewrite, boycott, embrace, assess, query",
        "maths curriculum, literacy tests, exam results, tuition fees, homework rules, reading lessons, exam timetable",
        "as school term begins, in classrooms, for gifted pupils, on campus, as student enrolments grow",
    ),
    _Theme(
        "transport",
        "commuters, rail operators, bus drivers, train passengers, transport planners, train drivers, motorists",
        "endure, avoid, blame, brace for, complain about, bypass, put up with, dread",
        "train delays, rail closures, traffic jams, bus fares, tunnel tolls, tram delays, motorway roadworks",
        "in rush hour, at central station, after signal failure, on busy rail line, as traffic congestion worsens",
    ),
    _Theme(
        "energy",
        "power utilities, energy suppliers, grid operators, electricity generators, energy regulators, power producers",
        "build, approve, shut, expand, connect, commission, finance, mothball",
        "solar plant, coal plant, gas pipeline, offshore turbines, nuclear reactor, battery storage, hydro plant",
        "to cut emissions, after power blackout, as electricity demand jumps, for clean energy, to steady power grid",
    ),
    _Theme(
        "arts",
        "film critics, festival audiences, film fans, theatre critics, music fans, festival juries, cinema audiences",
        "applaud, love, pan, honour, cheer, flock to, adore, boo",
        "comedy film, debut album, stage musical, horror movie, jazz concert, opera revival, documentary film",
        "at film festival, on opening night, at gala premiere, as box office booms, at music awards",
    ),
    _Theme(
        "space",
        "astronomers, space scientists, astronauts, space agencies, astrophysicists, orbiting telescopes, space probes",
        "discover, observe, photograph, map, detect, measure, glimpse, explore",
        "distant galaxy, icy comet, lunar crater, rocky planet, giant asteroid, dwarf planet, spiral galaxy",
        "from orbit, in deep space, with infrared telescope, on lunar mission, after successful rocket launch",
    ),
    _Theme(
        "housing",
        "home buyers, renters, landlords, property agents, tenants, first home buyers, builders, property owners",
        "bid for, struggle to afford, lease, renovate, inspect, compete for, overpay for, queue for",
        "city apartments, rental flats, suburban houses, affordable housing, luxury apartments, rental property",
        "as rents climb, amid housing crisis, as mortgages tighten, in property boom, as house prices cool",
    ),
    _Theme(
        "wildlife",
        "park rangers, conservationists, wildlife carers, zoo keepers, marine biologists, wildlife rangers",
        "rescue, tag, breed, relocate, shelter, nurture, spot, rehabilitate",
        "endangered turtles, stranded whales, rare parrots, orphaned koalas, endangered frogs, injured penguins",
        "in national park, as habitat shrinks, at wildlife sanctuary, near coral reef, to preserve native species",
    ),
)
_OPENERS = "more, some, local, several, many, two"
_FILLERS = "again, this week, for first time, for second year, at last, once more, overnight, yet again"
_PLACES = (
    "Sydney, London, Toronto, Chicago, Auckland, Dublin, Singapore, Nairobi, Mumbai, Cape Town, "
    "Tokyo, Madrid, Brazil, Canada, Scotland, Texas, Norway, Kenya, Queensland, New Zealand"
)
_OUTLETS = "Morning Paper, Evening Paper, Wire Service, Radio News, Online News"
_BURST_LINKS = "after, amid, following, despite"


def generate(rows: int = 20_000, *, themes: int = 8, seed: int = 0) -> pa.Table:
    """Headlines in date order: `publish_date`, `headline_text`, `outlet` and the true `theme`."""
    if not 1 <= themes <= len(_THEMES):
        raise InputError(f"The generator has 1 to {len(_THEMES)} themes, not {themes}.")
    random = np.random.default_rng(seed)
    days = np.datetime64(FIRST_DAY) + np.sort(random.integers((LAST_DAY - FIRST_DAY).days + 1, size=rows))
    theme = _drifting_themes(random, rows, themes)

    story = np.full(rows, None)
    for number, burst in enumerate(BURSTS):
        is_told = (days >= np.datetime64(burst.first_day)) & (days <= np.datetime64(burst.last_day))
        is_told &= random.random(rows) < BURST_SHARE
        story[is_told], theme[is_told] = burst.phrase, number % themes

    texts = _write(random, theme, pa.array(story, pa.string()))
    original = _originals(random, days)
    return pa.table(
        {
            "publish_date": pa.array(days, pa.date32()),
            "headline_text": texts.take(original),
            "outlet": _choose(random, _OUTLETS, rows),
            "theme": pa.array([each.name for each in _THEMES]).take(theme[original]),
        }
    )


def _drifting_themes(random: np.random.Generator, rows: int, themes: int) -> NDArray[np.int64]:
    """Each theme's share swells and fades gently, so that trends have something to show."""
    time = np.linspace(0, 2 * np.pi, rows)[:, None]
    weights = np.cumsum(1 + 0.2 * np.sin(time + np.arange(themes) * 2.4), axis=1)
    return np.asarray(np.argmax(weights > random.random((rows, 1)) * weights[:, -1:], axis=1))


def _write(random: np.random.Generator, theme: NDArray[np.int64], story: pa.StringArray) -> pa.StringArray:
    rows = len(theme)

    def themed(field: str) -> pa.StringArray:
        choices = pa.array([getattr(each, field).split(", ") for each in _THEMES])
        starts, sizes = choices.offsets.to_numpy(), choices.value_lengths().to_numpy()
        return choices.flatten().take(starts[theme] + random.integers(sizes[theme]))

    def where(is_used: NDArray[np.bool_], words: pa.StringArray) -> pa.StringArray:
        return pc.if_else(is_used, words, None)

    place, form = _choose(random, _PLACES, rows), random.random(rows)
    told_story = pc.binary_join_element_wise(_choose(random, _BURST_LINKS, rows), story, " ")
    texts = pc.binary_join_element_wise(
        where(form < 0.35, place),
        where(form > 0.85, _choose(random, _OPENERS, rows)),
        themed("subjects"),
        themed("verbs"),
        themed("objects"),
        where((form >= 0.35) & (form < 0.6), pc.binary_join_element_wise("in", place, " ")),
        where(random.random(rows) < 0.15, _choose(random, _FILLERS, rows)),
        pc.coalesce(told_story, themed("settings")),
        " ",
        null_handling="skip",
    )
    initials = pc.utf8_upper(pc.utf8_slice_codeunits(texts, 0, 1))
    return pc.binary_join_element_wise(initials, pc.utf8_slice_codeunits(texts, 1), "")


def _choose(random: np.random.Generator, listed: str, rows: int) -> pa.StringArray:
    choices = listed.split(", ")
    return pa.array(choices).take(random.integers(len(choices), size=rows))


def _originals(random: np.random.Generator, days: NDArray[np.datetime64]) -> NDArray[np.int64]:
    """The row whose text each row carries: its own, or for a repeat the latest fresh one."""
    is_repeat = random.random(len(days)) < REPEAT_SHARE
    for burst in BURSTS:  # a repeat must not carry a story past its last day
        is_repeat[np.flatnonzero(days > np.datetime64(burst.last_day))[:1]] = False
    return np.maximum.accumulate(np.where(is_repeat, 0, np.arange(len(days))))
