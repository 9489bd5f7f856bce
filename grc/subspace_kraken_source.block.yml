id: subspace_kraken_source
label: KrakenSDR Source
category: '[Subspace]'
flags: [python, throttle]

parameters:
- id: address
  label: Host[:Port]
  dtype: string
  default: localhost
- id: channels
  label: Channels
  dtype: int
  default: '5'
- id: frequency
  label: Frequency (Hz, 0 = keep)
  dtype: real
  default: '0'
- id: gain
  label: Gain (dB, None = keep)
  dtype: raw
  default: None
- id: protocol
  label: Heimdall Version
  category: Advanced
  dtype: enum
  default: '0'
  options: ['0', '1', '2']
  option_labels: [Automatic, '1', '2']
  hide: part
- id: sample_rate
  label: Sample Rate (S/s, 0 = the server's)
  category: Advanced
  dtype: real
  default: '0'
  hide: part

inputs:
- id: command
  domain: message
  optional: true

outputs:
- label: ant
  domain: stream
  dtype: complex
  multiplicity: ${ channels }
- id: status
  domain: message
  optional: true

asserts:
- ${ 1 <= channels <= 32 }
- ${ frequency == 0 or 1e5 <= frequency <= 1e10 }
- ${ gain is None or 0 <= gain <= 50 }
- ${ sample_rate >= 0 }

templates:
  imports: from gnuradio import subspace
  make: |-
    subspace.kraken_source(${channels}, ${address}, ${frequency} or None, ${gain}, ${protocol}, sample_rate=None if ${sample_rate} in (0, 2.4e6) else ${sample_rate})
  callbacks:
  - set_frequency(${frequency} or None)
  - set_gain(${gain})

documentation: |-
  Streams a KrakenSDR from its Heimdall server, version 1 (port 5000, with out_data_iface_type = eth) or version 2 (port 8091).

  Calibration frames, unsynchronised frames and frames from before a retune are dropped. The outputs carry rx_time, rx_rate, rx_freq, gap, calibrated and overload tags. A lost connection is made again. If the first tuning fails, the flowgraph ends; a later failure is logged as an error, and the radio stays where it was.

  Sample Rate: replaces the server's. The converters' own 2.4 MS/s counts as no setting, since Heimdall may decimate.

  command: a dictionary or a pair with "freq" in Hz or "gain" in dB.
  status: each change of state, and why frames are being dropped.

file_format: 1
