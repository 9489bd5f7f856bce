# SPDX-License-Identifier: GPL-3.0-or-later
"""A loudspeaker for a radio that delivers its samples in long frames."""

from typing import Any

from gnuradio import gr

BUFFER_SECONDS = 2  # a KrakenSDR's frames are 0.44 s long


class speaker(gr.hier_block2):
    """Plays float samples. Without a sound device it warns, and stays silent."""

    def __init__(self, sample_rate: int, volume: float = 1.0, device: str = "") -> None:
        from gnuradio import audio, blocks
        super().__init__("speaker", gr.io_signature(1, 1, gr.sizeof_float),
                         gr.io_signature(0, 0, 0))
        self._gain = blocks.multiply_const_ff(volume)
        self._gain.set_min_output_buffer(BUFFER_SECONDS * sample_rate)
        try:
            sink: Any = audio.sink(sample_rate, device, True)
        except RuntimeError as error:
            gr.logger("speaker").warn(f"there is no sound: {error}")
            sink = blocks.null_sink(gr.sizeof_float)
        self.connect(self, self._gain, sink)

    def set_volume(self, volume: float) -> None:
        self._gain.set_k(volume)
