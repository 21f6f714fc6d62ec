"""Words that come and go whatever the news, as patterns in lower case."""

from mining.text.companies import LEGAL_FORMS

CALENDAR_WORDS = (
    "january|february|march|april|may|june|july|august|september|october|november|december|"
    "jan|feb|mar|apr|jun|jul|aug|sept?|oct|nov|dec|(?:mon|tues|wednes|thurs|fri|satur|sun)day|"
    r"first|second|third|fourth|quarter|qtr|[qh]\d|fy\d*|\d.*"
)
"""Dates, and numbers of any kind."""

COMPANY_MARKS = f"{LEGAL_FORMS}|lp|tm|com|www|https?"
"""These come with a feed of company announcements."""
