id: subspace_feed_server
label: Feed Server
category: '[Subspace]'
flags: [python]

parameters:
- id: channels
  label: Channels
  dtype: int
  default: '5'
- id: address
  label: '[Host:]Port'
  dtype: string
  default: '8081'
- id: place
  label: Station Block
  dtype: raw
  default: None
- id: array_type
  label: Array Type
  dtype: enum
  default: UCA
  options: [UCA, ULA, Custom]
  option_labels: [Circle, Line, Other]
  hide: part

inputs:
- label: items
  domain: stream
  dtype: byte
  vlen: ${ subspace.item_size('recovery_result', channels) }
  optional: true
- id: live
  domain: message
  optional: true

asserts:
- ${ 2 <= channels <= 256 }

templates:
  imports: from gnuradio import subspace
  make: subspace.feed_server(${channels}, ${address}, ${place}, '${array_type}')

documentation: |-
  Serves /DOA_value.html for KrakenSDR's Android app, with a line for each emitter on the air, and /doa.xml for DF-Aggregator. Connect Recovery's items, or Survey's "live".

  It listens on loopback alone unless you give a host: 0.0.0.0:8081 lets a phone on the same network in, and everyone else there too.

file_format: 1
