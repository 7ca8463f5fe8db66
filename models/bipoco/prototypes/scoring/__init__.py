"""A recording and a model to scores for the recording's points and frames."""
