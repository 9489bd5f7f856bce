id: subspace_subspace_average
label: Subspace Average
category: '[Subspace]'
flags: [python]

parameters:
- id: channels
  label: Channels
  dtype: int
  default: '5'
- id: frames
  label: Window (frames)
  dtype: int
  default: '16'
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

inputs:
- label: subspaces
  domain: stream
  dtype: byte
  vlen: ${ subspace.item_size('frame_subspace', channels) }

outputs:
- label: mean
  domain: stream
  dtype: byte
  vlen: ${ subspace.item_size('mean_projector', channels) }

asserts:
- ${ 2 <= channels <= 256 }
- ${ 1 <= frames <= 4096 }
- ${ averaging == 'block' or 1 <= hop <= frames }

templates:
  imports: from gnuradio import subspace
  make: |-
    subspace.subspace_average(${channels},
        frames=${frames},
        averaging='${averaging}',
        hop=${'None' if averaging == 'block' else hop})

documentation: |-
  The mean of the frames' projectors, for Order Fit.

  Block: windows that follow each other. The cheapest.
  Sliding: the latest frames, as often as every frame. Finds the moment of a change.
  Exponential: older frames fade. Follows a moving emitter smoothly.

file_format: 1
