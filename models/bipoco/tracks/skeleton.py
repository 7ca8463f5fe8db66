"""The 17 COCO joints, and the root that BiPOCO adds as the 18th."""

JOINT_NAMES = (
    "nose",
    "left_eye",
    "right_eye",
    "left_ear",
    "right_ear",
    "left_shoulder",
    "right_shoulder",
    "left_elbow",
    "right_elbow",
    "left_wrist",
    "right_wrist",
    "left_hip",
    "right_hip",
    "left_knee",
    "right_knee",
    "left_ankle",
    "right_ankle",
)
JOINT_COUNT = len(JOINT_NAMES)

SHOULDERS = [5, 6]
ELBOWS = [7, 8]
WRISTS = [9, 10]
HIPS = [11, 12]
KNEES = [13, 14]
ANKLES = [15, 16]
TORSO = SHOULDERS + HIPS

ROOT = JOINT_COUNT
"""Index of the mean of the shoulders and hips."""

PARENTS = [ROOT, 0, 0, 1, 2, ROOT, ROOT, 5, 6, 7, 8, ROOT, ROOT, 11, 12, 13, 14]
"""Each joint's parent (BiPOCO, figure 1). Parents come before their children."""

MIRRORED = [0, 2, 1, 4, 3, 6, 5, 8, 7, 10, 9, 12, 11, 14, 13, 16, 15]
"""Each joint's counterpart on the other side of the body."""

DRAWN_LIMBS = (
    *((0, 1), (0, 2), (1, 3), (2, 4)),
    *((5, 6), (5, 7), (7, 9), (6, 8), (8, 10)),
    *((5, 11), (6, 12), (11, 12)),
    *((11, 13), (13, 15), (12, 14), (14, 16)),
)
