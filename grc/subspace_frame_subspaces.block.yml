id: subspace_frame_subspaces
label: Frame Subspaces
category: '[Subspace]'
flags: [python]

parameters:
- id: channels
  label: Channels
  dtype: int
  default: '5'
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
- id: bands
  label: Sub-bands
  dtype: int
  default: '1'
  hide: ${ 'none' if bands > 1 else 'part' }
- id: remove_dc
  label: Remove DC
  category: Advanced
  dtype: bool
  default: 'True'
  options: ['True', 'False']
  option_labels: ['Yes', 'No']
  hide: part
- id: tolerance_db
  label: Noise Tolerance (dB)
  category: Advanced
  dtype: real
  default: '1.0'
  hide: part
- id: dimension
  label: Frame Dimension (None = auto)
  category: Advanced
  dtype: raw
  default: None
  hide: part
- id: noise
  label: Noise Capture (array)
  category: Advanced
  dtype: raw
  default: None
  hide: part
- id: false_alarm
  label: False Alarms (calibrated)
  category: Advanced
  dtype: real
  default: '1e-3'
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
- id: quiet
  domain: message
  optional: true

outputs:
- label: subspaces
  domain: stream
  dtype: byte
  vlen: ${ subspace.item_size('frame_subspace', channels) }
- label: statistics
  domain: stream
  dtype: byte
  vlen: ${ subspace.item_size('frame_statistics', channels) }
  optional: true

asserts:
- ${ window == 0 or sample_rate > 0 }
- ${ window == 0 or window * sample_rate >= 4 * frames * bands }
- ${ 2 <= channels <= 256 }
- ${ frame_len == 0 or 4 <= frame_len <= 2**24 }
- ${ 1 <= frames <= 4096 }
- ${ 1 <= bands <= 1024 }
- ${ 0 <= tolerance_db <= 20 }
- ${ dimension is None or 0 <= dimension <= channels }
- ${ 1e-12 <= false_alarm <= 0.2 }
- ${ sample_rate >= 0 }
- ${ frequency >= 0 }
- ${ 1 <= threads <= 64 }
- ${ channels <= (frame_len or 64 * channels) * frames <= 2**27 / (channels * bands) }

templates:
  imports: from gnuradio import subspace
  make: |-
    subspace.frame_subspaces(${channels},
        % if window():
        frame_len=round((${window}) * (${sample_rate}) / ((${frames}) * (${bands}))),
        % else:
        frame_len=${frame_len} or None,
        % endif
        frames=${frames},
        bands=${bands},
        remove_dc=${remove_dc},
        tolerance_db=${tolerance_db},
        dimension=${dimension},
        noise=${noise},
        false_alarm=${false_alarm},
        sample_rate=${sample_rate} or None,
        frequency=${frequency} or None,
        threads=${threads})
  callbacks:
  - set_frequency(${frequency} or None)
  - set_tolerance_db(${tolerance_db})
  - set_false_alarm(${false_alarm})

documentation: |-
  Cuts the antennas' streams into frames and gives each frame's signal subspace. Over each window it works out dead and clipping channels, DC, impulses, unequal and coloured noise, and the ghosts of strong emitters.

  subspaces: for Subspace Average.
  statistics: each frame's covariance and noise, for Noise Subspace or Eigenvalue Order.
  quiet: a message says that the band is empty now, so that its noise is learnt.

  Put Align before it if the channels need calibration or may slip.

  Window: the time of one decision, in seconds. It needs the Sample Rate, under Advanced.

file_format: 1
