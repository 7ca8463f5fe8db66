import asyncio
import os
import time
from contextlib import closing

import pytest

from bipoco_service.isolation import HelperLostError, Isolation


def test_a_crash_or_a_hang_costs_only_its_own_call():
    async def calls(isolation):
        with pytest.raises(HelperLostError):
            await isolation.run(os._exit, 1)
        with pytest.raises(HelperLostError):
            await isolation.run(time.sleep, 600, timeout_s=0.2)
        with pytest.raises(ValueError, match="invalid literal"):
            await isolation.run(int, "text")
        return [await isolation.run(os.getpid) for _ in range(2)]

    with closing(Isolation()) as isolation:
        first, second = asyncio.run(calls(isolation))
    assert first == second != os.getpid()
