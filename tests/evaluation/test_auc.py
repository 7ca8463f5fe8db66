import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bipoco.evaluation.auc import auc_protocols, roc_auc


def clip(labels, scores):
    return np.array(labels, bool), np.array(scores, float)


@pytest.mark.parametrize(
    ("labels", "scores", "expected"),
    [
        ([], [], None),
        ([1, 1], [0, 1], None),
        ([0, 1], [0, 1], 1),
        ([0, 1], [1, 0], 0),
        ([0, 1], [np.nan, np.nan], 0.5),
        ([0, 1], [np.nan, -99], 1),
    ],
)
def test_small_cases(labels, scores, expected):
    assert roc_auc(*clip(labels, scores)) == expected


@given(st.lists(st.integers(0, 5), min_size=1), st.lists(st.integers(0, 5), min_size=1))
def test_it_counts_pairs(anomalous, normal):
    expected = np.mean([(a > n) + (a == n) / 2 for a in anomalous for n in normal])
    labels = [1] * len(anomalous) + [0] * len(normal)
    assert roc_auc(*clip(labels, anomalous + normal)) == pytest.approx(expected)


def test_the_protocols_differ_as_described():
    clips = [clip([0, 1, 1], [1, 2, np.nan]), clip([0, 1], [10, 20]), clip([0], [np.nan])]
    assert auc_protocols(clips) == pytest.approx(
        {"all_frames": 5.5 / 9, "per_clip": 0.75, "paper_protocol": 1}
    )
    assert set(auc_protocols([]).values()) == {None}
