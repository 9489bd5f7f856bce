id: subspace_display
label: QT GUI Subspace Display
category: '[Subspace]'
flags: [python]

parameters:
- id: kind
  label: Input From
  dtype: enum
  default: recovery_result
  options: [recovery_result, decision, survey]
  option_labels: [Recovery, Sensing, Survey alone]
- id: channels
  label: Channels
  dtype: int
  default: '5'
- id: place
  label: Station Block
  dtype: raw
  default: None
  hide: ${ 'none' if place else 'part' }
- id: gui_hint
  label: GUI Hint
  dtype: gui_hint
  hide: part

inputs:
- domain: stream
  dtype: byte
  vlen: ${ subspace.item_size('decision' if kind == 'decision' else 'recovery_result', channels) }
  hide: ${ kind == 'survey' }
- id: live
  domain: message
  optional: true
  hide: ${ kind == 'decision' }
- id: status
  domain: message
  optional: true
  hide: ${ kind == 'decision' }

outputs:
- id: tune
  domain: message
  optional: true
  hide: ${ kind == 'decision' }

asserts:
- ${ 2 <= channels <= 256 }

templates:
  imports: from gnuradio import subspace
  make: |-
    subspace.display(${channels}, "${kind}", ${place})
    ${gui_hint() % ("self." + id + ".qwidget()")}

documentation: |-
  Shows what is on the air. If the stream's connection is red, check that Input From and Channels match the block before.

  From Recovery, or from Survey's port "live": a spectrum, a waterfall coloured by bearing, a table of emitters, a compass, and bearings over time. Connect both, and Survey shows the band while Recovery gives the tuned signal's mean projector and channel health.
  From Sensing: the count, and each band's occupancy, over time.

  tune: a click on the waterfall or the table sends that signal's "freq" and "bandwidth", for Tune or Recovery.
  status: from KrakenSDR Source, to show why no samples come.
  Station Block: the ID of a Station, for true bearings.

  The display draws ten times a second and never holds up the flowgraph.

file_format: 1
