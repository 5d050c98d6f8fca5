"""zlavi's default fuser, with its constants and the code that fits them."""

import zlavi

ZLAVI_API = 1


@zlavi.hookimpl
def zlavi_fusers() -> list[zlavi.Factory]:
    """One fuser."""
    summary = "A weighted sum of scores on a common scale, with honest confidence"
    return [zlavi.Factory("calibrated", "zlavi_fusion.calibrated:CalibratedFuser", summary)]
