id: subspace_cono_sbl_dictionary
label: CoNo-SBL on a Dictionary
category: '[Subspace]'
flags: [python]

parameters:
- id: type
  label: Type
  dtype: enum
  default: complex
  options: [complex, float]
  option_labels: [Complex, Float]
  hide: part
- id: dictionary
  label: Dictionary (rows x atoms)
  dtype: raw
  default: '[[1, 0, 0.6], [0, 1, 0.8]]'
- id: noise
  label: Noise
  dtype: raw
  default: '"white"'
- id: snapshots
  label: Snapshots Together
  dtype: int
  default: '1'
- id: support
  label: Support
  category: Advanced
  dtype: enum
  default: auto
  options: [auto, shared, per_snapshot]
  option_labels: [Automatic, Shared, Per snapshot]
  hide: part
- id: rank_rule
  label: Noise Rank Rule
  category: Advanced
  dtype: enum
  default: mdl
  options: [mdl, aic, sequential, profile_likelihood, percent_variance]
  option_labels: [MDL, AIC, Sequential test, Profile likelihood, Percent variance]
  hide: part
- id: training
  label: Noise Capture (array)
  category: Advanced
  dtype: raw
  default: None
  hide: part

inputs:
- label: y
  domain: stream
  dtype: ${type}
  vlen: ${ len(dictionary) }

outputs:
- label: x
  domain: stream
  dtype: ${type}
  vlen: ${ len(dictionary[0]) }
- label: variance
  domain: stream
  dtype: float
  vlen: ${ len(dictionary[0]) }
  optional: true

asserts:
- ${ 1 <= len(dictionary) <= 2048 }
- ${ 1 <= snapshots <= 2**23 / len(dictionary[0]) }
- ${ not isinstance(noise, str) or noise in ('white', 'diagonal', 'low_rank') }
- ${ training is None or len(training) == len(dictionary) }

templates:
  imports: from gnuradio import subspace
  make: |-
    subspace.cono_sbl(${dictionary}, noise=${noise}, training=${training}, support='${support}',
        rank_rule='${rank_rule}', snapshots=${snapshots}, real=${type == 'float'})

documentation: |-
  For each vector y, finds the sparse x for which y = dictionary x + noise.

  Noise: a covariance of any rank, the rows' variances, one variance, or "white", "diagonal" or "low_rank" to estimate it.
  Noise Capture: [rows, samples] of the noise alone, to learn it from.
  Snapshots Together: so many vectors are solved as one problem. Estimating the noise takes tens of them.

  variance: the posterior variance of each entry of x.

file_format: 1
