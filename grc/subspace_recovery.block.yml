id: subspace_recovery
label: Recovery
category: '[Subspace]'
flags: [python]

parameters:
- id: array
  label: Array
  dtype: raw
  default: array
- id: waveforms
  label: Waveform Outputs
  dtype: int
  default: '0'
- id: calibrated
  label: Phases Are Right
  dtype: bool
  default: 'False'
  options: ['True', 'False']
  option_labels: [I vouch for them, Let the data show]
  hide: part
- id: live
  label: Live Radio
  dtype: bool
  default: 'False'
  options: ['True', 'False']
  option_labels: ['Yes', 'No']
- id: sector
  label: Azimuths (degrees)
  dtype: raw
  default: (-180, 180)
  hide: ${ 'part' if sector == (-180, 180) else 'none' }
- id: elevation
  label: Elevations (degrees)
  dtype: raw
  default: (0, 0)
  hide: ${ 'part' if elevation == (0, 0) else 'none' }
- id: tuned
  label: Listen To
  dtype: bool
  default: 'False'
  options: ['False', 'True']
  option_labels: [The whole band, One channel]
  hide: part
- id: tune
  label: Tune (Hz, or offset)
  dtype: real
  default: '0'
  hide: ${ 'none' if tuned else 'all' }
- id: bandwidth
  label: Bandwidth (Hz)
  dtype: real
  default: '12500'
  hide: ${ 'none' if tuned else 'all' }
- id: channel_rate
  label: Channel Rate (0 = auto)
  dtype: real
  default: '0'
  hide: ${ 'part' if tuned else 'all' }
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
- id: averaging
  label: Averaging
  dtype: enum
  default: block
  options: [block, sliding, exponential]
  option_labels: [Block, Sliding, Exponential]
  hide: ${ 'part' if averaging == 'block' else 'none' }
- id: hop
  label: Decision Every (frames)
  dtype: int
  default: '1'
  hide: ${ 'all' if averaging == 'block' else 'none' }
- id: calibration
  label: Calibration File
  dtype: file_open
  default: ''
  hide: ${ 'none' if calibration else 'part' }
- id: realign
  label: Realign Slipped Channels
  category: Advanced
  dtype: bool
  default: 'True'
  options: ['True', 'False']
  option_labels: ['Yes', 'No']
  hide: part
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
- id: training
  label: Interference Capture (array)
  category: Advanced
  dtype: raw
  default: None
  hide: part
- id: all_ports
  label: Show All Ports
  category: Advanced
  dtype: bool
  default: 'False'
  options: ['False', 'True']
  option_labels: ['No', 'Yes']
  hide: part

inputs:
- label: in
  domain: stream
  dtype: complex
  multiplicity: ${ len(array) }
- id: train
  domain: message
  optional: true
  hide: ${ not all_ports }
- id: tune
  domain: message
  optional: true
  hide: ${ not tuned }
- id: quiet
  domain: message
  optional: true
  hide: ${ not all_ports }
- id: calibrate
  domain: message
  optional: true
  hide: ${ not all_ports }

outputs:
- label: items
  domain: stream
  dtype: byte
  vlen: ${ subspace.item_size('recovery_result', len(array)) }
  optional: true
- label: wave
  domain: stream
  dtype: complex
  multiplicity: ${ waveforms }
  optional: true
  hide: ${ waveforms == 0 }
- id: results
  domain: message
  optional: true
- id: decisions
  domain: message
  optional: true
  hide: ${ not all_ports }
- id: bursts
  domain: message
  optional: true
  hide: ${ not all_ports }
- id: calibration
  domain: message
  optional: true
  hide: ${ not all_ports }

asserts:
- ${ window == 0 or sample_rate > 0 }
- ${ window == 0 or window * sample_rate >= 4 * frames * bands }
- ${ bandwidth > 0 and (channel_rate == 0 or channel_rate >= 1.25 * bandwidth) }
- ${ len(sector) == 2 and 0 < sector[1] - sector[0] <= 360 }
- ${ len(elevation) == 2 and -90 <= elevation[0] <= elevation[1] <= 90 }
- ${ 0 <= waveforms <= 256 }
- ${ training is None or len(training) == len(array) }
- ${ frame_len == 0 or 4 <= frame_len <= 2**24 }
- ${ 1 <= frames <= 4096 }
- ${ 1 <= bands <= 1024 }
- ${ averaging == 'block' or 1 <= hop <= frames }
- ${ 0 <= tolerance_db <= 20 }
- ${ dimension is None or 0 <= dimension <= len(array) }
- ${ 1e-12 <= false_alarm <= 0.2 }
- ${ sample_rate >= 0 }
- ${ frequency >= 0 }
- ${ 1 <= threads <= 64 }
- ${ len(array) <= (frame_len or 64 * len(array)) * frames <= 2**27 / (len(array) * bands) }

templates:
  imports: from gnuradio import subspace
  make: |-
    subspace.recovery(${array},
        sector=${sector},
        elevation=${elevation},
        training=${training},
        live=${live},
        calibrated=${calibrated},
        waveforms=${waveforms},
        % if window() and tuned():
        frame_len=round((${window}) * subspace.tuned_rate(${sample_rate}, ${bandwidth}, ${channel_rate} or None) / ((${frames}) * (${bands}))),
        % elif window():
        frame_len=round((${window}) * (${sample_rate}) / ((${frames}) * (${bands}))),
        % else:
        frame_len=${frame_len} or None,
        % endif
        frames=${frames},
        bands=${bands},
        averaging='${averaging}',
        hop=${'None' if averaging == 'block' else hop},
        calibration=${calibration},
        realign=${realign},
        remove_dc=${remove_dc},
        tolerance_db=${tolerance_db},
        dimension=${dimension},
        noise=${noise},
        false_alarm=${false_alarm},
        sample_rate=${sample_rate} or None,
        frequency=${frequency} or None,
        % if tuned():
        tune=${tune},
        bandwidth=${bandwidth},
        channel_rate=${channel_rate} or None,
        % endif
        threads=${threads})
  callbacks:
  - set_tune(${tune}) if ${tuned} else None
  - set_bandwidth(${bandwidth}) if ${tuned} else None
  - set_sector(${sector})
  - set_elevation(${elevation})
  - set_training(${training})
  - set_frequency(${frequency} or None)
  - set_tolerance_db(${tolerance_db})
  - set_false_alarm(${false_alarm})

documentation: |-
  Counts the emitters that a coherent array hears, and finds the bearing and the waveform of each, also under a strong jammer. Connect one input for each antenna of the Antenna Array.

  items: a result for each window, for Subspace Display or Result Sink.
  wave: one source each. A source keeps its output while it lasts, and jammers take the last ones.
  results: the same results as dictionaries.

  Azimuths, Elevations: the ranges to search, as (from, to). They can be changed while running.
  Phases Are Right: trusts bearings unless the data speak against them, as two channels need.
  Live Radio: skip windows, and count them, rather than hold up the radio. Leave it off for files.

  Show All Ports adds those of Sensing, and:
  train: a number N says that the next N windows hold interference and noise alone; True says so until False; the symbol "forget" drops what was learnt.

  The other settings are those of Sensing.

  Listen To: with one channel, a Tune block goes ahead of the analysis, and the message port "tune" moves it. Frames, windows and outputs then count the channel's samples.

  Window: the time of one decision, in seconds. It needs the Sample Rate, under Advanced.

file_format: 1
