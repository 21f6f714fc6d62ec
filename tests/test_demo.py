import pytest

from mining import demo
from mining.errors import InputError


def test_the_seed_decides_the_corpus():
    assert demo.generate(500).equals(demo.generate(500))
    assert not demo.generate(500).equals(demo.generate(500, seed=1))


@pytest.mark.parametrize("themes", [1, 3, 15])
def test_rows_are_in_date_order_with_the_themes_asked_for(themes):
    frame = demo.generate(2_000, themes=themes).to_pandas()
    assert len(frame) == 2_000
    assert frame.publish_date.is_monotonic_increasing
    assert frame.theme.nunique() == themes


def test_a_few_rows_repeat_an_earlier_text():
    assert 0.04 < demo.generate().to_pandas().headline_text.duplicated().mean() < 0.1


@pytest.mark.parametrize("burst", demo.BURSTS)
def test_a_planted_phrase_keeps_to_its_days(burst):
    frame = demo.generate().to_pandas()
    days = frame.publish_date[frame.headline_text.str.contains(burst.phrase)]
    assert len(days) > 40
    assert days.between(burst.first_day, burst.last_day).all()


def test_too_many_themes_are_refused():
    with pytest.raises(InputError, match="1 to 15"):
        demo.generate(themes=16)
