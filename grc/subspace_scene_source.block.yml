id: subspace_scene_source
label: Scene Source
category: '[Subspace]'
flags: [python, throttle]

parameters:
- id: array
  label: Array
  dtype: raw
  default: array
- id: emitters
  label: Emitters
  dtype: raw
  default: '[subspace.Emitter(-20, 10), subspace.Emitter(35, 5, "qpsk")]'
- id: impairments
  label: Impairments
  dtype: string
  default: ''
  hide: ${ 'none' if impairments else 'part' }
- id: samp_rate
  label: Sample Rate (S/s)
  dtype: real
  default: samp_rate
- id: throttle
  label: Throttle
  dtype: bool
  default: 'True'
  options: ['True', 'False']
  option_labels: ['Yes', 'No']
- id: samples
  label: Length (samples)
  dtype: int
  default: '0'
  hide: ${ 'none' if samples else 'part' }
- id: seed
  label: Seed
  category: Advanced
  dtype: int
  default: '0'
  hide: part
- id: waveforms
  label: Sent Waveforms
  category: Advanced
  dtype: bool
  default: 'False'
  options: ['False', 'True']
  option_labels: [Hidden, As outputs]
  hide: part

outputs:
- label: ant
  domain: stream
  dtype: complex
  multiplicity: ${ len(array) }
- label: sent
  domain: stream
  dtype: complex
  multiplicity: ${ len(emitters) }
  hide: ${ not waveforms }

asserts:
- ${ samp_rate >= 1 }
- ${ samples >= 0 }
- ${ seed >= 0 }
- ${ bool(subspace.Scene(array, emitters, impairments)) }

templates:
  imports: from gnuradio import subspace
  make: >-
    subspace.scene_source(${array}, ${emitters}, impairments=${impairments}, seed=${seed},
    samples=${samples}, sample_rate=${samp_rate}, throttle=${throttle})
  callbacks:
  - set_emitters(${emitters})

documentation: |-
  Simulates what an Antenna Array receives: one output per antenna, with noise of unit power.

  Emitters: a list of subspace.Emitter(azimuth_deg, power_db, waveform), where the power is per antenna over the noise and the waveform is "noise", "tone", "fm", "qpsk", "voice", "am", "fsk", "ook", "pulse", "chirp" or "ofdm". subspace.busy_band(seed) is a list of ten, made for 2.4 MS/s. They can be changed while running, but not their number. Further keywords:
    bandwidth, offset: fractions of the sample rate
    scatter: so many weaker paths from random directions
    start, duration, period: an on/off schedule, in samples
    scatter_db, delay_spread, doppler, echoes: the paths' power, delay and shift
    hops: offsets, one for each period; sweep: a chirp's time
    elevation_deg; drift_deg, per sample

  Impairments: receiver faults by name, such as gain:3,dc,col:4. The names are burst, jam, imp, spark, tail, agc, agcch, gain, phase, noise, corr, dc, col, iq, q8, skew, slip, dead, noant, sky, coupling, spurs, ripple, rolloff, tuner and all.

  Length: 0 runs for ever.

file_format: 1
