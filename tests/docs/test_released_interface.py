"""The imports, calls, commands and options that the docs of 0.1.0 show. Nothing is ever taken off these."""

import inspect
from pkgutil import resolve_name

import pytest
import typer.main

from bipoco_cli.main import app

OUTPUTS = "--threshold --json --csv --events-csv --timeline"
COMMANDS = {
    "score": f"--profile --fps {OUTPUTS} --annotate --event",
    "submit": f"--url --api-key --profile --prototype --fps {OUTPUTS} --annotate --event",
    "serve": "",
    "gateway": "",
    "worker": "--check",
    "doctor": "",
    "calibrate": "--out --false-alarms-per-hour --fps",
    "train": "--out --from --recipe --timescale --losses --error --width --steps --batch-size "
    "--learning-rate --seed --fps",
    "export": "--out",
    "evaluate": "--model --fit-profile --json",
    "models pull": "--all",
    "tracks export": "--out --fps",
    "tracks score": f"--fps --size --profile {OUTPUTS}",
    "prototype learn": "--out --span --region --tolerance --max-dropout --depth --intrinsics --fps",
    "prototype score": f"--model --time-scale --space-scale --depth --intrinsics --fps {OUTPUTS} "
    "--annotate --event",
}

# Each with the number of its positional arguments, `self` included, and its keywords.
CALLS = {
    "bipoco:score_video": (1, "limits"),
    "bipoco:VideoScorer": (0, ""),
    "bipoco:VideoScorer.score": (2, "tracks_path limits"),
    "bipoco.exports:timeline_png": (1, ""),
    "bipoco.video.annotate:write_annotated": (4, ""),
    "bipoco.video.limits:VideoLimits": (0, "max_pixels max_duration_s"),
    "bipoco.prototypes:Source": (3, ""),
    "bipoco.prototypes:learn_prototype": (1, ""),
    "bipoco.prototypes:score_recording": (2, ""),
    "bipoco_service.client:Client": (1, "api_key patience_s"),
    "bipoco_service.client:Client.score": (2, ""),
    "bipoco_service.client:Client.upload": (2, "profile prototype fps"),
    "bipoco_service.client:Client.wait": (3, "timeout_s"),
    "bipoco_service.client:Client.result": (2, "threshold"),
    "bipoco_service.client:Client.tracks": (4, ""),
    "bipoco_service.client:Client.export": (3, "threshold"),
    "bipoco_service.client:Client.annotate": (3, "start_frame end_frame"),
    "bipoco_service.client:Client.job": (2, ""),
    "bipoco_service.client:Client.jobs": (1, ""),
    "bipoco_service.client:Client.cancel": (2, ""),
    "bipoco_service.client:Client.delete": (2, ""),
}


@pytest.mark.parametrize("name", COMMANDS)
def test_the_command_takes_its_options(name):
    command = typer.main.get_command(app)
    for word in name.split():
        command = command.commands[word]
    assert set(COMMANDS[name].split()) <= {option for each in command.params for option in each.opts}


@pytest.mark.parametrize("name", CALLS)
def test_the_call_takes_its_arguments(name):
    count, keywords = CALLS[name]
    assert inspect.signature(resolve_name(name)).bind(*[None] * count, **dict.fromkeys(keywords.split()))


@pytest.mark.parametrize("name", ["bipoco.errors:InputError", "bipoco_service.client:ServiceError"])
def test_the_error_can_be_caught(name):
    assert issubclass(resolve_name(name), Exception)
