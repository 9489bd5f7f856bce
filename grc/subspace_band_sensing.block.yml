id: subspace_band_sensing
label: Band Sensing
category: '[Subspace]'
flags: [python]

parameters:
- id: channels
  label: Channels
  dtype: int
  default: '5'
- id: bands
  label: Sub-bands
  dtype: int
  default: '64'
- id: window
  label: Window (s, 0 = by frames)
  dtype: raw
  default: '0'
  hide: ${ 'none' if window else 'part' }
- id: frame_len
  label: Frame (samples, 0 = auto)
  dtype: int
  default: '0'
  hide: ${ 'all' if window else 'none' if frame_len else 'part' }
- id: frames
  label: Window (frames)
  dtype: int
  default: '16'
- id: calibration
  label: Calibration File
  dtype: file_open
  default: ''
  hide: ${ 'none' if calibration else 'part' }
- id: tolerance_db
  label: Noise Tolerance (dB)
  category: Advanced
  dtype: real
  default: '1.0'
  hide: part
- id: sample_rate
  label: Sample Rate (S/s, 0 = tags)
  category: Advanced
  dtype: real
  default: '0'
  hide: part
- id: frequency
  label: Frequency (Hz, 0 = tags)
  category: Advanced
  dtype: real
  default: '0'
  hide: part
- id: threads
  label: Threads
  category: Advanced
  dtype: int
  default: '1'
  hide: part

inputs:
- label: in
  domain: stream
  dtype: complex
  multiplicity: ${channels}

outputs:
- label: items
  domain: stream
  dtype: byte
  vlen: ${ subspace.item_size('decision', channels) }
  optional: true
- label: count
  domain: stream
  dtype: float
  optional: true
- id: decisions
  domain: message
  optional: true
- id: bursts
  domain: message
  optional: true

asserts:
- ${ window == 0 or sample_rate > 0 }
- ${ window == 0 or window * sample_rate >= 4 * frames * bands }
- ${ 2 <= channels <= 256 }
- ${ 2 <= bands <= 1024 }
- ${ frame_len == 0 or 4 <= frame_len <= 2**24 }
- ${ 1 <= frames <= 4096 }
- ${ 0 <= tolerance_db <= 20 }
- ${ sample_rate >= 0 }
- ${ frequency >= 0 }
- ${ 1 <= threads <= 64 }
- ${ channels <= (frame_len or 64 * channels) * frames <= 2**27 / (channels * bands) }

templates:
  imports: from gnuradio import subspace
  make: |-
    subspace.sensing(${channels},
        bands=${bands},
        % if window():
        frame_len=round((${window}) * (${sample_rate}) / ((${frames}) * (${bands}))),
        % else:
        frame_len=${frame_len} or None,
        % endif
        frames=${frames},
        calibration=${calibration},
        tolerance_db=${tolerance_db},
        sample_rate=${sample_rate} or None,
        frequency=${frequency} or None,
        threads=${threads})
  callbacks:
  - set_frequency(${frequency} or None)
  - set_tolerance_db(${tolerance_db})

documentation: |-
  Splits the antennas' streams into sub-bands of equal width, and counts the emitters in each. An array then finds many more emitters than it has antennas, and weaker ones.

  Each window gives one decision for each sub-band, from the lowest frequency up. Sub-band number (sub-bands / 2) is centred on the tuned frequency.

  items: for the occupancy map of Subspace Display, or for Result Sink.
  count: follow it with Stream to Vector to get one row of the map.
  bursts: a message when a sub-band turns occupied or free.

  A window is frame x frames x sub-bands input samples.

  Window: the time of one decision, in seconds. It needs the Sample Rate, under Advanced.

file_format: 1
