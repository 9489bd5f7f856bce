id: subspace_usrp_tuning
label: USRP Timed Tuning
category: '[Subspace]'
flags: [python]

parameters:
- id: usrp
  label: USRP Source (ID)
  dtype: string
  default: radio
- id: channels
  label: Channels
  dtype: int
  default: '4'
- id: frequency
  label: Frequency (Hz)
  dtype: real
  default: '433.92e6'

asserts:
- ${ channels >= 1 }

templates:
  imports: from gnuradio import subspace
  make: |-
    None
    subspace.tune_together(self.${context.get('usrp')()}, ${channels}, ${frequency})
  callbacks:
  - subspace.tune_together(self.${context.get('usrp')()}, ${channels}, ${frequency})

documentation: |-
  Tunes all channels of a UHD: USRP Source at one instant, by a timed command. Tuned one after the other, as that block does it, their down-converters start at different phases.

  Give your frequency variable to this block, and a plain number to the source.

file_format: 1
