import pytest

from tests.analyses.stories.news import made_up_news, run


@pytest.fixture(scope="package")
def news():
    return made_up_news()


@pytest.fixture(scope="package")
def results(news, tmp_path_factory):
    return run(news, tmp_path_factory.mktemp("stories"), only="stories,sentiment", report=True)
