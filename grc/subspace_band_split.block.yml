id: subspace_band_split
label: Band Split
category: '[Subspace]'
flags: [python]

parameters:
- id: kind
  label: Items
  dtype: enum
  default: frame_subspace
  options: [frame_subspace, frame_statistics, mean_projector, decision, noise_model, recovery_result]
  option_labels: [Frame subspaces, Frame statistics, Mean projectors, Decisions, Noise models, Results]
- id: channels
  label: Channels
  dtype: int
  default: '5'
- id: outputs
  label: Outputs
  dtype: int
  default: '2'

inputs:
- label: in
  domain: stream
  dtype: byte
  vlen: ${ subspace.item_size(str(kind), channels) }

outputs:
- label: out
  domain: stream
  dtype: byte
  vlen: ${ subspace.item_size(str(kind), channels) }
  multiplicity: ${ outputs }

asserts:
- ${ 2 <= channels <= 256 }
- ${ 1 <= outputs <= 1024 }

templates:
  imports: from gnuradio import subspace
  make: |-
    subspace.band_split(subspace.item_size('${kind}', ${channels}), ${outputs})

documentation: |-
  Shares the sub-bands among its outputs, so that several cores or hosts can each take some. The items of band b go to output b modulo Outputs.

file_format: 1
