id: subspace_noise_subspace
label: Noise Subspace
category: '[Subspace]'
flags: [python]

parameters:
- id: channels
  label: Channels
  dtype: int
  default: '5'
- id: training
  label: Interference Capture (array)
  category: Advanced
  dtype: raw
  default: None
  hide: part

inputs:
- label: statistics
  domain: stream
  dtype: byte
  vlen: ${ subspace.item_size('frame_statistics', channels) }
- label: decisions
  domain: stream
  dtype: byte
  vlen: ${ subspace.item_size('decision', channels) }
- id: train
  domain: message
  optional: true

outputs:
- label: model
  domain: stream
  dtype: byte
  vlen: ${ subspace.item_size('noise_model', channels) }

asserts:
- ${ 2 <= channels <= 256 }
- ${ training is None or len(training) == channels }

templates:
  imports: from gnuradio import subspace
  make: |-
    subspace.noise_subspace(${channels}, ${training})
  callbacks:
  - set_training(${training})

documentation: |-
  Splits each window's covariance into noise and a signal subspace of the dimension that Order Fit decided.

  statistics: from Frame Subspaces.
  decisions: from Order Fit.
  train: a number N says that the next N windows hold interference and noise alone; True says so until False; the symbol "forget" drops what was learnt.

  Interference Capture: [channels, samples] of the interference alone, such as subspace.Recording("jammer").read(). Without training, CoNo-SBL tells jammers from sources blindly.

file_format: 1
