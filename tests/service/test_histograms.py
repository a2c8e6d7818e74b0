import pytest
from hypothesis import given, strategies as st

from batch_reader.service.summary.histograms import MAX_BINS, histogram


@given(st.lists(st.integers(-(10**15), 10**15) | st.floats(-1e9, 1e9), min_size=1))
def test_a_histogram_has_each_value_in_the_bin_that_its_bounds_name(values):
    bins = histogram(values)
    assert len(bins) <= MAX_BINS
    assert sum(each.items for each in bins) == len(values)
    for each in bins:
        if each.is_one_value:
            assert each.items == values.count(each.start)
            continue
        above = [value for value in values if each.start is None or value >= each.start]
        assert each.items == sum(each.end is None or value < each.end for value in above)


@pytest.mark.parametrize(
    ("values", "starts"),
    [
        ([1, 2, 3, 3, 4, 10**9], [None, 2, 3, 4]),
        ([3, 4, 4, 4.5, 4.5, 5, 5, 5], [3, 4, 4.5, 5]),
        ([0.1, 0.2, 0.35], [None, 0.15, 0.2, 0.25, 0.3, 0.35]),
    ],
)
def test_bins_start_at_round_values_and_an_outlier_squeezes_none(values, starts):
    assert [each.start for each in histogram(values)] == starts
