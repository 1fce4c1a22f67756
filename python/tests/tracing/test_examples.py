"""Each example converts unchanged and agrees on rows that it has not seen, or else is refused at the user's line."""

import gallery  # noqa: F401
import notebooks  # noqa: F401
import pandas as pd
import production  # noqa: F401
import pytest
import skewless
from corpus import DATA, EXAMPLES
from proof import assert_agrees

pytestmark = [
    pytest.mark.skipif(not DATA.is_dir(), reason="needs the public data"),
    pytest.mark.filterwarnings("ignore"),
]

REFUSED = {"characters_counted_in_a_loop": "a loop over the characters or words of a cell is not understood"}
if int(pd.__version__.split(".")[0]) >= 3:  # It spells (0, 8] as (0.0, 8.0] in a batch that has a gap.
    REFUSED["cut_into_groups"] = "spells otherwise if any row is missing"
SKEW = "other rows|reorders rows|the clock|chance|in a batch of"
REFUSED |= {name: SKEW for name, example in EXAMPLES.items() if example.skewed}


@pytest.mark.parametrize("name", [name for name in EXAMPLES if name not in REFUSED])
def test_function_of_one_row_converts(name):
    model, sample, unseen = EXAMPLES[name].fitted()
    assert_agrees(skewless.convert(model, sample=sample), model, unseen)


@pytest.mark.parametrize("name", REFUSED)
def test_the_rest_is_refused(name):
    model, sample, _ = EXAMPLES[name].fitted()
    with pytest.raises(skewless.ConversionError, match=REFUSED[name]):
        skewless.convert(model, sample=sample)
