"""What the original networks give for a drawn figure, recorded once so that tests don't need them.

To record again, in an environment with torch, torchvision, timm, transformers, ai-edge-litert and OpenCV:

    python tests/networks/reference.py MODEL_DIR/pose_landmark_full.tflite
"""

import sys
from pathlib import Path

import cv2
import numpy as np

RECORDING = Path(__file__).with_name("reference.npz")


def drawn_figure(width, height):
    picture = np.zeros((height, width, 3), np.uint8)
    picture[:] = np.linspace((150, 180, 220), (120, 130, 100), height).astype(np.uint8)[:, None]
    skin, shirt, trousers = (224, 172, 140), (180, 40, 40), (40, 50, 110)
    strokes = [
        ((-4, 2), (-8, 18), 7, trousers),
        ((-8, 18), (-9, 35), 6, trousers),
        ((4, 2), (7, 18), 7, trousers),
        ((7, 18), (11, 35), 6, trousers),
        ((0, -19), (0, -2), 15, shirt),
        ((-8, -21), (-14, -9), 5, shirt),
        ((8, -21), (14, -9), 5, shirt),
        ((-14, -9), (-15, 3), 4, skin),
        ((14, -9), (17, 2), 4, skin),
        ((0, -35), (0, -31), 10, (60, 40, 30)),
        ((0, -32), (0, -30), 8, skin),
    ]
    for start, end, thickness, colour in strokes:
        ends = (np.array([start, end]) * height / 100 + (width / 2, height / 2)).astype(int).tolist()
        cv2.line(picture, *ends, colour, thickness * height // 100)
    return picture


def siglip_outputs():
    import torch
    from transformers import AutoModel, AutoTokenizer

    name = "google/siglip2-base-patch16-224"
    model = AutoModel.from_pretrained(name, use_kernels=False).eval().requires_grad_(False)
    pixels = torch.tensor(drawn_figure(160, 160) / 127.5 - 1, dtype=torch.float32).permute(2, 0, 1)[None]
    tokens = AutoTokenizer.from_pretrained(name)(
        ["a person lying on the floor"], padding="max_length", max_length=64, return_tensors="pt"
    )
    prompt = model.text_model(tokens["input_ids"]).pooler_output[0]
    return {
        "embedding": model.vision_model(pixels, interpolate_pos_encoding=True).pooler_output[0].numpy(),
        "first_prompt": (prompt * model.logit_scale.exp() / prompt.norm()).numpy(),
    }


def record(tflite_path):
    import torch
    from ai_edge_litert.interpreter import Interpreter
    from transformers import DetrForObjectDetection

    def pixels(width, height):
        scaled = (drawn_figure(width, height) / 255 - [0.485, 0.456, 0.406]) / [0.229, 0.224, 0.225]
        return torch.tensor(scaled, dtype=torch.float32).permute(2, 0, 1)[None]

    with torch.no_grad():
        found = DetrForObjectDetection.from_pretrained("facebook/detr-resnet-50").eval()(pixels(320, 224))

    blazepose = Interpreter(tflite_path)
    blazepose.allocate_tensors()
    blazepose.set_tensor(0, drawn_figure(256, 256)[None].astype(np.float32) / 255)
    blazepose.invoke()
    landmarks, present = (blazepose.get_tensor(each["index"]) for each in blazepose.get_output_details()[:2])
    np.savez_compressed(
        RECORDING,
        person=found.logits.softmax(-1)[0, :, 1].numpy(),
        boxes=found.pred_boxes[0].numpy(),
        landmarks=landmarks.reshape(39, 5),
        present=present.item(),
        **siglip_outputs(),
    )


if __name__ == "__main__":
    record(sys.argv[1])
