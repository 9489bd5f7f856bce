id: subspace_order_fit
label: Order Fit
category: '[Subspace]'
flags: [python]

parameters:
- id: channels
  label: Channels
  dtype: int
  default: '5'

inputs:
- label: mean
  domain: stream
  dtype: byte
  vlen: ${ subspace.item_size('mean_projector', channels) }

outputs:
- label: items
  domain: stream
  dtype: byte
  vlen: ${ subspace.item_size('decision', channels) }
- label: count
  domain: stream
  dtype: float
  optional: true
- label: statistic
  domain: stream
  dtype: float
  optional: true
- label: threshold
  domain: stream
  dtype: float
  optional: true
- id: decisions
  domain: message
  optional: true
- id: bursts
  domain: message
  optional: true

asserts:
- ${ 2 <= channels <= 256 }

templates:
  imports: from gnuradio import subspace
  make: |-
    subspace.order_fit(${channels})

documentation: |-
  Counts the mean projector's eigenvalues over 1/2, and decides whether the band is occupied.

  items: a decision for each window, with the signal subspace, for Noise Subspace, Subspace Display or Result Sink.
  count, statistic, threshold: to plot. Connect them from the top down, with no gaps.
  decisions: the same decisions as dictionaries.
  bursts: a message when the band turns occupied or free. The streams get burst_start and burst_stop tags.

file_format: 1
