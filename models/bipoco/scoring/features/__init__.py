"""The classifier's inputs. Each feature is a (people, ticks) array without NaN, most of them from 0 to 1."""
