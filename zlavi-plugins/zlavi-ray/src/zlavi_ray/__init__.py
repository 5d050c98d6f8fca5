"""Run zlavi across GPUs and machines on Ray."""

import zlavi

ZLAVI_API = 1


@zlavi.hookimpl
def zlavi_executors() -> list[zlavi.Factory]:
    """The Ray executor."""
    summary = "This machine's GPUs, or the Ray cluster at an address"
    return [zlavi.Factory("ray", "zlavi_ray.executor:RayExecutor", summary, argument="address")]
