"""What the review page's timeline costs on an hour of frames: python -m benchmarks.timeline"""

import json
import tempfile
import time
from pathlib import Path

from tests.exports.results import result_of
from tests.page.browser import DESKTOP, PATIENCE_MS, running_chromium
from tests.page.known_results import an_hour_of_scores, finish_with
from tests.service.harness import Cluster
from tests.video.clips import write_clip

REPAINTS = 200

# Small steps near the whole hour, where each repaint has the most frames to reduce.
ZOOM = """async (plot, repaints) => {
    const { left, width } = plot.getBoundingClientRect();
    for (let step = 0; step < repaints; step++) {
        plot.dispatchEvent(new WheelEvent("wheel", { deltaY: step % 2 ? 1 : -2, clientX: left + width / 2 }));
        await new Promise(requestAnimationFrame);
    }
}"""

MOVE_SLIDER = """async (slider) => {
    const heading = document.querySelector(".events h2");
    const listed = new Promise((done) => new MutationObserver(done).observe(heading, { childList: true }));
    const start = performance.now();
    slider.value = slider.valueAsNumber === 0.5 ? 0.7 : 0.5;
    slider.dispatchEvent(new Event("input"));
    await listed;
    return performance.now() - start;
}"""


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, Cluster(folder) as cluster, running_chromium() as browser:
        clip = Path(folder) / "clip.mp4"
        write_clip(clip)
        result = result_of(an_hour_of_scores())
        job_id = finish_with(cluster.gateway, clip, result)
        page = browser.new_page(**DESKTOP)
        page.set_default_timeout(PATIENCE_MS)

        start = time.perf_counter()
        page.goto(f"{cluster.gateway.url}/#/jobs/{job_id}")
        plot = page.get_by_role("slider", name="Position")
        plot.wait_for()
        open_s = time.perf_counter() - start
        page.wait_for_function("() => [...document.images].slice(0, 6).every((image) => image.complete)")

        profiler = page.context.new_cdp_session(page)
        profiler.send("Performance.enable", {"timeDomain": "threadTicks"})

        def main_thread_s() -> float:
            metrics = profiler.send("Performance.getMetrics")["metrics"]
            return float(next(metric["value"] for metric in metrics if metric["name"] == "TaskDuration"))

        before = main_thread_s()
        plot.evaluate(ZOOM, REPAINTS)
        repaint_ms = 1000 * (main_thread_s() - before) / REPAINTS
        slider_ms = sorted(page.get_by_label("Threshold").evaluate(MOVE_SLIDER) for _ in range(11))[5]

    figures = {"open_s": open_s, "repaint_cpu_ms": repaint_ms, "slider_to_events_ms": slider_ms}
    print(
        json.dumps(
            {"frames": len(result.frames)} | {name: round(value, 1) for name, value in figures.items()}
        )
    )


if __name__ == "__main__":
    main()
