"""Print the event measures of each folder of clips."""

from bipoco.evaluation.event_measures import JudgedClip, measure_events, measure_whole_clips


def print_measures(clips: list[JudgedClip], *, failures: bool) -> None:
    for folder in dict.fromkeys(judged.clip.path.parent.name for judged in clips):
        own = [judged for judged in clips if judged.clip.path.parent.name == folder]
        print(f"{folder}: {_whole_clips(own) if folder.endswith('fights') else _events(own)}", flush=True)
        for judged in own if failures and not folder.endswith("fights") else ():
            _print_failures(judged)


def _events(clips: list[JudgedClip]) -> str:
    found = measure_events(clips)
    named = [
        f"{kind} {own['named']} of {own['happenings']}"
        for kind, own in found["kinds"].items()
        if own["happenings"]
    ]
    rate = found["false_events_per_hour"] or 0
    false = f"{found['false_events']} false in {found['normal_s']:.0f} s, {rate:.1f} an hour"
    return f"named {', '.join(named)}; {false}"


def _whole_clips(clips: list[JudgedClip]) -> str:
    found = measure_whole_clips(clips)
    fights, others = (
        f"{found[key]['with_event']} of {found[key]['clips']}" for key in ("eventful", "ordinary")
    )
    return f"clip AUC by peak score {found['auc']:.3f}; an event in {fights} fights and {others} others"


def _print_failures(judged: JudgedClip) -> None:
    for each in judged.happenings:
        if not each.named:
            heard = [str(event.kind) for event in each.events]
            print(f"    missed {judged.clip.name} {each.label.kind} at {each.label.start_s:.1f} s", *heard)
    for event in judged.false_events:
        when = f"{event.start_s:.1f}-{event.end_s:.1f} s"
        print(f"    false {judged.clip.name} {when} {event.peak_score:.2f}: {event.reason}")
