id: subspace_eigenvalue_order
label: Eigenvalue Order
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
- id: rule
  label: Rule
  dtype: enum
  default: mdl
  options: [mdl, aic, sequential, profile_likelihood, percent_variance]
  option_labels: [MDL, AIC, Sequential test, Profile likelihood, Percent variance]
- id: share
  label: Share of Variance (0 to 1)
  dtype: real
  default: '0.9'
  hide: ${ 'none' if rule == 'percent_variance' else 'all' }
- id: significance
  label: Significance
  dtype: real
  default: '0.01'
  hide: ${ 'none' if rule == 'sequential' else 'all' }

inputs:
- label: statistics
  domain: stream
  dtype: byte
  vlen: ${ subspace.item_size('frame_statistics', channels) }

outputs:
- label: order
  domain: stream
  dtype: float

asserts:
- ${ 2 <= channels <= 256 }
- ${ 1 <= frames <= 4096 }
- ${ 0.01 <= share <= 1 }
- ${ 1e-12 <= significance <= 0.5 }

templates:
  imports: from gnuradio import subspace
  make: |-
    subspace.eigenvalue_order(${channels},
        frames=${frames},
        rule='${rule}',
        share=${share},
        significance=${significance})
  callbacks:
  - set_rule('${rule}', ${share}, ${significance})

documentation: |-
  A textbook count from the eigenvalues of the pooled covariance, to compare with Order Fit's.

  MDL, AIC and the sequential test assume white noise, and overcount on real receivers. Profile likelihood and percent variance find the dominant emitters, and never say 0.

file_format: 1
