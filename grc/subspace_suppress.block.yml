id: subspace_suppress
label: Suppress
category: '[Subspace]'
flags: [python]

parameters:
- id: channels
  label: Channels
  dtype: int
  default: '5'
- id: bins
  label: Bins
  dtype: int
  default: '256'
  hide: part
- id: reference
  label: Reference Antenna
  dtype: raw
  default: None
  hide: part

inputs:
- label: in
  domain: stream
  dtype: complex
  multiplicity: ${ channels }

outputs:
- label: out
  domain: stream
  dtype: complex

asserts:
- ${ 2 <= channels <= 64 }
- ${ bins >= 8 and bins & (bins - 1) == 0 }
- ${ reference is None or 0 <= reference < channels }

templates:
  imports: from gnuradio import subspace
  make: subspace.suppress(${channels}, ${bins}, ${reference})

documentation: |-
  Removes whatever stands above the noise, and passes what lies under it, such as GNSS. It needs no geometry and no calibration. Output sample i belongs to input sample i.

  Bins: a power of two, far above the delay of the jammer's echoes in samples.
  Reference Antenna: the one whose signal is kept. With None it is antenna 0, unless that is deaf.

file_format: 1
