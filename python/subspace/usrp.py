# SPDX-License-Identifier: GPL-3.0-or-later
"""Tuning a USRP's channels at one instant."""

import time
from typing import Any

LEAD_SECONDS = 0.1  # for every channel's command to reach the radio


def tune_together(usrp: Any, channels: int, frequency: float) -> None:
    """Tunes a UHD source by a timed command, so that its down-converters stay in phase."""
    from gnuradio import uhd
    usrp.set_command_time(usrp.get_time_now() + uhd.time_spec(LEAD_SECONDS))
    try:
        for channel in range(channels):
            usrp.set_center_freq(frequency, channel)
    finally:
        usrp.clear_command_time()
    time.sleep(LEAD_SECONDS)
