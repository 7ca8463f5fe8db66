import pytest

from bipoco.networks.threads import run_ahead


@pytest.mark.parametrize("count", [0, 1, 2, 20])
def test_items_keep_their_order(count):
    assert list(run_ahead((number for number in range(count)), depth=3)) == list(range(count))


def test_an_error_reaches_the_reader():
    with pytest.raises(ZeroDivisionError):
        list(run_ahead((1 / number for number in (1, 0)), depth=3))


def test_closing_stops_the_source_within_its_depth():
    made = []
    source = (made.append(number) or number for number in range(100))
    items = run_ahead(source, depth=3)
    next(items)
    items.close()
    assert len(made) <= 4
    assert list(source) == []
