id: subspace_recording_sink
label: Recording Sink
category: '[Subspace]'
flags: [python]

parameters:
- id: path
  label: File
  dtype: file_save
  default: capture
- id: channels
  label: Channels
  dtype: int
  default: '5'
- id: array
  label: Array (None = unknown)
  dtype: raw
  default: None
- id: overwrite
  label: Overwrite
  dtype: bool
  default: 'False'
  options: ['True', 'False']
  option_labels: ['Yes', 'No']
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

inputs:
- label: in
  domain: stream
  dtype: complex
  multiplicity: ${ channels }

asserts:
- ${ 1 <= channels <= 256 }
- ${ len(path) > 0 }
- ${ array is None or len(array) == channels }
- ${ sample_rate >= 0 }
- ${ frequency >= 0 }

templates:
  imports: from gnuradio import subspace
  make: |-
    subspace.recording_sink(${channels}, ${path}, ${array}, ${sample_rate} or None, ${frequency} or None, ${overwrite})

documentation: |-
  Records its inputs as one SigMF recording, FILE.sigmf-meta and FILE.sigmf-data, with the geometry and the tags of input 0.

  Set Array to the ID of the Antenna Array, and "gr-subspace recover FILE" needs no options.

file_format: 1
