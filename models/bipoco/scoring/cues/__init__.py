"""The inputs of the formula. Each cue is a (P, T) array without NaN, most of them from 0 to 1."""
