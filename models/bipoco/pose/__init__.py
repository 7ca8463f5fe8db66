"""From pictures to tracks: the person detector, the tracker and the keypoint network."""
