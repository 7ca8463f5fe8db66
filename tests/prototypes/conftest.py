import pytest

from benchmarks.prototypes.machines import crank, run
from bipoco.prototypes import learn_prototype


@pytest.fixture(scope="session")
def crank_model():
    return learn_prototype([run(crank, seed, cycles=4) for seed in range(3)])
