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
- id: paced
  label: Pace
  dtype: bool
  default: 'False'
  options: ['True', 'False']
  option_labels: [Real time, As fast as possible]
- id: format
  label: Format
  dtype: string
  default: ''
  hide: ${ 'none' if format else 'part' }
- id: sample_rate
  label: Sample Rate (S/s, 0 = the file's)
  dtype: real
  default: '0'
  hide: ${ 'none' if sample_rate else 'part' }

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
    subspace.recording_source(${path}, ${repeat}, ${channels}, ${format}, ${paced}, ${sample_rate} or None)

documentation: |-
  Plays a multi-channel recording: SigMF (a meta file, collection or archive), .npy, .npz, .mat, WAV, raw samples, File Meta Sink's output, or a folder of channels or of Heimdall .iqf files.

  Pace: choose real time to watch or listen; no Throttle is needed.
  Format: for raw samples whose extension does not say it, such as cf32, ci16 or cu8. For real numbers in an array or a WAV file, real or iq-pairs.

  Channels must match the recording; "gr-subspace info FILE" shows them. The outputs carry its time, rate and frequency as tags.

file_format: 1
