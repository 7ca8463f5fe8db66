"""What is drawn over a crowd, and over someone of whom little was seen."""

import numpy as np
import pytest

from bipoco.results.frames import FrameScores
from bipoco.results.result import ModelInfo, Result, VideoInfo
from bipoco.results.scored_tracks import ScoredTracks
from tests.exports.results import STANDING
from tests.page.browser import UNUSUAL, painted_box, wait_for_frame
from tests.page.known_results import finish
from tests.service.harness import eventually

SIZE, FRAMES, HEIGHT_PX = (320, 180), 200, 30
TRUNK = [5, 6, 11, 12]

LABEL_SHARE = """(canvas, boxes) => {
    const scale = Math.min(canvas.width / 320, canvas.height / 180);
    const [x, y] = [(canvas.width - 320 * scale) / 2, (canvas.height - 180 * scale) / 2];
    return boxes.map(([left, top, width, height]) => {
        const area = [x + left * scale, y + top * scale, width * scale, height * scale];
        const { data } = canvas.getContext("2d").getImageData(...area);
        const isLabel = (_, at) => at % 4 === 0 && data[at] === 255 && data[at + 1] === 126;
        return data.filter(isLabel).length / (data.length / 4);
    });
}"""


def open_people(open_page, gateway, clip, hips, confidence):
    """Everyone stands still with a high score."""
    frame, track_id = (grid.ravel() for grid in np.indices((FRAMES, len(hips))))
    score = 0.95 - 0.01 * track_id
    frames = FrameScores.from_people(np.arange(FRAMES) / 25, frame, track_id, score)
    result = Result(VideoInfo(*SIZE, FRAMES, 25, FRAMES / 25), ModelInfo("test", "1", "cpu"), frames)
    observed = np.array(hips)[track_id, None] + HEIGHT_PX * STANDING
    tracks = ScoredTracks(
        frame=frame,
        track_id=track_id,
        time_s=frame / 25,
        observed=observed,
        confidence=np.tile(confidence, (len(frame), 1)),
        predicted=observed,
        joint_error=np.zeros(observed.shape[:2]),
        height_px=np.full(len(frame), HEIGHT_PX),
        raw_error=score,
        score=score,
    )
    job_id = finish(gateway, gateway.upload(clip)["id"], result, tracks=tracks)
    page = open_page(gateway, f"/#/jobs/{job_id}")
    wait_for_frame(page, 0)
    eventually(lambda: painted_box(page.locator(".overlay"), UNUSUAL), 60)
    return page


def test_labels_hide_nobody_in_a_crowd(open_page, gateway, clip):
    hips = [(x, y) for y in (45, 80, 115) for x in range(100, 220, 24)]
    page = open_people(open_page, gateway, clip, hips, np.ones(17))

    heads_and_feet = [(x - 3, y + offset, 6, 5) for x, y in hips for offset in (-14, 9)]
    assert max(page.locator(".overlay").evaluate(LABEL_SHARE, heads_and_feet)) == 0
    [above_the_worst] = page.locator(".overlay").evaluate(LABEL_SHARE, [(98, 20, 20, 5)])
    assert above_the_worst > 0.2


def test_someone_with_few_joints_is_boxed_whole_and_not_enlarged_to_a_blur(open_page, gateway, clip):
    page = open_people(open_page, gateway, clip, [(160, 90)], np.isin(np.arange(17), TRUNK) * 0.9)

    overlay = page.locator(".overlay")
    shown = overlay.bounding_box()
    scale = min(shown["width"] / SIZE[0], shown["height"] / SIZE[1])
    feet = (painted_box(overlay, UNUSUAL)[3] - shown["height"] / 2) / scale
    assert feet == pytest.approx(0.55 * HEIGHT_PX, abs=2)
    _, shoulders, _, hips = painted_box(page.get_by_label("Close-up"), [61, 220, 132], tolerance=60)
    assert hips - shoulders < 3.3 * 0.32 * HEIGHT_PX
