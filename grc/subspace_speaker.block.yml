id: subspace_speaker
label: Speaker
category: '[Subspace]'
flags: [python]

parameters:
- id: rate
  label: Sample Rate (S/s)
  dtype: int
  default: '48000'
- id: volume
  label: Volume
  dtype: real
  default: '1'
- id: device
  label: Device
  dtype: string
  default: ''
  hide: ${ 'none' if device else 'part' }

inputs:
- domain: stream
  dtype: float

asserts:
- ${ rate > 0 }

templates:
  imports: from gnuradio import subspace
  make: subspace.speaker(${rate}, ${volume}, ${device})
  callbacks:
  - set_volume(${volume})

documentation: |-
  An Audio Sink with two seconds of buffer, so that a KrakenSDR's long frames play without breaks and do not hold up the radio. Without a sound device it warns, and the flowgraph runs on in silence.

file_format: 1
