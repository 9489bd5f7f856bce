id: subspace_display
label: QT GUI Subspace Display
category: '[Subspace]'
flags: [python]

parameters:
- id: kind
  label: Input From
  dtype: enum
  default: recovery_result
  options: [recovery_result, decision]
  option_labels: [Recovery, Sensing]
- id: channels
  label: Channels
  dtype: int
  default: '5'
- id: gui_hint
  label: GUI Hint
  dtype: gui_hint
  hide: part

inputs:
- domain: stream
  dtype: byte
  vlen: ${ subspace.item_size(str(kind), channels) }

asserts:
- ${ 2 <= channels <= 256 }

templates:
  imports: from gnuradio import subspace
  make: |-
    subspace.display(${channels}, "${kind}")
    ${gui_hint() % ("self." + id + ".qwidget()")}

documentation: |-
  Shows the first output of Recovery or of Sensing. If the connection is red, check that Input From and Channels match that block.

  Bearings (Recovery only): the array from above, with 0 degrees ahead. Each source is a wedge of twice its error to either side, over the angular spectrum (20 dB a ring).
  Emitters: the count over time, summed over the bands.
  Mean projector: each eigenvalue over 1/2 is an emitter. Values near 1/2 mean a borderline count.
  Occupancy: the count in each band over time. "burst" is a signal too short to be counted.
  Channels: ok, dead, clipping or slipped.

  The display draws ten times a second and never holds up the flowgraph.

file_format: 1
