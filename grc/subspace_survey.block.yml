id: subspace_survey
label: Survey
category: '[Subspace]'
flags: [python]

parameters:
- id: array
  label: Array
  dtype: raw
  default: array
- id: sample_rate
  label: Sample Rate (S/s, 0 = tags)
  dtype: real
  default: '0'
- id: frequency
  label: Frequency (Hz, 0 = tags)
  dtype: real
  default: '0'
  hide: ${ 'none' if frequency else 'part' }
- id: waveforms
  label: Waveforms
  dtype: bool
  default: 'False'
  options: ['True', 'False']
  option_labels: ['Yes', 'No']
- id: waveform_prefix
  label: Save Them As (prefix)
  dtype: file_save
  default: ''
  hide: ${ 'none' if waveforms else 'all' }
- id: overwrite
  label: Overwrite
  dtype: bool
  default: 'False'
  options: ['True', 'False']
  option_labels: ['Yes', 'No']
  hide: ${ 'part' if waveforms else 'all' }
- id: calibration
  label: Calibration File
  dtype: file_open
  default: ''
  hide: ${ 'none' if calibration else 'part' }
- id: calibrated
  label: Phases Are Right
  dtype: bool
  default: 'False'
  options: ['True', 'False']
  option_labels: [I vouch for them, Let the data show]
  hide: part
- id: from_air
  label: Calibrate From the Air
  dtype: bool
  default: 'False'
  options: ['True', 'False']
  option_labels: ['Yes', 'No']
  hide: ${ 'none' if from_air else 'part' }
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
- id: realign
  label: Realign Slipped Channels
  category: Advanced
  dtype: bool
  default: 'True'
  options: ['True', 'False']
  option_labels: ['Yes', 'No']
  hide: part
- id: progress
  label: Items Every Second
  category: Advanced
  dtype: bool
  default: 'False'
  options: ['True', 'False']
  option_labels: ['Yes', 'No']
  hide: part
- id: threads
  label: Threads
  category: Advanced
  dtype: int
  default: '1'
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
- id: calibrate
  domain: message
  optional: true
  hide: ${ not all_ports }

outputs:
- label: items
  domain: stream
  dtype: byte
  vlen: ${ subspace.item_size('transmission', len(array)) }
  optional: true
- id: transmissions
  domain: message
  optional: true
- id: live
  domain: message
  optional: true
- id: waveforms
  domain: message
  optional: true
  hide: ${ not waveforms }
- id: calibration
  domain: message
  optional: true
  hide: ${ not all_ports }

asserts:
- ${ len(array) <= 64 }
- ${ len(sector) == 2 and 0 < sector[1] - sector[0] <= 360 }
- ${ len(elevation) == 2 and -90 <= elevation[0] <= elevation[1] <= 90 }
- ${ sample_rate >= 0 }
- ${ frequency >= 0 }
- ${ 1 <= threads <= 64 }

templates:
  imports: from gnuradio import subspace
  make: |-
    subspace.survey(${array},
        sample_rate=${sample_rate} or None,
        frequency=${frequency} or None,
        calibration=${calibration} or None,
        calibrated=${calibrated},
        from_air=${from_air},
        waveforms=${waveforms},
        waveform_prefix=${waveforms} and ${waveform_prefix} or None,
        overwrite=${overwrite},
        sector=${sector},
        elevation=${elevation},
        realign=${realign},
        threads=${threads})
    % if progress():
    self.${id}.report_progress()
    % endif
  callbacks:
  - set_frequency(${frequency} or None)

documentation: |-
  Lists every transmission in the band, with its time, frequency, bandwidth, level and bearing, and groups them by transmitter. There is no band, window or squelch to set. Connect one input for each antenna of the Antenna Array. With an array of unknown shape there are no bearings.

  items: each transmission once it has ended, for Result Sink.
  transmissions: a dictionary when one is found, twice a second while it lasts, and when it ends.
  live: the spectrum and all that is on the air, ten times a second, for the display and the feeds.
  waveforms: each transmission's samples as PDUs, at its own rate, with the others nulled. They are also saved as SigMF if a prefix is given.

  Phases Are Right: trusts bearings unless the data speak against them, as two channels need.
  Items Every Second: also gives the transmissions that go on, which Result Sink needs for a station that moves or for the KrakenSDR log.
  Calibrate From the Air: finds the channels' phases once emitters from three or more directions have been heard. Bearings are untrusted till then.
  Threads: for high rates. The results stay the same.

  Show All Ports adds those of Align.

file_format: 1
