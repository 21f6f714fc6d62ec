"""Made-up news with planted events, whose `event` column is the truth."""

from datetime import date, timedelta

import numpy as np
import pandas as pd

import mining

START = date(2021, 1, 4)  # a Monday
DAYS = 84
OUTLETS = ["Courier", "Gazette", "Post"]
STORM = "coast floods winds evacuation damage landfall homes rescue shelters insurers rain power"
# For each event: its name, the other words of its headlines, its first day, and its headlines on each day.
EVENTS = {
    "zelda": ("hurricane Zelda", STORM, 43, [9, 16, 10, 6, 4, 2]),
    "yorick": ("hurricane Yorick", STORM, 52, [8, 14, 9, 5, 4, 3, 2]),
    "previews": ("Dunmore marathon", "runners favourite route entrants weather record", 56, [2, 2, 2]),
    "blast": ("Dunmore marathon", "blast victims suspect arrest bomb runners inquiry", 60, [30, 20, 12, 8, 4, 2, 2]),
    "fever": ("Kalu fever", "cases spread vaccine doctors mosquito warning births", 40, [1, 0, 1, 1] * 10),
}
OPTIONS = {"only": "stories", "model": "none", "language": "en", "keep": "event", "report": False}


def day(number):
    return START + timedelta(days=number)


def made_up_news(seed=0):
    random = np.random.default_rng(seed)
    syllables = ["ba", "dro", "ki", "lo", "mun", "na", "pol", "ru", "tak", "vim", "zor", "gu"]
    words = list(dict.fromkeys(map("".join, random.choice(syllables, (4_000, 4)))))
    shares = 1 / (np.arange(len(words)) + 20)

    def filler(count):
        return [words[each] for each in random.choice(len(words), count, p=shares / shares.sum())]

    rows = []
    for number in range(DAYS):
        rows += [(number, " ".join(filler(6)), "none") for _ in range(30)]
        rows += [(number, f"Corrections: {day(number):%B %d}", "column")]
        if number >= 45:  # a new column, and a new feed of notices
            rows += [(number, f"Morning Briefing: {' '.join(filler(4))}", "column")]
            rows += [(number, f"{random.choice(words)} plc declares interim dividend", "notice") for _ in range(6)]
        if number in (44, 45):
            rows += [(number, f"{word} Bank - Form 8.3 - Zelda Marine", "notice") for word in filler(5)]
    for event, (name, others, first, counts) in EVENTS.items():
        for number in np.repeat(np.arange(len(counts)) + first, counts).tolist():
            parts = [name, *random.choice(others.split(), 2, replace=False), *filler(2)]
            rows.append((number, " ".join(random.permutation(parts)), event))
    news = pd.DataFrame(rows, columns=["date", "headline", "event"]).sort_values("date", kind="stable")
    news = news.assign(date=news.date.map(day), outlet=random.choice(OUTLETS, len(news))).reset_index(drop=True)
    return news.assign(link=[f"https://news.example/{number}" for number in news.index])


def run(rows, out, **options):
    return mining.run(rows, out, **OPTIONS | options)


def update(rows, out, **options):
    return mining.update(rows, out, **OPTIONS | options)


def placed(results):
    """`documents`, with each row's `story` or -1."""
    rows = results.table("documents").astype({"source": str}).reset_index(names="position")
    members = results.table("story_members")
    rows = rows.merge(members, how="left", on=["position", "source", "row"], validate="one_to_one")
    assert rows.story.count() == len(members)
    return rows.assign(story=rows.story.fillna(-1).astype(int))


def story_of(rows, event):
    return int(rows.story[rows.event == event].mode()[0])


def b_cubed(truth, found):
    """F1. A row in no story, marked -1, is a story of its own."""
    alone = -1 - np.arange(len(truth))
    pairs = pd.DataFrame({"truth": np.where(truth < 0, alone, truth), "found": np.where(found < 0, alone, found)})
    both = pairs.groupby(["truth", "found"]).truth.transform("size")
    precision, recall = ((both / pairs.groupby(name)[name].transform("size")).mean() for name in ("found", "truth"))
    return 2 * precision * recall / (precision + recall)
