id: subspace_align
label: Align
category: '[Subspace]'
flags: [python]

parameters:
- id: channels
  label: Channels
  dtype: int
  default: '5'
- id: calibration
  label: Calibration File
  dtype: file_open
  default: ''
  hide: ${ 'none' if calibration else 'part' }
- id: frequency
  label: Frequency (Hz, 0 = tags)
  dtype: real
  default: '0'
  hide: ${ 'none' if frequency else 'part' }
- id: signal
  label: Calibrate On
  dtype: enum
  default: splitter
  options: [splitter, pilot]
  option_labels: [Splitter, Pilot]
- id: array
  label: Array
  dtype: raw
  default: None
  hide: ${ 'none' if signal == 'pilot' else 'all' }
- id: azimuth
  label: Pilot Azimuth (degrees)
  dtype: real
  default: '0'
  hide: ${ 'none' if signal == 'pilot' else 'all' }
- id: elevation
  label: Pilot Elevation (degrees)
  dtype: real
  default: '0'
  hide: ${ 'part' if signal == 'pilot' else 'all' }
- id: output_file
  label: Save Calibration To
  dtype: file_save
  default: ''
  hide: ${ 'none' if output_file else 'part' }
- id: overwrite
  label: Overwrite
  dtype: bool
  default: 'False'
  options: ['True', 'False']
  option_labels: ['Yes', 'No']
  hide: ${ 'part' if output_file else 'all' }
- id: realign
  label: Realign Slipped Channels
  category: Advanced
  dtype: bool
  default: 'True'
  options: ['True', 'False']
  option_labels: ['Yes', 'No']
  hide: part
- id: samples
  label: Calibration Length (samples)
  category: Advanced
  dtype: int
  default: '32768'
  hide: part

inputs:
- label: in
  domain: stream
  dtype: complex
  multiplicity: ${ channels }
- id: calibrate
  domain: message
  optional: true

outputs:
- label: out
  domain: stream
  dtype: complex
  multiplicity: ${ channels }
- id: calibration
  domain: message
  optional: true

asserts:
- ${ 2 <= channels <= 256 }
- ${ signal != 'pilot' or len(array) == channels }
- ${ -360 <= azimuth <= 360 }
- ${ -90 <= elevation <= 90 }
- ${ 1024 <= samples <= 2**25 / channels }

templates:
  imports: from gnuradio import subspace
  make: |-
    subspace.align(${channels}, ${calibration}, ${realign}, ${output_file}, ${overwrite}, ${samples})
    self.${id}.set_frequency(${frequency} or None)
    % if signal == 'pilot':
    self.${id}.set_pilot(${array}, ${azimuth}, ${elevation})
    % endif
  callbacks:
  - set_frequency(${frequency} or None)
  - set_calibration_file(${calibration})

documentation: |-
  Undoes each channel's gain, phase and delay, and puts channels that have slipped by up to 4096 samples back in step.

  calibrate: any message but False measures a new calibration from the samples that follow. All channels must then hear one signal: through a splitter, or from a pilot at the given bearing. For a pilot, set Array to the ID of the Antenna Array. A stream tag "calibrate" does the same.
  calibration: the result as a dictionary, or one with the key "error", in which case the old calibration stays.

  Frequency: give the radio's variable here if the radio does not tag its retunes, as Soapy's source does not before GNU Radio 3.10.6. A retune makes the calibration stale.

  Calibration File: from this block, from "gr-subspace calibrate", or gr-doa's antenna or phase file.

  Sensing and Recovery have this block built in. Use it on its own for a pilot, or to save the calibration.

file_format: 1
