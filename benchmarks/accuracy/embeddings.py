"""Write what the tracker compares the appearance network's embeddings with.

    python -m benchmarks.accuracy.embeddings prompts    # needs `pip install transformers`
    python -m benchmarks.accuracy.embeddings upright

The upright probe is shipped, so it learns only from footage whose terms allow that.
"""

import sys

import numpy as np

from benchmarks.accuracy.footage import DATA, labelled
from bipoco.networks.downloads import SIGLIP_REPOSITORY
from bipoco.networks.loading import Networks
from bipoco.settings import ModelSettings
from bipoco.tracking.appearance import PROMPT_EMBEDDINGS
from bipoco.tracking.orientation import UPRIGHT_PROBE, whole_picture
from bipoco.tracking.picture import Picture
from bipoco.tracks.prompts import PROMPTS
from bipoco.video.reader import VideoReader

RIDGE = 0.003
TURNS = (0, 90, 180, 270)


def write_prompts() -> None:
    from transformers import AutoModel, AutoTokenizer

    name, revision = SIGLIP_REPOSITORY
    model = AutoModel.from_pretrained(name, revision=revision, use_kernels=False).eval().requires_grad_(False)
    tokenizer = AutoTokenizer.from_pretrained(name, revision=revision)
    tokens = tokenizer(list(PROMPTS), padding="max_length", max_length=64, return_tensors="pt")["input_ids"]
    embeddings = model.text_model(tokens).pooler_output
    embeddings *= model.logit_scale.exp() / embeddings.norm(dim=1, keepdim=True)
    np.save(PROMPT_EMBEDDINGS, embeddings.numpy().astype(np.float16))


def write_upright() -> None:
    from sklearn.linear_model import Ridge

    homes = [clip for clip in labelled(DATA, "cameras") if clip.camera.startswith("home-")]
    clips = [*{clip.camera: clip for clip in labelled(DATA, "fights") + homes}.values()]
    network, embeddings = Networks.load(ModelSettings()).appearance, []
    for clip in clips + labelled(DATA, "beds")[::10]:
        with VideoReader(clip.path) as reader:
            picture = Picture(next(iter(reader)), (reader.width, reader.height), np.zeros((1, 1), np.uint8))
            embeddings += network.describe([(picture, whole_picture(picture.size, turn)) for turn in TURNS])
    upright = np.resize(np.array(TURNS) == 0, len(embeddings))
    probe = Ridge(alpha=RIDGE * len(embeddings)).fit(embeddings, upright)
    np.save(UPRIGHT_PROBE, np.append(probe.coef_, probe.intercept_).astype(np.float16))


if __name__ == "__main__":
    {"prompts": write_prompts, "upright": write_upright}[sys.argv[1]]()
