id: subspace_tune
label: Tune
category: '[Subspace]'
flags: [python]

parameters:
- id: channels
  label: Channels
  dtype: int
  default: '5'
- id: tune
  label: Tune (Hz, or offset)
  dtype: real
  default: '0'
- id: bandwidth
  label: Bandwidth (Hz)
  dtype: real
  default: '12500'
- id: channel_rate
  label: Channel Rate (0 = auto)
  dtype: real
  default: '0'
  hide: ${ 'none' if channel_rate else 'part' }
- id: sample_rate
  label: Input Rate (0 = tags)
  dtype: real
  default: samp_rate
- id: frequency
  label: Input Centre (0 = tags)
  dtype: real
  default: '0'
  hide: ${ 'none' if frequency else 'part' }
- id: remove_dc
  label: Receiver's DC
  dtype: bool
  default: 'True'
  options: ['True', 'False']
  option_labels: [Remove, Keep]
  hide: part

inputs:
- label: in
  domain: stream
  dtype: complex
  multiplicity: ${ channels }
- id: tune
  domain: message
  optional: true

outputs:
- label: out
  domain: stream
  dtype: complex
  multiplicity: ${ channels }

asserts:
- ${ 1 <= channels <= 256 }
- ${ bandwidth > 0 and (channel_rate == 0 or channel_rate >= 1.25 * bandwidth) }
- ${ sample_rate == 0 or sample_rate >= bandwidth }
- ${ frequency >= 0 }

templates:
  imports: from gnuradio import subspace
  make: |-
    subspace.tune(${channels}, ${tune}, ${bandwidth},
        sample_rate=${sample_rate} or None,
        frequency=${frequency} or None,
        channel_rate=${channel_rate} or None,
        remove_dc=${remove_dc})
  callbacks:
  - set_frequency(${frequency} or None)
  - set_tune(${tune})
  - set_bandwidth(${bandwidth})

documentation: |-
  Tunes all antennas to one radio channel, and keeps their relative phases. The tags rx_rate, rx_freq and rx_time are made right for the output.

  Tune: a radio frequency within the band, or else an offset from its centre.
  Channel Rate: the least output rate; 1.25 times the bandwidth if 0. The rate is the input's over a whole number, subspace.tuned_rate(input rate, bandwidth, channel rate), and stays when the bandwidth changes.

  tune: a number as above, or a dictionary or pair with freq, offset or bandwidth.

file_format: 1
