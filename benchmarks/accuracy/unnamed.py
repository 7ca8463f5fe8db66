"""Take each kind out of the classifier in turn, and count how many of it are still raised as `unusual`.

    python -m benchmarks.accuracy.unnamed

`unusual` is calibrated to four false events an hour for this. A camera's profile is made from its clips
without labels, if people are in view for long enough, and is tried on its other clips.
"""

from collections import defaultdict
from contextlib import suppress

from benchmarks.accuracy.footage import DATA, Bench, labelled
from benchmarks.accuracy.normal import calibrated
from bipoco.errors import InputError
from bipoco.evaluation.event_measures import JudgedClip, measure_events
from bipoco.evaluation.labelled_clips import judge_result
from bipoco.evaluation.labels import ClipLabels
from bipoco.profiles import Profile
from bipoco.profiles.fitting import fit_samples
from bipoco.profiles.samples import Samples
from bipoco.results.kinds import Kind
from bipoco.scoring.classifier import Classifier, Head
from bipoco.scoring.rescoring import rescore
from bipoco.scoring.scorer import Scorer
from bipoco.settings import ModelSettings

ALARMS_PER_HOUR = 4.0

HEADS_OF = {
    Kind.FALL: (Head.FELL, Head.COLLAPSED, Head.VANISHED, Head.ON_FLOOR),
    Kind.RUN: (Head.FAST,),
    Kind.RIDE: (Head.FAST, Head.BICYCLE),
    Kind.FIGHT: (Head.FIGHT,),
}


def profiles_of(clips: list[ClipLabels], bench: Bench, scorer: Scorer) -> dict[str, Profile]:
    samples, profiles = defaultdict(list), {}
    for clip in clips:
        result = bench.score(clip, scorer)
        samples[clip.camera].append(Samples.of(clip.name, result, [result.tracks], None))
    for camera, own in samples.items():
        with suppress(InputError):  # Too little footage.
            profiles[camera] = fit_samples(own, ALARMS_PER_HOUR)
    return profiles


def summary(kind: Kind, judged: list[JudgedClip]) -> str:
    own = [each for clip in judged for each in clip.happenings if each.label.kind == kind]
    raised = sum(any(event.kind is Kind.UNUSUAL for event in each.events) for each in own)
    false = sum(event.kind is Kind.UNUSUAL for clip in judged for event in clip.false_events)
    normal_s = measure_events(judged)["normal_s"] if judged else 0
    return f"{raised} of {len(own)}, with {false} false in {normal_s:.0f} s"


def main() -> None:
    bench, heads = Bench(), Classifier.shipped().with_pictures
    clips = labelled(DATA, "more-cameras") + labelled(DATA, "cameras")
    unusual = calibrated(
        heads[Head.UNUSUAL],
        lambda scorer: ((bench.score(clip, scorer), clip.labels) for clip in clips),
        alarms_per_hour=ALARMS_PER_HOUR,
    )
    for kind, left_out in HEADS_OF.items():
        kept = {head: each for head, each in heads.items() if head not in left_out} | {Head.UNUSUAL: unusual}
        scorer = Scorer(ModelSettings(), classifier=Classifier(with_pictures=kept, poses_only={}))
        own = [clip for clip in clips if any(label.kind == kind for label in clip.labels)]
        cameras = {clip.camera for clip in own}
        profiles = profiles_of([c for c in clips if c.camera in cameras and not c.happenings], bench, scorer)
        profiled = [
            judge_result(clip, rescore(bench.observations(clip), scorer, profile=profiles[clip.camera]))
            for clip in own
            if clip.camera in profiles
        ]
        print(f"{kind}: {summary(kind, [bench.judge(clip, scorer) for clip in own])}", end="; ")
        print(f"with a profile {summary(kind, profiled)}", flush=True)


if __name__ == "__main__":
    main()
