id: subspace_recording_source
label: Recording Source
category: '[Subspace]'
flags: [python, throttle]

parameters:
- id: path
  label: File
  dtype: file_open
  default: ''
- id: channels
  label: Channels
  dtype: int
  default: '5'
- id: repeat
  label: Repeat
  dtype: bool
  default: 'False'
  options: ['True', 'False']
  option_labels: ['Yes', 'No']

outputs:
- label: ant
  domain: stream
  dtype: complex
  multiplicity: ${ channels }

asserts:
- ${ 1 <= channels <= 256 }

templates:
  imports: from gnuradio import subspace
  make: |-
    subspace.recording_source(${path}, ${repeat}, ${channels})

documentation: |-
  Plays a multi-channel recording as fast as the flowgraph takes it: SigMF (any datatype; a meta file, collection or archive), NumPy .npy, or Heimdall .iqf files (their folder).

  Channels must match the recording; "gr-subspace info FILE" shows them. The outputs carry its time, rate and frequency as tags.

file_format: 1
