import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mining.text.cleaning import clean, clean_one, is_empty_once_cleaned

PIECES = ["a", "B", " ", "\n", "\t", "&", ";", "&amp;", "&nbsp;", "\xad", "é", "\u200d", "’", "\x7f"]
PIECES += ["<b>", "<", ">", "www.", "Www.x", "http://", "t.co/", "Aa", "\\u00e9", "#39;", "Ã©", "\ufffd", "s"]
TEXTS = st.lists(st.none() | st.lists(st.sampled_from(PIECES), max_size=5).map("".join), max_size=8)


@pytest.mark.parametrize(
    ("text", "cleaned"),
    [
        ("jour\xadnal\u200bi\u200dsts\ufeff", "journalists"),
        ("  two\xa0\u2009words\t", "two words"),
        ("“Don’t” ﬁre", '"Don\'t" fire'),
        ("AT&amp;T &amp;amp; Q&#38;A&#x2019;s&nbsp;caf&eacute;", "AT&T & Q&A's café"),
        ("R&D; a&notice; x&copy=1", "R&D; a&notice; x&copy=1"),
        ("cafe\u0301", "café"),
        ("One. \r\n\r\n Two.\u2029Three.\n", "One.\nTwo.\nThree."),
        ('<span class="x"><B>Mill</b> shuts</span><br/>at <i>l</i>ast<img src="a', "Mill shuts at last"),
        ("Why <!-- breaks old browsers", "Why <!-- breaks old browsers"),
        ("Why the <script> tag is a risk", "Why the <script> tag is a risk"),
        ("&lt;p&gt;Mill shuts&lt;/p&gt;<!-- ad --><script>track()</script><o:p></o:p>", "Mill shuts"),
        ("\x1b[1;32mMill\x1b[0m shuts", "Mill shuts"),
        ("<![CDATA[Mill shuts]]>", "Mill shuts"),
        ("Apple <AAPL.O> up, as x<y and y>z", "Apple <AAPL.O> up, as x<y and y>z"),
        ("Mill shuts - https://example.org/a?b=c&d=e#f", "Mill shuts"),
        ("Mill (WWW.example.org) shuts t.co/aB1 pic.twitter.com/xY http://example.org/cut…", "Mill shuts"),
        ("詳細はhttps://example.org/aで", "詳細は で"),
        (
            "Amazon.com cuts jobs and/or pay, says Acme Inc./Beta",
            "Amazon.com cuts jobs and/or pay, says Acme Inc./Beta",
        ),
        ("Itâ€™s a cafÃ© in ZÃ¼rich", "It's a café in Zürich"),
        ("NÃO à Ângela", "NÃO à Ângela"),
        ("Mayor\ufffds plan won\ufffdt pass", "Mayor's plan won't pass"),
        ("Mayor #39;s caf\\u00e9 \\ud83d\\ude00 is #1", "Mayor's café 😀 is #1"),
    ],
)
def test_cleaning(text, cleaned):
    assert clean(pa.array(["plain", text])).to_pylist() == ["plain", cleaned]


@pytest.mark.parametrize(
    "text", ["می\u200cخواهم", "क्\u200dष", "👩\u200d🔬 ❤️", "東京、大雨。", "Привет", "한국어", "25 m² ½"]
)
def test_other_scripts_pass_unharmed(text):
    assert clean_one(text) == text


@settings(max_examples=300)
@given(TEXTS, st.integers(0, 3), st.sampled_from([pa.string(), pa.large_string()]))
def test_the_fast_way_equals_cleaning_every_row(texts, start, kind):
    array = pa.array(texts, kind)[start:]
    expected = [text and clean_one(text) for text in texts[start:]]
    assert clean(array).to_pylist() == expected
    assert is_empty_once_cleaned(array).tolist() == [not text for text in expected]
