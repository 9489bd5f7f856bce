id: subspace_beamform
label: Beamform
category: '[Subspace]'
flags: [python]

parameters:
- id: channels
  label: Channels
  dtype: int
  default: '5'
- id: waveforms
  label: Outputs
  dtype: int
  default: '1'

inputs:
- label: in
  domain: stream
  dtype: complex
  multiplicity: ${ channels }
- label: items
  domain: stream
  dtype: byte
  vlen: ${ subspace.item_size('recovery_result', channels) }

outputs:
- label: wave
  domain: stream
  dtype: complex
  multiplicity: ${ waveforms }

asserts:
- ${ 2 <= channels <= 256 }
- ${ 1 <= waveforms <= 256 }

templates:
  imports: from gnuradio import subspace
  make: |-
    subspace.beamform(${channels}, ${waveforms})

documentation: |-
  Applies each window's weights to that window's samples, giving one waveform for each source. Where fading or a jammer's echoes call for it, the weights vary with time or frequency.

  in: the same streams that feed Frame Subspaces.
  items: from CoNo-SBL, whose Beamform Outputs should equal Outputs here.

  A source keeps its output while it lasts, at its mean level at one antenna. An idle output carries zeros. The tag "source" holds the id of an output's new source, or 0 when it falls idle.

file_format: 1
